"""What the general search engines have in common."""

from collections.abc import Iterable
from functools import partial

from moot.grounding.web.services.service import Hit, Query, SearchTime
from moot.text.logins import without_logins
from moot.text.urls import is_url


def pages_at(urls: Iterable[str], query: Query, deadline: SearchTime) -> list[Hit]:
    """A snippet is the engine's cut of a page, so only the page itself can be quoted."""
    addresses = map(without_logins, filter(is_url, urls))
    return [Hit(url, partial(query.pages.read, url, deadline)) for url in addresses]
