"""Keeping control characters from a terminal, which would obey them."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"
    r"\u202a-\u202e\u2066-\u2069"  # these reverse the text that follows
    r"\ud800-\udfff]"  # a file name's undecodable bytes, which would be written as they were
)


def escape_controls(text: str) -> str:
    r"""Line breaks and tabs stay. An escape becomes `\u001b`, so JSON keeps its meaning."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


@contextmanager
def escaped_output() -> Iterator[None]:
    """For all that is printed or logged. For pipes too, since most end at a terminal."""
    out, err = (cast(TextIO, _Escaping(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield


def unescaped(stream: TextIO) -> TextIO:
    """For a writer that escapes its text itself, and has control characters of its own."""
    return unescaped(stream.inner) if isinstance(stream, _Escaping) else stream


class _Escaping:
    def __init__(self, inner: TextIO) -> None:
        self.inner = inner

    def write(self, text: str) -> int:
        self.inner.write(escape_controls(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)
