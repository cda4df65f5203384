"""The `web` section of the config file."""

from urllib.parse import urlsplit

from pydantic import Field, field_validator

from moot.records import Record

_ONE_ASCII_LINE = r"^[ -~]*$"


class ServiceSettings(Record):
    enabled: bool = Field(default=True, description="Whether moot may ask this service.")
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
        return self.enabled and bool(self.address)


class WikipediaSettings(ServiceSettings):
    address: str = Field(
        default="https://{language}.wikipedia.org/w/api.php",
        description="The MediaWiki API. `{language}` becomes the question's language code.",
    )


class ArxivSettings(ServiceSettings):
    address: str = Field(
        default="https://export.arxiv.org/api/query", description="The query endpoint."
    )


class CrossrefSettings(ServiceSettings):
    address: str = Field(
        default="https://api.crossref.org/works", description="The works endpoint."
    )


class EuropePmcSettings(ServiceSettings):
    address: str = Field(
        default="https://www.ebi.ac.uk/europepmc/webservices/rest/search",
        description="The search endpoint.",
    )


class StackExchangeSettings(ServiceSettings):
    address: str = Field(
        default="https://api.stackexchange.com/2.3", description="The root of the API."
    )
    site: str = Field(
        default="stackoverflow", description="The site to search, such as `serverfault`."
    )


class KiwixSettings(ServiceSettings):
    books: tuple[str, ...] = Field(
        default=(), description="Archives to search, by file name without `.zim`. Empty means all."
    )


class WebSettings(Record):
    contact: str = Field(
        default="",
        pattern=_ONE_ASCII_LINE,
        description="Your e-mail address or URL, sent only to Wikipedia and Crossref, "
        "which allow more requests in return.",
    )
    user_agent: str = Field(
        default="moot/0.1 (local research assistant)",
        pattern=_ONE_ASCII_LINE,
        description="How moot introduces itself.",
    )
    second_user_agent: str = Field(
        default="Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
        pattern=_ONE_ASCII_LINE,
        description="The identity for one more try when a site refuses. Empty means no retry.",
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
        description="Time for one search of all services, reading the results included.",
    )
    results: int = Field(
        default=3, ge=1, le=10, description="How many results are read per service."
    )
    wikipedia: WikipediaSettings = Field(default=WikipediaSettings(), description="Wikipedia.")
    arxiv: ArxivSettings = Field(default=ArxivSettings(), description="arXiv, for preprints.")
    crossref: CrossrefSettings = Field(
        default=CrossrefSettings(), description="Crossref, for papers."
    )
    europepmc: EuropePmcSettings = Field(
        default=EuropePmcSettings(), description="Europe PMC, for medicine and biology."
    )
    stackexchange: StackExchangeSettings = Field(
        default=StackExchangeSettings(), description="Stack Exchange, for programming."
    )
    searxng: ServiceSettings = Field(
        default=ServiceSettings(), description="Your SearXNG instance, for the open web."
    )
    kiwix: KiwixSettings = Field(
        default=KiwixSettings(), description="Your kiwix-serve, for an offline library."
    )

    def named_hosts(self) -> tuple[str, ...]:
        """The owner's own servers, as `host:port`, so that their other ports stay closed."""
        servers = [urlsplit(own.address) for own in (self.searxng, self.kiwix) if own.usable]
        return tuple(
            server.netloc.rpartition("@")[2]
            + ("" if server.port else ":443" if server.scheme == "https" else ":80")
            for server in servers
        )
