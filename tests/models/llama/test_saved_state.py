import os
import shutil
import stat
from contextlib import closing
from types import SimpleNamespace

import llama_cpp
import pytest

from moot.models.asking import decide
from moot.models.llama import decoder
from moot.models.llama.slot import TILE
from moot.models.llama.state_cache import StateCache
from moot.models.request import Budget, Cancelled
from tests.support import models as support
from tests.support.models import EVIDENCE, POST, open_model, request, write_tiny_model, written
from tests.support.replies import Choice


def turn(path, states, *shared, **spec):
    """Each turn loads its model anew, as on a machine that holds one at a time."""
    with closing(open_model(path, states, **spec)) as model:
        return written(model, request(*shared))


def entries(states):
    return sorted(states.iterdir(), key=lambda path: path.stat().st_size)


@pytest.mark.parametrize("which", ["tiny", pytest.param("real", marks=pytest.mark.slow)])
def test_restored_and_cold_runs_write_the_same(which, states, request):
    path = request.getfixturevalue(which)
    _, first = turn(path, states, EVIDENCE * 4)
    restored, usage = turn(path, states, EVIDENCE * 4, POST * 4)
    cold, cold_usage = turn(path, states, EVIDENCE * 4, POST * 4, capacity=0)
    assert 0 < usage.cached_tokens < first.prompt_tokens
    assert usage.evaluated_tokens == usage.prompt_tokens - usage.cached_tokens
    assert cold_usage.cached_tokens == 0
    assert len(cold) > 10
    assert restored == cold


@pytest.mark.parametrize("which", ["tiny", pytest.param("real", marks=pytest.mark.slow)])
def test_scores_are_the_same_to_the_bit_wherever_state_was_saved(
    which, states, request, monkeypatch
):
    path = request.getfixturevalue(which)
    blocks = [EVIDENCE * 4, POST * 5, "Short.\n\n", POST * 4, POST]
    rows, best = [], decoder.best_tokens
    monkeypatch.setattr(decoder, "best_tokens", lambda row: rows.append(row) or best(row))

    def scores(count, capacity):
        with closing(open_model(path, states, capacity=capacity, context=2048)) as model:
            _, usage = written(model, support.request(*blocks[:count], tokens=1))
            return rows[-1].tobytes(), usage.cached_tokens

    *_, (warm, cached) = [scores(count, 10**9) for count in range(1, len(blocks) + 1)]
    assert cached > 0
    assert (warm, 0) == scores(len(blocks), 0)


def test_new_posts_are_read_together_and_state_ends_on_a_whole_tile(tiny, states, batches):
    turn(tiny, states, EVIDENCE)
    batches.clear()
    _, usage = turn(tiny, states, EVIDENCE, *[POST] * 4)
    assert usage.cached_tokens % TILE == batches[0] % TILE == 0
    assert batches[0] > 3 * len(POST)
    assert sum(batches[:2]) == usage.evaluated_tokens


def test_the_longest_saved_prefix_is_the_one_restored(tiny, states):
    for count in range(3):
        turn(tiny, states, EVIDENCE, *[POST] * count)
    usages = [turn(tiny, states, EVIDENCE, *[POST] * count)[1] for count in range(3)]
    assert usages[0].cached_tokens < usages[1].cached_tokens < usages[2].cached_tokens
    assert all(usage.evaluated_tokens < len(EVIDENCE) + TILE for usage in usages)


def test_the_form_that_decide_appends_does_not_spoil_a_kept_conversation(tiny, load):
    model, budget = load(tiny, context=2048), Budget(max_tokens=40)
    first = request("", tail=EVIDENCE * 6, keep=True).conversation
    decide(model, first, Choice, budget, lambda *_: None)
    usage = decide(model, first.continued("{}", "Go on."), Choice, budget, lambda *_: None).usage
    assert usage.cached_tokens > len(EVIDENCE * 6) - TILE


def test_the_state_that_a_conversation_has_outgrown_is_the_first_to_make_room(tiny, load, states):
    model, first = load(tiny), request(EVIDENCE * 2, tail=POST * 2, keep=True)
    written(model, first)
    written(model, support.going_on(first, "Yes.", POST * 2))
    _shared, outgrown, _latest = entries(states)
    assert min(entries(states), key=os.path.getmtime) == outgrown


def test_state_is_not_restored_for_other_evidence(tiny, states):
    turn(tiny, states, EVIDENCE, POST)
    assert turn(tiny, states, EVIDENCE.replace("harbour", "channel"), POST)[1].cached_tokens == 0


def test_state_is_not_shared_between_files_or_context_sizes(tiny, states, tmp_path):
    turn(tiny, states)
    assert turn(shutil.copy2(tiny, tmp_path / "copy.gguf"), states)[1].cached_tokens == 0
    assert turn(tiny, states, context=2048)[1].cached_tokens == 0
    assert turn(tiny, states)[1].cached_tokens > 0


