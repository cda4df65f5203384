"""Dates as files spell them."""

import re
from datetime import date
from functools import cache

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl", "tr", "ru")
_WORD = r"[^\W\d_]"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SPELLINGS = [
    re.compile(rf"(?:{_WORD}+\.?,? )??{spelling}")
    for spelling in (
        r"(?P<year>\d{4})(?:[-/._]|年|\. )(?P<month>\d\d?)(?:[-/._]|月|\. )(?P<day>\d\d?)[日.]?",
        rf"(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?{_YEAR}",
        rf"(?P<day>\d\d?)(?:\.|{_WORD}{{2}})?[- /]?(?:de |of )?(?P<name>{_WORD}{{3,}})\.?,?[- /]?"
        rf"(?:de )?{_YEAR}",
        rf"(?P<name>{_WORD}{{3,}})\.?[- ](?P<day>\d\d?)(?:{_WORD}{{2}})?(?:, ?|[- ]){_YEAR}",
    )
]


def read_date(written: str, day_first: bool = True) -> date | None:
    """The day, if that is all that `written` gives. `day_first` settles `01/02/2026`."""
    if not (match := next(filter(None, (s.fullmatch(written) for s in _SPELLINGS)), None)):
        return None
    parts = match.groupdict()
    month = _months().get(parts["name"].casefold(), 0) if "name" in parts else int(parts["month"])
    year, day = int(parts["year"]), int(parts["day"])
    # Nobody who puts the month first writes dots.
    if not day_first and parts.get("mark", ".") != ".":
        day, month = month, day
    if len(parts["year"]) == 2:
        # As spreadsheets have it.
        year += 2000 if year < 50 else 1900
    try:
        return date(year, month, day)
    except ValueError:
        return None


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {"sept": 9, "mär": 3, "mrz": 3} | {
        name.casefold().rstrip("."): number
        for language in reversed(_LANGUAGES)
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
