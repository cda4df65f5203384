"""Posts as Markdown. Model and page text stays text, so it can forge no link or mark."""

from collections.abc import Iterable, Mapping

from moot.deliberation.discussion import Post
from moot.deliberation.thread import Thread
from moot.evidence.records import Citation, LinkCheck
from moot.render.body import body
from moot.render.fences import indented
from moot.render.inert import code, inert
from moot.render.marks import change_lines, check_lines, legend
from moot.render.quotations import quotation
from moot.render.references import place_in_source, source_reference

RULE = "---"
"""Ends a post's own text. No model can write one, so all below it is moot's."""
CHANGES = "Changed after the checks"


def with_legend(thread: Thread, post: Post, notes: Iterable[str] = ()) -> str:
    """For a reader who has the quotations as data. `notes` are plain text to bear in mind."""
    reasons = [
        f"**[{number}]** {line}"
        for number, lines in enumerate(check_lines(thread, post).values(), 1)
        for line in lines
    ]
    below = [legend(thread, post), bullets(reasons), changes(post)]
    below.append(titled("Bear in mind", map(inert, notes)))
    return _ruled_off(body(thread, post), below)


def with_sources(thread: Thread, post: Post, links: Iterable[LinkCheck] | None = None) -> str:
    """The post, its legend, and under each source its quotations and the verdict on its link."""
    checks = {check.url: check for check in (post.links if links is None else links)}
    recalled = [
        f"{code(url)} was recalled, not read · {inert(checks[url].summary)}"
        for url in post.recalled
        if url in checks
    ]
    below = [legend(thread, post), *_quotations(thread, post, checks), *recalled]
    return _ruled_off(body(thread, post), below)


def changes(post: Post) -> str:
    return titled(CHANGES, map(inert, change_lines(post)))


def _ruled_off(text: str, below: Iterable[str]) -> str:
    parts = list(filter(None, below))
    return "\n\n".join([text, RULE, *parts]) if parts else text


def _quotations(thread: Thread, post: Post, checks: Mapping[str, LinkCheck]) -> list[str]:
    checked, by_source = check_lines(thread, post), dict[str, list[str]]()
    for number, citation in enumerate(post.citations, 1):
        entry = f"**[{number}]** {placed_quotation(thread, citation)}"
        gap = "\n\n" if "\n\n" in entry else "  \n"
        lines = [entry, *checked[citation]]
        by_source.setdefault(citation.source, []).append(gap.join(lines))
    parts = []
    for source_id, entries in by_source.items():
        source = thread.source(source_id)
        check = checks.get(source.locator)
        facts = [
            f"**Source:** {source_reference(source)}",
            f"dated {inert(source.date)}" if source.date else "",
            inert(check.summary) if check else "",
        ]
        parts.append(f"{' · '.join(filter(None, facts))}\n{bullets(entries)}")
    return parts


def placed_quotation(thread: Thread, citation: Citation) -> str:
    """For where its source is named already."""
    place = inert(place_in_source(thread, citation))
    return quotation(thread, citation, place and f"({place})")


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {indented(item, 2)}" for item in items)


def titled(title: str, items: Iterable[str]) -> str:
    """A list of moot's own."""
    lines = bullets(items)
    return lines and f"**{title}:**\n{lines}"


def heading_of(thread: Thread, post: Post) -> str:
    occasion = {"answer": "answer", "question": "question for you"}.get(post.kind)
    occasion = occasion or ("conclusion" if post.role == "editor" else f"round {post.round}")
    return f"{post.seat} · {thread.bench.seat(post.seat).model.label} · {occasion}"
