"""One archive of the store, the run directories, the config and the default vault."""

import gzip
import io
import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from pydantic import BaseModel, ValidationError

from moot.errors import MootError, UsageError
from moot.export.runs import write_run, write_stale_runs
from moot.paths import BACKUP_SCRATCH, Places, private_directory, try_lock, write_atomically
from moot.records import Record
from moot.store.database import TABLES, Database, Tables
from moot.store.index import read_summaries, resolve_id
from moot.store.snapshots import run_directory
from moot.store.store import Store, Transaction

# Named one by one, because credentials lie in the same folder.
_CONFIG_FILES = ("config.yaml", "ray_config.yaml", "roles/*.md", "skills/*.md")
_MANIFEST, _DATA = "moot-backup.json", "store/data.mdb"
_MEMBER = re.compile(r"moot-backup\.json|store/data\.mdb|(?:config|runs|vault)(?:/[^/.][^/]*)+")


class _Manifest(BaseModel):
    default_vault: str


class Restored(Record):
    threads: int
    set_aside: tuple[Path, ...]
    """Config files and notes that were put beside the home's own, which differ."""


def write_backup(places: Places, destination: Path) -> Path:
    """Returns the archive. Nothing is locked, so a running service is not held up."""
    if destination.is_dir():
        destination /= f"moot-{datetime.now():%Y%m%d-%H%M%S}.tar.gz"
    if os.path.lexists(destination):
        raise UsageError(f"{destination} exists already. Give another name, or a folder.")
    if not destination.parent.is_dir():
        raise UsageError(f"The folder {destination.parent} does not exist.")
    live = Database.at(places.store)
    # LMDB needs a local disk, which the destination may not be.
    with _local_scratch(places) as local, _scratch(destination.parent) as beside:
        live.copy_to(local)
        unfinished = beside / destination.name
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=6) as archive:
                _pack(archive, places, live, local)
            file.flush()
            os.fsync(file.fileno())
        unfinished.rename(destination)
    return destination


def restore_backup(places: Places, archive: Path) -> Restored:
    """The threads arrive last, in one transaction, so an interrupted restore can be run again."""
    store = Store(places)
    with _without_supervisor(places), _local_scratch(places) as unpacked:
        store.database.read(partial(_require_no_threads, places))
        manifest = _unpack(archive, unpacked)
        with closing(Database(unpacked / "store")) as saved:
            old, new = manifest.default_vault, str(places.default_vault.resolve())
            saved.write(partial(_follow_vault, old, new))
            if (unpacked / "vault").is_dir():
                saved.write(partial(_follow_notes, old, new))
            for run in (unpacked / "runs").glob("*"):
                target = private_directory(places.runs) / run.name
                shutil.rmtree(target, ignore_errors=True)
                shutil.move(run, target)
            set_aside = _place(unpacked / "config", places.config, _CONFIG_FILES)
            set_aside += _place(unpacked / "vault", places.default_vault, ["**/*"])
            saved.read(lambda source: store.database.write(partial(_take_over, places, source)))
    if threads := len(store.database.read(read_summaries)):
        write_stale_runs(places, store)
        write_run(places, store, resolve_id(store.database, "latest"))
    return Restored(threads=threads, set_aside=set_aside)


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    with TemporaryDirectory(prefix=BACKUP_SCRATCH, dir=parent) as name:
        yield Path(name)


@contextmanager
def _local_scratch(places: Places) -> Iterator[Path]:
    """Locked, since `moot delete` removes the copy of the store that a killed backup leaves."""
    with _scratch(places.state) as folder, try_lock(folder / ".lock") or nullcontext():
        yield folder


def _pack(archive: tarfile.TarFile, places: Places, live: Database, copy: Path) -> None:
    manifest = _Manifest(default_vault=str(places.default_vault.resolve()))
    _add(archive, _MANIFEST, io.BytesIO(manifest.model_dump_json().encode()))
    for pattern in _CONFIG_FILES:
        _add_files(archive, "config", places.config, pattern)
    # The owner knows to back up a vault of their own, which may lie behind a link.
    if not places.default_vault.is_symlink():
        _add_files(archive, "vault", places.default_vault, "**/*")
    with closing(Database(copy)) as saved:
        for summary in saved.read(read_summaries):
            _pack_run(archive, places, live, saved, summary["id"])
    _add_files(archive, "store", copy, "data.mdb")


