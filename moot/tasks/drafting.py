"""Having a seat write Markdown, and reading that into a draft."""

from moot.deliberation.events import Drafted
from moot.evidence.prose import read_prose
from moot.evidence.records import Prose
from moot.tasks.desk import Desk
from moot.tasks.memory import Memory

ABSTAIN = "The sources do not answer this."
UNCHANGED = "Unchanged."
WAY_OUT = f"Only if the passages hold no part of the answer, open with “{ABSTAIN}”"
_TOKENS_A_WORD = 4
"""Generous, since a text that is cut off is refused."""


def draft(desk: Desk, memory: Memory, instruction: str, words: int, thought: float = 1) -> Drafted:
    turn, shown = desk.turn, memory.shown
    if turn.refusal:
        memory.tell(f"Your first attempt was refused, because {turn.refusal}. Try again.")
    example = shown.passages[0].handle if shown.passages else ""
    cite = f"End each sentence that rests on a passage with its handle, as in [{example}]."
    how = (
        cite if example else "There are no passages, so say what you believe and how sure you are."
    )
    memory.tell(f"{instruction} Write Markdown, not JSON, in at most {words} words. {how}")
    text = memory.write(desk.budget(words * _TOKENS_A_WORD, thought)).text
    prose = read_prose(text, shown)
    opening = _bare(prose.sentences[0].text) if prose.sentences else ""
    if opening in (_bare(ABSTAIN), _bare(UNCHANGED)):
        remark = prose.sentences[0].but(mark="remark", citations=())
        prose = Prose(blocks=prose.blocks, sentences=(remark, *prose.sentences[1:]))
    return Drafted(
        entries=memory.entries,
        raw=text,
        prose=prose,
        must_cite=shown.has_sources,
        abstains=opening == _bare(ABSTAIN),
        unchanged=opening == _bare(UNCHANGED) and turn.task == "round" and turn.round > 1,
    )


def _bare(sentence: str) -> str:
    return sentence.casefold().strip(' .“”"')
