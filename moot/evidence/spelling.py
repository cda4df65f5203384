"""One way to write what can be written in several, so that rules and model see no difference."""

import re
import unicodedata

_MONTHS = "January February March April May June July August September October November December"
MONTHS = tuple(_MONTHS.split())

_ISO_DATE = re.compile(r"\b([12]\d{3})-(0[1-9]|1[0-2])-([0-3]\d)T?(?!-)")
_GROUPED_DIGITS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)")
_LATIN_ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")


def standardise(text: str) -> str:
    """Turns "Zürich, 2024-10-04: 4,096" into "Zurich, 4 October 2024 : 4096"."""
    text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    text = _ISO_DATE.sub(lambda date: f"{int(date[3])} {MONTHS[int(date[2]) - 1]} {date[1]} ", text)
    return _GROUPED_DIGITS.sub(lambda number: number[0].replace(",", ""), text)
