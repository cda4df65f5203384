"""A conclusion as each of the five places shows it."""

import io
import re
from datetime import date

import lxml.html
from rich.console import Console

from moot.channels.terminal import print_markdown
from moot.channels.zulip.splitting import compose
from moot.client.result import thread_result
from moot.deliberation.effects import Show
from moot.export.report import render_report
from moot.paths import Places
from moot.render.announce import decision, show
from moot.vault.note import render_note
from tests.support.rendering import (
    as_obsidian,
    as_zulip,
)


def terminal(thread, width=100):
    console = Console(file=io.StringIO(), force_terminal=True, width=width, _environ={})
    print_markdown(console, "Conclusion", decision(thread))
    return console.file.getvalue()


def zulip(thread):
    said = show(thread, Show(what="post", ids=(thread.conclusion.id,)))
    (message,) = compose(said.heading, said.text, 10_000)
    return message


def json_text(thread):
    return thread_result(Places.from_environment(), thread).conclusion.text


def note(thread):
    return render_note(thread, date(2027, 3, 4), None)


def report(thread, snapshots):
    return lxml.html.fromstring(render_report(thread, snapshots)).get_element_by_id("conclusion")


PAGES = {
    "pipe": lambda thread, _: as_obsidian(decision(thread)),
    "zulip": lambda thread, _: as_zulip(zulip(thread)),
    "report": report,
    "json": lambda thread, _: as_obsidian(json_text(thread)),
    "note": lambda thread, _: as_obsidian(note(thread)),
}


def said(element):
    return " ".join(re.sub(r"\s?\[[\d:]+\]", "", element.text_content()).split())


def elements(page):
    found = (e for e in page.iter() if isinstance(e.tag, str) and e.tag != "code")
    return [(element.tag, element.get("href")) for element in found]
