"""Leases, and the supervisor's handling of seats that are slow, stalled or dead."""

from concurrent.futures import Future

import pytest

from moot.client.session import Session
from moot.errors import MootError
from moot.models.engine import EngineSettings, Footprint
from moot.models.spec import ModelSpec
from moot.scheduling import turn_runner as turns
from moot.scheduling.leases import Leases, Want
from moot.scheduling.workers import WorkerLost
from moot.store.database import StoreError
from moot.store.messages import Incoming
from moot.store.presence import watching
from moot.supervisor import Supervisor
from tests.support.research import act, researching
from tests.support.rig import FACT, QUESTION, Rig, settled, write_page
from tests.support.scripted import ScriptedLoader, choosing, scripted, seat_of, sensible, speaker
from tests.support.table import RESEARCHERS

LOOKING = scripted(chooser=choosing([act("find", words="dredged")]))


def writers(rig):
    return [speaker(p) for p in rig.loader.prompts() if speaker(p) not in ("planner", "chooser")]


def host_of(rig, thread, seat):
    return rig.workers.host_of(thread.bench.seat(seat))


def hold_actions(rig):
    """Seats' own actions go unanswered until the future is settled."""
    errand, held = rig.workers.errand, Future()

    def holding(job, thread):
        is_held = job.kind == "act" and thread.action(job.subject).seat and not held.done()
        return held if is_held else errand(job, thread)

    rig.workers.errand = holding
    return held


def want(seat, need=4, thread="t", model=None, urgent=False, width=1, lane=""):
    footprint = Footprint(need=need, budget=10, lane=lane, width=width)
    spec = ModelSpec(source=f"/{model or seat}.gguf")
    return Want(f"{thread}/{seat}", thread, seat, spec, footprint, urgent)


def take(leases, *wants):
    grant = leases.grant(wants)
    leases.release(grant.want.key)
    return grant.want.host, grant.unload


def granted(leases, wants):
    """The keys of all that may run now. They leave `wants`."""
    keys = []
    while grant := leases.grant(wants):
        wants.remove(grant.want)
        keys.append(grant.want.key)
    return keys


def test_models_stay_loaded_while_they_fit_and_the_one_needed_latest_goes():
    leases = Leases(EngineSettings())
    assert [take(leases, want(seat)) for seat in "ABC"] == [("A", ()), ("B", ()), ("C", ("B",))]


def test_a_seat_whose_model_is_loaded_goes_first():
    leases = Leases(EngineSettings())
    take(leases, want("B"))
    assert take(leases, want("A"), want("B")) == ("B", ())


def test_one_model_is_not_kept_loaded_twice():
    leases = Leases(EngineSettings())
    take(leases, want("A", model="same"))
    assert take(leases, want("B", model="same")) == ("B", ("A",))


def test_turns_run_together_only_as_far_as_the_lane_the_memory_and_the_cap_allow():
    def together(wants, **settings):
        leases = Leases(EngineSettings(**settings))
        return len(granted(leases, wants))

    assert together([want(seat, need=1) for seat in "ABCD"]) == 1
    assert together([want(seat, need=4, width=4) for seat in "ABCD"]) == 2
    assert together([want(seat, need=1, width=9) for seat in "ABCDE"]) == 4
    assert together([want(seat, lane=seat) for seat in "ABCD"], max_parallel=3) == 3


def test_small_models_do_not_slip_in_ahead_of_a_large_one_that_waits():
    leases = Leases(EngineSettings())
    leases.grant([want("A", need=3, width=3)])
    assert leases.grant([want("Big", need=9, width=3), want("B", need=1, width=3)]) is None


def test_no_model_makes_way_while_a_turn_runs():
    leases = Leases(EngineSettings(max_loaded=2))
    take(leases, want("A"))
    leases.grant([want("B")])
    assert leases.vacate() == ()
    leases.release("t/B")
    assert (leases.vacate(), leases.vacate()) == (("A", "B"), ())


@pytest.mark.parametrize(("engine", "limited"), [({"max_loaded": 1}, True), ({}, False)])
def test_under_a_limit_an_idle_model_makes_way_for_the_next_grounding(home, engine, limited):
    rig = Rig(home, engine=engine)
    thread, unloaded = rig.ask(rounds=1), []
    rig.workers.unload = lambda seat: settled(unloaded.append, seat)
    rig.open()
    rig.supervisor.tick()
    assert unloaded == ([host_of(rig, thread, "Skeptic")] if limited else [])


def test_the_planners_host_and_every_seat_are_started_while_the_question_is_grounded(home):
    rig, woken = Rig(home), []
    rig.workers.errand = lambda job, thread: Future()
    rig.workers.pulse = lambda seat: settled(woken.append, seat)
    thread = rig.store.thread(rig.open())
    for _ in range(3):
        rig.supervisor.tick()
    assert woken == [host_of(rig, thread, "Editor")]
    assert set(rig.workers.seats) == {seat.name for seat in thread.bench.seats}


