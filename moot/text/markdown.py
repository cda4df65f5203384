"""Markdown, in Obsidian's dialect too, as the text that a reader sees."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_FRONT_MATTER = re.compile(
    r"\A\ufeff?\s*---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?$\n?", re.DOTALL | re.MULTILINE
)
_YAML_KEY = re.compile(r"^[ \t]*[\w\"'][^:\n]{0,60}:", re.MULTILINE)
# Code is matched first so that a "%%" inside it opens no comment.
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>^[ \t]*(?P<fence>```|~~~).*?^[ \t]*(?P=fence)|`[^`\n]+`)|%%.*?%%|^%%.*",
    re.DOTALL | re.MULTILINE,
)
_WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n|]+)(?:\|([^\[\]\n]*))?\]\]")
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp|mp[34]|m4a|wav|webm|mov)$", re.I)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]+\]:?")
_HIGHLIGHT = re.compile(r"==(?=\S)([^=\n]+)(?<=\S)==")
_LINE_FURNITURE = re.compile(r"^\[![\w-]+\][+-]?\s*|^\[[ xX]\] +| \^[\w-]+$", re.MULTILINE)
_HTML_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.DOTALL | re.I)
_HTML_BREAK = re.compile(r"</?(?:br|p|div|li|tr|h[1-6]|summary)\b[^<>]*>", re.I)
_HTML_TAG = re.compile(
    r"</?(?:a|abbr|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figcaption"
    r"|figure|font|h[1-6]|hr|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|s|section|small|source"
    r"|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul|video)(?:\s[^<>]*)?/?>",
    re.I,
)
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_WRAP_WITHOUT_SPACE = re.compile(f"(?<=[{_UNSPACED}])\r(?=[{_UNSPACED}])")
_GROUPS = ("bullet_list", "ordered_list", "table")


def split_front_matter(text: str) -> tuple[str | None, str]:
    """The raw YAML at the top of a note, if there is any, and the rest."""
    match = _FRONT_MATTER.match(text)
    # Prose between two horizontal rules looks the same, but for the lack of keys.
    if match is None or (match[1].strip() and not _YAML_KEY.search(match[1])):
        return None, text
    return match[1], text[match.end() :]


def plain_text(markdown: str) -> str:
    """One line for each paragraph, list item and table row, and a blank line between blocks.

    Headings, and nothing else, start with "# ". Front matter, comments and markup are dropped.
    """
    # Pasted text has no-break spaces where Markdown's syntax needs plain ones.
    _, body = split_front_matter(markdown.replace("\xa0", " "))
    body = _CODE_OR_COMMENT.sub(lambda match: match["code"] or "", body)
    blocks: list[list[str]] = [[]]
    open_groups = 0
    for token, lines in _lines(_parser().parse(body)):
        if token.type.startswith(_GROUPS):
            open_groups += token.nesting
        blocks[-1].extend(lines)
        if not open_groups and blocks[-1]:
            blocks.append([])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _lines(tokens: Sequence[Token]) -> Iterator[tuple[Token, list[str]]]:
    """Each token, with the lines that it completes."""
    cells: list[str] = []
    for index, token in enumerate(tokens):
        text = ""
        if token.type == "inline":
            text, parent = _inline_text(token.children or []), tokens[index - 1].type
            if parent == "heading_open":
                yield token, [f"# {' '.join(text.split())}"] if text.strip() else []
                continue
            if parent in ("th_open", "td_open"):
                cells.append(" ".join(text.split()))
                continue
        elif token.type == "tr_close":
            text, cells = " | ".join(cells) if any(cells) else "", []
        elif token.type in ("fence", "code_block"):
            text = token.content
        elif token.type == "html_block":
            text = _html_text(token.content)
        lines = (" ".join(line.split()) for line in text.split("\n"))
        # A comment in a shell script must not pass for a heading.
        yield token, [f" {line}" if line.startswith("# ") else line for line in lines if line]


def _inline_text(children: Sequence[Token]) -> str:
    parts: list[str] = []
    for child in children:
        if child.type == "text":
            parts.append(_FOOTNOTE_MARK.sub("", child.content))
        elif child.type == "code_inline":
            parts.append(child.content)
        elif child.type == "html_inline":
            parts.append(
                _HTML_TAG.sub("", _HTML_BREAK.sub(" ", _HTML_HIDDEN.sub("", child.content)))
            )
        elif child.type == "softbreak":
            parts.append("\r")
        elif child.type == "hardbreak":
            parts.append("\n")
    text = "".join(parts)
    if text.startswith("[!"):
        text = text.replace("\r", "\n", 1)  # A callout's first line is its title.
    text = _WRAP_WITHOUT_SPACE.sub("", text).replace("\r", " ")
    return _LINE_FURNITURE.sub("", _HIGHLIGHT.sub(r"\1", text))


def _html_text(source: str) -> str:
    visible = " ".join(_HTML_HIDDEN.sub("", source).split())
    return html.unescape(_HTML_TAG.sub(" ", _HTML_BREAK.sub("\n", visible)))


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    # "[[1]](address)" is an ordinary link with brackets in its text.
    if match is None or state.src.startswith("(", match.end()):
        return False
    embedded, target, label = match.groups()
    if not silent and not (embedded and _ATTACHMENT.search(target)):
        names = [name.strip() for name in target.split("#") if name and not name.startswith("^")]
        state.pending += label or " > ".join(names)
    state.pos = match.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    return parser
