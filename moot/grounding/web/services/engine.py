"""What the general search engines have in common."""

import os
import re
from collections.abc import Iterable
from functools import partial

from moot.config.web import KeyedSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.service import Hit, Query, ServiceError
from moot.grounding.web.transport import Deadline
from moot.text.logins import without_logins
from moot.text.urls import is_url


def pages_at(urls: Iterable[str], fetcher: Fetcher, query: Query, deadline: Deadline) -> list[Hit]:
    """A snippet is the engine's cut of a page, so only the page itself can be quoted."""
    addresses = map(without_logins, filter(is_url, urls))
    return [Hit(url, partial(fetcher.read, url, query.reach, deadline)) for url in addresses]


def key_of(settings: KeyedSettings) -> str:
    """Read at each use, so that it is in no record that is stored or passed between processes."""
    key = os.environ.get(settings.api_key_variable, "").strip()
    if not re.fullmatch("[!-~]+", key):
        raise ServiceError(f"the variable {settings.api_key_variable} holds no key")
    return key
