"""The `web` section of the config file."""

import re
from datetime import date
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from moot.deliberation.scope import Scope, read_period, read_scope, read_sites
from moot.errors import UsageError
from moot.paths import expand_home
from moot.records import Record

_ONE_ASCII_LINE = r"^[ -~]*$"


_WHEN = "`2024`, `2024-03`, `2024-03-05`, or a time ago such as `30d`, `6w`, `3m` or `2y`"


class ServiceSettings(Record):
    name: ClassVar[str]
    sites: ClassVar[tuple[str, ...]] = ()
    """Where its results lie, besides the host of its address."""

    enabled: bool | None = Field(default=True, description="Whether moot may ask this service.")
    address: str = Field(
        default="", description="Where the service answers. It is off without one."
    )

    @field_validator("address")
    @classmethod
    def _is_a_web_address(cls, address: str) -> str:
        parts = urlsplit(address)
        if address and (
            parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0
        ):
            raise ValueError("must be a web address that starts with http:// or https://")
        return address.rstrip("/")

    @property
    def usable(self) -> bool:
        return self.enabled is not False and bool(self.address)

    def finds_within(self, scope: Scope) -> bool:
        own = (urlsplit(self.address).hostname or "").removeprefix("{language}.")
        is_ruled_out = self.sites and all(map(scope.avoids, self.sites))
        return not is_ruled_out and any(map(scope.admits_part_of, (own, *self.sites)))


class KeyedSettings(ServiceSettings):
    api_key_variable: str = Field(
        default="", description="The environment variable that holds your key, not the key itself."
    )
    api_key_file: Path | None = Field(
        default=None, description="A file that holds only your key. It goes before the variable."
    )

    @field_validator("api_key_file")
    @classmethod
    def _is_a_place(cls, path: Path | None) -> Path | None:
        # Expanded on reading the config, because Ray's workers see another HOME.
        if path and not (path := expand_home(path)).is_absolute():
            raise ValueError("must be the full path of a file that holds the key")
        return path

    @field_validator("api_key_variable")
    @classmethod
    def _is_a_name(cls, variable: str) -> str:
        # Keys have both cases or hyphens, and one that passed for a name would be shown in errors.
        if variable and not re.fullmatch(r"[A-Z_][A-Z\d_]*", variable):
            raise ValueError("must name an environment variable, in capitals, that holds the key")
        return variable

    @property
    def has_key(self) -> bool:
        return bool(self.api_key_file or self.api_key_variable)

    @property
    def key_place(self) -> str:
        return str(self.api_key_file or f"the variable {self.api_key_variable}")


class SearxngSettings(ServiceSettings):
    name = "SearXNG"


class DuckDuckGoSettings(ServiceSettings):
    name = "DuckDuckGo"

    enabled: bool | None = Field(
        default=False, description="It invites no programs and often refuses them, so it is off."
    )
    address: str = Field(
        default="https://html.duckduckgo.com/html", description="Its page without scripts."
    )


class BraveSettings(KeyedSettings):
    name = "Brave"

    address: str = Field(
        default="https://api.search.brave.com/res/v1/web/search", description="The web search."
    )


class TavilySettings(KeyedSettings):
    name = "Tavily"

    enabled: bool | None = Field(
        default=None,
        description="If unset, it is asked without a key only while no SearXNG or key is set up "
        "and `wikipedia` is left as it comes.",
    )
    address: str = Field(
        default="https://api.tavily.com/search", description="The search endpoint."
    )


class WikipediaSettings(ServiceSettings):
    name = "Wikipedia"

    address: str = Field(
        default="https://{language}.wikipedia.org/w/api.php",
        description="The MediaWiki API. `{language}` becomes the query's language code.",
    )


class ArxivSettings(ServiceSettings):
    name = "arXiv"
    sites = ("arxiv.org",)

    address: str = Field(
        default="https://export.arxiv.org/api/query", description="The query endpoint."
    )


