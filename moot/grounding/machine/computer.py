"""Reading a computer's system files and tools, any of which may be absent."""

import os
import platform
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path


def run_tool(command: Sequence[str]) -> str:
    """What a tool prints, or nothing if it is absent, fails or hangs."""
    try:
        return subprocess.run(
            command,
            capture_output=True,
            check=True,
            errors="replace",
            timeout=5,
            stdin=subprocess.DEVNULL,
            env={**os.environ, "LC_ALL": "C"},
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""


@dataclass(frozen=True)
class Computer:
    system: str = field(default_factory=platform.system)
    architecture: str = field(default_factory=platform.machine)
    root: Path = Path("/")
    run: Callable[[Sequence[str]], str] = run_tool

    def read(self, path: Path | str) -> str:
        try:
            return (self.root / path).read_text(errors="replace").strip()
        except OSError:
            return ""

    def number(self, path: Path | str) -> int | None:
        text = self.read(path)
        return int(text) if text.isdecimal() else None
