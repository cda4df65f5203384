"""Checking whether links lead anywhere."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from moot.evidence.records import LinkCheck
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.transport import Deadline, FetchError, Target, UnknownHostError
from moot.sequences import in_turn

_AT_ONCE = 16
_AT_ONCE_PER_HOST = 4
_PAGE_TIMES_PER_HOST = 3
"""However many links a silent host has, it holds the check up for this many time limits."""
_DOI_HOSTS = ("doi.org", "dx.doi.org", "www.doi.org")


def check_links(urls: Iterable[str], fetcher: Fetcher, reach: Reach) -> list[LinkCheck]:
    """One verdict per URL, in order. URLs that differ only by fragment are fetched once."""
    urls = list(urls)
    by_host: dict[str, list[str]] = {}
    for page in dict.fromkeys(map(_page_of, urls)):
        by_host.setdefault(_host_of(page), []).append(page)
    # Taking the hosts in turn keeps the workers from all queueing at one of them.
    pages = in_turn(by_host.values())
    checker = _Checker(fetcher, reach, by_host)
    with ThreadPoolExecutor(_AT_ONCE, thread_name_prefix="moot-links") as pool:
        checks = dict(zip(pages, pool.map(checker.check, pages), strict=True))
    online = checker.a_public_host_answered
    hint = "other hosts answered" if online else "this machine may be offline"
    for page in checker.unknown_hosts:
        checks[page] = checks[page].but(detail=f"{checks[page].detail}; {hint}")
    return [checks[_page_of(url)].but(url=url) for url in urls]


class _Checker:
    def __init__(self, fetcher: Fetcher, reach: Reach, hosts: Iterable[str]) -> None:
        self._fetcher = fetcher
        self._reach = reach.naming(*fetcher.settings.named_hosts())
        self._slots = {host: threading.Semaphore(_AT_ONCE_PER_HOST) for host in hosts}
        self._timed_out: dict[str, list[str]] = {host: [] for host in hosts}
        self.unknown_hosts: list[str] = []
        self.a_public_host_answered = False

    def check(self, url: str) -> LinkCheck:
        host = _host_of(url)
        with self._slots[host]:
            if len(self._timed_out[host]) >= _AT_ONCE_PER_HOST * _PAGE_TIMES_PER_HOST:
                detail = f"not tried, because {host} let too many other links time out"
                return LinkCheck(url=url, verdict="unreachable", detail=detail)
            deadline = Deadline.after(self._fetcher.settings.page_seconds)
            try:
                return self._fetch(url, deadline)
            except FetchError as error:
                if isinstance(error, UnknownHostError):
                    self.unknown_hosts.append(url)
                elif not deadline.remaining:
                    self._timed_out[host].append(url)
                return LinkCheck(url=url, verdict=error.verdict, detail=str(error))

    def _fetch(self, url: str, deadline: Deadline) -> LinkCheck:
        target = Target.of(url)
        # Publishers turn programs away, so for a DOI the registry's own redirect is the answer.
        is_doi = target.host in _DOI_HOSTS
        reply = self._fetcher.visit(url, self._reach, deadline, peek=True, follow=not is_doi)
        if not self._reach.names(target.host, target.port):
            self.a_public_host_answered = True
        if is_doi and 300 <= reply.status < 400:
            return LinkCheck(url=url, verdict="ok", detail="the DOI is registered")
        if reply.verdict == "refused":
            detail = f"{reply.detail}; this is no evidence about the page"
            return LinkCheck(url=url, verdict="refused", detail=detail)
        return LinkCheck(url=url, verdict=reply.verdict, detail=reply.detail)


def _page_of(url: str) -> str:
    return url.partition("#")[0]


def _host_of(url: str) -> str:
    try:
        return Target.of(url).headers["Host"]
    except FetchError:
        return ""