class CrossrefSettings(ServiceSettings):
    name = "Crossref"
    sites = ("doi.org",)

    address: str = Field(
        default="https://api.crossref.org/works", description="The works endpoint."
    )


class EuropePmcSettings(ServiceSettings):
    name = "Europe PMC"
    sites = ("doi.org", "europepmc.org")

    address: str = Field(
        default="https://www.ebi.ac.uk/europepmc/webservices/rest/search",
        description="The search endpoint.",
    )


class StackExchangeSettings(KeyedSettings):
    name = "Stack Exchange"

    address: str = Field(
        default="https://api.stackexchange.com/2.3", description="The root of the API."
    )
    site: str = Field(
        default="stackoverflow", description="The site to search, such as `serverfault`."
    )

    def finds_within(self, scope: Scope) -> bool:
        # Its oldest sites have domains of their own.
        is_old = self.site in ("stackoverflow", "serverfault", "superuser", "askubuntu")
        host = f"{self.site}.com" if is_old else f"{self.site}.stackexchange.com"
        return scope.admits_part_of(self.site if "." in self.site else host)


class KiwixSettings(ServiceSettings):
    name = "Kiwix"

    books: tuple[str, ...] = Field(
        default=(), description="Archives to search, by file name without `.zim`. Empty means all."
    )


