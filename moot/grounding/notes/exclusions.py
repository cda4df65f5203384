"""The parts of a notes folder that are never read."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from fnmatch import translate
from pathlib import Path

from moot.errors import MootError
from moot.text.decoding import decode

_NEVER_NOTES = (
    *("node_modules", "site-packages", "__pycache__", "__macosx"),
    # Earlier versions of pages, perhaps from before they were tagged as private.
    *("logseq/bak", "logseq/version-files"),
)
_LOGSEQ_HIDDEN = re.compile(r"^[^;\n]*:hidden\s*\[([^\]]*)\]", re.MULTILINE)


class Exclusions:
    """Hidden files, the configured folders, and what Obsidian or Logseq is told to leave out."""

    def __init__(self, root: Path, folders: Sequence[str]) -> None:
        self.unreadable: dict[Path, str] = {}
        """Vaults that are excluded whole, because their own list could not be read, and why."""
        self._root = root
        self._filters: dict[str, list[tuple[int, re.Pattern[str]]]] = {}
        self._absolute = tuple(
            folded(f"{Path(name).resolve()}/") for name in folders if name.startswith("/")
        )
        vaults = [n for n, above in enumerate(root.parents, 1) if _is_vault(above)]
        self._folders = []
        for rule in (*_NEVER_NOTES, *folders):
            name = folded(rule).replace("\\", "/").removeprefix("./").strip("/")
            # `Work/HR` holds when the root is `Work`, and any name holds throughout its vault.
            depth = max([name.count("/") + 1, *vaults]) if rule in folders else name.count("/")
            above = "".join(f"/{part}" for part in root.parts[1:][-depth:] if depth)
            pattern = re.compile(f".*/{re.escape(name)}/|{translate(f'*/{name}/*')}")
            self._folders.append((folded(above), pattern))

    def cover(self, path: str, is_folder: bool) -> bool:
        """Whether a path, relative to the root, is excluded or lies in something that is."""
        if path.startswith(".") or "/." in path:
            return True
        parents = folded(f"/{path}/" if is_folder and path else f"/{path[: path.rfind('/') + 1]}")
        if any(pattern.match(above + parents) for above, pattern in self._folders):
            return True
        return self.cover_location(f"{self._root}/{path}".rstrip("/"), is_folder)

    def cover_target(self, target: Path, is_folder: bool) -> bool:
        """The same for where a symbolic link leads, so that no link gets round an exclusion."""
        if target.is_relative_to(self._root):
            return self.cover(target.relative_to(self._root).as_posix(), is_folder)
        return self.cover_location(str(target), is_folder)

    def cover_location(self, location: str, is_folder: bool) -> bool:
        """By the rules that hold wherever the root is."""
        path = folded(location) + ("/" if is_folder else "")
        filters = self._filters_in(location.rpartition("/")[0])
        return path.startswith(self._absolute) or any(
            rule.search(path[start:]) for start, rule in filters
        )

    def _filters_in(self, folder: str) -> list[tuple[int, re.Pattern[str]]]:
        """Those of every vault around it, each with the length of its vault's path."""
        if folder not in self._filters:
            above = self._filters_in(folder.rpartition("/")[0]) if folder else []
            own = [(len(folded(folder)) + 1, rule) for rule in self._own(Path(folder or "/"))]
            self._filters[folder] = above + own
        return self._filters[folder]

    def _own(self, folder: Path) -> Iterator[re.Pattern[str]]:
        for name, entries_of in _LISTS.items():
            try:
                text = decode((folder / name).read_bytes()).strip()
                yield from [_filter(entry) for entry in (entries_of(text) if text else ()) if entry]
            except (FileNotFoundError, NotADirectoryError):
                continue
            except (OSError, ValueError, AttributeError, TypeError, re.error, MootError):
                self.unreadable[folder] = (
                    f"Its excluded files could not be read from {name}, so none of it is "
                    "searched. Mend or delete that file."
                )
                yield re.compile("")


def _of_obsidian(config: str) -> list[str]:
    return list(json.loads(config).get("userIgnoreFilters") or ())


def _of_logseq(config: str) -> list[str]:
    entries = re.findall(r'"([^"]*)"', "".join(_LOGSEQ_HIDDEN.findall(config)))
    return [entry.lstrip("/") for entry in entries]


_LISTS: dict[str, Callable[[str], list[str]]] = {
    ".obsidian/app.json": _of_obsidian,
    "logseq/config.edn": _of_logseq,
}


def _is_vault(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _LISTS)


def _filter(entry: str) -> re.Pattern[str]:
    """An entry is a regular expression between slashes, or else the start of a path."""
    if len(entry) > 2 and entry.startswith("/") and entry.endswith("/"):
        return re.compile(unicodedata.normalize("NFC", entry[1:-1]), re.IGNORECASE)
    return re.compile(f"^{re.escape(folded(entry))}")


def folded(path: str) -> str:
    # macOS hands out names with their accents decomposed.
    return unicodedata.normalize("NFC", path).lower()
