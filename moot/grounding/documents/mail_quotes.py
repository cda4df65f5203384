"""Telling a mail's own words from the earlier messages that it quotes."""

import re
from itertools import groupby

from lxml.html import HtmlElement

from moot.grounding.documents.builder import TextBuilder
from moot.grounding.documents.html_page import write_html
from moot.grounding.documents.wrapped_text import write_plain_text

# Outlook sets no mark on the lines that it quotes. It opens them with the earlier one's fields.
_EARLIER_MAIL = re.compile(
    r"^(?:-{3,} ?[^\W\d][^\n]{3,40}?-{3,}\s*\n)?\*?(?:From|Von|De|Van|Da|Från|Fra) ?:.+\n"
    r"(?:\*?[\w -]{1,16}: .*\n){2}",
    re.MULTILINE,
)
_QUOTES = "//blockquote|//*[contains(@class, 'yahoo_quoted')]"
_OUTLOOK = (
    "(//*[contains(@id, 'divRplyFwdMsg') or contains(@id, 'mail-editor-reference')]"
    "|//div[contains(@style, 'border-top:solid')][count(.//b) > 2]"
    "|//*[contains(@class, 'gmail_attr')][contains(., '-----')])[1]"
)


def write_plain_body(builder: TextBuilder, text: str) -> None:
    end = earlier.start() if (earlier := _EARLIER_MAIL.search(text)) else len(text)
    lines = [*text[:end].split("\n"), *(f">{line}" for line in text[end:].split("\n"))]
    for builder.is_quoting, run in groupby(lines, lambda line: line.startswith(">")):
        write_plain_text(builder, "\n".join(line.lstrip("> ") for line in run))
    builder.is_quoting = False


def write_html_body(builder: TextBuilder, source: str) -> None:
    write_html(builder, source, prepare=_mark_quotes)


def _mark_quotes(root: HtmlElement) -> None:
    for element in root.xpath(f"{_QUOTES}|{_OUTLOOK}"):
        element.set("data-quoted", "")
    for start in root.xpath(_OUTLOOK):
        start.set("data-quoted", "to the end")