def _pack_run(
    archive: tarfile.TarFile, places: Places, live: Database, saved: Database, thread_id: str
) -> None:
    """A snapshot is written before the commit that names it and never changes, so none is missed.

    The other files may be ahead of the saved store. Then a restore has to write them again.
    """

    def stored(tables: Tables) -> bytes | None:
        return tables.get("threads", thread_id)

    thread = saved.read(lambda tables: Transaction(tables).thread(thread_id))
    directory = run_directory(places, thread)
    _add_files(archive, f"runs/{directory.name}", directory, "**/*")
    if live.read(stored) != saved.read(stored):
        saved.write(lambda tables: Transaction(tables).put_thread(thread))


def _add_files(archive: tarfile.TarFile, prefix: str, folder: Path, pattern: str) -> None:
    for path in sorted(folder.glob(pattern)):
        name = f"{prefix}/{path.relative_to(folder).as_posix()}"
        if _MEMBER.fullmatch(name) and path.is_file():
            with path.open("rb") as file:
                _add(archive, name, file)


def _add(archive: tarfile.TarFile, name: str, file: IO[bytes]) -> None:
    # The size is the open file's own: its name may be given to a newer file at any moment.
    member = tarfile.TarInfo(name)
    member.size, member.mode = file.seek(0, os.SEEK_END), 0o600
    member.mtime = int(datetime.now().timestamp())
    file.seek(0)
    archive.addfile(member, file)


def _unpack(archive: Path, folder: Path) -> _Manifest:
    unusable = UsageError(f"{archive} is not a whole moot backup. Nothing was restored.")
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
            for member in members:
                is_expected = member.isfile() and _MEMBER.fullmatch(member.name)
                if not is_expected or (content := members.extractfile(member)) is None:
                    raise unusable
                target = _private_parents(folder, Path(member.name))
                target.touch(mode=0o600)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)
                    file.flush()
                    os.fsync(file.fileno())
            stream.read()  # gzip compares its checksum only at the end
        if not all((folder / name).is_file() for name in (_MANIFEST, _DATA)):
            raise unusable
        return _Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValidationError) as error:
        raise unusable from error


def _private_parents(root: Path, relative: Path) -> Path:
    for parent in reversed(relative.parents):
        private_directory(root / parent)
    return root / relative


def _place(saved: Path, folder: Path, patterns: Sequence[str]) -> tuple[Path, ...]:
    set_aside = []
    found = (path for pattern in patterns for path in sorted(saved.glob(pattern)))
    for path in filter(Path.is_file, found):
        target, content = _private_parents(folder, path.relative_to(saved)), path.read_bytes()
        if not target.exists():
            write_atomically(target, content)
        elif target.read_bytes() != content:
            set_aside.append(target.with_name(f"{target.name}.restored"))
            write_atomically(set_aside[-1], content)
    return tuple(set_aside)


def _follow_vault(old: str, new: str, tables: Tables) -> None:
    """Threads that were bound for the old home's default vault go to this home's."""
    if old == new:
        return
    transaction = Transaction(tables)
    for summary in read_summaries(tables):
        thread = transaction.thread(summary["id"])
        if thread.brief.vault == old and thread.state != "filed":
            notes = tuple(new if folder == old else folder for folder in thread.brief.notes)
            thread.brief = thread.brief.but(vault=new, notes=notes)
            transaction.put_thread(thread)


def _follow_notes(old: str, new: str, tables: Tables) -> None:
    """The default vault's notes came along, but not its history."""
    transaction = Transaction(tables)
    for summary in read_summaries(tables):
        thread = transaction.thread(summary["id"])
        if (filing := thread.review.filing) and (path := Path(filing.path)).is_relative_to(old):
            thread.review.filing = filing.but(path=str(new / path.relative_to(old)), commit=None)
            transaction.put_thread(thread)


def _take_over(places: Places, source: Tables, target: Tables) -> None:
    _require_no_threads(places, target)
    for table in TABLES:
        for key, _ in list(target.scan(table)):
            target.put(table, key, None)
        for key, value in source.scan(table):
            target.put(table, key, value.decode())


def _require_no_threads(places: Places, tables: Tables) -> None:
    if tables.last_key("summaries"):
        raise MootError(
            f"{places.state} has threads already, and a restore never overwrites them. Point "
            f"MOOT_HOME at a new folder, or move {places.store} and {places.runs} aside."
        )


@contextmanager
def _without_supervisor(places: Places) -> Iterator[None]:
    """Holds the supervisor's own lock, so that none starts meanwhile."""
    lock = try_lock(places.supervisor_lock)
    if lock is None:
        raise MootError(f"moot is running for {places.state}. Stop it, and restore again.")
    with lock:
        yield
