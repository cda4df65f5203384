"""Naming a source, and the place in it where a quotation stands."""

from pathlib import PurePath
from urllib.parse import quote

from moot.deliberation.thread import Thread
from moot.evidence.definitions import term_of
from moot.evidence.records import Citation, Source
from moot.render.inert import inert
from moot.text.words import shorten

_LONGEST_HEADING = 80
_LONGEST_CAUTION = 300


def link(text: str, url: str) -> str:
    label = inert(text.replace("[", "(").replace("]", ")"))
    return f"[{label}]({quote(url, safe=':/?#@&=+,;%~!*$')})"


def source_reference(source: Source, name: str = "") -> str:
    """Only what came from the web gets a link, unless the caller has a `name` that is one."""
    if source.kind == "web":
        return link(source.title, source.locator)
    if source.kind == "machine":
        return "measured on this machine"
    if source.kind == "computed":
        return f"moot's {source.locator}"
    kind = "your note" if source.kind == "note" else "the file"
    reference = f"{kind} {name or inert(PurePath(source.locator).name)}"
    if source.panel_output_of:
        reference += f" (earlier panel output of {source.panel_output_of}, no independent support)"
    return reference


def place_in_source(thread: Thread, citation: Citation, with_heading: bool = True) -> str:
    """Such as `§ Depths, page 3`, as plain text. A heading that only repeats the title is none."""
    passage = thread.passage(citation.passage)
    heading, term = passage.heading, term_of(citation, passage)
    is_telling = with_heading and heading and heading != thread.source(citation.source).title
    unread = " ".join(thread.source(citation.source).unread)
    parts = (
        f"§ {shorten(heading, _LONGEST_HEADING)}" if is_telling else "",
        f"under “{term}”" if term not in ("", heading) else "",
        f"page {citation.page}" if citation.page else "",
        citation.place,
        unread and f"not wholly read: {shorten(unread, _LONGEST_CAUTION).rstrip('.')}",
    )
    return ", ".join(filter(None, parts))


def cited_place(thread: Thread, citation: Citation) -> str:
    source = source_reference(thread.source(citation.source))
    return ", ".join(filter(None, [source, inert(place_in_source(thread, citation))]))
