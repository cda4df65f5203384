"""Telling when a kind of file would be read otherwise than before."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from moot.grounding.documents import suffixes

_SHARED = ("*.py", "../tables/[cn]*.py", "../../text/decoding.py", "../../text/markdown*.py")
_OCR = ("rapidocr", "page_* ocr picture recognition scan_*")
# The suffixes, the libraries that read them, and the converters that none of the others need.
_READERS = (
    (suffixes.PICTURES, *_OCR),
    ((".pdf",), f"liteparse pypdfium2 {_OCR[0]}", f"pdf* {_OCR[1]}"),
    (suffixes.OFFICE, f"firecrawl-anydoc xlrd {_OCR[0]}", "[!p]* pa[cg]* p[il]*"),
    ((*suffixes.PANDOC, ".epub"), "pypandoc-binary", "pandoc"),
    (suffixes.MARKDOWN, "markdown-it-py", "markdown"),
    (suffixes.HTML, "trafilatura", ""),
)


@cache
def reader_of(suffix: str) -> str:
    """A digest of the code and the libraries that read it. A mail may hold any kind of file."""
    folder = Path(__file__).parent
    files, digest = {f for pattern in _SHARED for f in folder.glob(pattern)}, hashlib.sha256()
    for known, libraries, converters in _READERS:
        if suffix in known or suffix in suffixes.MAIL:
            digest.update(" ".join(map(version, libraries.split())).encode())
            files.update(*(folder.glob(f"converters/{name}.py") for name in converters.split()))
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:8]
