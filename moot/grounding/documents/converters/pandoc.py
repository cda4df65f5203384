"""EPUB, notebooks and lightweight markup, through Pandoc."""

import subprocess
from importlib.resources import files

from moot.errors import MootError
from moot.grounding.documents.converters.process import TOO_MUCH, TOO_SLOW, Converted, Part
from moot.grounding.documents.html_layout import PICTURES_UNREAD
from moot.grounding.documents.html_page import fragment_text
from moot.grounding.documents.limits import MAX_MEMORY, MAX_SECONDS

_HEAP_EXHAUSTED = 251


def convert(data: bytes, reader: str) -> Converted:
    """`reader` is Pandoc's name for the format."""
    template = f"--template={files(__package__) / 'pandoc.html'}"
    page = _run(data, reader, "--to=html", "--mathml", "--syntax-highlighting=none", template)
    title, date, html = page.split("\f", 2)
    # A book's first picture is its cover.
    has_pictures = reader in ("epub", "ipynb") and html.count("<img ") > (reader == "epub")
    name = " ".join(fragment_text(title).split())
    return Converted([Part(html=html)], name, date, unread=[PICTURES_UNREAD] * has_pictures)


def to_markdown(data: bytes, reader: str) -> str:
    return _run(data, reader, "--to=gfm")


def _run(data: bytes, reader: str, *options: str) -> str:
    """The sandbox lets no include open another file."""
    command = [
        *(str(files("pypandoc") / "files" / "pandoc"), "+RTS", f"-M{MAX_MEMORY}", "-RTS"),
        *("--sandbox", f"--from={reader}", "--wrap=none", *options),
    ]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise MootError(TOO_SLOW) from None
    if done.returncode < 0 or done.returncode == _HEAP_EXHAUSTED:
        raise MootError(TOO_MUCH)
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())[:200]
        raise MootError(f"It is not valid {reader.partition('-')[0]} ({cause}).")
    return done.stdout.decode(errors="replace")
