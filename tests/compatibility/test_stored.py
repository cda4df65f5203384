"""The store, backup and note that release 1 made open whole."""

import hashlib
import json
import subprocess
import time
from pathlib import Path

import pytest

import moot
from tests.compatibility.harness import (
    DATA,
    FACT,
    QUESTION,
    ROOT,
    differences,
    front_matter,
    git,
    mcp,
    output,
    printed,
    process,
    run,
    stored,
)
from tests.compatibility.marks import thread_differences

NOTE = (DATA / "note.md").read_text(encoding="utf-8")
PRINTED = stored("printed.json")


def require_whole(threads):
    for name, then in PRINTED.items():
        assert differences(then, printed(name), name) == []
    for title, then in threads.items():
        now = printed("show", then["id"])
        assert thread_differences(then, now, title) == []
        for source in now["sources"]:
            snapshot = Path(source["snapshot"]).read_bytes()
            assert hashlib.sha256(snapshot).hexdigest() == source["sha256"]


def approve(thread, *flags):
    """Returns the note's text, having checked that it came as one file in one commit."""
    vault = Path(printed("show", "latest")["run_dir"]).parents[1] / "vault"
    commits = git(vault, "log", "--format=%H") if vault.exists() else []

    for _ in range(2):
        output("approve", thread["id"], "--yes", *flags)

    now = printed("show", thread["id"])
    note = Path(now["note"])
    assert (now["state"], note.parent) == ("filed", vault)
    assert git(vault, "log", "--format=%H")[1:] == commits
    assert git(vault, "show", "--name-only", "--format=") == [note.name]
    assert [path for path in vault.glob("*.md") if thread["id"] in path.read_text()] == [note]
    return note.read_text()


def test_every_thread_reads_as_release_1_printed_it(threads):
    require_whole(threads)


def test_every_thread_can_be_shown_as_text(threads):
    listed = output("list")

    for thread in threads.values():
        assert thread["id"] in listed
        assert thread["id"] in output("show", thread["id"], "--posts")


def test_run_directories_are_written_again_with_the_same_values(threads):
    for thread in threads.values():
        folder = Path(thread["run_dir"])
        files = [path for path in folder.rglob("*.*") if path.parent.name != "snapshots"]
        then = {path: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
        assert {path.name for path in then} == {"state.json", "claims.json"}
        for path in files:
            path.unlink()

        output("show", thread["id"])

        assert [path for path in files if not path.is_file()] == []
        for path, value in then.items():
            assert differences(value, json.loads(path.read_bytes()), path.name) == []


def test_the_backup_is_restored(home):
    output("restore", DATA / "backup.tar.gz")

    text = json.dumps(stored("threads.json")).replace(f"{ROOT}/home/runs", f"{home}/runs")
    threads = json.loads(text)
    require_whole(threads)
    for name in ("config.yaml", "ray_config.yaml", "roles/harbour-pilot.md", "skills/brief.md"):
        assert (home / name).is_file()
    assert FACT in approve(threads["ready"])


def test_the_store_survives_a_new_backup(threads, home, tmp_path, monkeypatch):
    archive = output("backup", tmp_path).strip()
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "other"))

    output("restore", archive)

    text = json.dumps(threads).replace(f"{home}/runs", f"{tmp_path}/other/runs")
    text = text.replace(f'"note": "{home}', f'"note": "{tmp_path}/other')
    require_whole(json.loads(text))


@pytest.mark.parametrize("title", ["ready", "memo", "missing turn"])
def test_a_ready_thread_is_filed_by_the_revision_that_release_1_showed(title, threads):
    thread = threads[title]

    note = approve(thread, "--revision", thread["revision"])

    then, now = front_matter(NOTE), front_matter(note)
    own = {"title": title, "moot_thread": thread["id"], "revision": thread["revision"]}
    assert type(now["date"]) is type(then.pop("date"))
    assert set(then.pop("tags")) <= set(now["tags"])
    assert differences(then | own, now) == []
    assert FACT in note


