"""What the store's tests have other processes do, and looking at what is on disk."""

import resource
import signal
import stat
import sys
from contextlib import closing, contextmanager
from unittest import mock

from moot.paths import Places
from moot.store.database import TABLES, Database
from tests.support.review import moot, store
from tests.support.rig import Rig


def contents(database):
    return database.read(lambda tables: {name: dict(tables.scan(name)) for name in TABLES})


def open_to_others(root):
    paths = (path for path in [root, *root.rglob("*")] if not path.is_symlink())
    return [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]


def put(database, key, value, table="memory"):
    database.write(lambda tables: tables.put(table, key, value))


def fill(megabytes):
    store().remember({f"fill:{n}": "x" * 2**20 for n in range(megabytes)})
    return megabytes


def compact(times):
    database = store().database
    for _ in range(times):
        database.compact()
    return times


def die_while_compacting():
    """Between the removal of the lock file and the arrival of the new data."""
    with mock.patch("pathlib.Path.replace", lambda *_: signal.raise_signal(signal.SIGKILL)):
        store().database.compact()


def count_up(times):
    def add_one(tables):
        tables.put("memory", "count", str(int(tables.get("memory", "count") or 0) + 1))

    database = store().database
    for _ in range(times):
        database.write(add_one)
    return times


def die_in_a_transaction():
    def write_half(tables):
        tables.put("memory", "half", "written")
        signal.raise_signal(signal.SIGKILL)

    store().database.write(write_half)


@contextmanager
def files_limited_to(size):
    """Writes past `size` fail, as they do on a full disk. For child processes only."""
    sys.dont_write_bytecode = True  # or a module's would be cut short, and break later runs
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def run_without_room(size, *arguments):
    with files_limited_to(size):
        return moot(*arguments)


def count_migration(tables):
    tables.put("memory", "migrated", (tables.get("memory", "migrated") or b"").decode() + "2")


def upgrade():
    with closing(Database(Places.from_environment().store, [count_migration])):
        return True


def ask_until_told(home, began, stop):
    rig, asked = Rig(home), 0
    while not stop.is_set():
        rig.ask(rounds=1)
        asked += 1
        began.set()
    return asked
