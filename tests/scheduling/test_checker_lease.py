"""With room for one model, the checker and the seats never hold memory together."""

from concurrent.futures import Future

import pytest

from moot.models.engine import Footprint
from moot.scheduling.workers import LIBRARIAN, WorkerLost
from tests.support.rig import Rig, settled
from tests.support.scripted import ScriptedLoader, speaker


def new_rig(home, max_loaded=1, languages=("xx",), **options):
    """A checker of no real language is scheduled like any other, but loads nothing.

    The judge's trial would load it, so there is none.
    """
    checker = {"languages": list(languages), "judge": "encoder"}
    return Rig(home, engine={"max_loaded": max_loaded}, checker=checker, **options)


def follow_memory(rig):
    """A list that gets, for each turn and check, who then holds a model."""
    workers, holding, moments = rig.workers, set(), []
    take_turn, errand, unload = workers.take_turn, workers.errand, workers.unload

    def load(name):
        holding.add(name)
        moments.append(set(holding))

    def take_turn_seen(host, *turn):
        load(host)
        return take_turn(host, *turn)

    def errand_seen(job, thread):
        if job.kind in ("review", "appoint"):
            load(LIBRARIAN)
        return errand(job, thread)

    def unload_seen(name):
        holding.discard(name)
        return unload(name)

    workers.take_turn, workers.errand, workers.unload = take_turn_seen, errand_seen, unload_seen
    return moments


def hold_first_check(rig):
    errand, held = rig.workers.errand, []

    def errand_held(job, thread):
        if job.kind != "review" or held:
            return errand(job, thread)
        held.append(Future())
        return held[0]

    rig.workers.errand = errand_held
    thread_id = rig.open(rounds=1)
    rig.run(lambda: held)
    return thread_id, held[0]


def until_the_first_post_begins(rig):
    thread_id = rig.open(rounds=1)
    rig.run(lambda: rig.loader.prompts("Analyst"))
    return thread_id


def turns_after_a_while(rig):
    """Of the discussion."""
    for _ in range(40):
        rig.supervisor.tick()
    return sum(speaker(prompt) not in ("planner", "chooser") for prompt in rig.loader.prompts())


def test_two_threads_never_have_two_models_loaded(home):
    rig = new_rig(home)
    moments = follow_memory(rig)
    ids = [rig.open(rounds=2), rig.open("When was the harbour dredged?", rounds=1)]
    rig.run()
    assert [rig.store.thread(thread_id).state for thread_id in ids] == ["ready", "ready"]
    assert {len(holders) for holders in moments} == {1}
    posts = sum(len(rig.store.thread(thread_id).posts) for thread_id in ids)
    # Appointing a thread's judge may need the checker too.
    assert moments.count({LIBRARIAN}) == posts + len(ids)


def test_a_post_is_checked_before_the_next_seat_speaks(home):
    rig = new_rig(home)
    hold_first_check(rig)
    assert turns_after_a_while(rig) == 1


@pytest.mark.parametrize("options", [{"max_loaded": 2}, {"max_loaded": None}, {"languages": []}])
def test_with_more_room_or_no_checker_the_seats_do_not_wait(home, options):
    rig = new_rig(home, **options)
    thread_id, _ = hold_first_check(rig)
    assert turns_after_a_while(rig) == len(rig.store.thread(thread_id).bench.researchers)


def test_seats_on_a_server_do_not_wait_for_the_checker(home):
    class OnServer(ScriptedLoader):
        def measure(self, spec, report):
            return Footprint(need=0, budget=100, lane="http://127.0.0.1:8080/v1")

    rig = new_rig(home, loader=OnServer(log=home / "prompts.jsonl"))
    thread_id, _ = hold_first_check(rig)
    assert turns_after_a_while(rig) == len(rig.store.thread(thread_id).bench.researchers)


def test_no_check_begins_until_the_seats_model_is_gone(home):
    rig, unloading = new_rig(home), Future()
    moments = follow_memory(rig)
    thread_id = until_the_first_post_begins(rig)
    rig.workers.unload = lambda name: unloading
    assert turns_after_a_while(rig) == 1
    assert not any(LIBRARIAN in holders for holders in moments)
    unloading.set_result(None)
    rig.run()
    assert rig.store.thread(thread_id).state == "ready"


def test_a_check_that_dies_is_tried_again_and_the_seats_go_on(home):
    rig = new_rig(home)
    thread_id, check = hold_first_check(rig)
    check.set_exception(WorkerLost("its process was killed"))
    rig.run()
    assert rig.store.thread(thread_id).state == "ready"


def test_the_check_of_a_cancelled_thread_holds_memory_until_it_ends(home):
    rig = new_rig(home)
    cancelled, check = hold_first_check(rig)
    rig.say(cancelled, "/cancel")
    other = rig.open("When was the harbour dredged?", rounds=1)
    assert turns_after_a_while(rig) == 1
    check.set_exception(WorkerLost("its process was killed"))
    rig.run()
    assert rig.store.thread(other).state == "ready"


def test_a_check_that_is_cancelled_before_it_begins_frees_the_seats(home):
    rig, unloading = new_rig(home), Future()
    cancelled = until_the_first_post_begins(rig)
    rig.workers.unload = lambda name: unloading
    turns_after_a_while(rig)
    rig.say(cancelled, "/cancel")
    unloading.set_result(None)
    rig.workers.unload = lambda name: settled(lambda: None)
    assert rig.ask("When was the harbour dredged?", rounds=1).state == "ready"
