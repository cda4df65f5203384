"""Reading a picture of a page with RapidOCR, once."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from statistics import median, median_low
from typing import TYPE_CHECKING, Any, NamedTuple

from moot.grounding.documents.converters.process import renew_limits
from moot.paths import private_directory, write_atomically

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000
"""In pixels. RapidOCR shrinks anything larger."""

# Named, since RapidOCR downloads any model that it chooses by itself and does not have.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_MOST_THREADS = 4
_LIGHTEST_INK = 200
_MARGIN = 50
# The detector enlarges a smaller picture, which takes longer than a larger one would.
_SHORTEST_SIDE = 736
_PAGE_POINTS = 842
# A font that needs no glyphs: its codes are UTF-16, and each is half as wide as it is high.
_FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/Helvetica/Encoding/UniGB-UTF16-H/DescendantFonts["
    "<</Type/Font/Subtype/CIDFontType2/BaseFont/Helvetica/DW 500"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>>>]>>"
)


class ScannedLine(NamedTuple):
    """In pixels from the top left of the inked part."""

    text: str
    left: float
    right: float
    middle: float
    height: float


class ScannedPage:
    """What was read is kept under a hash of the pixels, so a moved or edited file finds it."""

    def __init__(self, image: "Image", directory: Path) -> None:
        self._image = image.convert("RGB")
        key = hashlib.sha256(f"{_MODELS}{image.size}".encode() + self._image.tobytes())
        self._file = directory / f"{key.hexdigest()}.json"

    def is_known(self) -> bool:
        try:
            json.loads(self._file.read_bytes())
        except (OSError, ValueError):
            return False
        return True

    def lines(self) -> list[ScannedLine]:
        if not self.is_known():
            private_directory(self._file.parent)
            write_atomically(self._file, json.dumps(_recognise(self._image)))
        return [ScannedLine(*line) for line in json.loads(self._file.read_bytes())]

    def as_pdf(self) -> bytes:
        """The lines as text where they stood, so that columns and tables are found as in a PDF."""
        scale, lines = _PAGE_POINTS / max(self._image.size), self.lines()
        width, height = (side * scale for side in self._image.size)
        # Boxes vary with their letters' shapes, so only a much higher one gets a larger font.
        usual = median_low([line.height for line in lines] or [1])
        sizes = [(h if h > usual * 1.3 else usual) * scale * 0.7 for *_, h in lines]
        content = "".join(
            f"BT /F {size:.1f} Tf {200 * (right - left) * scale / size / len(text):.1f} Tz "
            f"{left * scale:.1f} {height - middle * scale - size / 3:.1f} Td "
            f"<{text.encode('utf-16-be', 'replace').hex()}>Tj ET\n"
            for (text, left, right, middle, _), size in zip(lines, sizes, strict=True)
        )
        return (
            "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
            "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
            f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 {width:.0f} {height:.0f}]"
            f"/Contents 4 0 R/Resources<</Font<</F {_FONT}>>>>>>endobj\n"
            f"4 0 obj<</Length {len(content)}>>stream\n{content}\nendstream endobj\n"
            "trailer<</Root 1 0 R>>"
        ).encode()


def _recognise(image: "Image") -> list[ScannedLine]:
    # The picture's size is bounded, and so is this work. Its threads reserve much address space.
    renew_limits(on_memory=False)
    result = _engine()(_inked_part(image))
    renew_limits()
    if not result.txts:
        return []
    return _levelled([(t, box.tolist()) for t, box in zip(result.txts, result.boxes, strict=True)])


def _inked_part(image: "Image") -> "Image":
    """The detector overlooks a few words on a page that is otherwise white."""
    ink = image.convert("L").point(lambda shade: 255 * (shade < _LIGHTEST_INK)).getbbox()
    left, top, right, bottom = ink or (0, 0, *image.size)
    left, top = (
        max(0, min(a - _MARGIN, b - _SHORTEST_SIDE)) for a, b in ((left, right), (top, bottom))
    )
    right, bottom = (
        max(right + _MARGIN, left + _SHORTEST_SIDE),
        max(bottom + _MARGIN, top + _SHORTEST_SIDE),
    )
    return image.crop((left, top, min(right, image.width), min(bottom, image.height)))


def _levelled(found: Sequence[tuple[str, list[list[float]]]]) -> list[ScannedLine]:
    """A page that lay askew on the scanner is set straight, so that a row keeps its cells."""
    widest = sorted((box for _, box in found), key=lambda box: box[0][0] - box[1][0])
    slope = median((b[1][1] - b[0][1]) / max(b[1][0] - b[0][0], 1) for b in widest[:9])
    return [
        ScannedLine(text.strip(), left, right, (top + low) / 2 - slope * left, low - top)
        for text, ((left, top), (right, _), _, (_, low)) in found
        if text.strip()
    ]


@cache
def _engine() -> Any:
    # ONNX Runtime otherwise reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    models = files("rapidocr") / "models"
    return RapidOCR(
        params={
            "Global.log_level": "error",
            "EngineConfig.onnxruntime.intra_op_num_threads": min(
                os.cpu_count() or 1, _MOST_THREADS
            ),
            **{f"{step}.model_path": str(models / name) for step, name in _MODELS.items()},
        }
    )
