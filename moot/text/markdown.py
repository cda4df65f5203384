"""Markdown, in Obsidian's dialect too, as HTML."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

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
_HIGHLIGHT_EDGE = re.compile(r"(?<![\w=])==(?=[^\s=])|(?<=[^\s=])==(?![\w=])")
_BLOCK_ID = re.compile(r" \^[\w-]+$")
_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]?\s*")
_PRODUCT = re.compile(r"(?<=[\d)])\*+(?=[\d(])")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|iframe)\b.*?</\1>", re.DOTALL | re.I)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)(?:\s[^<>]*)?/?>")
_ELEMENTS = re.compile(
    r"a|abbr|audio|b|big|blockquote|br|caption|center|cite|code|col|colgroup|dd|del|details|div|dl"
    r"|dt|em|figcaption|figure|font|h[1-6]|hr|i|img|input|ins|kbd|li|mark|ol|p|picture|pre|s"
    r"|section|small|source|span|strike|strong|sub|summary|sup|svg|path|table|tbody|td|tfoot|th"
    r"|thead|tr|u|ul|video|math|m[ino]|mrow|mfrac|msu[bp]|msubsup|msqrt|mroot|mtext"
)
# Left open, as in "the <s> token", one of these would hide or change all that follows.
_NEEDS_CLOSING = ("s", "del", "strike", "sup", "sub", "video", "audio", "svg", "math")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_FIELD = re.compile(r"[\w -]{1,30}::? ")
_SHORTEST_WRAPPED_LINE = 30


def split_front_matter(text: str) -> tuple[str | None, str]:
    """The raw YAML at the top of a note, if there is any, and the rest."""
    match = _FRONT_MATTER.match(text)
    # Prose between two horizontal rules looks the same, but for the lack of keys.
    if match is None or (match[1].strip() and not _YAML_KEY.search(match[1])):
        return None, text
    return match[1], text[match.end() :]


def to_html(markdown: str) -> str:
    """The body of a note as a reader sees it. A wiki link has its target in `data-note`."""
    visible = _CODE_OR_COMMENT.sub(lambda match: match["code"] or "", markdown)
    return str(_parser().render(visible))


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    # "[[1]](address)" is an ordinary link with brackets in its text.
    if match is None or state.src.startswith("(", match.end()):
        return False
    embedded, target, label = match.groups()
    if not silent and not (embedded and _ATTACHMENT.search(target)):
        names = [name.strip() for name in target.split("#") if name and not name.startswith("^")]
        state.push("link_open", "a", 1).attrSet("data-note", target.partition("#")[0].strip())
        state.push("text", "", 0).content = label or " > ".join(names)
        state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _product(state: StateInline, silent: bool) -> bool:
    """As emphasis, 2*3*4 would read 234."""
    if (stars := _PRODUCT.match(state.src, state.pos, state.posMax)) is None or len(stars[0]) > 1:
        return False
    if not silent:
        state.pending += stars[0]
    state.pos = stars.end()
    return True


def _as_shown(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "html_block":
            token.content = _known_markup(token.content, state.src)
        elif token.children:
            _settle_breaks(token.children)
            for child in token.children:
                if child.type == "html_inline":
                    child.content = _known_markup(child.content, token.content)
                elif child.type == "text" and token.content.count("==") > 1:
                    child.content = _HIGHLIGHT_EDGE.sub("", child.content)
            first, last = token.children[0], token.children[-1]
            if first.type == "text" and (callout := _CALLOUT.match(first.content)):
                first.content = f"{callout[1].capitalize()}: {first.content[callout.end() :]}"
            if last.type == "text":
                last.content = _BLOCK_ID.sub("", last.content)


def _known_markup(source: str, surroundings: str) -> str:
    """What only looks like a tag, such as the end of `List<T>`, stays as it was typed."""

    def shown(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        left_open = name in _NEEDS_CLOSING and f"</{tag[2]}>" not in surroundings
        return tag[0] if _ELEMENTS.fullmatch(name) and not left_open else escape(tag[0])

    return _TAG.sub(shown, _HIDDEN.sub("", source))


def _settle_breaks(children: Sequence[Token]) -> None:
    """A wrapped paragraph is joined. Lines that were ended on purpose stay apart."""
    lines, breaks = [""], []
    for child in children:
        if child.type in ("softbreak", "hardbreak"):
            lines.append("")
            breaks.append(child)
        else:
            lines[-1] += child.content + str(child.attrs.get("href", ""))
    for token, before, after in zip(breaks, lines, lines[1:], strict=False):
        if token.type == "hardbreak":
            continue
        is_short = len(before) < _SHORTEST_WRAPPED_LINE and not after[:1].islower()
        if _UNSPACED.fullmatch(before[-1:] + after[:1]):
            token.type = "text"
        elif is_short or _CALLOUT.match(before) or (_FIELD.match(before) and _FIELD.match(after)):
            token.type = "hardbreak"


def _tex(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    token = tokens[index]
    tex = escape(f"{token.markup}{token.content}{token.markup}")
    return f"<p>{tex}</p>" if token.block else tex


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 50}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.before("emphasis", "product", _product)
    parser.core.ruler.push("as_shown", _as_shown)
    for kind in ("math_inline", "math_block"):
        parser.add_render_rule(kind, _tex)
    for kind in ("footnote_ref", "footnote_reference_open", "footnote_reference_close"):
        parser.add_render_rule(kind, lambda *_: "")
    return parser
