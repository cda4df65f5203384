"""Approval: exactly one file and one commit, wherever it is interrupted.

The intent is committed to the store first, with the path and the text. Each later step checks
whether it was done already, so approving again finishes the job.
"""

import os
import shutil
import time
import unicodedata
from contextlib import suppress
from datetime import date
from itertools import count
from pathlib import Path

from filelock import FileLock

from moot.config.panel import Panel
from moot.deliberation import events
from moot.deliberation.closing import Filing
from moot.deliberation.review import require_approvable
from moot.deliberation.thread import Thread
from moot.dispatch.dispatcher import Dispatcher
from moot.errors import MootError
from moot.paths import private_directory
from moot.store.filed import notes_in, thread_of
from moot.store.index import read_summaries
from moot.store.store import Store, Transaction
from moot.text.words import shorten
from moot.vault.failures import aftermath, cause_of, require_parent
from moot.vault.git import Repository
from moot.vault.note import note_stem, render_note


def file_note(
    panel: Panel, thread_id: str, revision: str, vault: Path, override: str | None
) -> Thread:
    """File the revision that the owner was shown. Returns the filed thread."""
    dispatcher = Dispatcher(panel)
    with FileLock(panel.places.state / "approve.lock", mode=0o600):
        thread = dispatcher.store.thread(thread_id)
        if thread.state == "filed":
            return _file_again(panel, dispatcher.store, thread, vault)
        if thread.review.filing is None:
            require_approvable(thread, override)
        folder = (
            Path(thread.review.filing.path).parent
            if thread.review.filing
            else _folder_in(panel, vault)
        )
        absent = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
        try:
            if thread.review.filing is None:
                thread = _begin(panel, dispatcher, thread, revision, vault, override)
            assert thread.review.filing is not None
            commit = _write_and_commit(thread, thread.review.filing, _repository(panel, folder))
            return dispatcher.apply(thread_id, events.Filed(at=time.time(), commit=commit))
        except (MootError, OSError) as error:
            left = _give_up(dispatcher, thread, _repository(panel, folder), absent)
            raise MootError(f"{cause_of(error, folder)}\n{left}") from error


def find_note(panel: Panel, thread: Thread, vault: Path) -> Path | None:
    """Where a filed thread's note is now. The owner may have edited, renamed or moved it."""
    assert thread.review.filing is not None
    path = Path(thread.review.filing.path)
    if path.is_file() and thread_of(path) in (thread.id, None):
        return path
    found = (notes_in(folder) for folder in dict.fromkeys([vault_of(panel, path), vault]))
    return next((note for notes in found for name, note in notes if name == thread.id), None)


def _file_again(panel: Panel, store: Store, thread: Thread, vault: Path) -> Thread:
    """Put a note that is gone back as it was approved, or finish doing so."""
    assert thread.review.filing is not None
    filing, path = thread.review.filing, Path(thread.review.filing.path)
    found = find_note(panel, thread, vault)
    if found and (found != path or filing.commit or not _is_ours(thread, filing)):
        return thread
    try:
        if not found:
            is_free = path.is_relative_to(vault) and path.parent.is_dir() and not path.exists()
            path = path if is_free else _choose_path(panel, store, vault, path.stem)
            filing = filing.but(path=str(path), commit=None)
            _record(store, thread.id, filing)
        commit = _write_and_commit(thread, filing, _repository(panel, path.parent))
    except OSError as error:
        raise MootError(cause_of(error, path.parent)) from error
    return _record(store, thread.id, filing.but(commit=commit))


def _record(store: Store, thread_id: str, filing: Filing) -> Thread:
    def put(transaction: Transaction) -> Thread:
        thread = transaction.thread(thread_id)
        thread.review.filing = filing
        transaction.put_thread(thread)
        return thread

    return store.write(put)


def _begin(
    panel: Panel,
    dispatcher: Dispatcher,
    thread: Thread,
    revision: str,
    vault: Path,
    override: str | None,
) -> Thread:
    today, override = date.today(), override if thread.state == "blocked" else None
    filing = Filing(
        path=str(_choose_path(panel, dispatcher.store, vault, note_stem(thread.title, today))),
        text=render_note(thread, today, override, vault, _earlier_note(dispatcher, thread)),
        revision=revision,
        override=override,
    )
    return dispatcher.apply(thread.id, events.ApprovalBegan(at=time.time(), filing=filing))


def _give_up(
    dispatcher: Dispatcher, thread: Thread, repository: Repository, absent: list[Path]
) -> str:
    """Undo what can be undone, and say what is left. `absent` were the missing folders."""
    if thread.review.filing and _is_ours(thread, thread.review.filing):
        return aftermath(thread, Path(thread.review.filing.path), repository, None)
    with suppress(MootError):
        if thread.review.filing:
            thread = dispatcher.apply(thread.id, events.ApprovalAbandoned(at=time.time()))
    for folder in absent:
        with suppress(OSError):
            folder.rmdir()
    made = next((folder for folder in reversed(absent) if os.path.lexists(folder)), None)
    return aftermath(thread, None, repository, made)


