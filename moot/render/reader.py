"""Reading moot's own Markdown back, for a channel that shows it in its own way."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from moot.render.inert import FORMULA


def tokens_of(markdown: str) -> list[Token]:
    """An inline formula comes as code with its dollar signs, and a block as `math_block`."""
    return _parser().parse(markdown)


def _formula(state: StateInline, silent: bool) -> bool:
    if (match := FORMULA.match(state.src, state.pos, state.posMax)) is None:
        return False
    if not silent:
        state.push("code_inline", "code", 0).content = match[0]
    state.pos = match.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    parser.enable(["table", "strikethrough"]).use(dollarmath_plugin, allow_labels=False)
    parser.inline.ruler.at("math_inline", _formula)
    return parser
