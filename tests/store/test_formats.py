"""Release 1's store, from the inside. `tests/compatibility` has what its commands must print."""

import json
from contextlib import closing

import lmdb
import pytest

from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.outcomes import outcome_of
from moot.deliberation.provenance import origins
from moot.deliberation.states import CLOSED
from moot.deliberation.thread import Turn
from moot.prompts.briefing import assign
from moot.store.database import MIGRATIONS, TABLES
from moot.store.format_2 import upgrade_thread
from tests.compatibility import harness
from tests.support.review import moot, settle, store
from tests.support.rig import FACT, Rig
from tests.support.storage import contents


@pytest.fixture
def before(home, monkeypatch):
    """Lays the store down, and gives its tables as release 1 wrote them."""
    for name, value in harness.environment(home.parent).items():
        if name.startswith("GIT_"):
            monkeypatch.setenv(name, value)
    harness.lay_down(
        home.parent, harness.MODEL_SERVER, harness.stored("threads.json")["ready"]["id"]
    )
    with closing(lmdb.open(str(home / "store"), max_dbs=32)) as environment:
        handles = {name: environment.open_db(name.encode()) for name in TABLES}
        with environment.begin() as transaction:
            return {
                name: {key.decode(): value for key, value in transaction.cursor(handle)}
                for name, handle in handles.items()
            }


def threads(before):
    return {thread.brief.title: thread for thread in map(store().thread, before["threads"])}


def test_only_the_threads_change_and_every_record_can_be_read(before):
    ours = store()

    after = contents(ours.database)

    assert int(after["meta"].pop("format")) == len(MIGRATIONS) + 1
    assert before["meta"].pop("format") == b"1"
    assert [name for name in TABLES if after[name] != before[name]] == ["threads"]
    assert any("zulip" in key for key in before["memory"])
    assert len(ours.feed(0, limit=10_000)) == len(before["feed"]) > 0
    assert {lesson.claim for lesson in ours.lessons()} == {FACT}


def test_the_stored_jobs_are_just_those_that_the_threads_want(before):
    wanted = {job for thread in threads(before).values() for job in wanted_jobs(thread)}
    assert set(store().read(lambda transaction: transaction.jobs())) == wanted
    assert {job.key for job in wanted} == before["jobs"].keys()


def test_claims_get_ids_and_still_lead_to_their_seats(before):
    thread = threads(before)["filed"]

    ids = [claim.id for post in thread.posts for claim in post.claims]
    _, first = thread.claim(thread.claims[0])
    assert len(set(ids)) == len(ids) == thread.claims_made
    assert thread.verdict_on(first).claim_id == first.id
    assert tuple(ref.seat for ref in origins(thread, first)) == thread.verdict_on(first).seats


def test_each_requirement_becomes_a_step_with_the_same_outcome(before):
    thread = threads(before)["ready"]
    assert [outcome_of(thread, step) for step in thread.plan] == [("answered", FACT)]


@pytest.mark.parametrize(
    ("status", "learnt", "reply"),
    [("waiting", [], None), ("queued", ["The owner answered: 9 m"], "9 m"), ("queued", ["x"], "")],
)
def test_a_turn_keeps_its_question_and_the_owners_answer(before, status, learnt, reply):
    stored = map(json.loads, before["threads"].values())
    old = next(t for t in stored if t["brief"]["title"] == "waiting for an answer")
    old["turns"][0] |= {"status": status, "learnt": learnt}

    turn = Turn(**json.loads(upgrade_thread(json.dumps(old).encode()))["turns"][0])

    assert (turn.question, turn.reply) == ("What is your ship's draught?", reply)


def test_a_turn_that_was_owed_gets_the_passages_that_release_1_found(before):
    thread = threads(before)["in a round"]
    assert FACT in assign(thread, thread.turns[0]).passages[0].text


def test_every_open_thread_can_be_carried_on_to_its_note(before, home):
    earlier = {title: t for title, t in threads(before).items() if t.state not in CLOSED}
    rig = Rig(home)
    rig.now = max(thread.updated_at for thread in earlier.values()) + 60

    for title, text in [
        ("held", "/onemoreround Mind the ferries."),
        ("memo", "/onemoreround Mind the ferries."),
        ("waiting for an answer", "Nine metres."),
        ("missing turn", "/retry"),
        ("failed", "/retry"),
        ("blocked", "/retry"),
    ]:
        rig.say(earlier[title].id, text)
    rig.run()
    for thread in earlier.values():
        if thread.brief.hold:
            rig.say(thread.id, "/conclude")
    rig.run()
    settle(rig)

    for title, old in earlier.items():
        assert moot("approve", old.id, "--yes").status == 0, title
        thread = rig.store.thread(old.id)
        assert (thread.state, thread.missing) == ("filed", [])
        assert thread.gate.passed and thread.conclusion.citations
        assert all(thread.post(p.id).raw == p.raw for p in old.posts if p.kind != "missing")
    assert len(list((home / "vault").glob("*.md"))) == len(earlier) + 1
