import pytest

from moot.models.llama.context import Context
from moot.models.llama.decoder import Decoder
from moot.models.request import Budget
from moot.models.template import WRAP_UP, Reasoning
from tests.support.models import CHATML, EVIDENCE, request

pytestmark = pytest.mark.slow

THINKING = CHATML + "<think>\n{% if not enable_thinking %}\n</think>\n\n{% endif %}"
COUNTING = "one, two, three, four,"


@pytest.fixture
def reason(real, open_slot, monkeypatch):
    monkeypatch.setattr("moot.models.llama.decoder._THINKING_TEMPERATURE", 0)

    def run(prompt, family, budget):
        slot = open_slot(real)
        slot.read(slot.vocabulary.template_tokens(prompt), lambda: None)
        start = len(slot.tokens)
        Decoder(slot, Budget(max_tokens=0, thinking_tokens=budget), lambda *_: None).reason(family)
        return slot.vocabulary.text(slot.tokens[start:])

    return run


def test_reasoning_that_the_model_closes_is_not_closed_again(reason):
    assert reason(COUNTING, Reasoning("", " six", then="!"), 20) == " five, six!"


def test_reasoning_is_closed_for_the_model_when_its_budget_is_spent(reason):
    assert (
        reason(COUNTING, Reasoning("", "</think>", then="\n"), 3)
        == f" five, six{WRAP_UP}</think>\n"
    )


def test_a_model_that_ends_its_turn_while_reasoning_is_led_on_to_its_answer(reason):
    prompt = (
        "<|im_start|>system\nBe brief.<|im_end|>\n"
        "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n"
        "<|im_start|>assistant\nThe capital of France is Paris"
    )
    assert reason(prompt, Reasoning("", "</think>"), 10) == ".</think>"
    assert reason(f"{prompt}.", Reasoning("", "</think>"), 3).removesuffix("</think>").strip()


def test_thinking_is_switched_per_turn_and_stays_out_of_the_post(real, load, monkeypatch):
    monkeypatch.setattr(Context, "chat_template", THINKING)
    model = load(real)
    thinking, direct = [], []
    thought = model.complete(
        request(EVIDENCE * 4, thinking_tokens=12), lambda *seen: thinking.append(seen)
    )
    plain = model.complete(request(EVIDENCE * 4), lambda *seen: direct.append(seen))
    assert {text for doing, text in thinking if doing == "thinking"} == {""}
    assert "thinking" not in dict(direct)
    assert thought.usage.completion_tokens > plain.usage.completion_tokens
    assert plain.usage.cached_tokens > 0
    assert thought.text
    assert "think>" not in thought.text