def test_a_blocked_thread_is_filed_with_an_override(threads):
    note = approve(threads["blocked"], "--override", "I measured it myself")

    assert front_matter(note)["gate"] == "overridden"
    assert "I measured it myself" in note


@pytest.mark.parametrize("title", ["approval, begun", "approval, written"])
def test_an_approval_that_release_1_began_is_finished(title, threads):
    thread = threads[title]
    output("reject", thread["id"], status=1)

    note = approve(thread)

    then = {"date": front_matter(NOTE)["date"], "revision": thread["revision"]}
    assert differences(then, front_matter(note)) == []
    assert FACT in note


def test_a_filed_note_is_left_as_it_is(threads):
    output("approve", threads["filed"]["id"], "--yes")

    assert Path(threads["filed"]["note"]).read_text(encoding="utf-8") == NOTE


def test_a_filed_note_is_known_for_panel_output(threads):
    # Only a conclusion is searched, and the owner struck this one's answer out.
    hits = printed("notes", "search", f"{QUESTION} Is that worth knowing?")

    assert Path(threads["filed"]["note"]).name in {hit["path"] for hit in hits}
    assert {hit["panel_output_of"] for hit in hits} == {str(front_matter(NOTE)["date"])}


def test_a_lesson_can_be_forgotten(threads):
    first, *rest = PRINTED["lessons"]

    output("lessons", "forget", first["id"])

    assert differences(rest, printed("lessons")) == []


@pytest.mark.parametrize("newest", ["filed"])
def test_reversing_a_verdict_withdraws_its_lessons(threads):
    output("chat", "--no-web", stdin="/decide C1=y\n")

    assert printed("lessons") == []


@pytest.mark.parametrize(
    ("newest", "words"),
    [
        ("held", "/conclude"),
        ("held in Zulip", "/conclude"),
        ("waiting for an answer", "What is your ship"),
    ],
)
def test_chat_repeats_what_a_thread_waits_for(words, threads):
    assert words in output("chat", "--no-web")


@pytest.mark.slow
def test_interrupted_threads_carry_on_and_new_ones_join_them(threads, tmp_path):
    """One open chat hosts the panel for all of this, so Ray starts once.

    The model ignores its prompt, so a later gate may fairly block what it writes.
    """
    page = tmp_path / "pages/harbour.md"
    with process("chat", "--no-web", stdout=subprocess.DEVNULL) as host:
        print("@Analyst Is it tidal?", file=host.stdin, flush=True)
        while len(printed("show", "latest")["posts"]) == len(threads["ready"]["posts"]):
            assert host.poll() is None
            time.sleep(0.5)

        for title in ("gating", "in a round", "grounding"):
            then = threads[title]
            resumed = run("resume", then["id"], "--json")
            now = json.loads(resumed.out)
            assert (now["state"], resumed.status) in (("ready", 0), ("blocked", 3))
            posts = {post["id"]: post for post in now["posts"]}
            assert now.keys() >= then.keys() and now["conclusion"]
            assert [post for post in posts.values() if post["kind"] == "missing"] == []
            for post in then["posts"]:
                kept = {key: post[key] for key in ("seat", "round", "citations", "usage")}
                assert differences(kept, posts[post["id"]], title) == []

        second = tmp_path / "pages/quay.md"
        second.write_text(f"{FACT} The north quay is 300 metres long.")
        sources = ("--source", str(page), "--source", str(second))
        with process("ask", QUESTION, *sources, "--no-web", "--json") as ask:
            researched = moot.research(QUESTION, sources=[page], web=False)
            asked = json.load(ask.stdout)
        assert asked.keys() >= threads["ready"].keys()
        assert {str(page), str(second)} <= {source["locator"] for source in asked["sources"]}
        assert isinstance(researched, moot.ThreadResult)

        with mcp() as request:
            arguments = {"question": QUESTION, "sources": [str(page)], "web": False}
            started = request("tools/call", name="start", arguments=arguments)["structuredContent"]
            assert printed("show", started["id"])["question"] == QUESTION

        host.terminate()
        assert host.wait() == 130
