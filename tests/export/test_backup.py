import io
import json
import shutil
import tarfile
from contextlib import closing

import pytest

from moot.cluster.launch import try_lock
from moot.export import backup
from moot.paths import Places
from moot.store.database import Database
from moot.store.index import read_summaries
from moot.store.snapshots import Snapshots, run_directory
from tests.support.review import (
    PROCESSES,
    TIMEOUT,
    Child,
    ask_and_settle,
    git,
    moot,
    ready_thread,
    settle,
    store,
    stored,
)
from tests.support.rig import Rig, write_config
from tests.support.storage import (
    ask_until_told,
    contents,
    open_to_others,
    put,
    run_without_room,
)


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "saved.tar.gz"


@pytest.fixture
def move_home(tmp_path, monkeypatch):
    def move():
        monkeypatch.setenv("MOOT_HOME", str(tmp_path / "new home"))
        return tmp_path / "new home"

    return move


def threads():
    return [store().thread(summary["id"]) for summary in store().database.read(read_summaries)]


def assert_whole(thread):
    places = Places.from_environment()
    assert all(Snapshots(places, thread).text(source) for source in thread.sources)
    state = json.loads((run_directory(places, thread) / "state.json").read_text())
    assert state["state"] == thread.state


def test_a_restored_home_has_everything_and_carries_on(home, tmp_path, archive, move_home):
    rig = Rig(home, options={"vault": tmp_path / "notes"}, rounds=1)
    judged = rig.ask().id
    rig.say(judged, "/claims")
    rig.say(judged, "/decide C1=n")
    held = rig.ask(hold=True).id
    (home / "roles").mkdir()
    (home / "roles" / "pilot.md").write_text("You know harbours.")
    settle(rig)
    for thread_id in (judged, held):
        moot("show", thread_id)
    before = contents(rig.store.database)

    assert moot("backup", archive).out == f"{archive}\n"
    new_home = move_home()
    assert moot("restore", archive).out.startswith("Restored 2 threads")

    assert contents(store().database) == before
    for name in ("config.yaml", "roles/pilot.md"):
        assert (new_home / name).read_bytes() == (home / name).read_bytes()
    assert (new_home / "runs" / "latest").resolve().name.endswith(held)
    assert open_to_others(new_home) + open_to_others(archive) == []
    shutil.rmtree(home / "runs")
    rig = Rig(new_home)
    rig.say(held, "/conclude")
    rig.run()
    assert rig.store.thread(held).state == "ready"


def test_the_default_vaults_notes_come_back_as_the_owner_left_them(home, archive, move_home):
    thread = stored(ready_thread())
    moot("approve", "latest", "--yes")
    (note,) = home.glob("vault/*.md")
    note.write_text(edited := note.read_text() + "My own words.")
    moot("backup", archive)
    shutil.rmtree(home / "vault")
    vault = move_home() / "vault"

    assert moot("restore", archive).status == 0

    assert (vault / note.name).read_text() == edited and git(vault, "status", "--porcelain") == ""
    assert moot("approve", thread.id).out.startswith(f"Already filed: {vault / note.name}")