def test_no_turn_begins_until_the_model_that_made_way_is_gone(home):
    rig = Rig(home, engine={"max_loaded": 1})
    rig.ask(rounds=1)
    taken, unloading = len(rig.loader.prompts()), Future()
    rig.workers.unload = lambda seat: unloading
    rig.open(rounds=1)
    for _ in range(20):
        rig.supervisor.tick()
    assert len(rig.loader.prompts()) == taken
    unloading.set_result(None)
    rig.run()
    assert len(rig.loader.prompts()) == 2 * taken


def test_a_long_thread_does_not_starve_a_short_one(home):
    rig = Rig(home)
    long, short = rig.open(rounds=3), rig.open("When was the harbour dredged?", rounds=1)
    rig.run(lambda: rig.store.thread(short).state == "ready")
    # How far it has come depends on which thread has the lower id, and so goes first.
    assert rig.store.thread(long).state == "discussing"


def test_a_direct_question_goes_first_at_the_next_turn_boundary(home):
    rig = Rig(home)
    thread_id = rig.open()
    rig.run(lambda: rig.loader.prompts("Analyst"))
    rig.say(thread_id, "@Skeptic why?")
    rig.run()
    assert writers(rig)[:3] == ["Analyst", "Skeptic", "Pragmatist"]


def test_no_turn_slips_in_while_a_seat_looks_something_up_for_a_direct_question(home):
    script = scripted(chooser=lambda p: (LOOKING if seat_of(p) == "Skeptic" else sensible)(p))
    rig = Rig(home, script, options={"model": "/models/one.gguf"})
    thread_id, searching = rig.open(), hold_actions(rig)
    rig.run(lambda: rig.loader.prompts("Pragmatist"))
    rig.say(thread_id, "@Skeptic why?")
    for _ in range(20):
        rig.supervisor.tick()
    assert writers(rig) == ["Analyst", "Pragmatist"]
    searching.set_exception(MootError("The notes index is damaged."))
    rig.run()
    assert writers(rig)[2:4] == ["Skeptic", "Explorer"]


def test_a_seat_that_is_looking_something_up_keeps_its_model(home):
    rig, unloaded = Rig(home, LOOKING, engine={"max_loaded": 1}), []
    rig.workers.unload = lambda host: settled(unloaded.append, host)
    thread_id, searching = rig.open(rounds=1), hold_actions(rig)
    rig.run(lambda: "acting" in [turn.status for turn in rig.store.thread(thread_id).turns])
    rig.open("When was the harbour dredged?", rounds=1)
    for _ in range(20):
        rig.supervisor.tick()
    assert (unloaded, set(map(seat_of, rig.loader.prompts("chooser")))) == ([], {"Analyst"})
    searching.set_exception(MootError("The notes index is damaged."))
    rig.run(lambda: unloaded)
    assert writers(rig)[0] == "Analyst"


def test_seats_on_other_servers_do_not_wait_for_one_that_is_looking_something_up(home):
    class OnServers(ScriptedLoader):
        def measure(self, spec, report):
            return Footprint(need=0, budget=100, lane=spec.label)

    loader = OnServers(LOOKING, log=home / "prompts.jsonl")
    rig = Rig(home, loader=loader, engine={"max_parallel": 1})
    rig.open(rounds=1)
    hold_actions(rig)
    rig.run(lambda: len(rig.loader.prompts("chooser")) == len(RESEARCHERS))


def test_each_seat_holds_its_own_lessons_and_gets_them_again_after_a_restart(home, tmp_path):
    calm = "The harbour at Port Alder is deep and calm."
    sources = [write_page(tmp_path), write_page(tmp_path, calm, "calm.md")]
    lines = {seat: [f"{calm} [{{calm}}]"] for seat in RESEARCHERS}
    lines |= {seat: [f"{FACT} [{{metres}}]"] for seat in ("Explorer", "Editor")}
    rig = Rig(home, researching(**lines))
    first = rig.ask(sources=sources, rounds=1)
    rig.say(first.id, "/claims")
    rig.say(first.id, "/decide C1=n --reason Silted")
    for prepare in (lambda: None, rig.restart):
        prepare()
        asked = len(rig.loader.prompts())
        rig.ask(rounds=1)
        taught = {seat_of(prompt) for prompt in rig.loader.prompts()[asked:] if "Silted" in prompt}
        assert taught == {"Explorer"}


def test_a_message_that_arrives_twice_is_acted_on_once(home):
    rig = Rig(home)
    message = Incoming(id="zulip:7", channel="zulip", text=f"/research Harbour :: {QUESTION}")
    assert rig.dispatcher.receive(message) is not None
    entries = len(rig.feed())
    assert (rig.dispatcher.receive(message), len(rig.feed())) == (None, entries)


def test_a_restart_after_every_post_repeats_no_request(home):
    rig = Rig(home)
    thread_id, known = rig.open(rounds=1), 0
    while (thread := rig.store.thread(thread_id)).state != "ready":
        if len(thread.usages) > known:
            known = len(thread.usages)
            rig.restart()
        rig.supervisor.tick()
    assert writers(rig) == [*RESEARCHERS, "Skeptic", "comparer", "Editor", "grader"]
    assert len(set(rig.loader.prompts())) == len(rig.loader.prompts())


