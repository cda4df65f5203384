"""What each thread has searched for and fetched, so that no seat repeats another's request."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from moot.errors import MootError
from moot.grounding.documents.reading import Document, read_bytes
from moot.grounding.web.fetch import Fetcher, PageError, Reach
from moot.grounding.web.transport import Deadline
from moot.text.logins import without_logins

_MOST_CHARACTERS = 30_000_000
_CHARACTERS_PER_ENTRY = 1000


class Memory:
    """Safe to share. When it is full, what was used longest ago goes."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._characters = 0
        self._lock = threading.Lock()
        self._gates: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()

    def gate(self, key: Hashable) -> threading.Lock:
        """Held while a value is being found, so that whoever wants it too waits for that."""
        with self._lock:
            return self._gates.setdefault(key, threading.Lock())

    def recall(self, key: Hashable) -> Any:
        with self._lock:
            if key not in self._kept:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][0]

    def keep(self, key: Hashable, value: object, characters: int = 0) -> None:
        size = characters + _CHARACTERS_PER_ENTRY
        with self._lock:
            self._characters += size - self._kept.pop(key, (None, 0))[1]
            self._kept[key] = value, size
            while self._characters > _MOST_CHARACTERS:
                self._characters -= self._kept.popitem(last=False)[1][1]


class Copy(NamedTuple):
    """A page's whole text, as a search engine read it."""

    service: str
    title: str
    markdown: str


class Pages:
    """One thread's reading. A failure is remembered too, unless trying again could help."""

    def __init__(self, memory: Memory, thread: Hashable, fetcher: Fetcher, reach: Reach) -> None:
        self._memory, self._thread, self._fetcher, self._reach = memory, thread, fetcher, reach

    def read(self, url: str, deadline: Deadline | None = None, web: bool = True) -> Document:
        """From its own site or, if that refuses moot, from an engine's copy."""
        reach = self._reach if web else self._reach.but(web=False)
        try:
            return self.once(url, lambda: self._fetcher.read(url, reach, deadline))
        except PageError as error:
            copy = self._memory.recall((self._thread, "copy", url))
            if not copy or error.verdict != "refused":
                raise
        document = read_bytes(copy.markdown.encode(), "copy.md", "text/markdown; charset=utf-8")
        return document.but(
            locator=url,
            title=f"{copy.title or url} ({copy.service}'s copy)",
            service=copy.service,
            # What its front matter says of it is nobody's word.
            panel_output_of=None,
            filed_thread=None,
        )

    def keep_copy(self, url: str, copy: Copy) -> None:
        self._memory.keep((self._thread, "copy", url), copy, len(copy.markdown))

    def once(self, url: str, read: Callable[[], Document]) -> Document:
        # A password that the owner gives later may open what was refused.
        logins = tuple(known for known in self._reach.logins if known != without_logins(known))
        key = (self._thread, "page", url.partition("#")[0], logins)
        with self._memory.gate(key):
            page: Document | MootError | None = self._memory.recall(key)
            if page is None:
                # An owner who names a page again may have mended it.
                page = read() if url in self._reach.logins else _outcome(read)
                self._memory.keep(key, page, len(page.text) if isinstance(page, Document) else 0)
        if isinstance(page, MootError):
            raise page
        return page


def _outcome(read: Callable[[], Document]) -> Document | MootError:
    """An error comes without its traceback, which holds the page's bytes."""
    try:
        return read()
    except PageError as error:
        if error.verdict in ("unreachable", "skipped"):
            raise
        return PageError(str(error), error.verdict)
    except MootError as error:
        return MootError(str(error))
