import json
import os
import shutil
import time
from unittest import mock

import pytest

from moot.config.panel import Ask
from moot.errors import MootError
from moot.paths import Places, try_lock
from moot.store import deletion
from moot.store.database import Database, StoreError
from moot.store.messages import Progress
from moot.store.presence import publish_progress, watching
from tests.support.review import Child, moot, ready_thread, settle, store, stored
from tests.support.rig import Rig
from tests.support.scripted import sensible, speaker
from tests.support.storage import count_up

SECRET = "How deep is the harbour at Zorvathine?"


@pytest.fixture(autouse=True)
def places(home, tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path / "cache"))
    return Places.from_environment()


def listed():
    return [row["id"] for row in json.loads(moot("list", "--json").out)]


def files_with(text, places):
    """Byte for byte, but for the vault, and the rig's own log of prompts."""
    files = (path for root in (places.state, places.cache) for path in root.rglob("*"))
    ours = (p for p in files if p.is_file() and not {"vault", "prompts.jsonl"} & set(p.parts))
    # Closing the lock file would give up this process's locks on it.
    return [p.name for p in ours if p.name != "lock.mdb" and text.encode() in p.read_bytes()]


def test_all_of_a_thread_goes_and_its_note_and_the_other_threads_stay(home, places):
    rig = Rig(home)
    other, thread = rig.ask(bench="quick"), rig.ask(SECRET, bench="quick")
    rig.say(thread.id, "Mind Zorvathine's tides.")
    settle(rig)
    moot("approve", thread.id, "--yes")
    (note,) = places.default_vault.glob("*.md")
    text, entries = note.read_text(), [e for e in rig.feed() if e.thread == other.id]
    assert "data.mdb" in files_with("Zorvathine", places)

    outcome = moot("delete", thread.id[:5], "latest", stdin="y\n")

    assert (outcome.status, listed()) == (0, [other.id])
    assert SECRET in outcome.err and f"Its note stays: {note}" in outcome.out
    assert files_with("Zorvathine", places) == []
    assert (note.read_text(), rig.feed()) == (text, entries)
    assert json.loads(moot("show", "latest", "--json").out)["id"] == other.id
    assert (places.runs / "latest").resolve().name.endswith(other.id)


def test_after_the_last_thread_there_is_no_latest(places):
    for name in ("aaa111", "bbb222"):
        stored(ready_thread(id=name))
        moot("show", name)
    assert moot("delete", "aaa", "bbb", "--yes").status == 0
    assert [path.name for path in places.runs.iterdir() if path.name != ".lock"] == []
    assert "no thread yet" in moot("show", "latest").err


@pytest.mark.parametrize(
    ("arguments", "typed", "status"),
    [(["aaa"], "n\n", 1), (["aaa"], "", 2), (["aaa", "zzz", "-y"], "", 2), (["", "-y"], "", 2)],
)
def test_nothing_goes_without_a_yes_or_if_one_id_is_wrong(arguments, typed, status):
    stored(ready_thread(id="aaa111"))
    assert (moot("delete", *arguments, stdin=typed).status, listed()) == (status, ["aaa111"])


def test_what_the_caches_gained_from_the_thread_goes(places):
    """Later state can hold its lessons, while pages are read from scans only during its life."""
    stored(ready_thread(created_at=1e9, updated_at=1e9 + 500))
    for folder in (places.model_states, places.scanned_pages):
        folder.mkdir(parents=True)
        for name, age in {"before": -10, "during": 100, "after": 5000}.items():
            (folder / name).touch()
            os.utime(folder / name, (1e9 + age, 1e9 + age))

    moot("delete", "latest", "--yes")

    assert [path.name for path in places.model_states.iterdir()] == ["before"]
    assert {path.name for path in places.scanned_pages.iterdir()} == {"before", "after"}


def test_its_lessons_and_its_line_in_a_list_go_and_others_stay(home, places):
    rig = Rig(home)
    other, thread = rig.ask(bench="quick"), rig.ask(SECRET, bench="quick")
    for each in (other, thread):
        rig.say(each.id, "/claims")
        rig.say(each.id, "/decide C1=n")
    assert "Zorvathine" in rig.say(None, "/status")
    settle(rig)

    moot("delete", thread.id, "--yes")

    assert [lesson.thread for lesson in store().lessons()] == [other.id]
    assert files_with("Zorvathine", places) == [] and other.id in rig.feed()[-1].body


def test_a_later_thread_forgets_its_lesson(home, places):
    rig = Rig(home)
    thread = rig.ask(bench="quick")
    rig.say(thread.id, "/claims")
    rig.say(thread.id, '/decide C1=n --reason "Zorvathine says otherwise"')
    later = rig.ask(bench="quick")
    settle(rig)
    assert "Zorvathine" in later.model_dump_json()

    moot("delete", thread.id, "--yes")

    assert files_with("Zorvathine", places) == [] and listed() == [later.id]


