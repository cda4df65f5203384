import pytest

from moot.checking.entailment import Labels
from moot.errors import UsageError


@pytest.mark.parametrize(
    ("names", "logits"),
    [
        (["contradiction", "entailment", "neutral"], [0, 9, 0]),
        (["ENTAILMENT", "NEUTRAL", "CONTRADICTION"], [9, 0, 0]),
        (["entailment", "not_entailment"], [9, 0]),
        (["LABEL_0", "LABEL_1"], [0, 9]),
        (["LABEL_0"], [9]),
    ],
)
def test_support_is_found_wherever_a_model_puts_it(names, logits):
    judgement = Labels.of("model", dict(enumerate(names))).read(logits)
    assert judgement.entailment > 0.99
    assert judgement.contradiction < 0.01


def test_a_two_label_model_never_reports_a_contradiction():
    assert Labels.of("model", {0: "LABEL_0", 1: "LABEL_1"}).read([9, 0]).contradiction == 0


def test_a_model_for_another_task_is_refused_with_a_remedy():
    with pytest.raises(UsageError, match=r"moods.*checker\.model"):
        Labels.of("moods", {0: "happy", 1: "sad", 2: "bored"})
