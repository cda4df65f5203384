"""A working directory's own settings, which count only as they were when the owner trusted them.

They can send prompts and tokens to any address, and the folder may have come from anywhere.
"""

import hashlib
import json
import os
from pathlib import Path

from moot.config.settings_file import MAX_BYTES, markdown_files, warn_once
from moot.paths import Places, private_directory, write_atomically

RAY_FILE = "ray_config.yaml"


class ProjectFiles:
    """As they are at this moment."""

    def __init__(self, places: Places, project: Path) -> None:
        self._folder = project.resolve()
        name = hashlib.sha256(os.fsencode(self._folder)).hexdigest()
        self._record = places.state / "trusted" / f"{name}.json"
        self.contents = {path: _content(path) for path in _files_in(self._folder, places)}

    def changes(self) -> dict[Path, str]:
        """Each file that the owner has not trusted as it is: `new` or `changed`."""
        try:
            trusted = json.loads(self._record.read_bytes())
        except (OSError, ValueError):
            trusted = {}
        return {
            Path(name): "changed" if name in trusted else "new"
            for name, digest in self._digests().items()
            if trusted.get(name) != digest
        }

    def notice(self) -> str:
        """Empty if the files count."""
        changes = self.changes()
        if not changes:
            return ""
        path, how = next(iter(changes.items()))
        return (
            f"The settings in {self._folder} are not used, since {path.relative_to(self._folder)} "
            f"is {how}. To read and allow them, run `moot trust` there."
        )

    def usable(self, within: str) -> list[Path]:
        """Those at or below a relative path. None, with a warning, unless all are trusted."""
        if notice := self.notice():
            warn_once(notice)
            return []
        return [path for path in self.contents if path.is_relative_to(self._folder / within)]

    def trust(self) -> None:
        private_directory(self._record.parent.parent)
        private_directory(self._record.parent)
        write_atomically(self._record, json.dumps(self._digests(), indent=2))

    def revoke(self) -> None:
        self._record.unlink(missing_ok=True)

    def _digests(self) -> dict[str, str]:
        return {str(path): hashlib.sha256(data).hexdigest() for path, data in self.contents.items()}


def _files_in(folder: Path, places: Places) -> list[Path]:
    """Not those of the config folder, which are the owner's own wherever moot is run."""
    own, ray, files = places.config.resolve(), folder / RAY_FILE, []
    if folder != own and ray.is_file() and _sets_anything(_content(ray)):
        files.append(ray)
    if (folder / ".moot").resolve() != own:
        for kind in ("roles", "skills"):
            files += markdown_files(folder / ".moot" / kind)
    return files


def _sets_anything(content: bytes) -> bool:
    return any(line.strip()[:1] not in (b"", b"#") for line in content.splitlines())


def _content(path: Path) -> bytes:
    """A larger file is refused wherever it is used."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)
