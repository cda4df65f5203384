"""The filed note: its name and its Markdown."""

import re
import unicodedata
from datetime import date

import yaml

from moot.channels.announce import requirement_lines, warnings
from moot.channels.markdown import bullets, cited_place, inert, prose
from moot.deliberation.review import revision
from moot.deliberation.thread import Thread

_NAME_BYTES = 120


def note_stem(title: str, today: date) -> str:
    """Safe on every file system and in a wikilink. The date keeps it from being `CON` or `..`."""
    title = unicodedata.normalize("NFC", title)
    words = re.sub(r"[^\w\s,()'+.-]|\.{2,}", " ", title).split()
    name = " ".join(words).encode()[:_NAME_BYTES].decode(errors="ignore").strip(" .")
    return f"{today.isoformat()} {name or 'Untitled'}"


def render_note(thread: Thread, today: date, override: str | None) -> str:
    conclusion = thread.conclusion
    assert conclusion is not None
    front = {
        "title": inert(thread.brief.title),
        "date": today,
        "moot_thread": thread.id,
        "revision": revision(thread),
        "bench": thread.bench.name,
        "models": list(dict.fromkeys(seat.model.label for seat in thread.bench.seats)),
        "gate": "overridden" if override else "passed",
        "tags": ["moot"],
    }
    parts = [
        f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True, width=10_000)}---",
        f"# {inert(thread.brief.title)}",
        f"> [!question]\n> {inert(thread.brief.question)}",
    ]
    if override:
        parts.append(f"> [!warning] Filed although the gate blocked it\n> {inert(override)}")
    parts.append(prose(thread, conclusion, reference="[^{}]"))
    verdicts = [
        f"**{'Accepted' if verdict.accepted else 'Rejected'}:** {inert(verdict.claim)}"
        + (f" Reason: {inert(verdict.reason)}" if verdict.reason else "")
        for verdict in thread.verdicts
    ]
    sections = {
        "Bear in mind": warnings(thread),
        "What was asked": requirement_lines(thread),
        "The owner's verdicts": verdicts,
    }
    parts += [f"## {heading}\n\n{bullets(lines)}" for heading, lines in sections.items() if lines]
    parts += [
        f"[^{number}]: “{inert(citation.quote)}” {cited_place(thread, citation)}, read "
        f"{thread.source(citation.source).retrieved_at:%Y-%m-%d}."
        for number, citation in enumerate(conclusion.citations, 1)
    ]
    # Obsidian would take a model's #word for one of the owner's tags.
    head, *body = parts
    return "\n\n".join([head, *(re.sub(r"(?<=\s)#(?=[^\s#])", "#\u200b", p) for p in body)]) + "\n"
