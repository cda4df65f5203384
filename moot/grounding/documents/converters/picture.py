"""A photo or a scan in a file of its own."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

from PIL import Image

from moot.errors import MootError
from moot.grounding.documents.converters.ocr import Scanner, blocks_of_scan, frames_of
from moot.grounding.documents.converters.page_blocks import html_of
from moot.grounding.documents.converters.process import BY_OCR, Converted, Part, serve

_SMALLEST_PICTURE = 10_000
"""In pixels."""


def convert(data: bytes, ocr: dict[str, Any]) -> Converted:
    scanner, frames, parts = Scanner(**ocr), frames_of(data), []
    for number, frame in enumerate(frames, 1):
        lines = scanner.read(frame.copy, "page", number, is_page=True)
        parts.append(Part(BY_OCR, html_of(blocks_of_scan(lines or ()))))
        if lines == [] and len(frames) > 1:
            scanner.miss("OCR found no text on {}.", "page", number)
    return Converted(
        parts, has_pages=len(frames) > 1, unread=scanner.unread(), unfinished=scanner.unfinished
    )


def add_pictures(
    converted: Converted, pictures: Mapping[int, Sequence[bytes]], ocr: dict[str, Any]
) -> None:
    """The text of each picture follows the part of that number."""
    scanner, added = Scanner(**ocr), 0
    seen: set[bytes] = set()
    for position, picture in ((n, p) for n, shown in pictures.items() for p in shown):
        if picture in seen or _is_icon(picture):
            continue
        seen.add(picture)
        try:
            lines = scanner.read(lambda: frames_of(picture)[0], "picture", len(seen))  # noqa: B023
        except MootError:
            scanner.miss(
                "OCR cannot open {}, a drawing or an embedded object.", "picture", len(seen)
            )
            continue
        if lines:
            slide = converted.parts[position + added].place.partition(", picture")[0] * (
                len(pictures) > 1
            )
            place = f"{slide}, picture {len(seen)}, {BY_OCR}".removeprefix(", ")
            added += 1
            converted.parts.insert(position + added, Part(place, html_of(blocks_of_scan(lines))))
    converted.unread += scanner.unread()
    converted.unfinished = scanner.unfinished


def _is_icon(picture: bytes) -> bool:
    try:
        width, height = Image.open(BytesIO(picture)).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return width * height < _SMALLEST_PICTURE or min(width, height) < 16


if __name__ == "__main__":
    serve(convert)
