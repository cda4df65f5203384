"""Listing the notes in a folder without opening them."""

import os
import re
import stat
from collections import deque
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from moot.grounding.documents import suffixes
from moot.grounding.notes.exclusions import Exclusions

# What Office, Windows and macOS leave beside the owner's files.
_LITTER = re.compile(r"~\$.*|thumbs\.db|desktop\.ini|icon\r")
_GENERATED = (".excalidraw.md", ".min.js", ".min.css")
_SYNC_CONFLICT = re.compile(r"\.sync-conflict-\d|\([^()]*conflicted copy[^()]*\)|_conflict-\d{8}")


class Scan:
    """The notes under `root`, each once, however many symbolic links lead to it."""

    def __init__(self, root: Path, excluded_folders: Sequence[str]) -> None:
        self.stamps: dict[str, str] = {}
        """By relative path: a value that changes whenever the file does."""
        self.skipped: dict[str, str] = {}
        """By relative path: why a file or a folder cannot be a note."""
        self.other_kinds: dict[str, str] = {}
        """The same for files in formats that are not read."""
        self._root = root
        self._exclusions = Exclusions(root, excluded_folders)
        self._seen: set[str] = set()
        # Links wait at the back, so that a note is listed under its real path if it has one here.
        self._waiting = deque([("", str(root), False)])
        while self._waiting:
            path, location, is_link = self._waiting.popleft()
            try:
                if is_link:
                    self._follow(path, location)
                else:
                    self._visit(path, location)
            except OSError as error:
                self._skip(path, error.strerror or "It could not be read")
        for vault, why in self._exclusions.unreadable.items():
            self.skipped[os.path.relpath(vault, root) if root in vault.parents else ""] = why
        if not self._seen:
            self.skipped.setdefault(
                "", "It is excluded, in its vault or by notes.excluded_folders."
            )

    def _follow(self, path: str, link: str) -> None:
        target = Path(os.path.realpath(link, strict=True))
        if Path(link).is_relative_to(target) or self._root.is_relative_to(target):
            self._skip(path, "It links to a folder that contains it")
        elif not self._exclusions.cover_target(target, target.is_dir()):
            self._visit(path, str(target))

    def _visit(self, path: str, location: str) -> None:
        status = os.stat(location)  # noqa: PTH116 (a Path for each file would double a rescan)
        is_folder = stat.S_ISDIR(status.st_mode)
        name = path.lower()
        if location in self._seen or _LITTER.fullmatch(name.rpartition("/")[2]):
            return
        if self._exclusions.cover(path, is_folder):
            return
        is_linked = location != f"{self._root}/{path}"
        if is_linked and self._exclusions.cover_location(location, is_folder):
            return
        self._seen.add(location)
        if path != _printable(path):
            self._skip(path, "Its name is not valid UTF-8")
        elif _SYNC_CONFLICT.search(name):
            self._skip(path, "It is a copy left by a sync conflict")
        elif is_folder:
            self._enter(path, location)
        elif not name.endswith(suffixes.NOTES) or name.endswith(_GENERATED):
            self.other_kinds[path] = _not_read(name)
        elif stat.S_ISREG(status.st_mode):
            # Sync tools restore a file's modification time. They cannot restore its change time.
            self.stamps[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        else:
            self._skip(path, "It is not a regular file")

    def _enter(self, path: str, location: str) -> None:
        with os.scandir(location) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            child = f"{path}/{entry.name}" if path else entry.name
            if not entry.is_symlink():
                self._waiting.appendleft((child, entry.path, False))
            elif not self._exclusions.cover(child, is_folder=False):
                self._waiting.append((child, entry.path, True))

    def _skip(self, path: str, reason: str) -> None:
        self.skipped[_printable(path)] = f"{reason}."


def _not_read(name: str) -> str:
    suffix = next(filter(name.endswith, _GENERATED), PurePosixPath(name).suffix)
    kind = f"{suffix} files" if suffix else "files without a suffix"
    return f"moot does not search {kind}."


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
