"""Finding web addresses in Markdown, and telling when two name the same page."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_WEB = re.compile(r"https?://", re.IGNORECASE)
_BARE = re.compile(
    r"(?:(?<![A-Za-z0-9])https?://|(?<![A-Za-z0-9./@-])www\.(?=[\w-]+\.\w))"
    r"[^\s<>\"`。，、；：！？“”«»「」『』…—]+",
    re.IGNORECASE,
)
_CLOSER_OF = {"(": ")", "[": "]", "{": "}", "（": "）", "【": "】", "《": "》"}
_TRAILING = "?!.,:;*_~'’|"
_FOOTNOTE_LABEL = re.compile(r"\[\^[^\]\s]+\]:?")

_TRACKING = re.compile(r"utm_.*|fbclid|gclid|dclid|msclkid|igshid|mc_[ce]id|ref_src|_ga|_hs.*")
_HOST_VARIANT = re.compile(r"(?:^|(?<=\.))(?:www\d?|m|mobile)\.(?=[^.]+\.)")
_INDEX_PAGE = re.compile(r"/index\.(?:html?|php)$")
_ARXIV_PAPER = re.compile(r"/(?:abs|pdf|html)/(.+?)(?:v\d+)?(?:\.pdf)?")
_ARXIV_DOI = "/10.48550/arxiv."


class _VerbatimMarkdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        # The owner should recognise the address, so it is not percent-encoded.
        return url


class _HtmlAddresses(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found += [value.strip() for name, value in attrs if value and name in ("href", "src")]

    def handle_data(self, data: str) -> None:
        self.found += bare_urls(data)


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def find_urls(markdown: str) -> list[str]:
    """Each http(s) address that a Markdown reader would link, once, in order. Code has none."""
    # Without this, a footnote that holds only an address would parse as an unused definition.
    source = _FOOTNOTE_LABEL.sub(" ", markdown)
    parser = _VerbatimMarkdown("commonmark").enable(["table", "strikethrough"])
    parser.inline.ruler.before("emphasis", "bare_url", keep_bare_url_whole)
    tokens = parser.parse(source)
    return list(dict.fromkeys(url for url in _urls_in(tokens) if _WEB.match(url)))


def same_page_key(url: str) -> str:
    """A key that is equal for different spellings of one page. It is no address to fetch."""
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname, parts.port
    except ValueError:
        return url
    if not host:
        return url
    host = _HOST_VARIANT.sub("", host.rstrip("."))
    path = _INDEX_PAGE.sub("", unquote(parts.path)).rstrip("/")
    if host in ("doi.org", "dx.doi.org"):
        doi = path.lower()
        if doi.startswith(_ARXIV_DOI):
            return f"arxiv.org/abs/{doi.removeprefix(_ARXIV_DOI)}"
        return f"doi.org{doi}"
    if host in ("arxiv.org", "export.arxiv.org") and (paper := _ARXIV_PAPER.fullmatch(path)):
        return f"arxiv.org/abs/{paper[1]}"
    fields = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode(sorted(field for field in fields if not _TRACKING.fullmatch(field[0])))
    place = host if port in (None, 80, 443) else f"{host}:{port}"
    return f"{place}{path}?{query}" if query else f"{place}{path}"


def keep_bare_url_whole(state: StateInline, silent: bool) -> bool:
    """An inline rule that keeps the underscores of `/__init__.py` from becoming emphasis."""
    scheme = re.search(r"https?$", state.pending[-5:], re.IGNORECASE)
    match = scheme and _BARE.match(state.src, state.pos - len(scheme[0]), state.posMax)
    if silent or not match or (end := match.start() + len(_trimmed(match[0]))) <= state.pos:
        return False
    state.pending += unescapeAll(state.src[state.pos : end])
    state.pos = end
    return True


def _urls_in(tokens: list[Token]) -> Iterator[str]:
    inside_link = False
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            inside_link = token.type == "link_open"
        if token.type in ("link_open", "image"):
            yield str(token.attrs.get("href") or token.attrs.get("src") or "")
        elif token.type == "inline":
            yield from _urls_in(token.children or [])
        elif token.type in ("html_block", "html_inline"):
            parser = _HtmlAddresses()
            parser.feed(token.content)
            parser.close()
            yield from parser.found
        elif token.type == "text" and not inside_link:
            yield from bare_urls(token.content)


def bare_urls(text: str) -> Iterator[str]:
    position = 0
    while match := _BARE.search(text, position):
        url = _trimmed(match[0])
        position = match.start() + len(url)
        if re.match(r"https?://[\w\[]", url, re.IGNORECASE):
            yield url
        elif url.lower().startswith("www."):
            yield f"http://{url}"


def _trimmed(candidate: str) -> str:
    return _balanced(candidate.partition("**")[0]).rstrip(_TRAILING)


def _balanced(url: str) -> str:
    """Up to the first bracket without a partner, which belongs to the sentence."""
    opened: list[int] = []
    end = len(url)
    for index, character in enumerate(url):
        if character in _CLOSER_OF:
            opened.append(index)
        elif character in _CLOSER_OF.values():
            if not opened or _CLOSER_OF[url[opened[-1]]] != character:
                end = index
                break
            opened.pop()
    return url[: opened[0] if opened else end]
