"""Running PDFium in a process of its own, under a cap on memory and time.

A PDF of a few kilobytes can unpack to gigabytes, and PDFium has no limits of its own.
"""

import json
import resource
import subprocess
import sys
from contextlib import closing, suppress

from moot.errors import MootError

MAX_PAGES = 3000
_MAX_CHARACTERS = 20_000_000
_MAX_MEMORY = 2**30
_MAX_SECONDS = 120
_TOO_MUCH = "It unpacks to more than moot reads; give the part that matters."


def extract(data: bytes) -> tuple[str, list[str]]:
    """The title, and the raw text of each page."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=_MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise MootError(f"Reading it took more than {_MAX_SECONDS} seconds.") from None
    if done.returncode:
        raise MootError("It is damaged, or unpacks to more than moot reads.")
    reply = json.loads(done.stdout)
    if "error" in reply:
        raise MootError(reply["error"])
    return reply["title"], reply["pages"]


def _read(data: bytes) -> dict[str, object]:
    import pypdfium2

    # Set after the import, since libraries reserve much address space that they never use.
    _limit_growth()
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                return {"error": f"It has more than {MAX_PAGES} pages; give the part that matters."}
            pages, room = [], _MAX_CHARACTERS
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as text:
                    if (room := room - text.count_chars()) < 0:
                        return {"error": _TOO_MUCH}
                    pages.append(text.get_text_range())
            return {"title": pdf.get_metadata_value("Title"), "pages": pages}
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        if "password" in str(error).lower():
            return {"error": "The PDF needs a password. Save a copy without one."}
        return {"error": "The PDF is damaged or incomplete."}


def _limit_growth() -> None:
    import psutil

    memory = psutil.Process().memory_info().vms + _MAX_MEMORY
    # The processor limit ends this process even if its parent is killed first.
    limits = {
        resource.RLIMIT_AS: memory,
        resource.RLIMIT_CPU: _MAX_SECONDS,
        resource.RLIMIT_CORE: 0,
    }
    for kind, value in limits.items():
        with suppress(ValueError, OSError):  # a stricter limit is in force, or macOS has none
            resource.setrlimit(kind, (value, value))


if __name__ == "__main__":
    json.dump(_read(sys.stdin.buffer.read()), sys.stdout)
