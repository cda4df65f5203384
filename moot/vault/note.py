"""The filed note: its name and its Markdown."""

import json
import re
import unicodedata
from datetime import date

from moot.deliberation.review import revision
from moot.deliberation.thread import Thread, Verdict
from moot.evidence.records import Citation
from moot.render.announce import requirement_lines, warnings
from moot.render.inert import inert, without_templates
from moot.render.markdown import bullets, cited_place, describe_link, prose

_NAME_BYTES = 120
_NAME_PUNCTUATION = "_,()'+.-"


def note_stem(title: str, today: date) -> str:
    """Safe on every file system and in a wikilink. The date keeps it from being `CON` or `..`."""
    kept = (
        c if unicodedata.category(c)[0] in "LMN" or c in _NAME_PUNCTUATION else " "
        for c in unicodedata.normalize("NFC", title)
    )
    words = re.sub(r"\.{2,}", " ", "".join(kept)).split()
    name = " ".join(words).encode()[:_NAME_BYTES].decode(errors="ignore").strip(" .")
    return f"{today.isoformat()} {name or 'Untitled'}"


def render_note(thread: Thread, today: date, override: str | None) -> str:
    conclusion = thread.conclusion
    assert conclusion is not None
    parts = [f"# {inert(thread.brief.title)}", f"> [!question]\n> {inert(thread.brief.question)}"]
    if override:
        parts.append(f"> [!warning] Filed although the gate blocked it\n> {inert(override)}")
    parts.append(prose(thread, conclusion, reference="[^{}]"))
    sections = {
        "Bear in mind": warnings(thread),
        "What was asked": requirement_lines(thread),
        "The owner's verdicts": list(map(_verdict, thread.verdicts)),
    }
    parts += [f"## {heading}\n\n{bullets(lines)}" for heading, lines in sections.items() if lines]
    parts += [
        f"[^{number}]: {_footnote(thread, citation)}"
        for number, citation in enumerate(conclusion.citations, 1)
    ]
    body = _without_formulas("\n\n".join(parts))
    return without_templates(f"{_front_matter(thread, today, override)}\n\n{body}\n")


def _front_matter(thread: Thread, today: date, override: str | None) -> str:
    fields = {
        # Dataview shows a field's value as Markdown.
        "title": inert(thread.brief.title),
        "moot_thread": thread.id,
        "revision": revision(thread),
        "bench": inert(thread.bench.name),
        "models": list(dict.fromkeys(inert(seat.model.label) for seat in thread.bench.seats)),
        "gate": "overridden" if override else "passed",
        "tags": ["moot"],
    }
    # JSON is YAML that all parsers read alike. Unquoted, the id 12e456 is a number to some.
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
    return "\n".join(["---", f"date: {today.isoformat()}", *lines, "---"])


def _verdict(verdict: Verdict) -> str:
    claim = inert(verdict.claim)
    line = f"**Accepted:** {claim}" if verdict.accepted else f"**Rejected:** ~~{claim}~~"
    return f"{line} Reason: {inert(verdict.reason)}" if verdict.reason else line


def _footnote(thread: Thread, citation: Citation) -> str:
    source = thread.source(citation.source)
    facts = [cited_place(thread, citation), f"read {source.retrieved_at:%Y-%m-%d}"]
    facts += [
        describe_link(check)
        for check in (thread.gate.links if thread.gate else ())
        if check.url == source.locator and check.verdict != "ok"
    ]
    return f"“{inert(citation.quote)}” {', '.join(facts).rstrip('.')}."


def _without_formulas(markdown: str) -> str:
    """To Obsidian, a price's dollar sign can open a formula that ends inside a code span."""
    return re.sub(r"(`[^`]+`)|\$", lambda match: match[1] or r"\$", markdown)
