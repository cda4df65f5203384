"""The main text of an HTML page.

Article extractors judge each block, and drop some of a manual's definitions and code. So
trafilatura only helps to find the element that holds the main text, and all of that is kept.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from urllib.parse import unquote, urljoin, urlsplit

from lxml import etree, html
from lxml.html import HtmlElement

from moot.grounding.documents.builder import TextBuilder
from moot.grounding.documents.document import Document, first_date, name_of
from moot.grounding.documents.html_layout import lay_out
from moot.grounding.documents.notation import spell_out
from moot.text.urls import is_url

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
_DATE_NAMES = (
    *("article:modified_time", "og:updated_time", "dateModified", "dcterms.modified"),
    *("article:published_time", "datePublished", "dcterms.date", "dc.date", "citation_date"),
    *("citation_publication_date", "date"),
)
_LINKED_DATA_DATE = re.compile(r'"date(Modified|Published)"\s*:\s*"([^"]+)"')


def read_html(source: str, locator: str) -> Document:
    root = _parse(source)
    if root is None:
        return Document(locator=locator, title="", text="")
    title = " ".join(_first(root, "//title[not(ancestor::svg)]").split())
    base = _absolute(locator, _first(root, "//base/@href")) or locator
    canonical = _absolute(base, _first(root, "//link[@rel='canonical']/@href"))
    # Some sites name their home page as the canonical address of every page.
    if canonical and not urlsplit(canonical).path.strip("/"):
        canonical = None
    date = _date(root)
    _keep_what_is_read(root)
    _drop_furniture(root)
    main = _declared_main(root)
    if main is None:
        main = _inferred_main(root, title) if len(source) <= _LARGEST_ARTICLE else root
    builder = TextBuilder()
    lay_out(main, builder, partial(_target, base))
    return Document.built(builder, locator, title, canonical=canonical, date=date)


def write_html(
    builder: TextBuilder,
    source: str,
    locator: str = "",
    prepare: Callable[[HtmlElement], None] | None = None,
) -> None:
    """All of a piece of markup that has no furniture, such as a converter's output."""
    if (root := _parse(source)) is not None:
        _keep_what_is_read(root)
        if prepare:
            prepare(root)
        lay_out(root, builder, partial(_target, locator))


def fragment_text(source: str) -> str:
    """The text of a piece of markup, such as an abstract or an answer."""
    builder = TextBuilder()
    write_html(builder, f"<div>{source}</div>")
    return builder.text()


def _keep_what_is_read(root: HtmlElement) -> None:
    spell_out(root)
    etree.strip_elements(root, *_NEVER_TEXT, with_tail=False)


def _date(root: HtmlElement) -> str | None:
    """Only what the page declares. A date in its text may be that of anything."""
    declared = {
        (tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(): value
        for tag in root.iter("meta", "time")
        if (value := tag.get("content") or tag.get("datetime"))
    }
    linked = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    dates = [declared.get(name.lower(), "") for name in _DATE_NAMES]
    return first_date(dates + [date for _, date in sorted(_LINKED_DATA_DATE.findall(linked))])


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
    if element.tag == "p" and (button := element.find("button")) is not None:
        # The name of a folded diagram, beside the button that unfolds it.
        label = element.text_content().replace(button.text_content(), "").strip()
        return label.endswith(":") and " " not in label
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


def _inferred_main(root: HtmlElement, title: str) -> HtmlElement:
    """The smallest element around the article and its title that leaves little prose outside."""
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
    headings = [h for h in root.iter("h1", "h2") if _squeezed(h.text_content()) in _squeezed(title)]
    if (heading := max(headings, key=_size, default=None)) is not None:
        around = [element for element in around if element in heading.iterancestors()]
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


def _target(base: str, href: str) -> str | None:
    """A web address, or the relative path by which a file links to another."""
    href = href.partition("#")[0].strip()
    if is_url(base) or is_url(href):
        return url if (url := _absolute(base, href)) != base else None
    is_relative = not re.match(r"[a-zA-Z][\w+.-]*:|/", href)
    return unquote(href) if is_relative and unquote(href) not in ("", name_of(base).name) else None
