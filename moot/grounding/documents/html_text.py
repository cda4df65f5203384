"""The main text of an HTML page.

Article extractors judge each block, and drop some of a manual's definitions and code. So
trafilatura only helps to find the element that holds the main text, and all of that is kept.
"""

import re
import warnings
from collections import Counter
from contextlib import suppress
from copy import deepcopy
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from lxml import etree, html
from lxml.html import HtmlElement

from moot.grounding.documents.html_lines import lines_of

# Not `head`: where a page omits <body>, the parser leaves <main> and its like in there.
_NEVER_TEXT = (
    *("title", "script", "style", "template", "noscript", "svg", "canvas", "iframe"),
    *("video", "audio", "select", "textarea", "dialog", "rt", "annotation"),
)
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "complementary"}
_FURNITURE_CLASS = re.compile(
    r"(?:(?:site|page|main|top|global)[-_]?)?"
    r"(?:nav|navbar|navigation|navheader|navfooter|menu|submenu|footer|masthead|breadcrumbs?|toc)"
    r"|(?:cookie|consent|newsletter)[-_]?(?:banner|notice|bar|popup|signup)|ads?|advert\w*"
    r"|(?:social|share)[-_](?:links|buttons|share)|related[-_](?:posts|articles)|skip-link"
    r"|headerlink|mw-editsection|mw-jump-link|navbox|catlinks|noprint|nosearch|sr-only|linenos",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_LARGEST_ARTICLE = 500_000
"""Above this many characters a page is a book, furniture is negligible, and extraction is slow."""


class Page(NamedTuple):
    title: str
    text: str
    canonical: str | None
    links: tuple[str, ...]


def read_html(source: str, locator: str) -> Page:
    root = _parse(source)
    if root is None:
        return Page("", "", None, ())
    title = " ".join(root.findtext(".//title", "").split())
    base = _absolute(locator, _first(root, "//base/@href")) or locator
    canonical = _absolute(base, _first(root, "//link[@rel='canonical']/@href"))
    # Some sites name their home page as the canonical address of every page.
    if canonical and not urlsplit(canonical).path.strip("/"):
        canonical = None
    etree.strip_elements(root, *_NEVER_TEXT, with_tail=False)
    _drop_furniture(root)
    main = _declared_main(root)
    if main is None:
        main = _inferred_main(root) if len(source) <= _LARGEST_ARTICLE else root
    targets = dict.fromkeys(link.get("href", "").partition("#")[0] for link in main.iter("a"))
    links = dict.fromkeys(url for target in targets if (url := _absolute(base, target)))
    return Page(title, lines_of(main), canonical, tuple(links))


def fragment_text(source: str) -> str:
    """All the text of a piece of markup, such as an abstract or an answer."""
    root = _parse(f"<div>{source}</div>")
    return "" if root is None else lines_of(root)


def _parse(source: str) -> HtmlElement | None:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # What follows a stray closing tag is shown by browsers, and lost by the parser.
    source = re.sub(r"</(?:body|html)\s*>", "", source, flags=re.IGNORECASE)
    try:
        return html.document_fromstring(source.encode(errors="replace"), parser)
    except etree.ParserError:
        return None


def _drop_furniture(root: HtmlElement) -> None:
    whole = _size(root)
    for element in list(root.iterdescendants()):
        # A wrapper may be named after the menu in it, or be hidden until a script has run.
        if _is_furniture(element) and _size(element) - _linked_size(element) < whole * 0.6:
            element.drop_tree()


def _is_furniture(element: HtmlElement) -> bool:
    if element.tag in ("header", "footer", "aside"):
        return next(element.iterancestors("article", "main", "section", "blockquote"), None) is None
    if element.tag == "button":
        return next(element.iterancestors("h2", "h3", "h4", "dt"), None) is None
    if element.tag == "nav":
        return True
    if not element.attrib:
        return False
    classes = element.get("class", "").split()
    return (
        element.get("role") in _FURNITURE_ROLES
        or element.get("hidden") not in (None, "until-found")
        or bool(_HIDDEN_STYLE.search(element.get("style", "")))
        or (element.tag == "sup" and "reference" in classes)
        or any(map(_FURNITURE_CLASS.fullmatch, classes))
        # Sections and headings take their ids from their titles, which may be any word.
        or (
            element.tag in ("div", "ul", "table")
            and not any(name.startswith("sect") for name in classes)
            and bool(_FURNITURE_CLASS.fullmatch(element.get("id", "")))
        )
    )


def _declared_main(root: HtmlElement) -> HtmlElement | None:
    for path in ("//main|//*[@role='main']", "//article[not(ancestor::article)]"):
        found: list[HtmlElement] = root.xpath(path)
        if len(found) == 1 and _size(found[0]) >= (_size(root) - _linked_size(root)) * 0.3:
            return found[0]
    return None


def _inferred_main(root: HtmlElement) -> HtmlElement:
    """The smallest element around the article, unless that leaves much of the prose outside."""
    # Its downloader, which moot does not use, complains on import about a missing proxy library.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    from trafilatura import extract

    article = _squeezed(extract(deepcopy(root), fast=True, include_comments=False) or "")
    weights: Counter[HtmlElement] = Counter()
    for element in root.iter():
        text = _squeezed(element.text or "")
        if len(text) >= 30 and text in article:
            weights.update(dict.fromkeys(element.iterancestors(), len(text)))
    prose = _size(root) - _linked_size(root)
    around = [element for element, weight in weights.items() if weight == weights[root]]
    return next(
        (e for e in around if e.tag != "p" and _size(e) - _linked_size(e) >= prose * 0.8), root
    )


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _size(element: HtmlElement) -> int:
    return len(_squeezed(element.text_content()))


def _linked_size(element: HtmlElement) -> int:
    return sum(_size(link) for link in element.iter("a") if link.get("href"))


def _first(root: HtmlElement, path: str) -> str:
    return str(root.xpath(f"string({path})"))


def _absolute(base: str, target: str) -> str | None:
    with suppress(ValueError):
        url = urljoin(base, target.strip())
        if target.strip() and urlsplit(url).scheme in ("http", "https"):
            return url
    return None
