"""The words on a PDF's page, with what stands there besides its text: ticks, typing, fractions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from liteparse.types import AnnotationRect, ParsedPage, TextItem, WordBox

from moot.grounding.documents.converters.page_words import (
    TICKED,
    UNTICKED,
    Rule,
    Word,
    joined,
    lines_of,
    overlap,
)
from moot.grounding.documents.notation import as_fraction

_BOLD = re.compile(r"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
_TICKS = ("x", "X", "✓", "✔", "✗", "✘", "×")
_MOST_RULES = 5000


def box_of(box: AnnotationRect | TextItem | WordBox | None, text: str = "") -> Word:
    if box is None:
        return Word(text, 0, 0, 0, 0)
    return Word(text, box.x, box.y, box.x + box.width, box.y + max(box.height, 1))


def turn_of(item: TextItem) -> int:
    """In quarters, clockwise."""
    return round(item.rotation / 90) % 4


def is_slanted(item: TextItem) -> bool:
    """As a watermark is."""
    return 10 < item.rotation % 90 < 80


def words_of(page: ParsedPage) -> list[Word]:
    """Those that stand upright."""
    words = []
    for item in page.text_items:
        if not turn_of(item) and not is_slanted(item):
            is_bold = bool(_BOLD.search(item.font_name or ""))
            parts: Sequence[TextItem | WordBox] = item.words
            for part in parts or [item]:
                if text := part.text.strip():
                    words.append(word := box_of(part, text))
                    word.is_bold = is_bold
    return words


def rules_of(page: ParsedPage) -> list[Rule]:
    lines = page.vector_graphics.lines[:_MOST_RULES] if page.vector_graphics else []
    level = (line for line in lines if abs(line.y1 - line.y2) < 1 < abs(line.x1 - line.x2))
    return list({Rule(min(r.x1, r.x2), max(r.x1, r.x2), round(r.y1)): 0 for r in level})


def with_additions(
    page: ParsedPage, printed: list[Word], rules: Sequence[Rule]
) -> tuple[list[Word], list[Word]]:
    """All the page's words, and those of `printed` whose lines have changed."""
    words, touched = dict.fromkeys(printed), []
    added = (*_fields(page, printed), *_drawn_boxes(page, printed), *_typed(page, printed))
    for new, replaced in (*added, *_fractions(printed, rules)):
        beside = [word for word in printed if abs(word.middle - new.middle) < word.height * 0.7]
        if nearest := max(beside, key=lambda word: overlap(word, new), default=None):
            new.top, new.bottom = nearest.top, nearest.bottom
        touched += [*replaced, *beside]
        new.left = min([new.left, *(word.left for word in replaced)])
        new.right = max([new.right, *(word.right for word in replaced)])
        for word in replaced:
            words.pop(word, None)
        words[new] = None
    return list(words), touched


_Addition = tuple[Word, list[Word]]
"""A word, and those that it replaces."""


def _fields(page: ParsedPage, words: Sequence[Word]) -> Iterator[_Addition]:
    for field in page.form_fields or ():
        box = box_of(field.rect)
        inside = [word for word in words if box.holds(word)]
        value = " ".join((", ".join(field.selected_options) or field.value or "").split())
        if field.checked is not None and box.height:
            yield (
                replace(box, text=TICKED if field.checked else UNTICKED),
                [w for w in inside if len(w.text) == 1],
            )
        elif value and box.height and not any(word.text.strip("_.") for word in inside):
            yield replace(box, text=value, bottom=box.top + min(box.height, 20)), inside


def _drawn_boxes(page: ParsedPage, words: Sequence[Word]) -> Iterator[_Addition]:
    """A form that was printed to PDF. Small squares are bullets, unless one has a tick."""
    drawn = page.vector_graphics.shapes[:_MOST_RULES] if page.vector_graphics else []
    shapes = [(box_of(AnnotationRect(*s.bbox)), s) for s in drawn if max(s.bbox[2:]) < 24]
    fields = [box_of(field.rect) for field in page.form_fields or ()]
    found: list[_Addition] = []
    for box, shape in shapes:
        is_square = abs(shape.bbox[2] - box.height) < 0.5 and box.height > 6
        if not (is_square and shape.stroke) or shape.has_curve or any(b.holds(box) for b in fields):
            continue
        inside = [word for word in words if box.holds(word)]
        is_labelled = any(abs(w.middle - box.middle) < 5 and len(w.text) > 1 for w in words)
        if is_labelled and all(word.text in _TICKS for word in inside) and len(found) < 500:
            # The two strokes of a cross may be as large as the box.
            sizes = [other.height for other, _ in shapes if box.holds(other)]
            marks = len(sizes) > 2 or any(abs(size - box.height) > 0.5 for size in sizes)
            found.append((replace(box, text=TICKED if inside or marks else UNTICKED), inside))
            fields.append(box)
    yield from found if any(box.text == TICKED for box, _ in found) else ()


def _typed(page: ParsedPage, words: Sequence[Word]) -> Iterator[_Addition]:
    """What was typed next to struck words takes their place."""
    notes = page.annotations or ()
    strikes = [box_of(note.rect) for note in notes if note.subtype == "strikeout"]
    for note in notes:
        if note.subtype == "freetext" and (text := " ".join((note.contents or "").split())):
            box = box_of(note.rect, text)
            near = [
                s
                for s in strikes
                if abs(s.middle - box.middle) < s.height * 2 and overlap(s, box) > -s.height * 2
            ]
            if strike := min(near, key=lambda s: abs(s.middle - box.middle), default=None):
                yield replace(strike, text=text), [word for word in words if strike.holds(word)]
            else:
                box.bottom, box.right = (
                    min(box.bottom, box.top + 14),
                    min(box.right, box.left + 6 * len(text)),
                )
                yield box, [word for word in words if box.holds(word) and not word.text.strip("_.")]


def _fractions(words: Sequence[Word], rules: Sequence[Rule]) -> Iterator[_Addition]:
    """A short rule at the height of a line's middle, with something above it and below it."""
    for rule in rules:
        if rule.right - rule.left > 150:
            continue
        near = [word for word in words if -1.2 < (word.middle - rule.level) / word.height < 1.2]
        stacked = [word for word in near if overlap(word, rule) > 1]
        above = [word for word in stacked if word.middle < rule.level - word.height * 0.2]
        below = [word for word in stacked if word.middle > rule.level + word.height * 0.2]
        if not (above and below) or len(above + below) < len(stacked):
            continue
        top, bottom = (
            joined([w for line in lines_of(part) for w in line]) for part in (above, below)
        )
        spare = rule.right - rule.left - max(part.right - part.left for part in (top, bottom))
        fits = -2 < spare < top.height and abs(top.centre - bottom.centre) < top.height / 3
        beside = [
            w
            for w in near
            if abs(w.middle - rule.level) < w.height * 0.3 and overlap(w, rule) > -w.height * 1.5
        ]
        if fits and beside:
            text = f" {as_fraction(top.text, bottom.text)}"
            yield replace(beside[0], text=text, left=rule.left, right=rule.right), stacked
