"""What to tell the owner when an approval fails: the cause, what is left, and what to do."""

import errno
from pathlib import Path

from moot.deliberation.thread import Thread
from moot.errors import MootError, explain
from moot.vault.git import Repository

_UNWRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM)
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def require_parent(vault: Path) -> None:
    """moot makes a vault, but not the way to it."""
    if not vault.parent.is_dir():
        raise MootError(
            f"The vault {vault} is not made, because {vault.parent} does not exist. Check the "
            "spelling and that its disk is mounted, or make that folder."
        )


def cause_of(error: Exception, vault: Path) -> str:
    if isinstance(error, OSError) and error.errno in _UNWRITABLE:
        return (
            f"The vault {vault} cannot be written to ({error.strerror}). Make it writable, or name "
            "another folder with --vault."
        )
    if isinstance(error, OSError) and error.errno in _FULL:
        return f"There is no room for the note in {vault} ({error.strerror}). Free some space."
    is_git_out_of_room = any(sign in str(error) for sign in ("No space left", "Out of diskspace"))
    return explain(error) + "\nFree some space." * is_git_out_of_room


def aftermath(thread: Thread, note: Path | None, repository: Repository, made: Path | None) -> str:
    """`note` is the file, if it is in place. `made` is the first folder that this attempt made."""
    again = f"moot approve {thread.id}"
    if note:
        return f"{_state_of(note, repository)} To finish, mend that and run: {again}"
    folder = f" but the new folder {made}" if made else ""
    # With a full disk, the store cannot even record that the approval was given up.
    state = (
        "Its approval is unfinished"
        if thread.review.filing
        else f"The thread is still {thread.state}"
    )
    return f"Nothing{folder} was left in the vault. {state}. Once that is mended, run: {again}"


def _state_of(note: Path, repository: Repository) -> str:
    try:
        if commit := repository.commit_of(note.name):
            return f"The note {note} is committed as {commit[:10]}, but moot has not recorded that."
        staged = " and staged" * repository.knows(note.name)
    except MootError:
        return f"The note {note} is written."
    return f"The note {note} is written{staged}, but not committed."
