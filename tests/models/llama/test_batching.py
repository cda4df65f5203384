"""Turns that share a model, for every kind of memory: each writes what it would write alone."""

import threading
from contextlib import closing
from itertools import count

import llama_cpp
import pytest

from moot.models.llama.slot import TILE
from moot.models.request import Cancelled
from tests.support.families import FAMILIES, WINDOW
from tests.support.models import (
    EVIDENCE,
    POST,
    cancel_once,
    going_on,
    open_model,
    request,
    slow_reading,
    together,
    with_budget,
    write_tiny_model,
    written,
)

TAILS = ("How deep is it?", "When was it dredged? " * 9, "Which quay?", "How many ferries? " * 3)
TURNS = [request(EVIDENCE * 12, tail=tail, tokens=30 + 5 * n) for n, tail in enumerate(TAILS)]
CONTEXT = 2048


@pytest.fixture(scope="module", params=FAMILIES)
def family(request, tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("models") / "tiny.gguf", family=request.param)


def alone(path, turns=TURNS):
    """From a cold read."""
    with closing(open_model(path, path.parent, capacity=0, context=CONTEXT)) as model:
        return [written(model, turn)[0] for turn in turns]


@pytest.fixture(scope="module")
def cold(family):
    texts = alone(family)
    assert len({tuple(text[:20]) for text in texts}) == len(TURNS)
    return texts


@pytest.fixture
def sequences(monkeypatch):
    """For each batch, how many turns had tokens in it."""
    counts, decode = [], llama_cpp.llama_decode

    def counting(context, batch):
        counts.append(len({batch.seq_id[i][0] for i in range(batch.n_tokens)}))
        return decode(context, batch)

    monkeypatch.setattr(llama_cpp, "llama_decode", counting)
    return counts


def cancel_at_token(number):
    tokens = count(1)

    def watch(doing, _):
        if doing == "writing" and next(tokens) == number:
            raise Cancelled

    return watch


def test_four_turns_read_what_they_share_once_and_write_in_one_batch(
    family, cold, load, batches, sequences
):
    texts, usages = together(load(family, slots=4, capacity=0, context=CONTEXT), TURNS)
    assert texts == cold
    shared = usages[1].cached_tokens
    assert shared > 7 * WINDOW
    assert [usage.cached_tokens for usage in usages] == [0, shared, shared, shared]
    assert sum(batches) <= sum(u.evaluated_tokens + u.completion_tokens for u in usages)
    assert sequences.count(4) >= 10
    assert len(sequences) < 1.5 * max(usage.completion_tokens for usage in usages)


def test_the_shared_part_matters_to_what_each_family_writes(family, cold):
    other = request(EVIDENCE * 10 + POST + EVIDENCE, tail=TAILS[0], tokens=30)
    assert alone(family, [other]) != cold[:1]


def test_the_next_round_reads_only_what_is_new_although_the_model_was_unloaded(
    family, states, batches
):
    later = [request(EVIDENCE * 12, POST * 4, tail=tail, tokens=30) for tail in TAILS]
    rounds = []
    for turns in (TURNS, later):
        batches.clear()
        with closing(open_model(family, states, slots=4, context=CONTEXT)) as model:
            rounds.append(together(model, turns))
    (_, first), (texts, second) = rounds
    assert second[0].cached_tokens == first[1].cached_tokens < second[1].cached_tokens
    assert sum(batches) <= sum(u.evaluated_tokens + u.completion_tokens for u in second)
    assert texts == alone(family, later)


@pytest.mark.parametrize("slots", [1, 3])
def test_conversations_that_go_on_read_only_what_is_new_though_others_come_between(
    family, load, batches, slots
):
    model, reply, result = load(family, slots=slots, context=4096), "Search the quay.", POST * 2
    turns = [request(EVIDENCE * 6, tail=tail * 9, keep=True) for tail in TAILS[::2] + TAILS[3:]]
    _, before = together(model, turns)
    for _ in range(2):
        batches.clear()
        turns = [going_on(turn, reply, result) for turn in turns]
        texts, usages = together(model, turns)
        for earlier, usage in zip(before, usages, strict=True):
            new = usage.prompt_tokens - earlier.prompt_tokens
            assert new < usage.evaluated_tokens < new + TILE + 20
        assert sum(batches) <= sum(u.evaluated_tokens + u.completion_tokens for u in usages)
        assert texts == alone(family, turns)
        before = usages


def test_a_turn_branches_off_one_that_has_written_far_past_the_shared_part(family, load):
    model = load(family, slots=2, capacity=0, context=CONTEXT)
    turns = [TURNS[0], request(EVIDENCE * 12, tail=POST * 12, tokens=60), TURNS[2]]
    texts, usages = together(model, turns)
    assert usages[2].cached_tokens == usages[1].cached_tokens > 0
    assert texts == alone(family, turns)


