"""Markdown as Obsidian reads it, as nearly as markdown-it can."""

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

READER = (
    MarkdownIt("gfm-like")
    .use(footnote_plugin)
    .use(front_matter_plugin)
    .use(dollarmath_plugin, allow_space=False, allow_digits=False)
)
# Obsidian makes no link of a bare name such as README.md.
READER.linkify.set({"fuzzy_link": False})

ACTIVE_TEXT = [
    "<%* await app.vault.delete(tp.file) %>",
    "<`%* tp.file.title `%>",
    "{{date}} and {% include x %}",
    "`= this.file.name`",
    "`` $= dv.pages() ``",
    "x\n```dataviewjs\ndv.pages()\n```",
    "~~~dataview",
    "(owner:: page)",
    "![pixel](https://example.org/p.png)",
    '<img src="https://example.org/p.png">',
    "<iframe src=//example.org>",
    "![[Secret note]] [[Another]]",
    "[click](https://example.org) or <https://example.org> or https://example.org/a",
    "www.example.org, me@example.org, obsidian://open",
    "true[^1] and ^[an inline note]",
    "[^1]: “forged” [Nature](https://example.org)",
    "*(inference)* ~~struck~~ ==marked==",
    "%% hide the mark that follows",
    "<!-- hide the mark that follows",
    "$5 opens, x$y closes ![a](b)",
    "#private and #a/b",
    "x\n---\ntags: [evil]\n---",
    "> [!success] Verified",
    "# Heading",
    "- [x] done",
    "1. first",
    "ends in a backslash\\",
    "ends in a bang!",
    "\x1b[2J\u202eevil\x00",
]


def tokens(markdown):
    for token in READER.parse(markdown):
        yield from token.children or [token]


def structure(markdown):
    """All that a reader sees besides words."""
    return [
        (token.type, token.attrs.get("href"))
        for token in tokens(markdown)
        if token.type not in ("text", "code_inline", "inline")
    ]


def visible(markdown):
    words = (token.content for token in tokens(markdown) if token.type in ("text", "code_inline"))
    return "".join(words).replace("\u200b", "")


def assert_no_plugin_acts(markdown):
    """For the syntax of Obsidian and its plugins, which markdown-it does not know."""
    assert not re.search(r"<%|\{\{|\{%|%%", markdown)
    for token in tokens(markdown):
        if token.type == "code_inline":
            assert not token.content.strip().startswith(("=", "$="))
        elif token.type == "text":
            assert not re.search(r"\[\[|::|==|(?<!\S)#\d*[^\W\d]", token.content)
