"""Comparing texts by the words that carry their meaning."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|\d+(?:[.,]\d+)+|[^\W_{_UNSPACED}]+")

_FUNCTION_WORDS = """
    a about after all also am an and any are as at be because been before being both but by can
    could did do does each for from had has have he her his how i if in into is it its may me
    might more most much must my of on one only or other our s she should so some such t than that
    the their them then there these they this those to us was we were what when where which while
    who whom whose why will with would you your many no not
    aber als am auch auf aus bei das dass dem den der des die ein eine einem einen einer eines es
    für hat im ist mit nach oder sich sie sind und vom von vor wann warum welche welcher welches
    wer werden wie wird wo wurde wurden zu zum zur
    au aux ce dans de du el en est et la las le les los para por pour qu que quel quelle qui qué
    sur un una une y
"""
STOPWORDS = frozenset(_FUNCTION_WORDS.split())


def words(text: str) -> list[str]:
    """Lower-case words in order. Scripts written without spaces give pairs of characters."""
    found: list[str] = []
    for match in _TOKEN.finditer(unicodedata.normalize("NFKC", text).lower()):
        if run := match.group(1):
            found.extend(run[i : i + 2] for i in range(max(1, len(run) - 1)))
        else:
            found.append(match.group())
    return found


@lru_cache(maxsize=32)
def wording(text: str) -> str:
    """Its words and the signs of its numbers, so that a quotation is found in any layout."""
    signed = re.sub(r"(?<![\w.,)])[-−](?=\d)", " minus ", text)
    return f" {' '.join(words(signed))} "


def is_unspaced(text: str) -> bool:
    """Whether it is in a script that does not show where words end."""
    return re.search(f"[{_UNSPACED}]{{4}}", text) is not None


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """The stems of a text's content words."""
    # A stemmer may not be shared between threads, and making one is cheap.
    stemmer = Stemmer.Stemmer("english", 0)
    return frozenset(stemmer.stemWords([w for w in words(text) if w not in STOPWORDS]))


def coverage(text: str, by: str) -> float:
    """The share of `text`'s content words that also occur in `by`."""
    wanted = terms(text)
    return len(wanted & terms(by)) / len(wanted) if wanted else 0.0


def similarity(first: str, second: str) -> float:
    """Content words in common, as a share of all content words in either."""
    either = terms(first) | terms(second)
    return len(terms(first) & terms(second)) / len(either) if either else 0.0


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where it can be."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    space = head.rfind(" ")
    return (head[:space] if space > limit // 2 else head).rstrip(",;: ") + "…"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
