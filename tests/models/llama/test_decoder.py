from contextlib import closing
from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest

from moot.models.llama.decoder import Decoder, best_tokens
from moot.models.llama.vocabulary import Vocabulary
from moot.models.request import Budget, PromptTooLong
from moot.models.schemas import portable_schema
from moot.models.template import Reasoning
from tests.support.endless_thinker import write_endless_thinker
from tests.support.models import open_model, request, together, write_tiny_model
from tests.support.replies import Step, ask, assert_enforced, assert_in_order, assert_thinks_first


def wanting(vocabulary, text, **budget):
    """A decoder for a model that wants to write this again and again, special tokens included."""
    wanted = cycle(vocabulary.template_tokens(text))

    def logits():
        return 100 * np.eye(vocabulary.size, dtype="f4")[next(wanted)]

    slot = SimpleNamespace(vocabulary=vocabulary, logits=logits, push=lambda _: None)
    return Decoder(slot, Budget(**{"max_tokens": 1000, **budget}), lambda *_: None)


@pytest.fixture
def vocabulary(tiny, open_slot):
    return open_slot(tiny).vocabulary


def test_a_reply_is_exactly_what_the_model_wrote(vocabulary):
    text = "**No.** Größe 😀 (S3) `f(x)[0]`\n\n    and `</think>` ends a thought. [S1]"
    assert wanting(vocabulary, f"{text}<|im_end|>").reply(None) == (text, "stop")


def test_a_reply_holds_no_control_token_and_opens_with_no_tag(vocabulary):
    text, _ = wanting(vocabulary, "<think>It <|im_start|>is.<|im_end|>").reply(None)
    assert "<" not in text and text.endswith("is.")


@pytest.mark.parametrize(("limit", "reason"), [(10, "length"), (1000, "loop")])
def test_a_reply_that_does_not_end_is_stopped_and_says_why(vocabulary, limit, reason):
    text, why = wanting(vocabulary, "It is deep. ", max_tokens=limit).reply(None)
    assert why == reason and len(text) <= min(limit, 400)


def test_a_token_of_reasoning_takes_no_more_work_however_many_came_before(vocabulary, monkeypatch):
    lookups, piece = [], Vocabulary.piece
    monkeypatch.setattr(Vocabulary, "piece", lambda *a: lookups.append(None) or piece(*a))
    wanting(vocabulary, "Hm. ", thinking_tokens=2000).reason(Reasoning("<think>", "</think>"))
    assert len(lookups) < 10 * 2000


def test_a_masked_token_is_never_a_candidate():
    logits = np.full(30_000, -np.inf, "f4")
    logits[[7, 20_000]] = -5, 3
    assert best_tokens(logits) == [20_000, 7]


@pytest.mark.parametrize("sentencepiece", [False, True])
def test_a_schema_holds_a_model_of_random_weights(tmp_path, load, sentencepiece):
    model = load(write_tiny_model(tmp_path / "model.gguf", sentencepiece=sentencepiece))
    for seed in range(8):
        assert_in_order(ask(model, Step, temperature=5.0, seed=seed).text)


@pytest.mark.slow
def test_a_schema_holds_a_real_model(real, load):
    assert_enforced(load(real))


def test_forced_tokens_are_computed_together(tiny, load, batches):
    assert ask(load(tiny), Step).usage.completion_tokens > 3 * len(batches)


def test_a_model_thinks_and_then_keeps_to_a_schema(tmp_path, load):
    assert_thinks_first(load(write_endless_thinker(tmp_path / "thinker.gguf")))


def test_turns_of_both_kinds_share_a_batch(tiny, states):
    held = request(tokens=200).but(json_schema=portable_schema(Step))
    with closing(open_model(tiny, states, slots=3, context=2048)) as model:
        texts, usages = together(model, [held, request(), held])
    assert [usage.stop_reason for usage in usages] == ["stop", "length", "stop"]
    assert_in_order(texts[0][-1])


def test_the_room_that_is_promised_can_be_used_and_no_more(tiny, load):
    model = load(tiny, context=512)
    room = model.room(request().conversation)
    model.complete(request(tokens=room, temperature=5.0), lambda *_: None)
    with pytest.raises(PromptTooLong):
        model.complete(request(tokens=room + 1), lambda *_: None)
