"""Finding filed notes by their front matter, wherever in a vault the owner has moved them."""

import re
from collections.abc import Iterator
from pathlib import Path

_THREAD_FIELD = re.compile(rb"^moot_thread:\W*(\w+)", re.MULTILINE)
_FRONT_MATTER_BYTES = 4096


def thread_of(note: Path) -> str | None:
    with note.open("rb") as file:
        field = _THREAD_FIELD.search(file.read(_FRONT_MATTER_BYTES))
    return field[1].decode() if field else None


def notes_in(vault: Path) -> Iterator[tuple[str, Path]]:
    """Each with the id of its thread."""
    for path in sorted(vault.rglob("*.md")):
        # Such as Obsidian's trash.
        is_hidden = any(part.startswith(".") for part in path.relative_to(vault).parts)
        if path.is_file() and not is_hidden and (thread_id := thread_of(path)):
            yield thread_id, path
