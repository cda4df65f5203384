"""The search engine that `moot init` sets up: a key, or a SearXNG."""

import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from moot.config.web import SearxngSettings, WebSettings
from moot.errors import UsageError
from moot.paths import Places, write_atomically

OFFER = (
    "Unless you set up a search engine, the open web is searched through Tavily's trial, which "
    "soon runs out. A Tavily key is free at https://app.tavily.com."
)
_KEYS = {"tavily": r"tvly-[!-~]+", "brave": r"BS[!-~]{20,}"}


@dataclass(frozen=True)
class Engine:
    section: str
    """Its name under `web:`."""
    address: str = ""
    key: str = field(default="", repr=False)

    def settings(self, key_file: Path) -> dict[str, str | Path]:
        return {"api_key_file": key_file} if self.key else {"address": self.address}

    def key_file(self, places: Places) -> Path:
        return places.config / f"{self.section}.key"

    def failure(self) -> str:
        """Why one search fails, if it does. No other service is asked."""
        from moot.grounding.web.fetch import Fetcher, Reach
        from moot.grounding.web.search import Bounds, WebSearch

        with tempfile.TemporaryDirectory() as folder:
            write_atomically(file := Path(folder) / "key", self.key)
            web = WebSettings.model_validate({self.section: self.settings(file)})
            only = Bounds(announced=web.engines()[:1])
            (search,) = WebSearch(web, Fetcher(web)).probe(Reach(), only)
        said = search.detail.replace(f" in {file}", "")
        return f"{search.service} failed: {said}." if search.outcome == "failed" else ""


def read_engine(typed: str) -> Engine | None:
    text = typed.strip("'\"“”<> ")
    if text.lower() in ("", "n", "no", "none"):
        return None
    for section, form in _KEYS.items():
        if re.fullmatch(form, text):
            return Engine(section, key=text)
    address = f"http://{text}" if re.fullmatch(r"[\w.-]+:\d+(/\S*)?", text) else text
    try:
        return Engine("searxng", SearxngSettings(address=address).address)
    except ValidationError:
        # What was typed is not repeated: it may be a key.
        raise UsageError(
            "That is neither a key of Tavily (tvly-…) or Brave (BS…), nor an address such as "
            "http://localhost:8888."
        ) from None


def read_contact(typed: str) -> str:
    text = typed.strip("'\"“”<> ")
    if text.lower() in ("", "n", "no", "none"):
        return ""
    if not re.fullmatch(r"[!-~]+@[!-~]+\.[!-~]+|https?://[!-~]+", text):
        raise UsageError(f"'{typed}' is neither an email address nor a web address, in ASCII.")
    return text
