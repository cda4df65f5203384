"""Reading a column's cells as numbers or dates. A column has one spelling, so it decides."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from math import isclose
from typing import Literal, NamedTuple

from moot.records import Record
from moot.text.dates import read_date
from moot.text.figures import DIGITS, Mark, magnitude
from moot.text.units import SYMBOLS, currencies
from moot.text.words import shorten

Value = str | int | float | None
Kind = Literal["text", "number", "date", "date and time"]

_MONEY = r"(?:[A-Z]{0,2}[$¢£¥\u20a0-\u20bf]|[A-Z]{3})"
_NUMBER = re.compile(
    rf"(?P<before>[-+( ]*)(?P<currency>{_MONEY})?(?P<sign>[-+( ]*)(?P<digits>{DIGITS})(?:[.,]-)?"
    rf"(?P<exponent>[eE][-+]\d\d?)?(?P<close>[-) ]*)"
    rf"(?P<unit>{_MONEY}|%|°?[^\W\d_]{{1,12}}(?:/[^\W\d_]+)?\.?)?(?P<after>[-) ]*)"
)
_PLAIN = str.maketrans("−–－＋．，（）％／：＄￥", "---+.,()%/:$¥")
_REMARK = re.compile(r"(?<=\S)(?: ?(?:[*†‡]+|\[[^][]*\]|(?<![$€£A-Z])(?<![$€£A-Z] )\([^()]*\)))+$")
_DATE_COLUMN = re.compile(r"(?<![a-z])(?:date|datum|fecha)\b", re.IGNORECASE)
_SERIAL = re.compile(r"[2-5]\d{4}")
_TIME = re.compile(
    r"(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?(?i:([ap])\.?m\.?)?"
    r" ?(?:Z|UTC|[-+]\d\d:?\d\d)?$"
)
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_BLANK = re.compile(r"[-–—$€£% ]*")
_MISSING = re.compile(r"#?n/?a|n\.a\.|null|nan|none|\?+|#[\w/]+[!?]", re.IGNORECASE)
# A postcode or an account number would lose its leading zero or its last digits.
_CODE = re.compile(r"0\d+|\d{16,}")


class Column(Record):
    name: str
    kind: Kind = "text"
    unit: str = ""
    places: int = 0
    """The most decimals of any cell."""
    caveats: tuple[str, ...] = ()
    """What a reader must know of it, each to follow its name in a sentence."""


class _Reading(NamedTuple):
    kind: Kind
    values: Mapping[str, Decimal | str]
    """By spelling, for the cells that can be read so."""
    way: str


def read_columns(
    names: Sequence[str], columns: Sequence[Sequence[str]]
) -> Iterator[tuple[Column, Sequence[Value]]]:
    """A column that loses a cell or a remark is followed by its cells as they are written."""
    counts = [Counter(cells) for cells in columns]
    choices = list(map(_best_readings, names, counts))
    # What one column settles holds for the others.
    settled = {readings[0].way for readings in choices if len(readings) == 1}
    for name, cells, count, readings in zip(names, columns, counts, choices, strict=True):
        if not readings:
            yield Column(name=name), [cell or None for cell in cells]
            continue
        readings = [reading for reading in readings if reading.way in settled] or readings
        values = readings[0].values
        unread = [cell for cell in count if cell not in values and not _BLANK.fullmatch(cell)]
        caveats = list(_ambiguity(readings))
        if unread:
            caveats.append(
                f"{sum(count[cell] for cell in unread)} of {len(cells)} cells could not be read "
                f"as a {readings[0].kind}, such as “{shorten(unread[0], 40)}”, and count as empty"
            )
        column = Column(name=name, kind=readings[0].kind, caveats=tuple(caveats))
        stored = {cell: _stored(value) for cell, value in values.items()}
        if column.kind == "number":
            column = _described(column, cells, values)
        yield column, [stored.get(cell) for cell in cells]
        if unread or any(map(_REMARK.search, values)):
            yield Column(name=f"{name} as written"), [cell or None for cell in cells]


def _best_readings(name: str, count: Counter[str]) -> list[_Reading]:
    """The one that reads most cells, if over half, and its rivals. Text has none."""
    filled = [cell for cell in count if not (_BLANK.fullmatch(cell) or _MISSING.fullmatch(cell))]
    if filled and _DATE_COLUMN.search(name) and all(map(_SERIAL.fullmatch, filled)):
        days = {cell: str(date(1899, 12, 30) + timedelta(int(cell))) for cell in filled}
        return [_Reading("date", days, "as a spreadsheet counts days")]

    def size(cells: Iterable[str]) -> int:
        return sum(count[cell] for cell in cells)

    for readings_of in (_as_dates, _as_numbers):
        readings = sorted(readings_of(filled), key=lambda reading: -size(reading.values))
        if readings and (most := size(readings[0].values)) * 2 > size(filled):
            # A few mistyped cells must not settle in silence how all the others are read.
            return [reading for reading in readings if size(reading.values) >= 0.95 * most]
    return []


def _as_dates(cells: Sequence[str]) -> Iterator[_Reading]:
    is_compact = all(map(_COMPACT_DATE.fullmatch, cells))
    for way in ("day first", "month first"):
        values = {}
        for cell in cells:
            written = _COMPACT_DATE.sub(r"\1-\2-\3", cell) if is_compact else _bare(cell)
            time = _TIME.search(written) if ":" in written else None
            if day := read_date(written[: time and time.start()], way == "day first"):
                values[cell] = f"{day}{_clock(time) if time else ''}"
        has_times = any(" " in value for value in values.values())
        if not is_compact or len(values) == len(cells):
            yield _Reading("date and time" if has_times else "date", values, way)


def _clock(time: re.Match[str]) -> str:
    """Nothing for midnight, which programs add to bare dates. A zone is not applied."""
    hour = int(time[1]) % 12 + 12 * (time[4] in "pP") if time[4] else int(time[1])
    return f" {hour:02}:{time[2]}:{time[3] or '00'}".removesuffix(" 00:00:00")


def _as_numbers(cells: Sequence[str]) -> Iterator[_Reading]:
    if any(map(_CODE.fullmatch, cells)):
        return
    matches = {cell: match for cell in cells if (match := _match(cell))}
    units = Counter(match["unit"] for match in matches.values() if _is_word(match["unit"]))
    # `5 kg` is a number among kilograms. Among grams, ranks or bare numbers it is not.
    if len(units) > 1 or units.total() * 2 <= len(matches):
        matches = {cell: match for cell, match in matches.items() if match["unit"] not in units}
    marks: dict[Mark, str] = {".": "with a decimal point", ",": "with a decimal comma"}
    for mark, way in marks.items():
        values = {}
        for cell, match in matches.items():
            if (value := magnitude(match["digits"], mark)) is not None:
                signs = "".join(match.group("before", "sign", "close", "after"))
                value = value.scaleb(int(match["exponent"][1:])) if match["exponent"] else value
                values[cell] = -value if "-" in signs or "(" in signs else value
        yield _Reading("number", values, way)


def _bare(cell: str) -> str:
    """Without a footnote or a remark in brackets. A long cell is no number or date."""
    return _REMARK.sub("", cell.translate(_PLAIN)) if len(cell) < 80 else ""


def _match(cell: str) -> re.Match[str] | None:
    if not (match := _NUMBER.fullmatch(_bare(cell))):
        return None
    # Banks put the minus after an amount. After a year or before a letter it is a dash.
    has_dash = "-" in match["close"] + match["after"] and match["digits"].isdigit()
    return None if has_dash or _is_word(match["currency"]) else match


def _is_word(affix: str | None) -> bool:
    return bool(affix and affix[-1] not in "%$¢£¥€₹" and affix not in currencies())


def _ambiguity(readings: Sequence[_Reading]) -> Iterator[str]:
    chosen, other = readings[0], readings[-1]
    for cell, value in chosen.values.items():
        if other.values.get(cell, value) != value:
            yield f"it can be read two ways, and was read {chosen.way}: “{cell}” as {value}"
            return


def _described(column: Column, cells: Sequence[str], values: Mapping[str, Decimal | str]) -> Column:
    numbers = {cell: Decimal(value) for cell, value in values.items()}
    affixes = [match["currency"] or match["unit"] for match in map(_match, numbers) if match]
    units = sorted({SYMBOLS.get(affix, affix) for affix in affixes if affix})
    caveats = [f"it mixes {' and '.join(units)}, and none is converted"] if units[1:] else []
    *above, last = [numbers[cell] for cell in cells if cell in numbers]
    if len(above) > 1 and last and isclose(sum(above), last, rel_tol=1e-13):
        caveats.append("its last number is the sum of those above, so a sum may count them twice")
    return column.but(
        # Accounts give the currency in a few rows only, but a percentage among amounts is apart.
        unit="/".join(
            unit for unit in units if unit != "%" or affixes.count("%") * 2 > len(affixes)
        ),
        places=max(0, *(-int(number.as_tuple().exponent) for number in numbers.values())),
        caveats=(*column.caveats, *caveats),
    )


def _stored(value: Decimal | str) -> Value:
    if isinstance(value, str):
        return value
    # A column of prices stays one of decimals, so that SQLite divides `4.00` without loss.
    return int(value) if value.as_tuple().exponent == 0 and abs(value) < 2**63 else float(value)
