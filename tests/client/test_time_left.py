import pytest

from moot.channels.terminal_live import wait_in_words
from moot.client.time_left import Paces, like_threads, seconds_left
from moot.store.messages import RunningTurn
from tests.support.rig import Rig
from tests.support.scripted import sensible, speaker

BENCHES = {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}


@pytest.fixture
def rig(home):
    """Each turn takes `rig.turn_seconds`: a round is two turns, and so is the conclusion."""

    def script(prompt):
        rig.now += rig.turn_seconds * (speaker(prompt) in (*BENCHES["trio"]["seats"], "grader"))
        return sensible(prompt)

    rig = Rig(home, script, benches=BENCHES, bench="trio")
    rig.turn_seconds = 30
    return rig


def estimate(rig, thread_id, later=0):
    thread = rig.store.thread(thread_id)
    seconds = seconds_left(thread, like_threads(rig.store, thread), rig.now + later)
    return sorted(map(round, seconds)), wait_in_words(thread, seconds)


def run_to(rig, thread_id, **wanted):
    def is_there():
        thread = rig.store.thread(thread_id)
        return wanted.items() <= {"state": thread.state, "round": thread.discussion.round}.items()

    rig.run(is_there)


def test_the_wait_follows_earlier_threads_and_ends_in_silence_once_it_outlasts_them(rig):
    rig.ask(rounds=2)
    rig.turn_seconds = 40
    rig.ask(rounds=2)
    thread = rig.open(rounds=2)
    assert estimate(rig, thread) == (
        [180, 240],
        "About 3 min to 4 min from the end of the research to the result, "
        "going by 2 earlier threads",
    )
    run_to(rig, thread, round=2)
    assert estimate(rig, thread)[0] == [120, 160]
    assert estimate(rig, thread, later=72) == (
        [88],
        "About 90 s to the result, going by 1 earlier thread",
    )
    assert estimate(rig, thread, later=85) == ([], "")
    run_to(rig, thread, state="concluding")
    assert estimate(rig, thread, later=5)[0] == [55, 75]
    rig.run()
    assert estimate(rig, thread) == ([], "")


def test_a_thread_that_will_hold_counts_to_the_hold(rig):
    rig.ask(rounds=2)
    thread = rig.open(rounds=1, hold=True)
    run_to(rig, thread, round=1)
    assert estimate(rig, thread, later=2) == (
        [58],
        "About 60 s to the hold, going by 1 earlier thread",
    )


@pytest.mark.parametrize("unlike", [{"rounds": 2}, {"rounds": 1, "format": "memo"}])
def test_what_was_never_measured_gets_no_figure(rig, unlike):
    assert estimate(rig, rig.open(rounds=1)) == ([], "")
    rig.run()
    assert estimate(rig, rig.open(rounds=1))[0] == [120]
    assert estimate(rig, rig.open(**unlike)) == ([], "")


def test_a_thread_that_was_stopped_overnight_is_no_measure(rig):
    stopped = rig.open(rounds=1)
    run_to(rig, stopped, round=1)
    rig.now += 8 * 3600
    rig.run()
    assert estimate(rig, rig.open(rounds=1)) == ([], "")


def test_a_draft_is_timed_only_while_it_grows_and_once_there_is_enough_to_go_by():
    paces = Paces()

    def left(now, tokens):
        turn = RunningTurn(key="t", seat="Analyst", doing="writing", tokens=tokens, most_tokens=200)
        paces.watch([turn], now)
        return paces.most_seconds_left(turn, now)

    assert [left(0, 0), left(50, 10), left(51, 15)] == [None] * 3
    assert left(54, 30) == left(55, 30) == 34
    assert left(60, 30) is None
    assert left(70, 60) == 56
    assert left(99, 200) is None
