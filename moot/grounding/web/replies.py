"""What a server's reply says about the page that was asked for."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from http.client import responses
from urllib.parse import urlsplit

from moot.evidence.records import LinkVerdict
from moot.text.urls import same_page_key
from moot.text.words import shorten

_MISSING = {404, 410}
_REFUSED = {401, 402, 403, 405, 406, 407, 418, 429, 451, 999}
_TITLE = re.compile(rb"<title[^<>]*>([^<]*)", re.IGNORECASE)
_FIRST_HEADING = re.compile(rb"<h1[^<>]*>([^<]*)", re.IGNORECASE)
_TITLE_PARTS = re.compile(r"\s+[-|–—·•]\s+")
# Whole titles only: an article about CAPTCHAs or about error 404 is a page like any other.
_CHALLENGE_TITLE = re.compile(
    r"(just a moment|one moment, please|attention required|access denied|checking your browser.*"
    r"|are you a (robot|human)|verify(ing)? (that )?you are (a )?human|human verification"
    r"|robot check|pardon our interruption|making sure you.re not a bot|ddos-guard"
    r"|client challenge|vercel security checkpoint|request rejected)[\s.!?…]*",
    re.IGNORECASE,
)
_CHALLENGE_SCRIPT = re.compile(rb"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com")
_NOT_FOUND_TITLE = re.compile(
    r"((oops|sorry|error)\W*)?(404\W*)?(error\W*)?"
    r"(404|(page |file |article )?not found|(th(is|at|e) )?page (does not|doesn.t) exist"
    r"|seite nicht gefunden|page (introuvable|non trouvée)|página no encontrada|页面不存在)"
    r"\W*(404\W*)?",
    re.IGNORECASE,
)
_LOGIN_PATH = re.compile(r"/(log-?in|sign[-_]?in|authwall|sso)(\.\w+)?(/|$)", re.IGNORECASE)
_HOME_PATH = re.compile(r"(/[a-z]{2}(-[a-z]{2})?)?(/home|/index\.\w+)?/?", re.IGNORECASE)


@dataclass(frozen=True)
class HttpReply:
    asked: str
    url: str
    """Where the redirects ended."""
    status: int
    headers: Mapping[str, str]
    """With lower-case names."""
    body: bytes
    is_private: bool = False
    """Whether it took the owner's password, or came from a private network."""

    @property
    def status_line(self) -> str:
        return f"HTTP {self.status} {responses.get(self.status, '')}".strip()

    @property
    def verdict(self) -> LinkVerdict:
        return self._judgement[0]

    @property
    def detail(self) -> str:
        return self._judgement[1]

    @cached_property
    def _judgement(self) -> tuple[LinkVerdict, str]:
        # Challenges come with any status, 200 and 202 among them, so they go first.
        if self._is_challenge():
            return "refused", f"a challenge page for browsers (HTTP {self.status})"
        if self.status in _MISSING:
            return "missing", self.status_line
        if self.status in _REFUSED:
            return "refused", self.status_line
        if self.status >= 500 or self.status == 408:
            return "unreachable", self.status_line
        if not 200 <= self.status < 300:
            return "doubtful", self.status_line
        if doubt := self._doubt():
            return "doubtful", doubt
        moved = f", redirected to {self.url}" if self.url != self.asked else ""
        return "ok", f"{self.status_line}{moved}"

    def _is_challenge(self) -> bool:
        if self.headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in self.headers:
            return True
        if _CHALLENGE_TITLE.fullmatch(_TITLE_PARTS.split(self._text_of(_TITLE))[0]):
            return True
        return self.status >= 400 and bool(_CHALLENGE_SCRIPT.search(self.body))

    def _doubt(self) -> str | None:
        asked, reached = urlsplit(self.asked), urlsplit(self.url)
        if same_page_key(self.asked) != same_page_key(self.url):
            if _LOGIN_PATH.search(reached.path) and not _LOGIN_PATH.search(asked.path):
                return f"redirected to a login page, {self.url}"
            at_home = _HOME_PATH.fullmatch(reached.path) and not reached.query
            if at_home and not _HOME_PATH.fullmatch(asked.path):
                return f"redirected to the home page, {self.url}"
        title = self._text_of(_TITLE) or self._text_of(_FIRST_HEADING)
        if any(_NOT_FOUND_TITLE.fullmatch(part) for part in _TITLE_PARTS.split(title)):
            return f'HTTP {self.status}, but the page is titled "{title}"'
        return None

    def _text_of(self, element: re.Pattern[bytes]) -> str:
        match = element.search(self.body, 0, 100_000)
        return shorten(html.unescape(match[1].decode(errors="replace")), 200) if match else ""
