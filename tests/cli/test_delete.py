import json
import os
import shutil
import time

import pytest

from moot.paths import Places
from moot.store import deletion
from moot.store.database import TABLES
from moot.store.presence import watching
from tests.support.review import moot, ready_thread, settle, store, stored
from tests.support.rig import Rig
from tests.support.scripted import sensible, speaker

SECRET = "How deep is the harbour at Zorvathine?"


@pytest.fixture(autouse=True)
def places(home, tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path / "cache"))
    return Places.from_environment()


def listed():
    return [row["id"] for row in json.loads(moot("list", "--json").out)]


def all_that_is_kept(places):
    rows = store().database.read(lambda t: [row for name in TABLES for row in t.scan(name)])
    files = [path.read_text() for path in places.runs.rglob("*") if path.is_file()]
    return f"{rows} {files}"


def test_all_of_a_thread_goes_and_its_note_and_the_other_threads_stay(home, places):
    rig = Rig(home)
    other, thread = rig.ask(bench="quick"), rig.ask(SECRET, bench="quick")
    rig.say(thread.id, "Mind Zorvathine's tides.")
    settle(rig)
    moot("approve", thread.id, "--yes")
    (note,) = places.default_vault.glob("*.md")
    text, entries = note.read_text(), [e for e in rig.feed() if e.thread == other.id]
    assert "Zorvathine" in all_that_is_kept(places)

    outcome = moot("delete", thread.id[:5], "latest", stdin="y\n")

    assert (outcome.status, listed()) == (0, [other.id])
    assert SECRET in outcome.err and f"Its note stays: {note}" in outcome.out
    assert "Zorvathine" not in all_that_is_kept(places)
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


def test_model_state_that_was_in_use_during_the_thread_goes(places):
    stored(ready_thread(created_at=1e9, updated_at=1e9 + 500))
    places.model_states.mkdir(parents=True)
    for name, age in {"before": -10, "during": 100, "after": 5000}.items():
        (path := places.model_states / f"{name}.0.state").touch()
        os.utime(path, (1e9 + age, 1e9 + age))
    moot("delete", "latest", "--yes")
    assert {path.name[:-8] for path in places.model_states.iterdir()} == {"before", "after"}


def test_lessons_stay_and_are_named(home):
    rig = Rig(home)
    thread = rig.ask(bench="quick")
    rig.say(thread.id, "/claims")
    rig.say(thread.id, "/decide C1=n")
    (lesson,) = store().lessons()
    assert lesson.id in moot("delete", "latest", "--yes").out
    assert store().lessons() == [lesson]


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
    assert not run.exists() and "aaa111" not in all_that_is_kept(places)
