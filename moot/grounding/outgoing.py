"""Which hosts and services one thread may contact."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from moot.config.web import WebSettings
from moot.deliberation.scope import Scope
from moot.deliberation.thread import Thread
from moot.grounding.web.reach import Reach
from moot.grounding.web.search import Bounds
from moot.text.urls import find_urls, is_url


def owner_urls(thread: Thread) -> list[str]:
    """A remark that answers a seat ends with that seat's question, which is not the owner's."""
    typed = [words.partition(" (in answer to “")[0] for words in thread.owner_words]
    typed += [thread.brief.parent.asked] if thread.brief.parent else []
    return [*filter(is_url, thread.brief.sources), *find_urls("\n\n".join(typed))]


def reach_of(thread: Thread, settings: WebSettings) -> Reach:
    urls = owner_urls(thread)
    reach = Reach(web=thread.brief.web, logins=tuple(urls))
    return reach.naming(*_hosts(urls), *settings.named_hosts())


def bounds_of(thread: Thread, days: Scope | None = None) -> Bounds:
    """A seat's `days` can narrow the owner's, and never widen them."""
    return Bounds(thread.brief.scope.within(days or Scope()), thread.brief.services, thread.id)


def _hosts(urls: list[str]) -> Iterator[str]:
    for url in urls:
        with suppress(ValueError):  # a placeholder such as https://[your-server]/
            if host := urlsplit(url).hostname:
                yield host
