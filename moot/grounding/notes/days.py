"""Finding a note by its date, however the question writes that."""

import re
from collections.abc import Collection
from datetime import date

from moot.text.language import language_of

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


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
