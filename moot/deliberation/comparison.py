"""The table of a report or memo that compares options."""

from moot.deliberation.gate import is_at_fault
from moot.deliberation.plan import SubQuestion
from moot.deliberation.thread import Thread
from moot.evidence.records import Block, Prose, Sentence

NOT_FOUND, NOT_RESEARCHED = "not found", "not researched"
_ANSWERS_A_CELL = 2


def comparison(thread: Thread) -> Prose:
    """Each cell is what the editor read from the passages for that option and criterion."""
    cells = {(step.criterion, step.option): step for step in thread.steps if step.option}
    if not cells:
        return Prose()
    criteria, options = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    sentences: list[Sentence] = []
    for row, criterion in enumerate(criteria, 1):
        name = capitalised(criterion)
        sentences.append(Sentence(text=name, mark="remark", block=row))
        for column, option in enumerate(options, 1):
            said = _cell(thread, cells.get((criterion, option)), f"{name}, {option}")
            sentences += (sentence.but(block=row, cell=column) for sentence in said)
    header = Block(kind="header", columns=("", *options))
    return Prose(blocks=(header, *[Block(kind="row")] * len(criteria)), sentences=tuple(sentences))


def capitalised(text: str) -> str:
    """A name such as `iOS` or `pg_dump` keeps its spelling."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text


def _cell(thread: Thread, step: SubQuestion | None, subject: str) -> list[Sentence]:
    if step is None or step.status != "done":
        return [Sentence(text=NOT_RESEARCHED, mark="remark")]
    found = (finding.but(subject=subject) for finding in step.findings)
    sound = [f for f in found if not is_at_fault(thread, Prose(sentences=(f,)))]
    return sound[:_ANSWERS_A_CELL] or [Sentence(text=NOT_FOUND, mark="remark")]
