"""Asking the critic whether the conclusion meets each requirement, and reading its grades."""

import re

from moot.deliberation.thread import Grade, Thread
from moot.evidence.markup import defuse
from moot.models.request import Move
from moot.prompts.task import Task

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
    moves = tuple(
        Move(
            cue=f"“{requirement}”\n",
            lead=f"R{number}:",
            choices=tuple(f" {word}" for word in _OFFERED),
        )
        for number, requirement in numbered
    )
    return Task(text, moves)


def read_grades(text: str, count: int) -> tuple[tuple[Grade, ...], tuple[int, ...]]:
    """The grades, and the requirements that the conclusion admits to leaving open.

    Anything but one clear grade is no grade.
    """
    words: list[str] = []
    for number in range(1, count + 1):
        pattern = rf"\bR{number}\W{{1,6}}({'|'.join(_GRADES)})\b(?!\s*(?:/|or\b))"
        given = {word.lower() for word in re.findall(pattern, text, re.IGNORECASE)}
        words.append(given.pop() if len(given) == 1 else "")
    gaps = tuple(index for index, word in enumerate(words) if word == _ADMITS_A_GAP)
    return tuple(_GRADES.get(word, "ungraded") for word in words), gaps
