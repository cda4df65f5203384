"""Fetching pages within a thread's reach and the owner's limits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import quote, urljoin

from urllib3 import BaseHTTPResponse

from moot.config.web import WebSettings
from moot.errors import MootError
from moot.evidence.records import LinkVerdict
from moot.grounding.documents.reading import Document, read_bytes
from moot.grounding.web.reach import Reach, is_intranet, is_public
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.transport import (
    Deadline,
    FetchError,
    Origin,
    Resolver,
    Target,
    Transport,
    system_resolver,
)
from moot.text.logins import without_logins

__all__ = ["Fetcher", "PageError", "Reach"]

_PAGE_HEADERS = {
    # Some sites answer 404 to a client that does not ask for HTML.
    "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
_CHUNK = 64 * 1024
_MEDIA = ("image/", "audio/", "video/")


class PageError(MootError):
    def __init__(self, message: str, verdict: LinkVerdict = "unreachable") -> None:
        super().__init__(message)
        self.verdict = verdict


class Fetcher:
    """Safe to share between threads. It uses no proxy and no stored credentials."""

    def __init__(self, settings: WebSettings, resolver: Resolver = system_resolver) -> None:
        self.settings = settings
        self._transport = Transport(resolver)

    def read(self, url: str, reach: Reach, deadline: Deadline | None = None) -> Document:
        """The text of a page. An error page, a login page or a challenge is never its text."""
        reach, url = reach.but(logins=(*reach.logins, url)), without_logins(url)
        try:
            reply = self.visit(url, reach, deadline)
        except FetchError as error:
            raise PageError(f"Could not read {url}: {error}.", error.verdict) from error
        if reply.verdict != "ok":
            why = f"it is {reply.verdict} ({reply.detail})"
            raise PageError(f"Could not read {url}: {why}.", reply.verdict)
        document = read_bytes(reply.body, reply.url, reply.headers.get("content-type", ""))
        moved = reply.url if reply.url != url else None
        canonical = document.canonical or moved
        return document.but(locator=url, canonical=canonical, is_private=reply.is_private)

    def visit(
        self,
        url: str,
        reach: Reach,
        deadline: Deadline | None = None,
        *,
        peek: bool = False,
        follow: bool = True,
    ) -> HttpReply:
        """Like `get`, with one more try under the second identity if the site refuses."""
        deadline = deadline or Deadline.after(self.settings.page_seconds)
        first = self.get(url, reach, deadline, peek=peek, follow=follow)
        if first.verdict == "refused" and (identity := self.settings.second_user_agent):
            with suppress(FetchError):
                headers = {"User-Agent": identity}
                return self.get(url, reach, deadline, headers, peek=peek, follow=follow)
        return first

    def get(
        self,
        url: str,
        reach: Reach,
        deadline: Deadline,
        headers: Mapping[str, str] | None = None,
        *,
        peek: bool = False,
        follow: bool = True,
        body: bytes | None = None,
    ) -> HttpReply:
        """The reply at the end of the redirects, or `FetchError`. `peek` reads only its start.

        With a `body` it is a POST, which follows no redirect.
        """
        reach = reach.naming(*self.settings.named_hosts())
        logins = _logins([self.settings.kiwix.address, *reach.logins, url])
        headers = {**_PAGE_HEADERS, "User-Agent": self.settings.user_agent, **(headers or {})}
        # Publishers set a cookie and redirect, and loop if it does not come back.
        cookies: defaultdict[str, dict[str, str]] = defaultdict(dict)
        here = url = without_logins(url)
        for _ in range(self.settings.max_redirects + 1):
            connect_by = deadline.at_most(self.settings.connect_seconds)
            try:
                target = Target.of(here)
                addresses = self._permitted_addresses(target, reach, connect_by)
            except FetchError as error:
                if here == url:
                    raise
                raise FetchError(f"it redirects to {here}, but {error}", error.verdict) from error
            jar = cookies[target.headers["Host"]]
            sent = {**headers, "Cookie": "; ".join(jar.values())} if jar else headers
            sent = {**sent, **logins.get(target.origin, {})}
            request = self._transport.request(target, addresses, sent, connect_by, deadline, body)
            with request as response:
                location = response.get_redirect_location()
                if not (follow and location and body is None):
                    received = {name.lower(): value for name, value in response.headers.items()}
                    is_private = target.origin in logins or any(map(is_intranet, addresses))
                    is_private &= target.origin not in _origins(self.settings.kiwix.address)
                    content = self._body(response, peek)
                    return HttpReply(url, here, response.status, received, content, is_private)
                for cookie in response.headers.getlist("set-cookie"):
                    jar[cookie.partition("=")[0]] = cookie.partition(";")[0]
                # Headers arrive as Latin-1, whatever their bytes meant.
                here = urljoin(here, quote(location, "%/:?#[]@!$&'()*+,;=", encoding="latin-1"))
        raise FetchError(f"it redirects more than {self.settings.max_redirects} times")

    def _permitted_addresses(self, target: Target, reach: Reach, by: Deadline) -> Sequence[str]:
        named = reach.names(target.host, target.port)
        # Decided before the lookup, which would itself carry the name off the machine.
        if not named and not (reach.web and self.settings.enabled):
            raise FetchError(f"the web is off and you did not name {target.host}", "skipped")
        addresses = self._transport.resolve(target.host, by)
        if not named and not all(map(is_public, addresses)):
            raise FetchError(f"{target.host} is a private address that you did not name", "skipped")
        return addresses

    def _body(self, response: BaseHTTPResponse, peek: bool) -> bytes:
        if peek or response.status >= 300:
            return response.read(_CHUNK)
        kind = response.headers.get("content-type", "").lower()
        if kind.startswith(_MEDIA):
            raise FetchError(f"it is {kind}, not text")
        limit = self.settings.max_megabytes * 1_000_000
        too_large = FetchError(
            f"it is larger than {self.settings.max_megabytes:g} MB (web.max_megabytes)"
        )
        if (response.length_remaining or 0) > limit:
            raise too_large
        body = bytearray()
        while chunk := response.read(_CHUNK):
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)


def _origins(url: str) -> list[Origin]:
    with suppress(FetchError):
        return [Target.of(url).origin]
    return []


def _logins(urls: Sequence[str]) -> dict[Origin, dict[str, str]]:
    """The header for each server that one of the addresses has a password for."""
    found = {}
    for url in urls:
        with suppress(FetchError):
            target = Target.of(url)
            if login := target.headers.get("authorization"):
                found[target.origin] = {"authorization": login}
    return found
