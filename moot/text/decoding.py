"""Bytes to text, however the file was saved."""

import re

from moot.errors import MootError

# As in browsers: text that is labelled with the first is in practice written in the second.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis_2004": "cp932",
    "euc_kr": "cp949",
}
_PRIOR: dict[str | None, int] = {"cp1252": 2}
"""One or two accents fit many code pages, and this is by far the commonest of them."""

_TERMINAL_COLOUR = re.compile(rb"\x1b\[[\d;]*[mK]")
_LINE_END = re.compile("\r\n?|[\x0b\x85\u2028\u2029]")
_CONTROL = re.compile(_TERMINAL_COLOUR.pattern.decode() + "|[\x00-\x08\x0e-\x1f\x7f\ufeff]")


def decode(data: bytes, declared: str | None = None) -> str:
    """The text in `data`, with "\\n" for every line ending. Raises MootError if it is binary.

    `declared` is the encoding named by a header. Bytes that do not fit become U+FFFD.
    """
    text = data.decode(encoding_of(data, declared), "replace")
    return _CONTROL.sub("", _LINE_END.sub("\n", text))


def encoding_of(data: bytes, declared: str | None = None) -> str:
    """The name of a Python codec. Raises MootError if `data` is binary.

    Unicode overrules `declared`, because labels are often wrong and its forms are unmistakable.
    """
    import chardet

    guesses = chardet.detect_all(
        # To chardet, the escapes in pasted terminal output are a sign of binary data.
        _TERMINAL_COLOUR.sub(b"", data),
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # The first accent may come late.
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR.get(guess["encoding"], 1))
    if best["encoding"] is None:
        raise MootError("It holds binary data, not text.")
    if declared and not best["encoding"].startswith("utf"):
        return _labelled(declared) or best["encoding"]
    return best["encoding"]


def _labelled(label: str) -> str | None:
    from chardet.registry import lookup_encoding

    name = lookup_encoding(label.strip("\"' "))
    # Real UTF-16 or UTF-32 would have been recognised.
    if name is None or name.startswith(("utf-16", "utf-32")):
        return None
    return _SUPERSETS.get(name, name)
