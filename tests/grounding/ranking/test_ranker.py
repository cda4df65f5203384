from contextlib import closing

import pytest

from benchmarks.retrieval import write_notes
from benchmarks.xquad import read_xquad
from moot.config.notes import NotesSettings
from moot.evidence.records import Excerpt
from moot.grounding.notes.index import NotesIndex
from moot.grounding.ranking.ranker import RELEVANT, Ranker

BOILER = "The gas boiler in the cellar is serviced every March by a plumber from the village."
BREAD = "Sourdough needs a lively starter and a long, cool rise before it is baked."
CHESS = "In the café they play chess on Sundays, and the loser pays for the coffee."


def excerpts(*texts):
    return [Excerpt(source="s", start=0, text=text) for text in texts]


@pytest.fixture
def by_keywords():
    return Ranker(NotesSettings(embedding_model=""), threads=1)


@pytest.fixture(scope="module")
def ranker():
    ranker = Ranker(NotesSettings(), threads=1)
    yield ranker
    ranker.unload()
    assert ranker.warnings == []


@pytest.mark.parametrize(
    ("query", "text"),
    [("servicing boilers", BOILER), ("CAFE", CHESS), ("锅炉保养", "锅炉每年保养一次。")],
)
def test_keywords_match_across_endings_accents_and_scripts(by_keywords, query, text):
    candidates = excerpts(BREAD, BOILER, CHESS, "锅炉每年保养一次。")
    (best, score), (_, next_score) = by_keywords.rank(query, candidates, 2)
    assert best.text == text
    assert next_score < RELEVANT < score <= 1


def test_the_one_match_among_thousands_is_found(by_keywords):
    [(best, _)] = by_keywords.rank("boiler", excerpts(*[BREAD] * 2000, BOILER), 1)
    assert best.text == BOILER


def test_nothing_to_rank_or_nothing_to_look_for_is_no_error(by_keywords):
    assert by_keywords.rank("boiler", [], 3) == []
    assert [score for _, score in by_keywords.rank("?", excerpts(BREAD, "…"), 3)] == [0, 0]


@pytest.mark.slow
def test_without_its_model_the_ranker_uses_keywords_and_says_so_once(tmp_path):
    ranker = Ranker(NotesSettings(embedding_model=str(tmp_path / "absent")), threads=1)
    for _ in range(2):
        assert ranker.rank("boiler", excerpts(BREAD, BOILER), 1)[0][0].text == BOILER
    [warning] = ranker.warnings
    assert "keywords alone" in warning
    assert "absent" in warning


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "text"),
    [("When does the heating get its check-up?", BOILER), ("Wie backt man Sauerteigbrot?", BREAD)],
)
def test_a_passage_is_found_by_meaning_without_a_word_in_common(ranker, query, text):
    [(best, _)] = ranker.rank(query, excerpts(CHESS, BREAD, BOILER), 1)
    assert best.text == text


@pytest.mark.slow
def test_an_answer_is_relevant_and_a_passage_on_another_subject_is_not(ranker):
    ranked = ranker.rank("Who services the boiler?", excerpts(CHESS, BREAD, BOILER), 3)
    assert [excerpt.text for excerpt, score in ranked if score >= RELEVANT] == [BOILER]


@pytest.mark.slow
def test_the_reranker_overturns_a_close_call_but_not_a_clear_one(ranker):
    query = "When is the boiler serviced?"
    assert ranker.settle(query, [(BREAD, 0.6), (BOILER, 0.5)], str) == [(BOILER, 0.6), (BREAD, 0.5)]
    assert ranker.settle(query, [(BREAD, 0.9), (BOILER, 0.5)], str) == [(BREAD, 0.9), (BOILER, 0.5)]


@pytest.mark.slow
def test_the_reranker_stays_out_of_languages_that_it_does_not_read(ranker):
    ranked = [(BREAD, 0.6), (BOILER, 0.5)]
    assert ranker.settle("Wann wird der Boiler im Keller gewartet?", ranked, str) == ranked


@pytest.mark.slow
def test_a_passage_scores_alike_as_a_note_and_as_a_page(ranker, tmp_path):
    query, notes = "When is the boiler serviced?", tmp_path / "notes"
    notes.mkdir()
    (notes / "1.md").write_text(BOILER)
    with closing(NotesIndex(tmp_path / "index", NotesSettings(), ranker)) as index:
        index.refresh([notes])
        [hit] = index.search(query, [notes], 1)
    [(_, score)] = ranker.rank(query, excerpts(BREAD, BOILER), 1)
    assert hit.score == pytest.approx(score, abs=0.02)


@pytest.mark.slow
def test_english_and_german_questions_find_their_english_paragraph(
    ranker, reference_data, tmp_path
):
    notes = write_notes(reference_data / "xquad-half.en.json", tmp_path)
    with closing(NotesIndex(tmp_path / "index", NotesSettings(), ranker)) as index:
        index.refresh([notes])
        for language, share in (("en", 0.99), ("de", 0.9)):
            sample = read_xquad(reference_data / f"xquad-half.{language}.json").questions[::15]
            found = [
                f"{paragraph}.md" in [hit.path for hit in index.search(question, [notes], 5)]
                for question, paragraph in sample
            ]
            assert sum(found) >= share * len(found)
