"""Reading cited sources as they are now, each once and side by side."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from moot.checking.citing import cited_text
from moot.checking.pieces import Text
from moot.errors import MootError
from moot.evidence.records import Passage, Source, SourceKind
from moot.grounding.documents.reading import read_file
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.links import check_links
from moot.store.snapshots import new_source
from moot.text.urls import is_url

_AT_ONCE = 6


@dataclass(frozen=True)
class Read:
    source: Source
    text: str
    passages: Sequence[Passage]
    gaps: tuple[str, ...]
    """The parts of it that could not be read."""

    @property
    def texts(self) -> list[Text]:
        return [cited_text(self.source, passage) for passage in self.passages]


@dataclass(frozen=True)
class Unread:
    reason: str
    is_missing: bool = False
    """Whether it is known not to exist. A refusal is no evidence about a page."""


def read_sources(
    locators: Iterable[str], fetcher: Fetcher, reach: Reach
) -> dict[str, Read | Unread]:
    """`locators` are URLs and absolute paths."""
    distinct = list(dict.fromkeys(locators))
    with ThreadPoolExecutor(_AT_ONCE, thread_name_prefix="moot-sources") as pool:
        return dict(zip(distinct, pool.map(partial(_read, fetcher, reach), distinct), strict=True))


def _read(fetcher: Fetcher, reach: Reach, locator: str) -> Read | Unread:
    try:
        document = fetcher.read(locator, reach) if is_url(locator) else read_file(locator)
    except MootError as error:
        if is_url(locator):
            return Unread(
                str(error), check_links([locator], fetcher, reach)[0].verdict == "missing"
            )
        return Unread(str(error), not Path(locator).exists())
    kind: SourceKind = "web" if is_url(locator) else "file"
    facts = {"date": document.date, "unread": document.unread}
    source = new_source(kind, locator, document.title, document.text, **facts)
    passages = [
        Passage(**dict(excerpt), handle=f"{source.id}-{number}")
        for number, excerpt in enumerate(document.excerpts(source.id))
    ]
    return Read(source, document.text, passages, document.unread)
