"""Seats that share a model: they share its host, they write together, and each ends by itself."""

import threading
import time
from collections import Counter
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

import pytest

from moot.models.engine import EngineSettings, Footprint
from moot.models.request import Usage
from moot.models.spec import ModelSpec
from moot.models.time_shares import TimeShares
from moot.scheduling import turn_runner
from moot.scheduling.leases import Leases, Want
from moot.scheduling.workers import WorkerLost
from moot.supervisor import Supervisor
from tests.support.rig import HostedModel, InlineWorkers, Rig
from tests.support.scripted import ScriptedModel, speaker, whole
from tests.support.table import RESEARCHERS

HOST = "model:one"


def want(name, host, thread="t", width=1, batch=4, **more):
    footprint = Footprint(need=4, budget=10, lane="", width=width, batch=batch)
    return Want(name, thread, host, ModelSpec(source=f"/{host}.gguf"), footprint, **more)


def granted(leases, wants):
    keys = ""
    while grant := leases.grant([want for want in wants if want.key not in keys]):
        keys += grant.want.key
    return keys


@pytest.mark.parametrize(
    ("width", "batch", "keys"), [(1, 4, "abcd"), (1, 2, "ab"), (3, 1, "abc"), (1, 1, "a")]
)
def test_a_model_takes_as_many_turns_as_its_batch_or_its_servers_slots(width, batch, keys):
    wants = [want(name, "X", width=width, batch=batch) for name in "abcde"]
    assert granted(Leases(EngineSettings()), wants) == keys


def test_a_batch_fills_ahead_of_another_threads_model_but_is_not_topped_up():
    leases, other = Leases(EngineSettings(max_parallel=3)), want("y", "Y", thread="u")
    assert granted(leases, [*(want(name, "X") for name in "abcd"), other]) == "abc"
    leases.release("a")
    assert granted(leases, [want("d", "X"), other]) == ""
    assert granted(leases, [want("d", "X")]) == "d"


def test_no_turn_joins_a_batch_while_a_direct_question_waits_for_another_model():
    leases = Leases(EngineSettings())
    leases.grant([want("a", "X")])
    assert granted(leases, [want("b", "X"), want("y", "Y", urgent=True)]) == ""


def test_the_seconds_of_turns_that_overlap_add_up_to_the_time_that_passed():
    shares = TimeShares(iter([0, 2, 6, 6, 10, 10]).__next__)
    with shares.turn() as first:
        with shares.turn() as second:
            assert second(Usage(model="", seconds=4)).seconds == 2
        assert first(Usage(model="", seconds=10)).seconds == 8


class HeldModel(ScriptedModel):
    """The researchers write on until they are let go."""

    def complete(self, request, watch):
        loader, seat = self._loader, speaker(whole(request))
        loader.begun.append(seat)
        while seat in loader.held:
            if seat not in loader.deaf:
                watch("writing", f"{seat} so far")
            time.sleep(0.005)
        return super().complete(request, watch)


class ThreadedWorkers(InlineWorkers):
    """Each turn has a thread, and a kill loses all of its host's."""

    def __init__(self, *parts):
        super().__init__(*parts)
        self.turns, self.killed = [], []

    def take_turn(self, host, key, thread, turn, share):
        future, seat = Future(), self._seat(turn.seat)
        model = HostedModel(self._host(host), key, share)

        def take():
            with suppress(InvalidStateError):
                try:
                    future.set_result(seat.take_turn(thread, turn, model))
                except Exception as error:
                    future.set_exception(error)

        self.turns.append(future)
        threading.Thread(target=take, daemon=True).start()
        return future

    def kill(self, name):
        self.killed.append(name)
        self.lose(name)

    def lose(self, host):
        super().kill(host)
        for future in self.turns:
            with suppress(InvalidStateError):
                future.set_exception(WorkerLost("its process was killed"))


