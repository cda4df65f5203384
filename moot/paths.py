"""Where moot keeps things."""

import fcntl
import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import platformdirs

RAY_SCRATCH, BACKUP_SCRATCH = "moot-ray-", ".moot-backup-"
"""How the names of temporary folders begin."""


@dataclass(frozen=True)
class Places:
    """Absolute paths. Resolve them once and pass them on: Ray's workers see another HOME."""

    config: Path
    state: Path
    cache: Path

    @classmethod
    def from_environment(cls) -> "Places":
        home, cache = _from_variable("MOOT_HOME"), _from_variable("MOOT_CACHE")
        return cls(
            config=home or platformdirs.user_config_path("moot"),
            state=home or platformdirs.user_data_path("moot"),
            cache=cache or platformdirs.user_cache_path("moot"),
        )

    @property
    def config_file(self) -> Path:
        return self.config / "config.yaml"

    @property
    def store(self) -> Path:
        return self.state / "store"

    @property
    def supervisor_lock(self) -> Path:
        return self.state / "supervisor.lock"

    def ray_scratch(self) -> Path | None:
        """The folder of the Ray that runs, or that ran last. The lock file names it."""
        lock = self.supervisor_lock
        named = Path(lock.read_text().strip() if lock.exists() else "")
        return named if named.name.startswith(RAY_SCRATCH) else None

    @property
    def running_ray_config(self) -> Path:
        return self.state / "ray" / "config.json"

    @property
    def logs(self) -> Path:
        return self.state / "logs"

    @property
    def runs(self) -> Path:
        return self.state / "runs"

    @property
    def attachments(self) -> Path:
        return self.state / "attachments"

    @property
    def audits(self) -> Path:
        return self.state / "audits"

    @property
    def default_vault(self) -> Path:
        return self.state / "vault"

    @property
    def notes_index(self) -> Path:
        return self.state / "notes-index"

    @property
    def models(self) -> Path:
        return self.cache / "models"

    @property
    def scanned_pages(self) -> Path:
        return self.cache / "scanned-pages"

    @property
    def encoder_cache(self) -> Path:
        return self.cache / "encoders"

    @property
    def model_states(self) -> Path:
        return self.cache / "model-state"


def expand_home(path: Path | str) -> Path:
    """Unlike `Path.expanduser`, this takes `~draft.md` for the file's name that it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def private_directory(path: Path) -> Path:
    """Create a directory that only its owner can enter."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a private file so that a crash leaves the old content or the new, never a part."""
    data = content.encode() if isinstance(content, str) else content
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def try_lock(path: Path) -> IO[str] | None:
    """An open file that holds the lock until it is closed or its process dies."""
    private_directory(path.parent)
    path.touch(mode=0o600)
    file = path.open("r+")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def _from_variable(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(value).expanduser().resolve() if value else None
