"""Approval: exactly one file and one commit, wherever it is interrupted.

The intent is committed to the store first, with the path and the text. Each later step checks
whether it was done already, so approving again finishes the job.
"""

import os
import time
from collections.abc import Iterator
from datetime import date
from itertools import count
from pathlib import Path

from filelock import FileLock

from moot.deliberation import events
from moot.deliberation.thread import Filing, Thread
from moot.desk import Desk
from moot.errors import MootError
from moot.panel import Panel
from moot.text.words import shorten
from moot.vault.git import Repository
from moot.vault.note import note_stem, render_note


def file_note(
    panel: Panel, thread_id: str, revision: str, vault: Path, override: str | None
) -> Thread:
    """File the revision that the owner was shown. Returns the filed thread."""
    desk = Desk(panel)
    with FileLock(panel.places.state / "approve.lock", mode=0o600):
        thread = desk.store.thread(thread_id)
        if thread.state == "filed":
            return thread
        if thread.filing is None:
            folder = _prepare(vault, panel.settings.vault_folder)
            today, override = date.today(), override if thread.state == "blocked" else None
            filing = Filing(
                path=str(next(_free_paths(folder, note_stem(thread.brief.title, today)))),
                text=render_note(thread, today, override) if thread.conclusion else "",
                revision=revision,
                override=override,
            )
            thread = desk.apply(thread_id, events.ApprovalBegan(at=time.time(), filing=filing))
        assert thread.filing is not None
        try:
            commit = _write_and_commit(thread, thread.filing)
        except (MootError, OSError):
            if not Path(thread.filing.path).exists() or not _is_ours(thread, thread.filing):
                desk.apply(thread_id, events.ApprovalAbandoned(at=time.time()))
            raise
        return desk.apply(thread_id, events.Filed(at=time.time(), commit=commit))


def _prepare(vault: Path, subfolder: str) -> Path:
    """A vault that moot has to create becomes a repository. An owner's folder is left as it is."""
    is_new = not vault.exists()
    vault.mkdir(parents=True, exist_ok=True)
    repository = Repository(vault)
    if is_new:
        repository.create()
    if repository.exists():
        repository.require_ready()
    (vault / subfolder).mkdir(parents=True, exist_ok=True)
    return vault / subfolder


def _free_paths(folder: Path, stem: str) -> Iterator[Path]:
    # Case is ignored, since the vault may be synced to a file system that ignores it.
    taken = {path.name.casefold() for path in folder.iterdir()}
    repository = Repository(folder)
    for number in count(1):
        path = folder / (f"{stem}.md" if number == 1 else f"{stem} ({number}).md")
        if path.name.casefold() not in taken and not repository.commit_of(path):
            yield path


def _is_ours(thread: Thread, filing: Filing) -> bool:
    """True also if the owner or a hook has edited it since."""
    return (
        filing.revision.encode() in (data := Path(filing.path).read_bytes())
        and thread.id.encode() in data
    )


def _write_and_commit(thread: Thread, filing: Filing) -> str | None:
    path = Path(filing.path)
    path.parent.mkdir(parents=True, exist_ok=True)
    _write_new(path, filing.text, thread.id)
    if not _is_ours(thread, filing):
        raise MootError(f"{path} has appeared meanwhile, and moot never overwrites. Approve again.")
    repository = Repository(path.parent)
    if not repository.exists() or repository.ignores(path):
        return None
    if repository.commit_of(path) is None:
        repository.require_ready()
        try:
            repository.commit_only(
                path, f"File “{shorten(thread.brief.title, 60)}”\n\nmoot thread {thread.id}"
            )
        except MootError as error:
            repository.unstage(path)
            if path.read_bytes() == filing.text.encode():
                path.unlink()
            raise MootError(
                f"{error}\nNothing was committed. Mend that, and approve again."
            ) from error
    return repository.commit_of(path)


def _write_new(path: Path, text: str, thread_id: str) -> None:
    """The whole file or none, and never in place of another."""
    partial = path.with_name(f".moot-{thread_id}.partial")
    try:
        if path.exists():
            return
        with partial.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        try:
            os.link(partial, path)
        except OSError:
            # Either the name was just taken, or this file system has no hard links.
            if not path.exists():
                partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)
