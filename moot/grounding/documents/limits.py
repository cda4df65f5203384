"""The most that moot reads of one document."""

MAX_FILE_BYTES = 200_000_000
MAX_MARKUP_BYTES = 20_000_000
"""For text of any kind: Markdown, HTML, CSV, source code."""
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CHARACTERS = 50_000_000
MAX_CELLS = 5_000_000
MAX_PAGES = 5000
MAX_SCANNED_PAGES = 1000
MAX_MEMORY = 2 * 2**30
"""For a converter's process, as is the time."""
MAX_SECONDS = 120

GIVE_A_PART = "give the part that matters instead."


def too_large(limit: int) -> str:
    return f"It is larger than {limit // 1_000_000} MB; {GIVE_A_PART}"
