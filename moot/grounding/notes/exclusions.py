"""The parts of a notes folder that are never read."""

import json
import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from moot.errors import MootError
from moot.text.decoding import decode

_NEVER_NOTES = ("node_modules", "site-packages", "__pycache__", "__macosx")


class Exclusions:
    """Hidden files, the configured folders, and Obsidian's own list of excluded files."""

    def __init__(self, root: Path, folders: Sequence[str]) -> None:
        self.warnings: list[str] = []
        self._root = root
        names = [*_NEVER_NOTES, *folders]
        self._absolute = [
            _folded(f"{Path(name).resolve()}/") for name in names if name.startswith("/")
        ]
        self._folders = [
            _folded(name).replace("\\", "/").removeprefix("./").strip("/") for name in names
        ]
        self._obsidian = self._obsidian_filters(root / ".obsidian" / "app.json")

    def cover(self, path: str, is_folder: bool) -> bool:
        """Whether a path, relative to the root, is excluded or lies in something that is."""
        if path.startswith(".") or "/." in path:
            return True
        path = _folded(path) + ("/" if is_folder else "")
        if any(rule.search(path) for rule in self._obsidian):
            return True
        return self._in_excluded_folder(path) or (
            bool(self._absolute) and self._under_absolute(_folded(f"{self._root}/") + path)
        )

    def cover_target(self, target: Path, is_folder: bool) -> bool:
        """The same for where a symbolic link leads, so that no link gets round an exclusion."""
        if target.is_relative_to(self._root):
            return self.cover(target.relative_to(self._root).as_posix(), is_folder)
        return self._under_absolute(_folded(f"{target}/"))

    def _in_excluded_folder(self, path: str) -> bool:
        parents = f"/{path[: path.rfind('/') + 1]}"
        return any(
            f"/{name}/" in parents or fnmatchcase(parents, f"*/{name}/*") for name in self._folders
        )

    def _under_absolute(self, path: str) -> bool:
        return path.startswith(tuple(self._absolute))

    def _obsidian_filters(self, config: Path) -> list[re.Pattern[str]]:
        try:
            filters = json.loads(decode(config.read_bytes())).get("userIgnoreFilters") or []
            return [_obsidian_filter(entry) for entry in filters if entry]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, ValueError, AttributeError, TypeError, re.error, MootError):
            self.warnings.append(
                f"{config}: Obsidian's excluded files could not be read from it, so only "
                "moot's own exclusions apply."
            )
            return []


def _obsidian_filter(entry: str) -> re.Pattern[str]:
    """An entry is a regular expression between slashes, or else the start of a path."""
    if len(entry) > 2 and entry.startswith("/") and entry.endswith("/"):
        return re.compile(entry[1:-1], re.IGNORECASE)
    return re.compile(f"^{re.escape(_folded(entry))}")


def _folded(path: str) -> str:
    # macOS hands out names with their accents decomposed.
    return unicodedata.normalize("NFC", path).lower()
