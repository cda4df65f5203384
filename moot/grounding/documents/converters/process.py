"""Running a converter in a process of its own, under a cap on memory and time.

A file of a few kilobytes can unpack to gigabytes, or crash a parser that is not Python.
"""

import json
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil

from moot.errors import MootError
from moot.grounding.documents.limits import GIVE_A_PART, MAX_MEMORY, MAX_SECONDS

TOO_SLOW = f"Reading it took more than {MAX_SECONDS} seconds; {GIVE_A_PART}"
TOO_MUCH = "It is damaged, or unpacks to more than moot reads."
BY_OCR = "read by OCR"
AWAITS_OCR = "OCR has yet to read {}. `moot notes index` finishes it."

BOLD, INDENT = "\ue001", "\ue003"
"""They open the text of a cell that is set so."""
STORED = "\ue004"
"""In a cell, it parts what is shown from the same with all the digits that are stored."""
Slot = str | list[int]
"""A cell's text, or the row and the column of the merged cell that covers it."""


@dataclass
class Part:
    """A page, a slide, a sheet, or a whole document that has none of these."""

    place: str = ""
    html: str = ""
    rows: list[list[Slot]] = field(default_factory=list)
    sheet: str = ""
    opens_page: bool = True


@dataclass
class Converted:
    parts: list[Part]
    title: str = ""
    date: str = ""
    has_pages: bool = False
    unread: list[str] = field(default_factory=list)
    unfinished: bool = False


def run(converter: str, data: bytes, **options: object) -> Converted:
    """`converter` names a module beside this one, which calls `serve`."""
    command = [sys.executable, "-P", "-m", f"{__package__}.{converter}", json.dumps(options)]
    done = subprocess.run(command, input=data, capture_output=True)
    if done.returncode == -signal.SIGPROF:
        raise MootError(TOO_SLOW)
    if done.returncode < 0 or b"MemoryError" in done.stderr[-200:]:
        raise MootError(TOO_MUCH)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise MootError(f"Its converter failed ({cause[:200]}).")
    reply = json.loads(done.stdout)
    if "error" in reply:
        raise MootError(reply["error"])
    return Converted(**{**reply, "parts": [Part(**part) for part in reply["parts"]]})


def serve(convert: Callable[..., Converted]) -> None:
    """Convert standard input. Call it after the imports, which reserve memory and never use it."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    renew_limits()
    reply: dict[str, Any]
    try:
        converted = convert(sys.stdin.buffer.read(), **json.loads(sys.argv[1]))
        reply = vars(converted) | {"parts": [vars(part) for part in converted.parts]}
    except MootError as error:
        reply = {"error": str(error)}
    sys.stdout.write(json.dumps(reply))


def renew_limits(on_memory: bool = True) -> None:
    """They count from now. Time is processor time, so that a busy machine refuses no file."""
    signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
    ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
    memory = psutil.Process().memory_info().vms + MAX_MEMORY if on_memory else ceiling
    with suppress(ValueError, OSError):  # a stricter limit is in force, or macOS has none
        resource.setrlimit(resource.RLIMIT_AS, (memory, ceiling))
