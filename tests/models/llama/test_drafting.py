import random

import numpy as np
import psutil
import pytest

from moot.models.llama.attention import MAX_GUESSES
from moot.models.llama.context import Context
from moot.models.llama.drafting import prompt_lookup
from moot.models.llama.slot import Slot
from tests.support.models import request, write_tiny_model, written


def test_lookup_guesses_what_followed_the_latest_match():
    assert prompt_lookup([1, 2, 3, 9, 1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3]) == [4, 5, 6, 7]
    assert prompt_lookup([1, 2, 3, 4, 5]) == prompt_lookup([1, 1]) == []


def test_right_and_wrong_guesses_leave_every_score_as_it_was(tiny, open_slot):
    chance = random.Random(0)
    tokens = [chance.randrange(256) for _ in range(512)]
    plain, guessing = open_slot(tiny), open_slot(tiny)

    def drafter(known):
        return [token if chance.random() < 0.7 else 0 for token in tokens[len(known) :][:10]]

    guessing._catch_up = lambda: Slot.compute([guessing], drafter)
    # Single tokens, a forced stretch longer than a batch, and on to the context's last place.
    for step in [1] * 30 + [3, 2, 127, 1, 300] + [1] * 49:
        for slot in (plain, guessing):
            slot.push(tokens[len(slot.tokens) :][:step])
        np.testing.assert_allclose(guessing.logits(), plain.logits(), atol=0.3)
    assert len(guessing.tokens) == guessing.size


@pytest.mark.slow
def test_lookup_writes_the_same_text_in_fewer_batches(real, load, batches):
    turn = request(tail="Repeat the passage word for word.")
    plain, _ = written(load(real, capacity=0), turn)
    plain_batches = len(batches)
    drafted, _ = written(load(real, capacity=0, draft="lookup"), turn)
    assert drafted == plain
    assert len(batches) - plain_batches < plain_batches


@pytest.mark.parametrize("seed", [0, 1], ids=["always right", "nearly always wrong"])
def test_a_draft_model_changes_no_text_from_turn_to_turn(tiny, load, tmp_path, batches, seed):
    draft = write_tiny_model(tmp_path / "draft.gguf", seed=seed)
    plain, drafted = load(tiny), load(tiny, draft=str(draft), draft_path=draft)
    for tail in ("How deep is it?", "When was it dredged?"):
        assert written(drafted, request(tail=tail))[0] == written(plain, request(tail=tail))[0]
    assert drafted.notices == []
    assert MAX_GUESSES + 1 in batches


def test_drafting_keeps_no_scores_for_the_whole_context(load, tmp_path):
    vocabulary, context = 30_000, 32_768
    path = write_tiny_model(tmp_path / "wide.gguf", size=vocabulary)
    before = psutil.Process().memory_info().vms
    written(load(path, context=context, draft="lookup"), request())
    assert psutil.Process().memory_info().vms - before < vocabulary * context * 4 / 10


def test_a_draft_model_with_another_vocabulary_is_left_out_with_a_notice(tiny, load, tmp_path):
    draft = write_tiny_model(tmp_path / "draft.gguf", size=400)
    model = load(tiny, draft=str(draft), draft_path=draft)
    assert model.notices == [
        "tiny runs without speculative decoding: draft.gguf is not a draft model that fits it."
    ]
    assert written(model, request())[0]


def test_a_model_that_cannot_rewind_does_not_speculate(tiny, load, monkeypatch):
    monkeypatch.setattr(Context, "can_rewind", False)
    monkeypatch.delattr(Slot, "rewind")
    model = load(tiny, draft="lookup")
    assert "cannot take back a wrong guess" in model.notices[0]
    written(model, request())
    assert written(model, request())[1].cached_tokens > 0
