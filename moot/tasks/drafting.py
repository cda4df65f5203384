"""Having a seat write Markdown, and reading that into a draft."""

from moot.deliberation.events import Drafted
from moot.evidence.prose import read_prose
from moot.evidence.records import Prose
from moot.tasks import cite
from moot.tasks.desk import Desk
from moot.tasks.memory import Memory

ABSTAIN = "The sources do not answer this."
UNCHANGED = "Unchanged."
WAY_OUT = f"Only if the passages hold no part of the answer, open with “{ABSTAIN}”"
_WORDS_A_SENTENCE = 20
_TOKENS_A_WORD, _FEWEST_TOKENS = 4, 256
"""Generous, since a text that is cut off is refused."""


def draft(desk: Desk, memory: Memory, instruction: str, words: int, thought: float = 1) -> Drafted:
    turn, shown = desk.turn, memory.shown
    if turn.refusal:
        memory.tell(f"Your first attempt was refused, because {turn.refusal}. Try again.")
    how = "There are no passages, so say what you believe and how sure you are."
    if shown.passages:
        example = shown.passages[0].handle
        how = f"End each sentence that rests on a passage with its handle, as in [{example}]."
    form = f"Write Markdown, not JSON, in at most {words} words."
    if desk.thread.bench.is_terse:
        # A small model cannot count words.
        form = f"Write only {max(words // _WORDS_A_SENTENCE, 2)} short sentences, and no JSON."
    memory.tell(f"{instruction} {form} {how}")
    written = memory.write(desk.budget(max(words * _TOKENS_A_WORD, _FEWEST_TOKENS), thought))
    prose, entries = read_prose(written.text, shown), memory.entries
    attempts = desk.usage.attempts
    opening = _bare(prose.sentences[0].text) if prose.sentences else ""
    is_unchanged = opening == _bare(UNCHANGED) and turn.task == "round" and turn.round > 1
    if opening == _bare(ABSTAIN) or is_unchanged:
        remark = prose.sentences[0].but(mark="remark", citations=())
        prose = Prose(blocks=prose.blocks, sentences=(remark, *prose.sentences[1:]))
    elif _lacks_handles(desk, memory, prose) and written.usage.stop_reason == "stop":
        prose = cite.with_sources(desk, memory, prose)
        # Why a draft ended decides whether it is refused, and a refused one leaves no trace.
        desk.usage = desk.usage.but(stop_reason="stop", attempts=attempts)
        entries = memory.entries if prose.citations else entries
    # A model may finish the phrase in its own way, and those words stay a claim.
    is_near = opening.startswith(_bare(ABSTAIN)) and not prose.citations
    return Drafted(
        entries=entries,
        raw=written.text,
        prose=prose,
        must_cite=shown.has_sources,
        abstains=opening == _bare(ABSTAIN) or is_near,
        unchanged=is_unchanged,
    )


def _lacks_handles(desk: Desk, memory: Memory, prose: Prose) -> bool:
    """A later section may well be all advice, so only a seat that forgot them before is asked."""
    has_any = any(sentence.citations or sentence.unknown for sentence in prose.sentences)
    is_due = not desk.turn.sections or memory.has(cite.ASKED)
    return is_due and memory.shown.has_sources and not has_any


def _bare(sentence: str) -> str:
    return sentence.casefold().strip(' .“”"')
