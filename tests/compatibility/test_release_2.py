"""The store, backup and note that release 2 made open whole."""

import hashlib
import json
import re
import subprocess
import time
from pathlib import Path

import pytest

from tests.compatibility.harness import (
    FACT,
    QUESTION,
    data_of,
    differences,
    front_matter,
    output,
    printed,
    process,
    root_of,
    run,
    stored,
)
from tests.compatibility.marks import thread_differences
from tests.compatibility.test_stored import approve

NOTE = (data_of(2) / "note.md").read_text(encoding="utf-8")
PRINTED = stored("printed.json", release=2)
INTERRUPTED = ("unplanned", "mid-research", "mid-round", "mid-report", "mid-mending", "gating")
REASSESSED = {
    "ready": ["ready.plan[0].answer", "ready.plan[1].outcome", "ready.plan[1].answer"],
    "mid-mending": ["mid-mending.plan[0].outcome", "mid-mending.plan[0].answer"],
}
"""A step's outcome is worked out when it is shown. Release 2 missed that these were answered."""


@pytest.fixture
def release():
    return 2


def require_whole(threads):
    """The sections of an unfinished report were no post, and are now kept as a draft."""
    changed = [line for name in PRINTED for line in differences(PRINTED[name], printed(name), name)]
    assert [line.split()[0] for line in changed] == [
        f"stats[0].seats[0].{count}" for count in ("posts", "words_per_post")
    ]
    for title, then in threads.items():
        now = printed("show", then["id"])
        if title == "mid-report":
            assert "Gas has a low cost" in now["posts"].pop()["text"]
        changed = thread_differences(then, now, title)
        assert [line.split()[0] for line in changed] == REASSESSED.get(title, [])
        assert then["id"] in output("show", then["id"], "--posts")
        for source in now["sources"]:
            snapshot = Path(source["snapshot"]).read_bytes()
            assert hashlib.sha256(snapshot).hexdigest() == source["sha256"]


def test_every_thread_reads_as_release_2_printed_it(threads):
    require_whole(threads)


def test_run_directories_are_written_again_with_the_same_values(threads):
    for thread in threads.values():
        then = {p: json.loads(p.read_bytes()) for p in Path(thread["run_dir"]).glob("*.json")}
        assert {path.name for path in then} == {"state.json", "claims.json"}
        for path in then:
            path.unlink()

        output("show", thread["id"])

        for path, value in then.items():
            # A citation that mending took away is now named with the reason.
            now = json.loads(re.sub(r"\. It first cited “.*”", "", path.read_text()))
            # The draft of the unfinished report adds its claims and its tokens.
            assert differences(value, now, path.name) == [] or thread["title"] == "mid-report"


def test_a_mended_sentence_keeps_its_first_wording(threads):
    output("show", threads["mended"]["id"])

    claims = Path(threads["mended"]["run_dir"], "claims.json").read_text()
    assert FACT.replace("14", "41") in claims and FACT in threads["mended"]["conclusion"]["text"]


def test_the_backup_is_restored(home):
    output("restore", data_of(2) / "backup.tar.gz")

    text = json.dumps(stored("threads.json", release=2))
    threads = json.loads(text.replace(f"{root_of(2)}/home/runs", f"{home}/runs"))
    require_whole(threads)
    for name in ("config.yaml", "ray_config.yaml", "roles/harbour-pilot.md", "skills/brief.md"):
        assert (home / name).is_file()
    assert FACT in approve(threads["ready"])


@pytest.mark.parametrize("title", ["memo", "report", "mended", "follow-up", "approval, written"])
def test_a_ready_thread_is_filed_by_the_revision_that_release_2_showed(title, threads):
    thread = threads[title]

    note = approve(thread, "--revision", thread["revision"])

    own = {"moot_thread": thread["id"], "revision": thread["revision"], "gate": "passed"}
    assert differences(own, front_matter(note)) == []
    assert all(cited["quote"] in note for cited in thread["conclusion"]["citations"])


def test_a_blocked_thread_is_filed_with_an_override(threads):
    note = approve(threads["blocked"], "--override", "I measured it myself")

    assert front_matter(note)["gate"] == "overridden"


def test_a_filed_note_is_left_as_it_is_and_known_for_panel_output(threads):
    note = Path(threads["filed"]["note"])

    output("approve", threads["filed"]["id"], "--yes")

    assert note.read_text(encoding="utf-8") == NOTE
    hits = {hit["path"]: hit for hit in printed("notes", "search", QUESTION)}
    assert hits[note.name]["panel_output_of"] == str(front_matter(NOTE)["date"])


@pytest.mark.parametrize("newest", ["filed"])
def test_reversing_a_verdict_withdraws_its_lessons(threads):
    assert PRINTED["lessons"]

    output("chat", "--no-web", stdin="/decide C2=y\n")

    assert printed("lessons") == []


@pytest.mark.parametrize(
    ("newest", "words"), [("held", "/conclude"), ("waiting for an answer", "What is your ship")]
)
def test_chat_repeats_what_a_thread_waits_for(words, threads):
    assert words in output("chat", "--no-web")


@pytest.mark.slow
def test_interrupted_threads_carry_on(threads):
    """One open chat hosts the panel. The model ignores its prompt, so a gate may fairly block."""
    with process("chat", "--no-web", stdout=subprocess.DEVNULL) as host:
        print("@Analyst Is it tidal?", file=host.stdin, flush=True)
        while len(printed("show", "latest")["posts"]) == len(threads["ready"]["posts"]):
            assert host.poll() is None
            time.sleep(0.5)

        for title in INTERRUPTED:
            then = threads[title]
            resumed = run("resume", then["id"], "--json")
            now = json.loads(resumed.out)
            assert (now["state"], resumed.status) in (("ready", 0), ("blocked", 3)), title
            assert now["conclusion"] and "missing" not in [post["kind"] for post in now["posts"]]
            assert {s["id"] for s in then["sources"]} <= {s["id"] for s in now["sources"]}
            posts = {post["id"]: post for post in now["posts"]}
            for post in then["posts"]:
                kept = {key: post[key] for key in ("seat", "round", "usage")}
                assert differences(kept, posts[post["id"]], title) == []

        host.terminate()
        assert host.wait() == 130