class WebSettings(Record):
    enabled: bool = Field(
        default=True,
        description="If false, every command and open thread acts as with `--no-web`. "
        "`web: false` says the same.",
    )
    trust_queries: bool = Field(
        default=False,
        description="If true, a seat that has seen your notes may use the web without your leave, "
        "and can then send their contents out.",
    )
    contact: str = Field(
        default="",
        pattern=_ONE_ASCII_LINE,
        description="Your e-mail address or URL, sent only to Wikipedia and Crossref, "
        "which allow more requests in return.",
    )
    user_agent: str = Field(
        default="moot (local research assistant)",
        pattern=_ONE_ASCII_LINE,
        description="How moot introduces itself.",
    )
    second_user_agent: str = Field(
        default="Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
        pattern=_ONE_ASCII_LINE,
        description="The identity for one more try when a site refuses, and for DuckDuckGo. "
        "Empty means no retry.",
    )
    max_megabytes: float = Field(
        default=20, gt=0, description="The largest download, before and after decompression."
    )
    max_redirects: int = Field(default=10, ge=0, description="How many redirects are followed.")
    connect_seconds: float = Field(
        default=5, gt=0, description="Time to find a host and connect to it."
    )
    page_seconds: float = Field(
        default=20, gt=0, description="Time for one page, redirects included."
    )
    search_seconds: float = Field(
        default=8,
        gt=0,
        description="Time for one search of one service, reading the results included.",
    )
    wait_seconds: float = Field(
        default=90,
        ge=0,
        description="How long a search waits out a rate limit. Once another service has results, "
        "it is at most 15.",
    )
    results: int = Field(
        default=3, ge=1, le=10, description="How many results are read per service."
    )
    since: str = Field(default="", description=f"Leave out pages dated before this: {_WHEN}.")
    until: str = Field(default="", description="Leave out pages dated after this.")
    sites: tuple[str, ...] = Field(
        default=(), description="Keep to these, such as `gov.uk` or `github.com/python`."
    )
    avoid_sites: tuple[str, ...] = Field(default=(), description="Never take results from these.")
    primary_sites: tuple[str, ...] = Field(
        default=(), description="Sites to prefer as primary sources, besides those that moot knows."
    )
    duckduckgo: DuckDuckGoSettings = Field(
        default=DuckDuckGoSettings(), description="DuckDuckGo, for the open web with no key."
    )
    tavily: TavilySettings = Field(
        default=TavilySettings(),
        description="Tavily, for the open web. It allows 100 requests a minute, within your plan "
        "or its keyless trial.",
    )
    brave: BraveSettings = Field(
        default=BraveSettings(),
        description="Brave Search, for the open web. With a key it allows a request a second.",
    )
    wikipedia: WikipediaSettings = Field(
        default=WikipediaSettings(),
        description="Wikipedia. It allows 10 requests a minute, or 200 with a `contact`.",
    )
    arxiv: ArxivSettings = Field(
        default=ArxivSettings(),
        description="arXiv, for computing and physics. It allows a request in 3 seconds, and finds "
        "only texts that have every word.",
    )
    crossref: CrossrefSettings = Field(
        default=CrossrefSettings(), description="Crossref, for papers."
    )
    europepmc: EuropePmcSettings = Field(
        default=EuropePmcSettings(),
        description="Europe PMC, for medicine and biology. It allows 5 requests a second.",
    )
    stackexchange: StackExchangeSettings = Field(
        default=StackExchangeSettings(),
        description="Stack Exchange, for programming. Without a key it allows 300 requests a day.",
    )
    searxng: SearxngSettings = Field(
        default=SearxngSettings(), description="Your SearXNG instance, for the open web."
    )
    kiwix: KiwixSettings = Field(
        default=KiwixSettings(),
        description="Your kiwix-serve, for an offline library. Its archives need a full-text "
        "index, and should share a language. It finds only texts that have every word.",
    )

    @model_validator(mode="before")
    @classmethod
    def _from_switch(cls, value: Any) -> Any:
        return {"enabled": value} if isinstance(value, bool) else value

    @field_validator("since", "until", mode="before")
    @classmethod
    def _is_a_date(cls, when: Any) -> str:
        """YAML reads a year as a number, and a day as a date."""
        try:
            if when != "":
                read_period(str(when), date.today())
        except UsageError:
            raise ValueError(f"must be a date: {_WHEN}") from None
        return str(when)

    @field_validator("sites", "avoid_sites", "primary_sites")
    @classmethod
    def _are_sites(cls, sites: tuple[str, ...]) -> tuple[str, ...]:
        try:
            return read_sites(sites)
        except UsageError as error:
            raise ValueError(str(error)) from None

    def scope(self, today: date) -> Scope:
        return read_scope(self.since, self.until, self.sites, self.avoid_sites, today)

    def engines(self) -> list[str]:
        """The searches of the open web, in the order in which they are tried."""
        keyed = [own for own in (self.brave, self.tavily) if own.has_key]
        chosen = [own for own in (self.searxng, *keyed) if own.usable]
        # An owner who chose an engine, or keeps questions from Wikipedia, expects no other to ask.
        is_untouched = (
            self.wikipedia.usable and self.wikipedia.address == WikipediaSettings().address
        )
        is_tavily_wanted = self.tavily.enabled or (is_untouched and not chosen)
        unkeyed = (self.duckduckgo, self.duckduckgo.enabled), (self.tavily, is_tavily_wanted)
        keyless = [
            own for own, is_wanted in unkeyed if is_wanted and own.usable and own not in keyed
        ]
        return [own.name for own in (*chosen, *keyless)]

    def services(self, web: bool = True, scope: Scope | None = None) -> list[str]:
        """The name of each that a search may go to. Only Kiwix keeps a query to itself."""
        scope = scope or Scope()

        def those_of(*services: ServiceSettings) -> list[str]:
            return [own.name for own in services if own.usable and own.finds_within(scope)]

        if not (web and self.enabled):
            return those_of(self.kiwix)
        specialists = those_of(self.stackexchange, self.europepmc, self.arxiv, self.crossref)
        return [*those_of(self.kiwix, self.wikipedia), *self.engines(), *specialists]

    def named_hosts(self) -> tuple[str, ...]:
        """The owner's own servers, as `host:port`, so that their other ports stay closed."""
        servers = [urlsplit(own.address) for own in (self.searxng, self.kiwix) if own.usable]
        return tuple(
            server.netloc.rpartition("@")[2]
            + ("" if server.port else ":443" if server.scheme == "https" else ":80")
            for server in servers
        )