def test_state_goes_stale_when_the_model_file_is_replaced(states, tmp_path):
    path = write_tiny_model(tmp_path / "model.gguf")
    turn(path, states)
    write_tiny_model(path, seed=1)
    assert turn(path, states)[1].cached_tokens == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-40] + bytes([data[-40] ^ 1]) + data[-39:],
        lambda data: data[: len(data) // 2],
        lambda data: b"",
    ],
    ids=["one bit", "truncated", "empty"],
)
def test_a_damaged_entry_is_replaced_and_never_trusted(tiny, states, damage):
    cold, _ = turn(tiny, states)
    (entry,) = entries(states)
    entry.write_bytes(damage(entry.read_bytes()))
    again, usage = turn(tiny, states)
    assert (again, usage.cached_tokens) == (cold, 0)
    assert len(entries(states)) == 1
    assert turn(tiny, states)[1].cached_tokens > 0


def test_a_sound_file_that_holds_other_tokens_is_discarded(tiny, states):
    cold, _ = turn(tiny, states, EVIDENCE)
    (mine,) = entries(states)
    mine.unlink()
    turn(tiny, states, EVIDENCE.replace("harbour", "channel"))
    (other,) = entries(states)
    impostor = other.rename(states / (mine.name.partition(".")[0] + "".join(other.suffixes)))
    again, usage = turn(tiny, states, EVIDENCE)
    assert (again, usage.cached_tokens) == (cold, 0)
    assert not impostor.exists()


def test_an_entry_whose_end_never_reached_the_disk_is_not_kept(tiny, states, monkeypatch):
    save = llama_cpp.llama_state_seq_save_file

    def save_on_a_full_disk(context, path, *others):
        size = save(context, path, *others)
        os.truncate(path, size - 100)
        return size

    monkeypatch.setattr(llama_cpp, "llama_state_seq_save_file", save_on_a_full_disk)
    turn(tiny, states)
    assert entries(states) == []


def test_only_the_owner_can_read_saved_state(tiny, states):
    turn(tiny, states)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (states, *entries(states))]
    assert modes == [0o700, 0o600]


def test_a_cache_that_cannot_be_written_only_costs_a_fresh_read(tiny, tmp_path):
    (tmp_path / "file").touch()
    assert turn(tiny, tmp_path / "file" / "states")[0] == turn(tiny, tmp_path / "states")[0]


@pytest.mark.parametrize("call", [1, 2, 9], ids=["before a batch", "at its start", "within it"])
def test_a_turn_cancelled_while_reading_leaves_the_model_usable(
    tiny, states, load, monkeypatch, call
):
    cold, _ = turn(tiny, states, EVIDENCE, POST, capacity=0)
    model = load(tiny)
    _, reached = support.slow_reading(model, monkeypatch, call)
    with pytest.raises(Cancelled):
        model.complete(request(EVIDENCE, POST), support.cancel_once(reached))
    again, usage = written(model, request(EVIDENCE, POST))
    assert (again, usage.cached_tokens) == (cold, 0)


class Sized:
    """State of a known size."""

    def __init__(self, token, size=100):
        self.tokens, self._size = [token], size

    def save(self, path):
        return path.write_bytes(bytes(self._size))

    def restore(self, path, expected):
        return True


def kept(cache):
    return [token for token in range(5) if cache.restore(Sized(token), [token], range(1, 2))]


def test_the_entry_that_was_used_longest_ago_makes_room(states):
    cache = StateCache(states, "model", capacity=250)
    for token in (0, 1):
        cache.save(Sized(token))
        newest = max(states.iterdir(), key=os.path.getmtime)
        os.utime(newest, (token, token))
    assert cache.restore(Sized(0), [0], range(1, 2))
    cache.save(Sized(2))
    assert kept(cache) == [0, 2]


def test_an_entry_larger_than_the_cap_pushes_nothing_out(states):
    cache = StateCache(states, "model", capacity=250)
    cache.save(Sized(0))
    cache.save(Sized(1, size=300))
    assert kept(cache) == [0]
    assert len(entries(states)) == 1


def test_the_cache_gives_way_when_the_disk_runs_low(states, monkeypatch):
    cache = StateCache(states, "model", capacity=250)
    cache.save(Sized(0))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    cache.save(Sized(1))
    assert entries(states) == []


def test_what_a_killed_writer_left_is_cleared_but_a_live_writers_file_is_not(states):
    states.mkdir()
    for name in ("abandoned", "live"):
        (states / f"{name}.partial").touch()
    os.utime(states / "abandoned.partial", (0, 0))
    StateCache(states, "model", capacity=250).save(Sized(0))
    assert [path.stem for path in states.glob("*.partial")] == ["live"]