def _folder_in(panel: Panel, vault: Path) -> Path:
    return vault / panel.settings.vault_folder


def vault_of(panel: Panel, note: Path) -> Path:
    inner = Path(panel.settings.vault_folder).parts
    return note.parents[len(inner) if note.parent.parts[-len(inner) :] == inner else 0]


def _earlier_note(dispatcher: Dispatcher, thread: Thread) -> str | None:
    """Looked up now: the earlier thread may have been filed, or deleted, since it was followed."""
    parent = thread.brief.parent
    earlier = parent and dispatcher.store.read(
        lambda stored: stored.thread(parent.id) if stored.has_thread(parent.id) else None
    )
    filing = earlier.review.filing if earlier and earlier.state == "filed" else None
    return filing.path if filing else None


def _repository(panel: Panel, folder: Path) -> Repository:
    # A first try, on a machine where git was never set up, should end with a filed note.
    is_moots_own = folder.is_relative_to(panel.places.default_vault.resolve())
    return Repository(folder, needs_identity=not is_moots_own)


def _choose_path(panel: Panel, store: Store, vault: Path, stem: str) -> Path:
    """A name that nothing has, in a folder that is ready for it."""
    if vault.exists() and not vault.is_dir():
        raise MootError(f"The vault {vault} is a file. Name a folder with --vault.")
    if not vault.exists():
        is_default = vault == panel.places.default_vault.resolve()
        require_parent(vault)
        if not is_default:
            _require_never_used(store, vault)
        _create(vault, is_default)
    folder = _folder_in(panel, vault)
    folder.mkdir(parents=True, exist_ok=True)
    repository = _repository(panel, folder)
    taken = {_folded(path.name) for path in folder.iterdir()}
    names = (f"{stem}.md" if number == 1 else f"{stem} ({number}).md" for number in count(1))
    name = next(n for n in names if _folded(n) not in taken and not repository.knows(n))
    if repository.would_track(name):
        repository.require_ready()
    return folder / name


def _folded(name: str) -> str:
    """The vault may be synced to a file system that ignores case and how accents are encoded."""
    return unicodedata.normalize("NFC", name).casefold()


def _require_never_used(store: Store, vault: Path) -> None:
    """A disk that is not mounted leaves an empty folder, in which a second vault would hide."""
    filed = (s["id"] for s in store.database.read(read_summaries) if s["state"] == "filed")
    for thread in map(store.thread, filed):
        if thread.review.filing and Path(thread.review.filing.path).is_relative_to(vault):
            raise MootError(
                f"The vault {vault} is not there, although notes were filed in it. Mount its "
                "disk, name its new place with --vault, or make that folder to start anew."
            )


def _create(vault: Path, is_default: bool) -> None:
    """A new vault becomes a repository, unless it lies in one of the owner's."""
    if is_default or not Repository(vault.parent).exists():
        # Made beside its place, or an interruption would leave what looks like a plain folder.
        partial = vault.with_name(f".{vault.name}.moot-partial")
        shutil.rmtree(partial, ignore_errors=True)
        try:
            Repository(private_directory(partial)).create()
            partial.rename(vault)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _is_ours(thread: Thread, filing: Filing) -> bool:
    """Whether the note is in its place, even if the owner or a hook has edited it since."""
    path, data = Path(filing.path), b""
    with suppress(OSError):
        data = path.read_bytes() if path.is_file() else b""
    return filing.revision.encode() in data and thread.id.encode() in data


def _write_and_commit(thread: Thread, filing: Filing, repository: Repository) -> str | None:
    path = Path(filing.path)
    if not path.parent.is_dir():
        raise MootError(f"The folder {path.parent} is not there. Is its disk mounted?")
    if repository.would_track(path.name) and not os.path.lexists(path):
        repository.require_ready()
    _write_new(path, filing.text, thread.id)
    if not _is_ours(thread, filing):
        raise MootError(f"{path} has appeared meanwhile, and moot never overwrites.")
    if not repository.would_track(path.name):
        return None
    if commit := repository.commit_of(path.name):
        return commit
    repository.require_ready()
    message = f"File “{shorten(thread.title, 60)}”\n\nmoot thread {thread.id}"
    try:
        repository.commit_only(path.name, message)
    except MootError:
        if commit := repository.commit_of(path.name):
            return commit  # git was stopped in a hook that runs after the commit
        if repository.unstage(path.name) and path.read_bytes() == filing.text.encode():
            path.unlink()
        raise
    return repository.commit_of(path.name)


def _write_new(path: Path, text: str, thread_id: str) -> None:
    """The whole file or none, and never in place of another."""
    partial = path.with_name(f".moot-{thread_id}.partial")
    try:
        if os.path.lexists(path):
            return
        with partial.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        try:
            os.link(partial, path)
        except OSError:
            # Either the name was just taken, or this file system has no hard links.
            if not os.path.lexists(path):
                partial.rename(path)
    finally:
        # On a read-only file system even this fails, and would hide the first error.
        if os.path.lexists(partial):
            partial.unlink()
