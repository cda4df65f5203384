"""What a reader must know about each sentence, and the legend that explains the marks.

A mark is a word in ⟨angle brackets⟩, or begins with ⚠. In a model's or a page's text those signs
are set as code, so nothing of theirs is taken for a mark.
"""

from collections.abc import Iterable, Iterator

from moot.deliberation.discussion import Post
from moot.deliberation.thread import Thread
from moot.evidence.records import Citation, Sentence
from moot.render.inert import inert
from moot.text.words import shorten

FLAG = "⚠"
REJECTED = "rejected by the owner"
TAGS = {"applied": "applied", "computed": "computed", "inference": "own", "hypothesis": "guess"}
"""By mark: the word that follows such a sentence."""
LEGEND, BETWEEN_MARKS = "**Marks:** ", " · "
"""By these a chat knows a legend and its entries, and gives each once in a thread."""
_LONGEST_ASIDE = 300


def label(thread: Thread, sentence: Sentence) -> str:
    """The mark in words, and after a colon its reason. Scripts read it, so the words stay."""
    verdict, check = thread.verdict_on(sentence), sentence.check
    if verdict and not verdict.accepted:
        return REJECTED + (f": {verdict.reason}" if verdict.reason else "")
    if check and sentence.flagged:
        return f"flagged: {check.reason}"
    checks = thread.gate.sources if thread.gate else ()
    if any(c.quote in check.quotes_gone for check in checks for c in sentence.citations):
        return "flagged: the source has changed and no longer says this"
    if any(c.quote in k.quotes_not_in_snapshot for k in checks for c in sentence.citations):
        return "flagged: the quotation is not in the snapshot"
    if sentence.citations and all(
        thread.source(c.source).panel_output_of for c in sentence.citations
    ):
        return "earlier panel output"
    if sentence.citations and not sentence.verdict:
        return "not checked"
    return "" if sentence.mark in ("cited", "remark") else sentence.mark


def mark_of(thread: Thread, sentence: Sentence) -> tuple[str, str]:
    """The mark, which is empty for a remark, and its reason."""
    mark, _, reason = label(thread, sentence).partition(": ")
    if mark == "flagged" and sentence.verdict == "contradicted":
        return "contradicted", reason
    return mark or ("cited" if sentence.citations else ""), reason


def aside(thread: Thread, sentence: Sentence) -> str:
    """What stands beside a struck sentence, as plain text: who denies it, and in what words."""
    mark, reason = mark_of(thread, sentence)
    if mark == REJECTED:
        return label(thread, sentence)
    if mark != "contradicted" or sentence.check is None:
        return ""
    said = (
        f"{thread.source(c.source).title} says “{shorten(c.quote, _LONGEST_ASIDE)}”"
        for c in sentence.check.against
    )
    return "; ".join(said) or reason


def flags(thread: Thread, post: Post) -> dict[Citation, list[str]]:
    """Why sentences are doubted, each under its last quotation, and named if that is shared."""
    reasons: dict[Citation, dict[str, None]] = {}
    for sentence in post.sentences:
        mark, reason = mark_of(thread, sentence)
        if mark in ("flagged", "contradicted") and sentence.citations:
            last = sentence.citations[-1]
            if any(last in s.citations and s.text != sentence.text for s in post.sentences):
                reason = f"On “{shorten(sentence.statement, 60)}”: {reason}"
            reasons.setdefault(last, {})[reason] = None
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
    is_any_checked = any(sentence.verdict for sentence in post.sentences if sentence.citations)
    entries = {
        "a number is a quoted source": numbers,
        "⟨applied⟩ follows from its quotations and what you said": "applied" in marked,
        "⟨computed⟩ was worked out by moot": "computed" in marked,
        "⟨own⟩ is the seat's view, with no source": "inference" in marked,
        "⟨guess⟩ is its guess": "hypothesis" in marked,
        f"{FLAG} Doubted: its source may not support it": "flagged" in marked,
        f"{FLAG} Contradicted: a source says otherwise": "contradicted" in marked,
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
        for working in sentence.check.derived if sentence.check and sentence.citations else ():
            found.setdefault(sentence.citations[-1], {})[working] = None
    return {citation: list(workings) for citation, workings in found.items()}


def check_lines(thread: Thread, post: Post) -> dict[Citation, list[str]]:
    """What the judge has to say under each quotation, as Markdown."""
    reasons, workings = flags(thread, post), derivations(post)
    return {
        citation: [
            *(f"{FLAG} {inert(reason)}".rstrip() for reason in reasons.get(citation, ())),
            *(f"Derived: {inert(working)}" for working in workings.get(citation, ())),
        ]
        for citation in post.citations
    }


def change_lines(post: Post) -> Iterator[str]:
    """What its author changed after the checks, as plain text. The first wording is whole."""
    for change in post.changes:
        was, now = f"“{change.was}”", f"“{shorten(change.now, 300)}”"
        line = f"{was} became {now}" if change.was and change.now else f"Withdrawn: {was}"
        why = f" Reason: {change.reason}" * bool(change.reason)
        yield (line if change.was else f"Added: {now}") + why
