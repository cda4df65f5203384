from contextlib import closing

import lmdb
import pytest

from moot.store.database import Database, StoreError
from tests.support.review import Child, moot, ready_thread, store, stored
from tests.support.storage import (
    compact,
    contents,
    count_migration,
    count_up,
    die_in_a_transaction,
    die_while_compacting,
    fill,
    put,
    run_without_room,
    upgrade,
)


def test_a_process_follows_when_another_outgrows_the_map(tmp_path):
    ours = store()
    ours.remember({"before": "kept"})

    assert Child(fill, 70).result() == 70

    ours.database.copy_to(tmp_path / "copy")
    ours.remember({"after": "written"})
    assert (ours.recall("before"), len(ours.recall("fill:69"))) == ("kept", 2**20)
    assert (tmp_path / "copy" / "data.mdb").stat().st_size > 70 * 2**20


def test_writers_in_several_processes_lose_no_update():
    children = [Child(count_up, 20) for _ in range(3)]
    assert sum(child.result() for child in children) == int(store().recall("count")) == 60


def test_no_update_is_lost_while_others_compact_the_file():
    ours = store()
    children = [Child(count_up, 150), Child(compact, 30), Child(count_up, 150), Child(compact, 30)]
    assert [child.result() for child in children] == [150, 30, 150, 30]
    assert ours.recall("count") == "300"


def test_a_compaction_that_is_killed_loses_nothing():
    ours = store()
    count_up(1)
    assert Child(die_while_compacting).result() is None
    assert Child(count_up, 1).result() and count_up(1)
    assert ours.recall("count") == "3"


def test_no_version_comes_twice_although_compaction_counts_commits_anew():
    database, seen = store().database, []
    for _ in range(3):
        count_up(1)
        seen.append(database.version())
        database.compact()
    assert len(set(seen)) == 3


def test_a_writer_that_is_killed_leaves_nothing_and_blocks_nobody():
    ours = store()
    assert Child(die_in_a_transaction).result() is None
    ours.remember({"next": "written"})
    assert ours.recall_all("") == {"next": "written"}


def test_a_full_disk_is_named_and_loses_nothing(home):
    thread, ours = stored(ready_thread()), store()
    before, size = contents(ours.database), (home / "store" / "data.mdb").stat().st_size

    outcome = Child(run_without_room, size, "reject", "latest", "--reason", "x" * size).result()

    assert outcome.status == 1
    assert outcome.err.startswith("The disk is full")
    assert contents(ours.database) == before
    assert moot("reject", thread.id).status == 0


def test_a_thread_can_be_read_on_a_full_disk():
    stored(ready_thread())
    outcome = Child(run_without_room, 100, "show", "latest").result()
    assert outcome.status == 0
    assert "14 metres" in outcome.out
    assert "The run directory is not up to date" in outcome.err


@pytest.mark.parametrize("command", [["list"], ["reject", "latest"], ["lessons"], ["backup"]])
def test_a_store_of_a_newer_format_is_refused_untouched(home, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (home / "store").mkdir(parents=True)
    with closing(lmdb.open(str(home / "store"), max_dbs=2)) as environment:
        meta = environment.open_db(b"meta")
        with environment.begin(db=meta, write=True) as transaction:
            transaction.put(b"format", b"99")
    before = (home / "store" / "data.mdb").read_bytes()

    outcome = moot(*command)

    assert outcome.status == 1
    assert "has format 99" in outcome.err
    assert (home / "store" / "data.mdb").read_bytes() == before


def test_a_running_process_stops_using_a_store_that_a_newer_moot_migrated(home):
    with closing(Database(home / "store", [])) as older:
        assert Child(upgrade).result()
        with pytest.raises(StoreError, match="Upgrade moot"):
            put(older, "key", "in the old format")


def test_a_damaged_store_is_named_and_left_as_it_is(home):
    (home / "store").mkdir(parents=True)
    (home / "store" / "data.mdb").write_bytes(b"not a store" * 1000)

    assert "is damaged" in moot("list").err
    assert (home / "store" / "data.mdb").read_bytes() == b"not a store" * 1000


def opened(home, *migrations):
    with closing(Database(home / "store", migrations)) as database:
        return contents(database)


def test_a_new_store_needs_no_migration(home):
    found = opened(home, count_migration)
    assert (found["meta"], found["memory"]) == ({"format": b"2"}, {})


def test_a_migration_runs_once_though_several_processes_open_the_store(home):
    opened(home)

    assert all(child.result() for child in [Child(upgrade) for _ in range(3)])

    assert opened(home, count_migration)["memory"] == {"migrated": b"2"}


def test_only_the_migrations_that_are_due_run_and_in_order(home):
    def third(tables):
        tables.put("memory", "migrated", tables.get("memory", "migrated").decode() + "3")

    opened(home, count_migration)
    found = opened(home, count_migration, count_migration, third)
    assert (found["meta"], found["memory"]) == ({"format": b"4"}, {"migrated": b"23"})


def test_a_failing_migration_undoes_those_before_it(home):
    def failing(tables):
        raise ValueError("unforeseen")

    before = opened(home)
    with pytest.raises(ValueError, match="unforeseen"):
        opened(home, count_migration, failing)
    assert opened(home) == before
