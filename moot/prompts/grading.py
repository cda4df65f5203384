"""Asking the critic whether the conclusion meets each requirement, and reading its grades."""

import re

from moot.deliberation.thread import Grade, Thread
from moot.evidence.markup import defuse
from moot.evidence.records import Sentence
from moot.models.request import Move
from moot.prompts.task import Task
from moot.text.words import shorten

CONTRACT = "You check whether a text answers what was asked. You add nothing of your own."
OPENING = "The editor concludes:\n\n"

# Not yes and no: a model would grade "No, you cannot" with no.
_OFFERED: dict[str, Grade] = {
    "answered": "pass",
    "partly": "partial",
    "unknown": "fail",
    "missing": "fail",
}
_GRADES: dict[str, Grade] = {**_OFFERED, "yes": "pass", "no": "fail"}
_ADMITS_A_GAP = "unknown"
_SILENT = " nothing."
_LONGEST_QUOTED = 300
_QUOTED_LINE = re.compile(r"^“.*”$", re.MULTILINE)


def to_be_graded(thread: Thread) -> list[Sentence]:
    """A fact that is looked up is no answer once its source has failed it.

    An answer that joins several steps is an inference in any case, so there all of it counts.
    """
    assert thread.conclusion is not None
    are_lookups = len({step.requirement for step in thread.steps}) == len(thread.steps)
    return [s for s in thread.conclusion.sentences if not (are_lookups and s.lost_its_citation)]


def grading_task(thread: Thread) -> Task:
    asks = thread.requirements if len(thread.requirements) > 1 else (thread.question,)
    numbered = list(enumerate(map(defuse, asks), 1))
    text = (
        "\nFor each requirement, say whether the conclusion answers it. Reply with one line for "
        "each, such as “R1: answered”. Write answered if it gives an answer, whatever that is, "
        "partly if it gives some of one, unknown if it says that the sources do not tell, and "
        "missing if it leaves the matter out.\n"
        + "\n".join(f"R{number}. {requirement}" for number, requirement in numbered)
    )
    # A small model that grades straight away misses answers that stand there word for word.
    said = tuple(dict.fromkeys(f" “{_one_line(s.statement)}”" for s in to_be_graded(thread)))
    moves = tuple(
        move
        for number, requirement in numbered
        for move in (
            Move(cue=f"On “{requirement}” the conclusion says", choices=said, way_out=_SILENT),
            Move(lead=f"R{number}:", choices=tuple(f" {word}" for word in _OFFERED), new_line=True),
        )
    )
    return Task(text, moves)


def _one_line(statement: str) -> str:
    return defuse(shorten(" ".join(statement.split()), _LONGEST_QUOTED))


def read_grades(text: str, count: int) -> tuple[tuple[Grade, ...], tuple[int, ...]]:
    """The grades, and the requirements that the conclusion admits to leaving open.

    Anything but one clear grade is no grade.
    """
    text, words = _QUOTED_LINE.sub("", text), list[str]()
    for number in range(1, count + 1):
        pattern = rf"\bR{number}\W{{1,6}}({'|'.join(_GRADES)})\b(?!\s*(?:/|or\b))"
        given = {word.lower() for word in re.findall(pattern, text, re.IGNORECASE)}
        words.append(given.pop() if len(given) == 1 else "")
    gaps = tuple(
        index
        for index, word in enumerate(words)
        if word == _ADMITS_A_GAP and f"{_SILENT.strip()}\nR{index + 1}:" not in text
    )
    return tuple(_GRADES.get(word, "ungraded") for word in words), gaps