def test_a_follow_up_stays_without_its_copy_of_the_thread(home, places):
    rig = Rig(home)
    thread = rig.ask(SECRET, bench="quick")
    later = rig.dispatcher.open(*rig.panel.prepare(Ask(question="Is it deep?"), "terminal", thread))
    rig.run()
    settle(rig)

    outcome = moot("delete", thread.id, "--yes")

    assert f"moot delete {later.id}" in outcome.out and files_with("Zorvathine", places) == []
    assert moot("approve", later.id, "--yes").status == 0


def test_zulips_progress_line_goes_and_its_message_stays_known(places):
    thread = stored(ready_thread())
    store().remember({"zulip:progress": json.dumps({thread.id: SECRET, "other": "Grounding"})})

    moot("delete", "latest", "--yes")

    assert json.loads(store().recall("zulip:progress")) == {thread.id: "", "other": "Grounding"}


def test_logs_progress_and_a_killed_backups_copy_are_cleared(places, tmp_path):
    thread = stored(ready_thread())
    scratch = places.cache / "moot-ray-abc"
    places.supervisor_lock.write_text(str(scratch))
    running = places.state / ".moot-backup-running"
    for path in (
        places.logs / "host.log",
        places.logs / "host.previous.log",
        scratch / "r/session_1/logs/old/worker.err",
        places.state / ".moot-backup-killed/data.mdb",
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(SECRET)
    publish_progress(places, [Progress(thread=thread.id, line="", text=SECRET)])

    with try_lock(running / ".lock"):
        moot("delete", "latest", "--yes")

    assert files_with(SECRET, places) == [] and running.exists()


def test_the_store_is_scrubbed_under_a_process_that_goes_on_writing(places):
    for name in ("aaa111", "bbb222"):
        stored(ready_thread(SECRET, id=name))
    writer = Child(count_up, 500)
    while not store().recall("count"):
        time.sleep(0.001)

    assert moot("delete", "aaa", "bbb", "--yes").status == 0

    assert writer.result() == int(store().recall("count")) == 500
    assert files_with(SECRET, places) == []


def test_a_store_that_cannot_be_scrubbed_is_named_and_scrubbed_later(places, monkeypatch):
    stored(ready_thread(SECRET))
    later = time.time() + 7200
    with monkeypatch.context() as patch:
        patch.setattr(Database, "compact", mock.Mock(side_effect=StoreError("The disk is full.")))
        outcome = moot("delete", "latest", "--yes")
        monkeypatch.setattr(deletion.time, "time", lambda: later)
        with pytest.raises(MootError):
            deletion.remove_remains(places, store())
    assert outcome.status == 1 and "is left in" in outcome.err and files_with(SECRET, places)

    deletion.remove_remains(places, store())

    assert files_with(SECRET, places) == []


def test_what_work_under_way_wrote_meanwhile_is_scrubbed_too(places, monkeypatch):
    stored(ready_thread())
    moot("delete", "latest", "--yes")
    for letter in (SECRET * 500, None):
        store().remember({"zulip:letter": letter})
    later = time.time() + 61
    monkeypatch.setattr(deletion.time, "time", lambda: later)

    deletion.remove_remains(places, store())

    assert files_with(SECRET, places) == []


def test_a_thread_that_a_command_is_running_is_refused(home):
    thread_id = Rig(home).open()
    with watching(store(), thread_id):
        assert "Stop that first" in moot("delete", thread_id, "--yes").err
    assert (moot("delete", thread_id, "--yes").status, listed()) == (0, [])


@pytest.mark.parametrize("during", ["a search", "a turn"])
def test_the_service_goes_on_when_a_thread_is_deleted_under_it(home, places, during):
    def delete_once():
        if doomed in listed():
            assert moot("delete", doomed, "--yes").status == 0

    def script(prompt):
        if during == "a turn" and SECRET in prompt and speaker(prompt) == "planner":
            delete_once()
        return sensible(prompt)

    rig = Rig(home, script)
    doomed, other = rig.open(SECRET, bench="quick"), rig.open(bench="quick")
    if during == "a search":
        errand = rig.workers.errand
        rig.workers.errand = lambda job, t: (t.id == doomed and delete_once(), errand(job, t))[1]
    rig.run()
    rig.supervisor._slow_at = 0
    settle(rig)
    rig.supervisor.tick()
    settle(rig)

    assert store().thread(other).state == "ready"
    assert list(places.runs.glob(f"*{doomed}")) == []
    assert rig.say(doomed, "/status") == f"Thread {doomed} has been deleted."
    assert "is open" in rig.say(doomed, "/research Tides :: Why two a day?")


def test_files_that_cannot_be_removed_are_named_and_go_later(places, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", str(path))

    stored(ready_thread(id="aaa111"))
    moot("show", "latest")
    (run,) = places.runs.glob("*aaa111")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", refuse)
        outcome = moot("delete", "latest", "--yes")
    assert (outcome.status, listed()) == (1, []) and str(run) in outcome.err

    later = time.time() + 7200
    monkeypatch.setattr(deletion.time, "time", lambda: later)
    deletion.remove_remains(places, store())
    assert not run.exists() and store().recall_all("deleted:") == {}
