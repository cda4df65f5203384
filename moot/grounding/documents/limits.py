"""The most that moot reads of one document."""

MAX_FILE_BYTES = 200_000_000
MAX_MARKUP_BYTES = 20_000_000
"""For text of any kind: Markdown, HTML, CSV, source code."""
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CHARACTERS = 50_000_000
MAX_CELLS = 5_000_000
MAX_PAGES = 3000
MAX_SCANNED_PAGES = 500
MAX_SCANNED_WEB_PAGES = 20
"""A thread waits for each page that a search finds, and OCR takes seconds for each page."""
MAX_PICTURES = 20
"""Beside real text, in a named file. A note's are read in the background, as many as pages."""
MAX_WEB_PICTURES = 2
MAX_MEMORY = 2**31
"""For a converter's process, as is the time."""
MAX_SECONDS = 120

GIVE_A_PART = "give the part that matters instead."


def too_large(limit: int) -> str:
    return f"It is larger than {limit // 1_000_000} MB; {GIVE_A_PART}"