class Batch(Rig):
    """A thread whose four researchers are in the middle of round 1, on one model."""

    def __init__(self, home, **engine):
        super().__init__(home, options={"model": "/models/one.gguf"}, engine=engine)
        loader = self.loader
        loader.batch, loader.begun, loader.held, loader.deaf = 4, [], set(RESEARCHERS), set()
        self.loads = []
        loader.load = lambda spec, _: self.loads.append(spec) or HeldModel(loader, spec.label)
        self.id = self.open(rounds=1)
        self.until_begun(1)

    def restart(self):
        self.workers = ThreadedWorkers(self.panel, self.loader)
        self.supervisor = Supervisor(self.panel, self.workers, serving=True, clock=self._clock)

    def until(self, condition):
        self.run(lambda: condition() or time.sleep(0.002))

    def until_begun(self, times, seats=RESEARCHERS):
        self.until(lambda: all(self.loader.begun.count(seat) == times for seat in seats))

    def let_go(self, *seats):
        self.loader.held.difference_update(seats)
        self.until(lambda: set(seats) <= {post.seat for post in self.store.thread(self.id).posts})

    def finish(self):
        """Each researcher's post, of which there must be just one."""
        self.loader.held.clear()
        self.until(lambda: self.store.thread(self.id).state == "ready")
        posts = [post for post in self.store.thread(self.id).in_order if post.role == "researcher"]
        assert [post.seat for post in posts] == RESEARCHERS
        shown = [entry.heading.split()[0] for entry in self.feed() if entry.heading]
        assert [seat for seat in shown if seat in RESEARCHERS] == RESEARCHERS
        return {post.seat: post for post in posts}

    def whole_posts(self):
        posts = self.finish()
        return [seat for seat in posts if f"{seat} finds that worth knowing." in posts[seat].raw]


def test_seats_on_one_model_share_its_host_and_round_1_is_written_together_and_blind(home):
    batch = Batch(home)
    line = "Round 1 of 1: Analyst, Pragmatist, Explorer and Investigator are writing"
    batch.until(lambda: batch.supervisor.progress()[0].line == line)
    batch.let_go("Explorer")
    assert batch.whole_posts() == RESEARCHERS
    assert (list(batch.workers.hosts), len(batch.loads)) == ([HOST], 1)
    assert set(batch.workers.seats) == {*RESEARCHERS, "Skeptic", "Editor"}
    assert not any("worth knowing" in p for s in RESEARCHERS for p in batch.loader.prompts(s))


def test_cancelling_one_seat_leaves_the_others_text_whole(home):
    batch, others = Batch(home), RESEARCHERS[1:]
    batch.say(batch.id, "/cancel @Analyst")
    batch.until(lambda: sum(not turn.done() for turn in batch.workers.turns) == 3)
    assert batch.whole_posts() == others
    assert (batch.workers.killed, [batch.loader.begun.count(s) for s in others]) == ([], [1] * 3)


@pytest.mark.parametrize("is_cancelled", [True, False], ids=["ignores a cancel", "stalls"])
def test_a_stuck_turn_is_killed_only_once_its_neighbours_have_ended(
    home, monkeypatch, is_cancelled
):
    monkeypatch.setattr(turn_runner, "_KILL_AFTER", 0)
    batch, others = Batch(home), RESEARCHERS[:3]
    batch.loader.deaf.add("Investigator")
    running = batch.supervisor._turns.running.values()
    (stuck,) = [turn for turn in running if turn.seat == "Investigator"]
    if is_cancelled:
        time.sleep(0.05)
        batch.say(batch.id, "/cancel @Investigator")
    batch.until(lambda: stuck.is_stuck or setattr(stuck, "alive_at", -1e9))
    batch.let_go(*others[:2])
    assert batch.workers.killed == []
    batch.let_go(others[2])
    assert batch.workers.killed == [HOST, "Investigator"]
    assert batch.whole_posts() == (others if is_cancelled else RESEARCHERS)
    assert [batch.loader.begun.count(seat) for seat in others] == [1] * 3


@pytest.mark.parametrize("victim", ["host", "supervisor"])
def test_a_kill_in_the_middle_of_a_batch_loses_and_doubles_nothing(home, victim):
    batch = Batch(home)
    batch.let_go("Pragmatist")
    batch.workers.lose(HOST)
    if victim == "supervisor":
        batch.restart()
    batch.until_begun(2, ["Analyst", "Explorer", "Investigator"])
    assert batch.whole_posts() == RESEARCHERS
    assert [batch.loader.begun.count(seat) for seat in RESEARCHERS] == [2, 1, 2, 2]


def test_a_turn_that_keeps_bringing_its_host_down_takes_no_other_with_it(home):
    batch = Batch(home)
    for times in (1, 2):
        batch.until_begun(times)
        batch.workers.lose(HOST)
    batch.until_begun(3, ["Analyst"])
    batch.workers.lose(HOST)
    assert batch.whole_posts() == RESEARCHERS[1:]
    assert Counter(batch.loader.begun)["Explorer"] == 3
