"""What a reader must know about each sentence, and the legend that explains the marks."""

from collections.abc import Iterable

from moot.deliberation.thread import Post, Thread
from moot.evidence.records import Citation, Sentence
from moot.render.inert import inert

HYPOTHESIS, FLAG = "†", "⚠"
REJECTED = "rejected by the owner"
LEGEND, BETWEEN_MARKS = "**Marks:** ", " · "
"""By these a chat knows a legend and its entries, and gives each once in a thread."""


def label(thread: Thread, sentence: Sentence) -> str:
    """The mark in words, and after a colon its reason. Scripts read it, so the words stay."""
    verdict, support = thread.verdict_on(sentence), sentence.support
    if verdict and not verdict.accepted:
        return REJECTED + (f": {verdict.reason}" if verdict.reason else "")
    if support and sentence.flagged:
        return f"flagged: {support.reason}"
    checks = thread.gate.sources if thread.gate else ()
    if any(c.quote in check.quotes_gone for check in checks for c in sentence.citations):
        return "flagged: the source has changed and no longer says this"
    if any(c.quote in k.quotes_not_in_snapshot for k in checks for c in sentence.citations):
        return "flagged: the quotation is not in the snapshot"
    if sentence.citations and all(
        thread.source(c.source).panel_output_of for c in sentence.citations
    ):
        return "earlier panel output"
    if sentence.mark == "cited":
        return "" if support and support.checked else "not checked"
    return "" if sentence.mark == "remark" else sentence.mark


def mark_of(thread: Thread, sentence: Sentence) -> tuple[str, str]:
    """The mark, which is empty for a remark, and its reason."""
    mark, _, reason = label(thread, sentence).partition(": ")
    return mark or ("cited" if sentence.citations else ""), reason


def flags(thread: Thread, post: Post) -> dict[Citation, list[str]]:
    """Why sentences are flagged, each reason under the last quotation of its sentence."""
    reasons: dict[Citation, dict[str, None]] = {}
    for sentence in post.sentences:
        mark, reason = mark_of(thread, sentence)
        if mark == "flagged" and sentence.citations:
            reasons.setdefault(sentence.citations[-1], {})[reason] = None
    return {citation: list(found) for citation, found in reasons.items()}


def legend(thread: Thread, post: Post, reference: str = "[{}]") -> str:
    """One line, of the marks in use. Empty for a text that has none."""
    marked: dict[str, list[Sentence]] = {}
    for sentence in post.sentences:
        marked.setdefault(mark_of(thread, sentence)[0], []).append(sentence)
    numbers = {citation: number for number, citation in enumerate(post.citations, 1)}

    def references(sentences: Iterable[Sentence]) -> str:
        cited = sorted({numbers[c] for sentence in sentences for c in sentence.citations})
        return " ".join(map(reference.format, cited))

    unchecked, earlier = marked.get("not checked", []), marked.get("earlier panel output", [])
    is_any_checked = "cited" in marked or "flagged" in marked
    entries = {
        "a number is a quoted source": numbers,
        "*italics* are inference": "inference" in marked,
        f"*italics* with {HYPOTHESIS} are hypothesis": "hypothesis" in marked,
        f"{FLAG} is flagged: its source may not support it": "flagged" in marked,
        f"~~struck~~ is {REJECTED}": REJECTED in marked,
        f"earlier panel output, no independent support: {references(earlier)}": earlier,
        f"support not checked: {references(unchecked)}": unchecked and is_any_checked,
        "support not checked": unchecked and not is_any_checked,
    }
    in_use = [entry for entry, is_used in entries.items() if is_used]
    return LEGEND + BETWEEN_MARKS.join(in_use) if in_use else ""


def derivations(post: Post) -> dict[Citation, list[str]]:
    """How figures were worked out, each under the last quotation of its sentence."""
    found: dict[Citation, dict[str, None]] = {}
    for sentence in post.sentences:
        for working in sentence.derived if sentence.citations else ():
            found.setdefault(sentence.citations[-1], {})[working] = None
    return {citation: list(workings) for citation, workings in found.items()}


def check_lines(thread: Thread, post: Post) -> dict[Citation, list[str]]:
    """What the checker has to say under each quotation, as Markdown."""
    reasons, workings = flags(thread, post), derivations(post)
    return {
        citation: [
            *(f"{FLAG} {inert(reason)}".rstrip() for reason in reasons.get(citation, ())),
            *(f"Derived: {inert(working)}" for working in workings.get(citation, ())),
        ]
        for citation in post.citations
    }
