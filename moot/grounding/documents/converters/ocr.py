"""Reading each picture of text once, and saying which were not read."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from moot.errors import MootError
from moot.grounding.documents.converters.page_blocks import Block, laid_out
from moot.grounding.documents.converters.page_words import Word
from moot.grounding.documents.converters.process import AWAITS_OCR, renew_limits
from moot.grounding.documents.naming import numbered
from moot.paths import private_directory, write_atomically

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000
"""In pixels. RapidOCR shrinks anything larger."""
_VERSION = 2
"""Raise it when `recognise` would read a picture otherwise."""


class Scanner:
    """OCR for one document.

    It reads `pages` scanned pages and `pictures` other pictures, `new` of them for the first time.
    What it has read is kept under a hash of the pixels, so a moved or edited file finds it.
    """

    def __init__(self, cache: str, pages: int, pictures: int, new: int, is_urgent: bool) -> None:
        self._cache, self._new, self._is_urgent = Path(cache), new, is_urgent
        self._most = {True: pages, False: pictures}
        self._parent = os.getppid()
        self._missed: dict[tuple[str, str], set[int]] = defaultdict(set)
        self.unfinished = False

    def read(
        self, render: Callable[[], "Image"], noun: str, number: int, is_page: bool = False
    ) -> list[Word] | None:
        """The lines, or None. A warning then names the picture by `noun` and `number`."""
        if os.getppid() != self._parent:
            raise MootError("Nobody waits for it any more.")
        renew_limits()
        self._most[is_page] -= 1
        if self._most[is_page] < 0:
            self.miss("OCR has a limit for one file, and did not read {}.", noun, number)
            return None
        if self._new > 0:
            image = render().convert("RGB")
            key = hashlib.sha256(f"{_VERSION}{image.size}".encode() + image.tobytes())
            file = self._cache / f"{key.hexdigest()}.json"
            with suppress(OSError, ValueError):
                return [Word(*line) for line in json.loads(file.read_bytes())]
            from moot.grounding.documents.converters.recognition import recognise

            self._new -= 1
            os.nice(0 if self._is_urgent else 19)
            private_directory(self._cache)
            write_atomically(file, json.dumps(lines := recognise(image)))
            return [Word(*line) for line in lines]
        self.unfinished = True
        self.miss(AWAITS_OCR, noun, number)
        return None

    def miss(self, reason: str, noun: str, number: int) -> None:
        self._missed[reason, noun].add(number)

    def unread(self) -> list[str]:
        return [why.format(numbered(noun, which)) for (why, noun), which in self._missed.items()]


def blocks_of_scan(lines: Sequence[Word]) -> list[Block]:
    """Its margins are not known, so a fold is looked for in the middle of the text."""
    if not lines:
        return []
    width = min(line.left for line in lines) + max(line.right for line in lines)
    return laid_out(lines, width, max(line.bottom for line in lines))


def frames_of(picture: bytes) -> list["Image"]:
    """Upright, on white, and no larger than OCR reads. Only a TIFF's frames are pages."""
    from PIL import Image, ImageOps, ImageSequence

    if picture[4:8] == b"ftyp":
        from pi_heif import register_heif_opener

        register_heif_opener()
    frames = []
    try:
        image = Image.open(BytesIO(picture))
        for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            upright = ImageOps.exif_transpose(frame).convert("RGBA")
            upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            white = Image.new("RGBA", upright.size, "white")
            frames.append(Image.alpha_composite(white, upright).convert("RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise MootError("The picture is damaged or too large.") from error
    return frames
