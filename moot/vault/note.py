"""The filed note: its name and its Markdown."""

import json
import re
import unicodedata
from datetime import date
from pathlib import Path

from moot.deliberation.closing import Verdict
from moot.deliberation.discussion import Post
from moot.deliberation.review import revision
from moot.deliberation.thread import Thread
from moot.evidence.records import Citation
from moot.grounding.documents.filed_note import END_OF_CONCLUSION
from moot.render.announce import requirement_lines, warnings
from moot.render.body import body, words
from moot.render.fences import indented
from moot.render.inert import ZERO_WIDTH, inert, without_prices, without_templates
from moot.render.markdown import CHANGES, RULE, bullets
from moot.render.marks import change_lines, check_lines, legend
from moot.render.plan import outcome_lines
from moot.render.quotations import quotation
from moot.render.references import link, place_in_source, source_reference
from moot.render.steering import steering_lines
from moot.text.urls import is_url
from moot.vault.links import file_link, is_markdown

_CODE_BLOCK = re.compile(r"^( *(`{3,})[^`\n]*\n)(.*?)(^ *\2$)", re.MULTILINE | re.DOTALL)
# Templater runs its tags wherever they stand, and Dataview runs code that begins with = or $=.
_RUNS_IN_CODE = re.compile(rf"<(?=%)|\A\s*(?=\$?=)|<(?={END_OF_CONCLUSION[1:]})")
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


def render_note(
    thread: Thread,
    today: date,
    override: str | None,
    vault: Path | None = None,
    earlier_note: str | None = None,
) -> str:
    """`earlier_note` is the path of the note of the thread that this one follows, if filed."""
    conclusion = thread.conclusion
    assert conclusion is not None
    parts = [
        _front_matter(thread, today, override),
        *map(without_prices, _opening(thread, override, vault, earlier_note)),
        body(thread, conclusion, reference="[^{}]", escape_prices=True),
        END_OF_CONCLUSION,
        RULE,
        legend(thread, conclusion, reference="[^{}]"),
        *_sections(thread, vault),
        *_footnotes(thread, conclusion, vault),
    ]
    return _without_scripts("\n\n".join(filter(None, parts)) + "\n")


def _opening(
    thread: Thread, override: str | None, vault: Path | None, earlier_note: str | None
) -> list[str]:
    """Callouts, which the notes reader leaves out."""
    question = f"> [!question]\n> {inert(thread.brief.question)}"
    if thread.question != thread.brief.question:
        question += f"\n>\n> Understood as: {inert(thread.question)}"
    parts = [f"# {inert(thread.title)}", question]
    if parent := thread.brief.parent:
        unfiled = f"“{inert(parent.title)}”, thread {parent.id}, which is not filed"
        earlier = file_link(earlier_note, vault) if earlier_note else unfiled
        parts.append(f"> [!info] Follows up\n> {earlier}")
    if override:
        parts.append(f"> [!warning] Filed although the gate blocked it\n> {inert(override)}")
    return parts


def _sections(thread: Thread, vault: Path | None) -> list[str]:
    def name_source(given: str) -> str:
        return link(given.partition("//")[2], given) if is_url(given) else file_link(given, vault)

    sections = {
        CHANGES: map(_line, change_lines(thread.conclusion) if thread.conclusion else ()),
        "Bear in mind": map(without_prices, warnings(thread)),
        "What was asked": map(without_prices, requirement_lines(thread)),
        "What was researched": map(without_prices, outcome_lines(thread)),
        "How the owner steered": map(without_prices, steering_lines(thread, name_source)),
        "The owner's verdicts": map(_verdict, thread.review.verdicts),
    }
    return [f"## {name}\n\n{text}" for name, lines in sections.items() if (text := bullets(lines))]


def _front_matter(thread: Thread, today: date, override: str | None) -> str:
    fields = {
        # Dataview shows a field's value as Markdown.
        "title": inert(thread.title),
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
    claim = words(verdict.claim, escape_prices=True)
    line = f"**Accepted:** {claim}" if verdict.accepted else f"**Rejected:** ~~{claim}~~"
    return f"{line} Reason: {_line(verdict.reason)}" if verdict.reason else line


def _footnotes(thread: Thread, conclusion: Post, vault: Path | None) -> list[str]:
    checked, notes = check_lines(thread, conclusion), []
    for number, citation in enumerate(conclusion.citations, 1):
        facts = [_origin(thread, citation, vault), *checked[citation]]
        text = quotation(thread, citation, without_prices(" ".join(facts)), _line)
        notes.append(f"[^{number}]: {indented(text, 4)}")
    return notes


def _origin(thread: Thread, citation: Citation, vault: Path | None) -> str:
    source, name = thread.source(citation.source), ""
    if source.kind in ("note", "file"):
        heading = thread.passage(citation.passage).heading
        name = file_link(source.locator, vault, heading, citation.page)
    link_names_heading = bool(name) and is_markdown(source.locator)
    facts = [
        source_reference(source, name),
        inert(place_in_source(thread, citation, with_heading=not link_names_heading)),
        f"dated {inert(source.date)}" if source.date else "",
        f"read {source.retrieved_at:%Y-%m-%d}",
    ]
    facts += [
        inert(check.summary)
        for check in (thread.gate.links if thread.gate else ())
        if check.url == source.locator and check.verdict != "ok"
    ]
    return f"{', '.join(filter(None, facts)).rstrip('.')}."


def _line(text: str) -> str:
    return without_prices(inert(text))


def _without_scripts(note: str) -> str:
    """Code is left fit to paste, unless a plugin would run it."""
    kept, position = "", 0
    for block in _CODE_BLOCK.finditer(note):
        code = _RUNS_IN_CODE.sub(rf"\g<0>{ZERO_WIDTH}", block[3])
        kept += without_templates(note[position : block.start()]) + block[1] + code + block[4]
        position = block.end()
    return kept + without_templates(note[position:])
