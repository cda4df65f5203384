"""Whether a page is likely to be a primary source, as far as its address tells."""

import re
from collections.abc import Sequence
from enum import IntEnum
from urllib.parse import urlsplit

from moot.deliberation.scope import covers
from moot.text.language import word_frequencies

# Only public bodies, universities and treaty organisations can register under these.
_RESERVED = re.compile(
    r"(?:^|\.)(?:gov|edu|mil|int|(?:gov|gouv|gob|govt|edu|ac)\.[a-z]{2}|go\.(?:jp|kr|id|th)"
    r"|gc\.ca|gv\.at|admin\.ch|bund\.de|nhs\.uk|europa\.eu)$"
)
_OF_RECORD = (
    *("doi.org", "arxiv.org", "europepmc.org", "un.org", "oecd.org", "worldbank.org"),
    *("rfc-editor.org", "ietf.org", "w3.org", "whatwg.org", "iso.org", "unicode.org"),
)
_RETELLING = (
    *("wikiwand.com", "grokipedia.com", "dbpedia.org", "fandom.com", "wikihow.com"),
    *("quora.com", "answers.com", "medium.com", "scribd.com", "slideshare.net", "pinterest.com"),
    *("msn.com", "news.yahoo.com", "flipboard.com"),
)
_SECOND_LEVELS = ("co", "com", "org", "net", "readthedocs", "github")
_EVERYDAY = 1e-5


class Standing(IntEnum):
    """The best first."""

    PRIMARY = 0
    UNKNOWN = 1
    RETOLD = 2


def standing_of(url: str, question: str, trusted: Sequence[str] = ()) -> Standing:
    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return Standing.UNKNOWN
    if (
        any(covers(site, url) for site in (*trusted, *_OF_RECORD))
        or _RESERVED.search(host)
        or _belongs_to_the_subject(host, question)
    ):
        return Standing.PRIMARY
    return Standing.RETOLD if any(covers(site, url) for site in _RETELLING) else Standing.UNKNOWN


def _belongs_to_the_subject(host: str, question: str) -> bool:
    """sqlite.org does for SQLite. An everyday word names no owner: anyone may have water.com."""
    labels = host.split(".")[:-1]
    if len(labels) > 1 and labels[-1] in _SECOND_LEVELS:
        labels.pop()
    if not labels:
        return False
    name = labels[-1].removesuffix("-lang")
    return any(
        word.lower() == name
        and ((place > 0 and not word.islower()) or word_frequencies("en").get(name, 0) < _EVERYDAY)
        for place, word in enumerate(re.findall(r"[^\W\d_][\w-]*", question))
    )
