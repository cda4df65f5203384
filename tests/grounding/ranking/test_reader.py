import pytest

from moot.config.notes import NotesSettings
from moot.evidence.records import Excerpt
from moot.grounding.ranking.reader import Reader
from tests.support.rig import PAGE, Rig

PASSAGE = Excerpt(source="page", start=0, text=PAGE, bears_on=(0, 1, 2, 3))
QUESTIONS = (
    "How deep is the harbour at Port Alder?",
    "Who is the harbour master of Port Alder?",
    "Describe the harbour at Port Alder.",
    "Wer ist der Hafenmeister von Port Alder und wo wohnt er?",
)


@pytest.mark.slow
def test_only_a_question_that_the_reader_knows_and_finds_unanswered_is_dropped():
    (confirmed,) = Reader(NotesSettings(), 2).confirm(QUESTIONS, [PASSAGE])
    assert confirmed.bears_on == (0, 2, 3)


def test_a_reader_that_cannot_be_loaded_drops_nothing_and_says_so(tmp_path):
    reader = Reader(NotesSettings(reader=str(tmp_path)), 2)
    assert reader.confirm(QUESTIONS, [PASSAGE]) == [PASSAGE]
    (warning,) = reader.warnings
    assert "may count as answering" in warning and str(tmp_path) in warning


@pytest.mark.slow
def test_a_true_sentence_on_the_right_subject_does_not_answer_another_question(home):
    thread = Rig(home, notes={}).ask(" ".join(QUESTIONS[:2]), rounds=1)
    assert [r.outcome for r in thread.gate.requirements] == ["answered", "inconclusive"]
    assert thread.passages[0].bears_on == (0,)