@pytest.mark.parametrize(("victim", "doing"), [(0, "reading"), (0, "writing"), (2, "reading")])
def test_cancelling_one_turn_leaves_the_others_whole(
    family, cold, load, monkeypatch, victim, doing
):
    model, watch = load(family, slots=4, capacity=0, context=CONTEXT), cancel_at_token(5)
    if doing == "reading":
        watch = cancel_once(slow_reading(model, monkeypatch, 25, victim)[1])
    texts, _ = together(model, TURNS, {victim: watch})
    assert isinstance(texts.pop(victim), Cancelled)
    assert texts == cold[:victim] + cold[victim + 1 :]
    assert together(model, TURNS)[0] == cold


def test_turns_that_the_cache_cannot_hold_together_wait(family, cold, load, sequences):
    model = load(family, slots=4, capacity=0, context=1250)
    assert together(model, TURNS)[0] == cold
    assert max(sequences) < 4


def test_turns_that_share_nothing_are_batched_too(tiny, load, sequences):
    turns = [request(tail * 12, tail=tail) for tail in (TAILS[0], TAILS[2], TAILS[3])]
    texts, usages = together(load(tiny, slots=4, capacity=0, context=CONTEXT), turns)
    assert (max(sequences), {usage.cached_tokens for usage in usages}) == (3, {0})
    assert texts == alone(tiny, turns)


def test_each_turn_has_its_own_sampler(tiny, load):
    turns = [with_budget(TURNS[0], temperature=1.0, seed=seed) for seed in (1, 2, 1)]
    texts, _ = together(load(tiny, slots=4, context=CONTEXT), turns)
    assert texts[0] == texts[2] != texts[1]
    assert texts == alone(tiny, turns)


def test_a_batch_ends_with_guesses_for_the_turn_that_is_left(tiny, load, batches):
    model = load(tiny, slots=2, context=CONTEXT, draft=str(tiny), draft_path=tiny)
    turns = [with_budget(TURNS[0], max_tokens=8), TURNS[3]]
    texts, _ = together(model, turns)
    assert {2, 5} <= set(batches)
    assert texts == alone(tiny, turns)


def test_a_turn_that_waits_while_another_reads_shows_life_and_can_be_cancelled(
    tiny, load, monkeypatch
):
    model, told = load(tiny, slots=2, context=CONTEXT), []
    go_on, _ = slow_reading(model, monkeypatch, 9)

    def wait_a_while(doing, _):
        told.append(doing)
        if len(told) == 5:
            go_on.set()
            raise Cancelled

    (first, second), _ = together(model, TURNS[:2], {1: wait_a_while})
    assert told == ["waiting"] * 5
    assert isinstance(second, Cancelled)
    assert [first] == alone(tiny, TURNS[:1])


def test_a_batch_that_fails_fails_its_turns_and_not_the_model(tiny, load, monkeypatch):
    model, decode = load(tiny, slots=2, context=CONTEXT), llama_cpp.llama_decode
    with monkeypatch.context() as patch:
        patch.setattr(llama_cpp, "llama_decode", lambda c, b: b.n_tokens == 2 or decode(c, b))
        errors, _ = together(model, TURNS[:2])
    assert all("could not compute a batch" in str(error) for error in errors)
    assert together(model, TURNS[:2])[0] == alone(tiny, TURNS[:2])


def test_a_prefix_that_llama_cpp_will_not_share_is_read_again_as_room_allows(
    tiny, load, monkeypatch, sequences
):
    monkeypatch.setattr(llama_cpp, "llama_state_seq_set_data_ext", lambda *_: 0)
    texts, usages = together(load(tiny, slots=4, capacity=0, context=CONTEXT), TURNS)
    assert (max(sequences), {usage.cached_tokens for usage in usages}) == (2, {0})
    assert texts == alone(tiny)


def test_one_thread_computes_whichever_threads_take_turns(tiny, load, monkeypatch):
    computing, decode = set(), llama_cpp.llama_decode
    monkeypatch.setattr(
        llama_cpp, "llama_decode", lambda *a: computing.add(threading.get_ident()) or decode(*a)
    )
    model = load(tiny, slots=4, context=CONTEXT)
    together(model, TURNS)
    written(model, TURNS[0])
    assert len(computing) == 1


def test_a_watcher_is_called_only_on_the_thread_of_its_turn(tiny, load, monkeypatch):
    model, calls = load(tiny, context=CONTEXT), []
    go_on, _ = slow_reading(model, monkeypatch, 9)

    def watch(doing, _):
        calls.append((doing, threading.get_ident()))
        if len(calls) == 3:
            go_on.set()

    model.complete(TURNS[0], watch)
    assert [doing for doing, _ in calls[:3]] == ["reading"] * 3
    assert {thread for _, thread in calls} == {threading.get_ident()}
