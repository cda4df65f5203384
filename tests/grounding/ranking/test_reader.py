import pytest

from moot.config.notes import NotesSettings
from moot.evidence.records import Excerpt
from moot.grounding.ranking.reader import Reader
from tests.support.research import researching, write_notes
from tests.support.rig import FACT, PAGE, Rig

PASSAGE = Excerpt(source="page", start=0, text=PAGE)
QUESTIONS = (
    "How deep is the harbour at Port Alder?",
    "Who is the harbour master of Port Alder?",
    "Describe the harbour at Port Alder.",
    "Wer ist der Hafenmeister von Port Alder und wo wohnt er?",
    "Wie tief ist der Hafen von Port Alder bei Ebbe?",
)


@pytest.mark.slow
def test_only_a_question_that_is_found_unanswered_is_dropped_in_any_language():
    reader = Reader(NotesSettings(), 2)
    kept = [bool(reader.answering(question, [PASSAGE])) for question in QUESTIONS]
    assert kept == [True, False, True, False, True]


def test_a_reader_that_cannot_be_loaded_drops_nothing_and_says_so(tmp_path):
    reader = Reader(NotesSettings(reader=str(tmp_path)), 2)
    assert reader.answering(QUESTIONS[1], [PASSAGE]) == [PASSAGE]
    (warning,) = reader.warnings
    assert "may count as answering" in warning and str(tmp_path) in warning


@pytest.mark.slow
def test_a_true_sentence_on_the_right_subject_does_not_answer_another_question(home):
    plan = "\n".join(f"Ask: {ask}\n{n}. {ask}" for n, ask in enumerate(QUESTIONS[:2], 1))
    guided = {"seats": ["Analyst", "Skeptic", "Editor"], "guided": True}
    rig = Rig(home, researching(planner=[plan]), notes={}, benches={"guided": guided})
    thread = rig.ask(" ".join(QUESTIONS[:2]), rounds=1, bench="guided")
    assert [step.likely for step in thread.plan] == [("S1",), ()]
    assert [r.outcome for r in thread.gate.requirements] == ["answered", "inconclusive"]


@pytest.mark.slow
def test_a_second_note_with_another_answer_is_read_and_one_on_the_subject_is_not(home, tmp_path):
    other = "The harbour at Port Alder is 11 metres deep."
    aside = "The harbour at Port Alder is run by the town."
    notes = write_notes(tmp_path / "notes", first=FACT, second=other, aside=aside)
    rig = Rig(home, options={"notes": (notes,)}, notes={})
    name = rig.open(QUESTIONS[0], [], bench="quick")
    rig.run()
    thread = rig.store.thread(name)
    (step,) = thread.plan
    assert {found.text for found in step.findings} == {FACT, other}
    assert [thread.passage(handle).text for handle in step.silent] == [aside]
