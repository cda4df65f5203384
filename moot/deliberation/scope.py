"""Which sites and dates a thread's searches keep to."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from urllib.parse import unquote, urlsplit

from moot.errors import UsageError
from moot.records import Record
from moot.text.logins import without_logins
from moot.text.words import shorten

_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", re.ASCII)
_AGO = re.compile(r"(\d{1,4})([dwmy])", re.ASCII)
_DAYS_IN = {"d": 1, "w": 7, "m": 30.44, "y": 365.25}
_SITE = re.compile(r"[a-z\d-]+(?:\.[a-z\d-]+)*(?:/[\w./~@%+-]+)?")


class Scope(Record):
    """It binds what moot finds. A source that the owner names is read wherever it is."""

    since: date | None = None
    until: date | None = None
    sites: tuple[str, ...] = ()
    """Each is a host, which covers its subdomains, with a path if it is a part of a site."""
    avoid_sites: tuple[str, ...] = ()

    def overridden(self, by: "Scope") -> "Scope":
        """Avoided sites add up, but for one that `by` keeps to. Anything else is replaced."""
        kept = (a for a in self.avoid_sites if not any(covers(a, site) for site in by.sites))
        scope = Scope(
            since=by.since or self.since,
            until=by.until or self.until,
            sites=by.sites or self.sites,
            avoid_sites=tuple(dict.fromkeys([*kept, *by.avoid_sites])),
        )
        if scope.since and scope.until and scope.since > scope.until:
            raise UsageError(f"No day is both since {scope.since} and until {scope.until}.")
        if scope.sites and all(map(scope.avoids, scope.sites)):
            raise UsageError(f"{', '.join(scope.sites)} cannot be both kept to and avoided.")
        return scope

    def within(self, days: "Scope") -> "Scope":
        """Only the days that both admit."""
        since = max(filter(None, (self.since, days.since)), default=None)
        until = min(filter(None, (self.until, days.until)), default=None)
        return self.overridden(Scope(since=since, until=until))

    def avoids(self, url: str) -> bool:
        return any(covers(site, url) for site in self.avoid_sites)

    def admits(self, url: str) -> bool:
        is_kept_to = not self.sites or any(covers(site, url) for site in self.sites)
        return is_kept_to and not self.avoids(url)

    def admits_part_of(self, host: str) -> bool:
        return self.admits(host) or any(covers(host, site) for site in self.sites)

    def admits_day(self, day: str | None) -> bool:
        """Most pages give no date, so one without is kept."""
        return not day or f"{self.since or date.min}" <= day <= f"{self.until or date.max}"

    def admits_page(self, moved_to: str | None, day: str | None) -> bool:
        """By what shows only once a page is read: where it really lives, and its date."""
        return not (moved_to and self.avoids(moved_to)) and self.admits_day(day)

    @property
    def days(self) -> tuple[date, date] | None:
        """For services that take no range with an open end."""
        if self.since or self.until:
            return self.since or date(1900, 1, 1), self.until or date(2099, 12, 31)
        return None

    @property
    def notice(self) -> str:
        limits = [
            f"keep to {', '.join(self.sites)}" if self.sites else "",
            f"avoid {', '.join(self.avoid_sites)}" if self.avoid_sites else "",
            f"leave out pages dated before {self.since}" if self.since else "",
            f"leave out pages dated after {self.until}" if self.until else "",
        ]
        if not any(limits):
            return ""
        undated = " A page that gives no date is kept." if self.days else ""
        return f"Searches {'; '.join(filter(None, limits))}.{undated}"


def read_scope(
    since: str | None, until: str | None, sites: Iterable[str], avoid: Iterable[str], today: date
) -> Scope:
    """From what the owner typed. Raises UsageError for what is no date or no site."""
    typed = Scope(
        since=read_period(since, today)[0] if since else None,
        until=read_period(until, today)[1] if until else None,
        sites=read_sites(sites),
        avoid_sites=read_sites(avoid),
    )
    return Scope().overridden(typed)


def read_period(typed: str, today: date) -> tuple[date, date]:
    """The first and the last day of `2024`, `2024-03`, `2024-03-05`, or of `30d` ago."""
    with suppress(ValueError, OverflowError):
        if ago := _AGO.fullmatch(typed.strip().lower()):
            day = today - timedelta(round(int(ago[1]) * _DAYS_IN[ago[2]]))
            return day, day
        if period := _PERIOD.fullmatch(typed.strip()):
            year, last_month = int(period[1]), int(period[2] or 12)
            first = date(year, int(period[2] or 1), int(period[3] or 1))
            last_day = int(period[3] or calendar.monthrange(year, last_month)[1])
            return first, date(year, last_month, last_day)
    raise UsageError(
        f"{_quoted(typed)} is not a date. Give 2024, 2024-03 or 2024-03-05, or a time ago: "
        "30d, 6w, 3m or 2y."
    )


def read_sites(typed: Iterable[str]) -> tuple[str, ...]:
    """Each entry may hold several, with commas between them."""
    sites = []
    for entry in typed:
        for part in [part for part in entry.split(",") if part.strip()] or [entry]:
            if not _SITE.fullmatch(site := _place(part.strip().lstrip("*."))):
                raise UsageError(
                    f"{_quoted(part)} is not a site. Give one such as example.org, gov.uk or "
                    "github.com/python."
                )
            sites.append(site)
    return tuple(dict.fromkeys(sites))


def covers(site: str, url: str) -> bool:
    """Whether an address, or another site, lies within a site."""
    own_host, _, own_path = site.partition("/")
    host, _, path = _place(url).partition("/")
    is_in_path = not own_path or f"{path}/".startswith(f"{own_path}/")
    return f".{host}".endswith(f".{own_host}") and is_in_path


def _place(url: str) -> str:
    """The host without `www.`, and the path. Empty for what is no address."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
    except ValueError:
        return ""
    return (host.removeprefix("www.") + unquote(parts.path).rstrip("/")).lower()


def _quoted(typed: str) -> str:
    text = without_logins(typed.encode(errors="replace").decode())
    return f"`{shorten(text.replace('`', ''), 60) or ' '}`"
