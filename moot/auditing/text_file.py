"""A file to audit as Markdown, with its links and footnotes where the author put them."""

import re
from pathlib import Path

from moot.errors import MootError, UsageError
from moot.grounding.documents.converters import pandoc
from moot.grounding.documents.document import Document
from moot.grounding.documents.limits import MAX_MARKUP_BYTES, too_large
from moot.grounding.documents.reading import bytes_of, read_bytes
from moot.grounding.documents.suffixes import HTML, MARKDOWN, PANDOC, PLAIN
from moot.grounding.documents.wrapped_urls import unwrapped
from moot.text.decoding import decode

# The reader of sources drops footnote marks, as no passage needs them. Pandoc keeps them.
_OFFICE = {".docx": "docx", ".odt": "odt", ".rtf": "rtf", ".epub": "epub"}
_MARKUP = {**dict.fromkeys(HTML, "html"), **PANDOC}


def markdown_of(file: Path) -> str:
    suffix = file.suffix.lower()
    try:
        data = bytes_of(file)
        if suffix in _OFFICE:
            return pandoc.to_markdown(data, _OFFICE[suffix])
        if suffix not in (*MARKDOWN, *PLAIN, *_MARKUP, ""):
            return _with_links(read_bytes(data, str(file)))
        if len(data) > MAX_MARKUP_BYTES:
            raise MootError(too_large(MAX_MARKUP_BYTES))
        text = decode(data)
        if suffix in PLAIN:
            # To Markdown, an indented paragraph is code.
            return unwrapped(re.sub(r"(?m)^[ \t]+", "", text))
        return pandoc.to_markdown(text.encode(), _MARKUP[suffix]) if suffix in _MARKUP else text
    except MootError as error:
        cause = str(error).removeprefix(f"Could not read {file}. ")
        raise UsageError(f"Could not read {file}. {cause}") from error


def _with_links(document: Document) -> str:
    """Only where a link begins is known, so its address follows its first word."""
    text = document.text
    for offset, target in reversed(document.anchors):
        end = offset + len(re.split(r"\s", text[offset:], maxsplit=1)[0])
        if target not in text[offset:end]:
            text = f"{text[:end]} (<{target}>){text[end:]}"
    return re.sub(r"^<!-- .* -->$|\f", "\n\n", text, flags=re.MULTILINE)
