import json
import os
import shutil

import pytest

from moot.export.runs import write_run, write_stale_runs
from moot.paths import Places
from moot.store.presence import watched_threads, watching
from moot.store.snapshots import Snapshots, run_directory
from tests.support.review import ask_and_settle, moot, ready_thread, store, stored
from tests.support.rig import FACT, PAGE, QUESTION
from tests.support.storage import open_to_others
from tests.support.structured import QUOTED_CODE, structured_thread

SEATS = ["Analyst", "Pragmatist", "Explorer", "Investigator", "Skeptic", "Editor"]


@pytest.fixture
def places():
    return Places.from_environment()


@pytest.fixture
def thread(home, places):
    """Run with a umask that protects nothing."""
    umask = os.umask(0)
    try:
        return write_run(places, store(), ask_and_settle(home).id)
    finally:
        os.umask(umask)


def test_a_run_directory_holds_the_whole_thread(places, thread):
    run = run_directory(places, thread)

    def text(name):
        return (run / name).read_text()

    assert run.name == f"20270115-080000-{thread.id}"
    assert QUESTION in text("brief.md")
    assert f"{FACT} [{thread.conclusion.citations[0].passage}]" in text("synthesis.md")
    assert f"{FACT} [1]" in text("decision.md")
    assert FACT in text("report.html")
    assert all(source.sha256 in text("sources.md") for source in thread.sources)
    for seat in thread.bench.seats:
        page = text(f"agents/{seat.name.lower()}.md")
        assert all(part in page for part in (seat.role.capitalize(), seat.description, "Usage: "))
        assert all(post.raw in page for post in thread.posts if post.seat == seat.name)
    state = json.loads(text("state.json"))
    assert (state["bench"], [seat["name"] for seat in state["seats"]]) == ("small", SEATS)
    assert [entry["state"] for entry in state["history"]][-2:] == ["gating", "ready"]
    usages = [spent.usage for spent in (*thread.posts, *thread.work.spent)]
    assert state["usage"]["prompt_tokens"] == sum(usage.prompt_tokens for usage in usages)


def test_the_brief_and_the_sources_show_the_plan(places):
    thread = stored(structured_thread(places)[0])
    run = run_directory(places, write_run(places, store(), thread.id))
    brief, sources = ((run / name).read_text() for name in ("brief.md", "sources.md"))

    assert "- **Q2** What does a berth cost? → **not researched**" in brief
    assert "- **Added Q3:** How is a boat moored?" in brief
    assert "**S5** · Lines: how many? · for Q3" in sources
    assert f"```yaml\n{QUOTED_CODE}\n```" in sources
    assert f"**Q1** {QUESTION} → " in sources
    assert "Q3 → notes: “mooring”: found" in sources


def test_each_claim_points_at_its_passage_in_a_snapshot(places, thread):
    run = run_directory(places, thread)
    claims = json.loads((run / "claims.json").read_text())

    assert len(claims) == sum(len(post.claims) for post in thread.posts)
    for evidence in (evidence for claim in claims for evidence in claim["evidence"]):
        snapshot = (run / "snapshots" / f"{evidence['source']}.txt").read_text()
        assert snapshot[evidence["start"] : evidence["end"]] == evidence["quote"]
        assert evidence["sha256"] == thread.source(evidence["source"]).sha256
    concluded = next(claim for claim in claims if claim["in_conclusion"])
    assert (concluded["text"], concluded["origin_seats"]) == (FACT, SEATS[:4])


def test_the_store_runs_and_snapshots_are_the_owners_alone(places, thread):
    assert list(places.runs.glob("*/snapshots/*.txt"))
    assert open_to_others(places.store) + open_to_others(places.runs) == []


def test_a_snapshot_that_was_changed_is_not_believed(places, thread):
    snapshots = Snapshots(places, thread)
    source = thread.source(thread.conclusion.citations[0].source)
    assert snapshots.text(source).strip() == PAGE
    snapshots.path(source).write_text(PAGE.replace("14", "41"))
    assert snapshots.text(source) is None


def test_latest_names_the_newest_thread_whichever_was_written_last(places):
    older, newer = stored(ready_thread(id="bbbbbb")), stored(ready_thread(id="aaaaaa"))
    moot("show", newer.id)
    moot("reject", older.id)
    assert (places.runs / "latest").resolve() == run_directory(places, newer)


def test_a_deleted_run_directory_is_written_again(places):
    stored(ready_thread())
    moot("show", "latest")
    shutil.rmtree(places.runs)
    moot("show", "latest")
    assert FACT in (places.runs / "latest" / "decision.md").read_text()


def test_one_run_that_cannot_be_written_holds_up_no_other(places):
    broken, sound = stored(ready_thread(id="aaaaaa")), stored(ready_thread(id="bbbbbb"))
    places.runs.mkdir()
    run_directory(places, broken).write_text("a file in the way")

    with pytest.raises(FileExistsError):
        write_stale_runs(places, store())

    assert store().stale_runs() == [broken.id]
    assert (run_directory(places, sound) / "state.json").is_file()


def test_a_thread_is_watched_only_while_its_watcher_lives():
    ours = store()
    ours.remember({f"watcher:gone00:{os.getpid()}:0": '["an earlier process with this id"]'})
    assert watched_threads(ours) == set()
    with watching(ours, "abc123"):
        assert watched_threads(ours) == {"abc123"}
    assert ours.recall_all("watcher:") == {}
