"""The ways to cite by number, and the numbers that only look like it."""

import re
from collections.abc import Callable

NUMBERS = r"\d{1,3}(?: ?(?:[,;–-]) ?\d{1,3})*"

_RAISED, _DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"
_CITATION = re.compile(
    rf"(?:\[(?:(?:[Ss]ources?|[Rr]efs?\.?|cite|web):? ?)?|【)(?P<numbers>{NUMBERS})"
    r"(?:†[^\]】]{0,80}|, pp?\. ?[\d–-]+)?[\]】]"
    rf"|(?:(?<=[.,;:!?”)])|(?<=[^\W\d]{{4}}))(?P<raised>[{_RAISED}]+(?:,[{_RAISED}]+)*)"
    r"|(?:(?<=[^\d\s][.,;:!?])|(?<=\b[12]\d{3}\.))(?P<flattened>\d{1,3})(?=\s|$)"
    # ChatGPT's own marks, which are copied without their addresses.
    r"|\ue200cite\ue202(?P<lost>\w+)[\w\ue202]*\ue201"
    r"|:contentReference\[(?P<lost_too>oaicite:\d+)\]\{index=\d+\}"
)
_BASE_OF_A_POWER = re.compile(r"(?:\b\d{1,3}|\b(?:[kcm]?m|ft|[a-z]))$")
_ESCAPED = re.compile(rf"\\\[({NUMBERS})\\\]")
_LONGEST_RANGE = 30


def prepared(markdown: str) -> str:
    r"""Converters write `\[1\]`, which would be read as a formula."""
    return _ESCAPED.sub(r"&#91;\1&#93;", markdown)


def raised(text: str, before: str) -> str:
    """What was set as a superscript: a citation, unless it is a power."""
    if text.isdigit() and _BASE_OF_A_POWER.search(before[-5:]):
        return text.translate(str.maketrans(_DIGITS, _RAISED))
    return f"[{text}]" if re.fullmatch(NUMBERS, text) else text


def replaced(text: str, flattened: frozenset[str], mark: Callable[[str], str]) -> str:
    """With a mark for each cited number."""

    def marks(found: re.Match[str]) -> str:
        if lost := found["lost"] or found["lost_too"]:
            return mark(lost)
        if number := found["flattened"]:
            return mark(number) if number in flattened else number
        numbers = found["numbers"] or found["raised"].translate(str.maketrans(_RAISED, _DIGITS))
        spans = (re.split("[–-]", span) for span in re.split("[,;]", numbers))
        ranges = [range(int(span[0][:9]), int(span[-1][:9]) + 1) for span in spans]
        # Such as `rows[0]`, the interval [0, 100] and the score [5-2].
        if not all(each.start and 0 < len(each) <= _LONGEST_RANGE for each in ranges):
            return found[0]
        return "".join(mark(str(number)) for each in ranges for number in each)

    return _CITATION.sub(marks, text)
