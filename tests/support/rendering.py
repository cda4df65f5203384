"""Markdown as Obsidian and Zulip read it, as nearly as the libraries at hand can."""

import re
from itertools import pairwise
from xml.etree.ElementTree import Element

import lxml.html
import markdown as python_markdown
from markdown.inlinepatterns import (
    DoubleTagInlineProcessor,
    InlineProcessor,
    SimpleTagInlineProcessor,
)
from markdown.util import AtomicString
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


def as_obsidian(markdown):
    return lxml.html.fragment_fromstring(READER.render(markdown), create_parent="div")


class _BareLinks(InlineProcessor):
    """Zulip links an address, and a name under a top-level domain, that stands as a word."""

    ANCESTOR_EXCLUDES = ("a",)
    PATTERN = (
        r"""(?<![^\s'"(,:<\x80-\U0010ffff])"""
        r"(?:bitcoin:\w{26,35}|https?://[\w.:@-]+?|(?:[\w-]+\.)+(?:com|org|net|io|sh|rs|uk|de|museum))(?:/\S*?)?"
        r"""(?=[!:;?),.'">]*(?:\Z|\s))"""
    )

    def handleMatch(self, found, data):
        link = Element("a", href=found[0])
        link.text = AtomicString(found[0])
        return link, *found.span()


def as_zulip(message):
    """Python-Markdown, as in Zulip: lists nest by two, with no escapes and narrower emphasis."""
    reader = python_markdown.Markdown(
        extensions=["tables", "sane_lists", "nl2br", "fenced_code"], tab_length=2
    )
    reader.preprocessors.deregister("html_block")
    for name in ("escape", "html", "em_strong", "em_strong2", "not_strong"):
        reader.inlinePatterns.deregister(name, strict=False)
    for tag, pattern, priority in (
        ("var", r"\B(\$\$)([^$_\n][^$\n]*)\$\$\B", 185),
        ("strong", r"(\*\*)(.+?)\*\*", 65),
        ("em", r"(\*)([^\s*^](?:[^*^\n]*[^\s*^])?)\*", 60),
        ("s", r"(~~)([^~\n]+)~~", 55),
    ):
        reader.inlinePatterns.register(SimpleTagInlineProcessor(pattern, tag), tag, priority)
    both = DoubleTagInlineProcessor(r"(\*\*\*)([^\s*^](?:[^*^\n]*[^\s*^])?)\*\*\*", "strong,em")
    reader.inlinePatterns.register(both, "both", 67)
    reader.inlinePatterns.register(_BareLinks(_BareLinks.PATTERN), "bare", 70)
    emoji = SimpleTagInlineProcessor(r"(:)([\w+-]+):", "emoji")
    reader.inlinePatterns.register(emoji, "emoji", 15)
    # A spoiler holds Markdown, and only a line that is its very fence ends it.
    message = re.sub(r"(?ms)^(`{3,}|~{3,})spoiler ([^\n]*)\n(.*?)\n\1$", r"\n\2\n\n\3\n", message)
    html = reader.convert("\n".join(_with_lists_parted(message)))
    return lxml.html.fragment_fromstring(html, create_parent="div")


def _with_lists_parted(message):
    """Zulip puts an empty line before an item that follows anything but an item of its kind."""

    def kind(line):
        return (item := re.match(r" *([-*+]|\d\.) ", line)) and len(item[1])

    fence = None
    for before, line in pairwise(["", *message.split("\n")]):
        if not fence and before and kind(line) and kind(line) != kind(before):
            yield ""
        yield line
        if mark := re.match("`{3,}|~{3,}", line):
            fence = None if line == fence else fence or mark[0]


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
    assert "<%" not in markdown
    for token in tokens(markdown):
        assert token.type == "fence" or not re.search(r"\{\{|\{%|%%", token.content)
        if token.type in ("code_inline", "fence"):
            assert not token.content.strip().startswith(("=", "$="))
        elif token.type == "text":
            assert not re.search(r"\[\[|::|==|(?<!\S)#\d*[^\W\d]", token.content)
