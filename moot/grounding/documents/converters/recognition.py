"""The lines of text in a picture, through RapidOCR."""

import os
from functools import cache
from importlib.resources import files
from itertools import pairwise
from math import dist
from statistics import median
from typing import Any

import numpy
from PIL.Image import Image, new

from moot.grounding.documents.converters.process import renew_limits
from moot.grounding.documents.converters.scan_gutters import cut_out, gutters_in

# Named, since RapidOCR downloads any model that it chooses by itself and does not have.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_LEAST_SCORE = 0.5
_MOST_THREADS = 4
_LIGHTEST_INK = 200
_MARGIN = 50
# The detector enlarges a smaller picture, which takes longer than a larger one would.
_SHORTEST_SIDE = 736

_Found = list[tuple[str, list[list[float]]]]
"""Each line with its corners, clockwise from the top left."""


def recognise(image: Image) -> list[tuple[str, float, float, float, float]]:
    """Each line, with its left, top, right and bottom."""
    # The picture's size is bounded, and so is this work. Its threads reserve much address space.
    renew_limits(on_memory=False)
    found = _lines(inked := _inked_part(image))
    if found and (degrees := _turn(inked, found)):
        found = _lines(inked := inked.rotate(degrees, expand=True))
    found = _parted(inked, found)
    renew_limits()
    return _levelled(found) if found else []


def _lines(image: Image) -> _Found:
    """RapidOCR's own turning of single lines garbles some that stood upright."""
    result = _engine()(image, use_det=True, use_cls=False, text_score=0)
    lines = zip(result.txts, result.boxes, result.scores, strict=True) if result.txts else ()
    return [(text.strip() * (score >= _LEAST_SCORE), box.tolist()) for text, box, score in lines]


def _turn(image: Image, found: _Found) -> int:
    """The degrees that set the page upright."""
    boxes = sorted((box for _, box in found), key=lambda box: -dist(box[0], box[2]))[:15]
    crops = [cut_out(image, box) for box in boxes]
    degrees = 90 * (sum(crop.height > crop.width * 1.5 for crop in crops) * 2 > len(crops))
    # The classifier squeezes a long line, and errs on single ones, so it sees each both ways up.
    lines = [crop.rotate(degrees, expand=True) for crop in crops]
    starts = [line.crop((0, 0, min(line.width, line.height * 6), line.height)) for line in lines]
    votes = [
        sum(score * (1 if label == "180" else -1) for label, score in answer.cls_res)
        for flip in (0, 180)
        for answer in [_engine().cls_and_rotate([numpy.array(s.rotate(flip)) for s in starts])[1]]
    ]
    return degrees + 180 * (votes[0] > votes[1])


def _parted(image: Image, found: _Found) -> _Found:
    """The detector joins lines across a narrow gutter. Their halves are read again."""
    parted: _Found = []
    gutters = gutters_in(image, [box for _, box in found])
    for (text, box), places in zip(found, gutters, strict=True):
        if not places:
            parted.append((text, box))
        for start, end in pairwise([0, *places, 1] if places else ()):
            part = [
                _between(box[a], box[b], at)
                for a, b, at in ((0, 1, start), (0, 1, end), (3, 2, end), (3, 2, start))
            ]
            parted.append((_engine()(cut_out(image, part), use_det=False).txts[0].strip(), part))
    return [(text, box) for text, box in parted if text]


def _between(one: list[float], other: list[float], share: float) -> list[float]:
    return [a + (b - a) * share for a, b in zip(one, other, strict=True)]


def _inked_part(image: Image) -> Image:
    """The detector overlooks a few words on a page that is otherwise white."""
    ink = image.convert("L").point(lambda shade: 255 * (shade < _LIGHTEST_INK)).getbbox()
    left, top, right, bottom = ink or (0, 0, *image.size)
    box = (
        max(left - _MARGIN, 0),
        max(top - _MARGIN, 0),
        min(right + _MARGIN, image.width),
        min(bottom + _MARGIN, image.height),
    )
    inked = image.crop(box)
    page = new(
        "RGB", (max(inked.width, _SHORTEST_SIDE), max(inked.height, _SHORTEST_SIDE)), "white"
    )
    page.paste(inked, ((page.width - inked.width) // 2, (page.height - inked.height) // 2))
    return page


def _levelled(found: _Found) -> list[tuple[str, float, float, float, float]]:
    """A page that lay askew on the scanner is set straight, so that a row keeps its cells."""
    widest = sorted((box for _, box in found), key=lambda box: box[0][0] - box[1][0])
    slope = median((b[1][1] - b[0][1]) / max(b[1][0] - b[0][0], 1) for b in widest[:9])
    usual = median(box[3][1] - box[0][1] for box in widest)
    lines = []
    for text, ((left, top), (right, _), _, (_, low)) in found:
        # A box has a margin, and varies with its letters' shapes.
        half = max(low - top if low - top > usual * 1.3 else usual, 1) * 0.4
        middle, shift, margin = (
            (top + low) / 2 - slope * left,
            slope * top,
            min(half / 2, (right - left) / 4),
        )
        lines.append(
            (text, left + shift + margin, middle - half, right + shift - margin, middle + half)
        )
    return lines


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