def test_a_backup_holds_no_credentials_and_leaves_nothing_behind(home, tmp_path):
    write_config(home)
    stored(ready_thread())
    for name in ("zuliprc", "roles/zuliprc", "ray/.ray/auth_token", "logs/host.log"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("key=secret")
    (folder := tmp_path / "backups").mkdir()

    moot("backup", folder)

    (archive,) = folder.iterdir()
    with tarfile.open(archive) as members:
        assert members.getnames() == ["moot-backup.json", "config/config.yaml", "store/data.mdb"]
    assert not list(home.glob(".moot-*"))


def test_a_backup_is_consistent_while_another_process_runs_threads(home, archive, move_home):
    began, stop = PROCESSES.Event(), PROCESSES.Event()
    writer = Child(ask_until_told, home, began, stop)
    try:
        assert began.wait(TIMEOUT)
        assert moot("backup", archive).status == 0
    finally:
        stop.set()
    assert writer.result()

    rig = Rig(move_home())
    assert moot("restore", archive).status == 0

    for thread in threads():
        assert_whole(thread)
    rig.run()
    assert {(thread.state, len(thread.posts)) for thread in threads()} == {("ready", 6)}


def test_a_run_directory_that_got_ahead_of_the_copy_is_put_right(
    home, archive, move_home, monkeypatch
):
    first, _ = (ask_and_settle(home, rounds=1) for _ in range(2))
    moot("show", first.id)
    copy = Database.copy_to

    def copy_then_reject(database, directory):
        copy(database, directory)
        moot("reject", first.id)

    monkeypatch.setattr(Database, "copy_to", copy_then_reject)
    moot("backup", archive)
    move_home()
    moot("restore", archive)

    assert store().thread(first.id).state == "ready"
    assert_whole(store().thread(first.id))


def test_threads_for_the_default_vault_follow_the_home(home, archive, move_home):
    stored(ready_thread(vault=home / "vault"))
    moot("backup", archive)
    new_home = move_home()
    moot("restore", archive)
    assert threads()[0].brief.vault == str(new_home / "vault")


def test_a_backup_never_overwrites_and_needs_a_place(archive):
    archive.write_text("mine")
    assert moot("backup", archive).status == 2
    assert moot("backup", archive.parent / "absent" / "saved.tar.gz").status == 2
    assert archive.read_text() == "mine"


def test_a_backup_without_room_leaves_no_archive(home, archive):
    stored(ready_thread())
    outcome = Child(run_without_room, 20_000, "backup", archive).result()
    assert outcome.status == 1
    assert "could not be copied" in outcome.err
    assert list(archive.parent.iterdir()) == [home]


def test_a_restore_refuses_a_home_with_threads(archive):
    stored(ready_thread(id="aaaaaa"))
    moot("backup", archive)
    stored(ready_thread(id="bbbbbb"))

    outcome = moot("restore", archive)

    assert (outcome.status, len(threads())) == (1, 2)
    assert "has threads already" in outcome.err


def test_a_restore_refuses_while_a_supervisor_runs(archive, move_home):
    stored(ready_thread())
    moot("backup", archive)
    with try_lock(move_home() / "supervisor.lock"):
        outcome = moot("restore", archive)
    assert (outcome.status, threads()) == (1, [])
    assert "moot is running" in outcome.err


def test_a_restore_keeps_the_homes_own_config(home, archive, move_home):
    write_config(home, rounds=3)
    moot("backup", archive)
    write_config(new_home := move_home(), rounds=1)

    assert "config.yaml.restored" in moot("restore", archive).out

    assert "rounds: 1" in (new_home / "config.yaml").read_text()
    assert "rounds: 3" in (new_home / "config.yaml.restored").read_text()


def test_an_interrupted_restore_can_be_run_again(home, archive, move_home, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    ask_and_settle(home, rounds=1)
    moot("backup", archive)
    move_home()
    with monkeypatch.context() as patch:
        patch.setattr(backup, "_take_over", interrupt)
        assert moot("restore", archive).status == 130

    assert moot("restore", archive).status == 0
    assert_whole(*threads())


def archive_of(name, kind=tarfile.REGTYPE):
    member, content = tarfile.TarInfo(name), io.BytesIO()
    member.type, member.linkname = kind, "../outside"
    with tarfile.open(fileobj=content, mode="w:gz") as members:
        members.addfile(member)
    return content.getvalue()


DAMAGE = {
    "empty": lambda data: b"",
    "text": lambda data: b"not an archive",
    "cut short": lambda data: data[:-20],
    "wrong checksum": lambda data: data[:-8] + bytes([data[-8] ^ 1]) + data[-7:],
    "no store": lambda data: archive_of("config/config.yaml"),
    "path that leads out": lambda data: archive_of("runs/../../outside"),
    "link": lambda data: archive_of("runs/link", tarfile.SYMTYPE),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_what_is_no_whole_backup_restores_nothing(home, archive, move_home, damage):
    write_config(home)
    stored(ready_thread())
    moot("backup", archive)
    archive.write_bytes(DAMAGE[damage](archive.read_bytes()))
    new_home = move_home()

    outcome = moot("restore", archive)

    assert (outcome.status, threads()) == (2, [])
    assert "not a whole moot backup" in outcome.err
    assert {path.name for path in new_home.iterdir()} == {"store", "supervisor.lock"}


def test_a_backup_by_a_newer_moot_is_refused(tmp_path, archive):
    with closing(Database(tmp_path / "newer")) as newer:
        put(newer, "format", "99", table="meta")
    (tmp_path / "manifest").write_text('{"default_vault": "", "added_later": true}')
    with tarfile.open(archive, "w:gz") as members:
        members.add(tmp_path / "manifest", "moot-backup.json")
        members.add(tmp_path / "newer" / "data.mdb", "store/data.mdb")

    assert "Upgrade moot" in moot("restore", archive).err
    assert moot("list").status == 0
