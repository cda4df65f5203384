"""Finding what a Markdown text cites, and where: links, footnotes and numbered references.

Each citation is replaced by a mark such as `⟦3⟧`, which indexes a list of references.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from moot.auditing import numbered_marks
from moot.auditing.numbered_marks import NUMBERS
from moot.evidence.blocks import new_parser
from moot.text.markdown import split_front_matter
from moot.text.urls import bare_urls, is_url, keep_bare_url_whole

MARK = re.compile(r" ?⟦(\d+)⟧")

_LINK = r"⟪([^⟪⟫]*)⟫(⟦\d+⟧)"
_LINKS = rf"(?:(?:{_LINK}|⟦\d+⟧)(?:[,;]| and)? ?)+"
_LEAD = r"(?:(?i:sources?|see|via|refs?\.?):? )?"
# In brackets, or after the full stop, a link's words are no part of the sentence.
_ASIDE = re.compile(
    rf"[(\[]{_LEAD}{_LINKS}[)\]]|^{_LEAD}{_LINKS}(?=\.?$)"
    rf"|(?<=[.!?。]) *{_LEAD}{_LINKS}(?=\.?$|[A-ZÀ-Þ]|(?<= )[\d“\"])",
    re.MULTILINE,
)
_LINKED_SENTENCE = re.compile(r"⟪((?:[^\s⟪⟫]+ ){3,}[^\s⟪⟫]+)(?:(?<=\.)⟫|⟫(?=⟦\d+⟧\.))")
_SITE_AFTER_A_WORD = re.compile(r"(?<=[\w.,;:%)”⟧])⟪[\w-]+(?:\.[\w-]+)+(?:\+\d+)?⟫")
_ONLY_A_NAME = re.compile(
    rf"[\[(^]*(?:{NUMBERS}|(?:https?://|www\.|oai_citation:).+|source|link)?[\])]*", re.IGNORECASE
)
_HIDDEN = re.compile(r'<span style="display: ?none">[^<]*</span>')
_UNSEEN_HTML = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.DOTALL)
_DOI = re.compile(r"\bdoi: ?(10\.\d{4,}/\S*[^\s.,;])", re.IGNORECASE)
_HREF = re.compile(r"""<a\s[^>]*href=["']([^"']+)""", re.IGNORECASE)


@dataclass(frozen=True)
class Reference:
    """One of the three is set."""

    address: str = ""
    """A URL, or a path as the text gives it."""
    number: str = ""
    footnote: str = ""


class Marked:
    def __init__(self, markdown: str, flattened: frozenset[str] = frozenset()) -> None:
        """`flattened` are the numbers that cite even as plain digits after a stop."""
        self._flattened = flattened
        self.references: list[Reference] = []
        self.footnotes: dict[str, str] = {}
        """Each one's marked text, by its label."""
        parser = new_parser(html=True).enable(["reference", "lheading"])
        parser.options["store_labels"] = True
        # Nothing is rendered from these tokens, and a link that is passed over would be lost.
        parser.validateLink = lambda url: True  # type: ignore[method-assign]
        parser.use(footnote_plugin, move_to_end=False, always_match_refs=True, inline=False)
        parser.inline.ruler.before("emphasis", "bare_url", keep_bare_url_whole)
        environment: dict[str, Any] = {}
        body = re.sub("[⟦⟧⟪⟫]", " ", split_front_matter(markdown)[1])
        body = numbered_marks.prepared(_HIDDEN.sub("", re.sub("[\xa0\u202f\u2009]", " ", body)))
        self.tokens = list(self._outside_footnotes(parser.parse(body, environment)))
        self.definitions: dict[str, str] = {
            label: target["href"] for label, target in environment.get("references", {}).items()
        }
        """From lines such as `[1]: https://…`."""

    def references_in(self, text: str) -> list[Reference]:
        return [self.references[int(index)] for index in MARK.findall(text)]

    def addresses_in(self, text: str) -> list[Reference]:
        return [reference for reference in self.references_in(text) if reference.address]

    def in_text(self, text: str) -> tuple[str, list[tuple[int, Reference]]]:
        """A marked text without its marks, and each reference with its offset in that."""
        text = _ASIDE.sub(_only_marks, _SITE_AFTER_A_WORD.sub("", text))
        text = re.sub(_LINK, lambda m: m[2] if _ONLY_A_NAME.fullmatch(m[1]) else m[1] + m[2], text)
        text = re.sub(r"⟧ *[,;]? *(?=⟦)|⟧ +(?=[.,;:!? ])", "⟧", text)
        plain, found, position = "", [], 0
        for mark in MARK.finditer(text):
            plain, position = plain + text[position : mark.start()], mark.end()
            found.append((len(plain), self.references[int(mark[1])]))
        return plain + text[position:], found

    def _outside_footnotes(self, tokens: Sequence[Token]) -> Iterator[Token]:
        label = None
        for token in tokens:
            if token.type == "html_block":
                yield from self._as_paragraph(token)
                continue
            if token.children is not None:
                token.children = list(self._inline(token.children))
            if token.type.startswith("footnote_reference"):
                label = token.meta["label"] if token.nesting > 0 else None
            elif label is None:
                yield token
            elif token.children:
                said = "".join(
                    child.content or " " * child.type.endswith("break") for child in token.children
                )
                self.footnotes[label] = f"{self.footnotes.get(label, '')} {said}"

    def _as_paragraph(self, block: Token) -> Iterator[Token]:
        """HTML, such as a table with merged cells, is audited for its words and links."""
        html = re.sub(r"</t[dh]>", " ", _UNSEEN_HTML.sub("", block.content))
        html = re.sub(r"</(?:tr|p|li|div|h\d)>", "<br>", " ".join(html.split()))
        (inline,) = new_parser(html=True).parseInline(html)
        inline.children = list(self._inline(inline.children or []))
        yield from (Token("paragraph_open", "p", 1), inline, Token("paragraph_close", "p", -1))

    def _inline(self, children: Sequence[Token]) -> Iterator[Token]:
        link: Token | None = None
        label, is_raised, before = "", False, ""
        for child in children:
            tag = child.content.lower() if child.type == "html_inline" else ""
            if href := tag and _HREF.match(child.content):
                child = Token("link_open", "a", 1, attrs={"href": href[1].replace("&amp;", "&")})
            if child.type == "link_open":
                link, label = child, ""
            elif link and (child.type == "link_close" or tag == "</a>"):
                yield _text(self._link(link, label))
                link = None
            elif link:
                label += "" if tag else child.content or " " * (child.type == "softbreak")
            elif tag:
                is_raised = tag.startswith("<sup") or (is_raised and tag != "</sup>")
                yield _text("\n" if tag.startswith("<br") else "")
            elif child.type == "footnote_ref":
                yield _text(self._mark(Reference(footnote=child.meta["label"])))
            elif child.type == "text":
                said = numbered_marks.raised(child.content, before) if is_raised else child.content
                before = child.content
                yield _text(self._plain(said))
            elif child.type != "image":
                yield child
        if link:
            yield _text(self._link(link, label))

    def _link(self, link: Token, label: str) -> str:
        address, number = str(link.attrs["href"]), label.strip("[]^ ")
        defined = str(link.meta.get("label", ""))
        # To Markdown, `[1][2]` is one link, to the second.
        if number.isdigit() and defined.isdigit():
            return self._plain("".join(f"[{n}]" for n in dict.fromkeys([number, defined])))
        if address.startswith("#"):
            return self._plain(f"[{number}]") if number.isdigit() else label
        if re.match("mailto:|tel:", address) or not address:
            return label
        address = address if is_url(address) else unquote(address)
        return f"⟪{label}⟫{self._mark(Reference(address=address))}"

    def _plain(self, text: str) -> str:
        text, marked = _DOI.sub(r"https://doi.org/\1", text), ""
        for url in bare_urls(text):
            written = url if url in text else url.removeprefix("http://")
            before, _, text = text.partition(written)
            marked += self._numbered(before) + self._mark(Reference(address=url))
        return marked + self._numbered(text)

    def _numbered(self, text: str) -> str:
        return numbered_marks.replaced(
            text, self._flattened, lambda number: self._mark(Reference(number=number))
        )

    def _mark(self, reference: Reference) -> str:
        self.references.append(reference)
        return f"⟦{len(self.references) - 1}⟧"


def _only_marks(aside: re.Match[str]) -> str:
    """A whole sentence may be the words of one link."""
    is_bracketed = aside[0].startswith(("(", "["))
    if not is_bracketed and _LINKED_SENTENCE.search(aside.string, aside.start(), aside.end() + 1):
        return aside[0]
    return "".join(re.findall(r"⟦\d+⟧", aside[0])) + " "


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
