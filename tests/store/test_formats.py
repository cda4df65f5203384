"""The stores of releases 1 and 2, from inside. `tests/compatibility` has what is printed."""

import json
from contextlib import closing

import lmdb
import pytest

from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.outcomes import outcome_of
from moot.deliberation.provenance import origins
from moot.deliberation.review import revision
from moot.deliberation.states import CLOSED
from moot.deliberation.thread import Thread
from moot.store import format_2, format_3
from moot.store.database import MIGRATIONS, TABLES
from tests.compatibility import harness
from tests.support.review import moot, settle, store
from tests.support.rig import FACT, Rig
from tests.support.scripted import passages
from tests.support.storage import contents


@pytest.fixture(params=[1, 2], ids="release {}".format)
def release(request):
    return request.param


@pytest.fixture
def before(home, monkeypatch, release):
    """Lays the store down, and gives its tables as that release wrote them."""
    for name, value in harness.environment(home.parent).items():
        if name.startswith("GIT_"):
            monkeypatch.setenv(name, value)
    newest = harness.stored("threads.json", release=release)["ready"]["id"]
    harness.lay_down(home.parent, harness.MODEL_SERVER, newest, release)
    with closing(lmdb.open(str(home / "store"), max_dbs=32)) as environment:
        handles = {name: environment.open_db(name.encode()) for name in TABLES}
        with environment.begin() as transaction:
            return {
                name: {key.decode(): value for key, value in transaction.cursor(handle)}
                for name, handle in handles.items()
            }


def threads(before):
    return {thread.brief.title: thread for thread in map(store().thread, before["threads"])}


def test_only_threads_and_jobs_change_and_every_record_can_be_read(before, release):
    ours = store()

    after = contents(ours.database)

    assert int(after["meta"].pop("format")) == len(MIGRATIONS) + 1
    assert int(before["meta"].pop("format")) == release
    assert {name for name in TABLES if after[name] != before[name]} == {"threads", "jobs"}
    assert len(ours.feed(0, limit=10_000)) == len(before["feed"]) > 0
    assert {lesson.id for lesson in ours.lessons()} == set(before["lessons"]) != set()


def test_every_word_quotation_and_revision_is_kept(before, release):
    shown = harness.stored("threads.json", release=release)
    for title, thread in threads(before).items():
        old = json.loads(before["threads"][thread.id])
        assert revision(thread) == shown[title]["revision"]
        assert [p.text for p in thread.passages] == [p["text"] for p in old["passages"]]
        for post in old["posts"]:
            now = thread.post(post["id"])
            assert now.raw == post["raw"]
            assert [(s.text, [c.quote for c in s.citations]) for s in now.sentences] == [
                (s["text"], [c["quote"] for c in s["citations"]]) for s in post["sentences"]
            ]
        ids = [claim.id for post in thread.posts for claim in post.claims]
        assert all(ids) and len(set(ids)) == len(ids) <= thread.discussion.claims_made, title


def test_the_stored_jobs_are_just_those_that_the_threads_want(before):
    wanted = {job for thread in threads(before).values() for job in wanted_jobs(thread)}
    assert set(store().read(lambda transaction: transaction.jobs())) == wanted
    assert {job.key for job in wanted} == contents(store().database)["jobs"].keys()


@pytest.mark.parametrize("title", ["held", "waiting for an answer"])
def test_a_thread_that_waits_for_the_owner_keeps_its_timer_and_starts_no_work(before, title):
    (job,) = wanted_jobs(threads(before)[title])
    assert job.kind == "timer" and job.key in before["jobs"]


def test_claims_still_lead_to_their_seats(before):
    thread = threads(before)["filed"]
    first = thread.numbered_claims[0]
    assert thread.verdict_on(first).claim_id == first.id
    assert tuple(ref.seat for ref in origins(thread, first)) == thread.verdict_on(first).seats


@pytest.mark.parametrize("release", [1])
def test_each_requirement_becomes_a_step_with_the_same_outcome(before):
    thread = threads(before)["ready"]
    assert [outcome_of(thread, step) for step in thread.steps] == [("answered", FACT)]


@pytest.mark.parametrize("release", [1])
@pytest.mark.parametrize(
    ("status", "learnt", "expected"),
    [
        ("waiting", [], ("asking", "")),
        ("queued", ["The owner answered: 9 m"], ("done", "The owner answered: 9 m")),
        ("queued", ["x"], ("done", "The owner did not answer.")),
    ],
)
def test_a_turn_keeps_its_question_and_the_owners_answer(before, status, learnt, expected):
    stored = map(json.loads, before["threads"].values())
    old = next(t for t in stored if t["brief"]["title"] == "waiting for an answer")
    old["turns"][0] |= {"status": status, "learnt": learnt}

    second = format_2.upgrade_thread(json.dumps(old).encode()).encode()
    thread = Thread.model_validate_json(format_3.upgrade_thread(second, {})[0])

    (asked,) = thread.actions_of(thread.turns[0])
    assert asked.input == {"question": "What is your ship's draught?"}
    assert (asked.status, asked.outcome) == expected


FAILS_IN = ("grounding", "discussing", "concluding", "gating")
STEERING = {
    "held": "/onemoreround Mind the ferries.",
    "memo": "/onemoreround Mind the ferries.",
    "waiting for an answer": "Nine metres.",
    "missing turn": "/retry",
    "failed": "/retry",
    "blocked": "/retry",
}


def test_every_open_thread_can_be_carried_on_to_its_note(before, home):
    earlier = {title: t for title, t in threads(before).items() if t.state not in CLOSED}
    rig = Rig(home)
    rig.now = max(thread.updated_at for thread in earlier.values()) + 60

    for title, text in STEERING.items():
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
        assert (thread.state, thread.missing, thread.turns) == ("filed", [], ()), title
        assert thread.gate.passed and thread.conclusion.citations, title
        assert all(thread.post(p.id).raw == p.raw for p in old.posts if p.kind != "missing")
        assert not any(step.is_open for step in thread.steps), title
    assert len(list((home / "vault").glob("*.md"))) == len(earlier) + 1
    answered = [prompt for prompt in rig.loader.prompts("Explorer") if "Nine metres." in prompt]
    assert answered and "ship's draught" in answered[0]
    assert all(passages(prompt) for prompt in rig.loader.prompts("Analyst"))


def test_a_thread_that_failed_at_any_stage_is_retried_to_a_conclusion(before, home):
    working = [t for t in map(json.loads, before["threads"].values()) if t["state"] in FAILS_IN]
    with closing(lmdb.open(str(home / "store"), max_dbs=32)) as environment:
        stored, jobs = environment.open_db(b"threads"), environment.open_db(b"jobs")
        with environment.begin(write=True) as transaction:
            transaction.drop(jobs, delete=False)
            for old in working:
                history = [*old["history"], ["failed", old["updated_at"]]]
                failed = old | {"state": "failed", "failed_in": old["state"], "history": history}
                transaction.put(old["id"].encode(), json.dumps(failed).encode(), db=stored)
    rig = Rig(home)

    for old in working:
        rig.say(old["id"], "/retry")
    rig.run()

    ended = {old["brief"]["title"]: rig.store.thread(old["id"]).state for old in working}
    assert len(ended) > 3 and ended.pop("waiting for an answer") == "held"
    assert ended == dict.fromkeys(ended, "ready")