def test_outside_the_service_only_watched_threads_run(home):
    rig = Rig(home)
    old, new = rig.open(rounds=1), rig.open(rounds=1)
    rig.supervisor = Supervisor(rig.panel, rig.workers, serving=False)
    with watching(rig.store, new):
        rig.run(lambda: rig.store.thread(new).state == "ready")
    assert rig.store.thread(old).state == "grounding"


def test_a_hold_timer_waits_until_zulip_has_caught_up(home):
    rig = Rig(home)
    thread = rig.ask(rounds=1, hold=True, channel="zulip")
    rig.supervisor.delivered(rig.feed()[-1].seq)
    rig.now += 3 * 86400
    rig.restart()
    rig.run()
    assert rig.feed()[-1].heading == "Holding for you"
    rig.supervisor.caught_up("zulip", rig.now)
    rig.run()
    assert (rig.feed()[-1].heading, rig.store.thread(thread.id).state) == ("Still holding", "held")


def misbehave(rig, seat, future):
    real, killed = rig.workers.take_turn, []
    rig.workers.take_turn = lambda host, key, thread, turn, share: (
        future() if turn.seat == seat else real(host, key, thread, turn, share)
    )
    rig.workers.kill = killed.append
    return killed


def raising(error):
    def call():
        raise error

    return lambda: settled(call)


@pytest.mark.parametrize(
    ("future", "reason", "seats"),
    [
        (Future, "made no progress", ["Explorer"]),
        (raising(WorkerLost("it ran out of memory")), "out of memory", []),
    ],
)
def test_a_stalled_or_crashing_model_costs_its_turn_and_not_the_thread(home, future, reason, seats):
    rig = Rig(home, engine={"stall_seconds": 0.01})
    killed = misbehave(rig, "Explorer", future)
    thread = rig.ask(rounds=1)
    assert (thread.state, killed) == ("ready", [host_of(rig, thread, "Explorer"), *seats] * 3)
    assert reason in thread.missing[0].words


def test_a_model_that_cannot_be_loaded_fails_the_thread_with_the_cause(home):
    rig = Rig(home)
    misbehave(rig, "Explorer", raising(MootError("The model file is damaged.")))
    thread = rig.ask()
    assert (thread.state, thread.reason) == ("failed", "The model file is damaged.")
    assert len(thread.posts) == 2


def test_a_seat_that_ignores_a_cancel_is_killed(home, monkeypatch):
    monkeypatch.setattr(turns, "_KILL_AFTER", 0)
    rig = Rig(home)
    killed = misbehave(rig, "Analyst", Future)
    thread_id = rig.open(rounds=1)
    running = ("Analyst", "running")
    rig.run(lambda: running in [(t.seat, t.status) for t in rig.store.thread(thread_id).turns])
    rig.say(thread_id, "/cancel @Analyst")
    rig.run()
    thread = rig.store.thread(thread_id)
    assert (killed, thread.state) == ([host_of(rig, thread, "Analyst"), "Analyst"], "ready")


def test_a_turn_that_finishes_while_the_disk_is_full_is_committed_once_there_is_room(home):
    rig = Rig(home)
    thread_id = rig.open(rounds=1)
    rig.run(lambda: rig.loader.prompts("Analyst"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rig.store.database, "write", lambda _: raising(StoreError("full"))().result())
        for _ in range(3):
            with pytest.raises(StoreError):
                rig.supervisor.tick()
    rig.run()
    assert (rig.store.thread(thread_id).state, len(rig.loader.prompts("Analyst"))) == ("ready", 1)


def test_a_clock_that_jumps_ahead_fires_no_timer(home):
    rig = Rig(home)
    rig.ask(rounds=1, hold=True)
    rig.supervisor.delivered(rig.feed()[-1].seq)
    rig.run()
    rig.now += 3 * 86400
    rig.run()
    assert "The clock jumped 3 days ahead" in rig.feed()[-1].body


def test_a_hold_that_began_unwatched_is_announced_to_whoever_comes_back(home):
    rig = Rig(home)
    thread = rig.ask(rounds=1, hold=True)
    with Session(rig.panel) as session:
        assert [entry.heading for entry in session.catch_up(thread)] == ["Holding for you"]
    assert rig.store.thread(thread.id).discussion.hold.quiet_since is not None


def test_a_long_hold_gives_the_memory_back_and_the_thread_goes_on_afterwards(home):
    rig = Rig(home, engine={"idle_minutes": 1})
    thread = rig.ask(rounds=1, hold=True)
    dismissals = []
    rig.workers.dismiss = lambda: dismissals.append(rig.now)
    for expected in (0, 1, 1):
        rig.now += 40
        rig.run()
        assert len(dismissals) == expected
    rig.say(thread.id, "/conclude")
    rig.run()
    assert rig.store.thread(thread.id).state == "ready"
