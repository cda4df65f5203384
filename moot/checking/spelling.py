"""One way to write what can be written in several, so that rules and model see no difference."""

import re
import unicodedata

_MONTHS = "January February March April May June July August September October November December"
MONTHS = tuple(_MONTHS.split())

_ISO_DATE = re.compile(r"\b([12]\d{3})-(0[1-9]|1[0-2])-([0-3]\d)(?![\d-])")
_GROUPED_DIGITS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)")
_LOCAL_FIGURE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[ \xa0\u202f]\d{3})+(?!\d)|\d+)(?:[.,]\d+)*")
_CONTRACTION = re.compile(r"\b([A-Za-z]+)n['’]t\b")
_IRREGULAR = {"ca": "cannot", "wo": "will not", "sha": "shall not"}
_LATIN_ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")


def standardise(text: str, language: str = "en") -> str:
    """Rewrites, for example, "Zürich", "2024-10-04", "isn't", "4,096" and a German "3,5"."""
    if language != "en":
        return _LOCAL_FIGURE.sub(lambda figure: _plain(figure[0], language), text)
    text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    text = _ISO_DATE.sub(lambda date: f"{int(date[3])} {MONTHS[int(date[2]) - 1]} {date[1]}", text)
    text = _CONTRACTION.sub(lambda verb: _IRREGULAR.get(verb[1].lower(), f"{verb[1]} not"), text)
    return _GROUPED_DIGITS.sub(lambda number: number[0].replace(",", ""), text)


def _plain(figure: str, language: str) -> str:
    """What is no number in the language, such as a version or a date, stays as it is."""
    from babel import UnknownLocaleError
    from babel.numbers import NumberFormatError, parse_decimal

    figure = re.sub(r"\s", "", figure)
    try:
        return f"{parse_decimal(figure, locale=language, strict=True):f}"
    except (NumberFormatError, UnknownLocaleError):
        return figure
