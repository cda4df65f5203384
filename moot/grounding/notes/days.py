"""A note's date, and finding the note by it, however the question writes that."""

import re
from collections.abc import Collection
from datetime import date

from moot.grounding.documents.document import Document, first_date
from moot.text.dates import read_date
from moot.text.language import language_of

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_WRITTEN_DAY = re.compile(r"\d\d?[-. ]+\w+[-. ]+\d{4}|\w+\.? \d\d?\w*,? \d{4}")
_MONTH_OR_QUARTER = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_/ ](?:(0[1-9]|1[0-2])|Q([1-4]))(?!\d)")


def day_of(note: Document, path: str) -> date | None:
    """Its `date` property's, else its path's, else the one that it gives."""
    written = dict(note.fields).get("date", "")
    for text in (written, path.rpartition("/")[2], path):
        if iso := first_date([text]):
            return date.fromisoformat(iso)
        for spelling in (text, *_WRITTEN_DAY.findall(text)):
            # 01/02/2026 could be either of two days.
            days = set(filter(None, [read_date(spelling), read_date(spelling, day_first=False)]))
            if len(days) == 1:
                return days.pop()
    if note.date:
        return date.fromisoformat(note.date)
    if period := _MONTH_OR_QUARTER.search(f"{written} {path}"):
        return date(int(period[1]), int(period[2] or int(period[3]) * 3 - 2), 1)
    return None


def in_words(day: str) -> str:
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {parsed:%B %Y}"


def keyword_of(day: str) -> str:
    """One rare word. The day, the month and the year are each common, and `may` is no keyword."""
    return f"day{day.replace('-', '')}"


def with_days(query: str, known: Collection[str]) -> str:
    """The query, with the keyword of each known day that it names."""
    if not {day[:4] for day in known} & set(_YEAR.findall(query)):
        return query
    from dateparser.data import language_order
    from dateparser.search import search_dates

    languages = [code for code in (language_of(query), "en") if code in language_order]
    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    found = search_dates(query, list(dict.fromkeys(languages)), settings) or ()
    days = (moment.date().isoformat() for _, moment in found)
    return " ".join([query, *(keyword_of(day) for day in days if day in known)])
