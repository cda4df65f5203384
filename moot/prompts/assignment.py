"""What a seat is handed for one turn, and fitting it into a model's context."""

from collections.abc import Callable, Iterator
from datetime import date

from moot.deliberation.thread import ClaimRef
from moot.errors import MootError
from moot.evidence.records import Passage
from moot.models.request import Move, Prompt, Quotable, Request
from moot.models.spec import ModelSpec
from moot.records import Record
from moot.text.sentences import split_sentences


class Block(Record):
    """A stretch of prompt, with the passage or the post that it shows."""

    text: str
    passage: Passage | None = None
    post: str | None = None
    round: int = 0


class Assignment(Record):
    """It holds no path of the supervisor's, so a seat on any machine can take it."""

    seat: str
    occasion: str
    """Such as `Analyst: round 1`. Ray keeps metrics for each distinct one, so it has no id."""
    model: ModelSpec
    language: str
    today: date
    contract: str
    opening: str
    evidence: tuple[Block, ...]
    """Best first."""
    transcript: tuple[Block, ...]
    own: tuple[Block, ...]
    """What only this turn sees, before the task."""
    task: str
    moves: tuple[Move, ...]
    exits: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    uncitable: tuple[str, ...] = ()
    """Ids of sources that are shown but may not be cited."""
    has_sources: bool = True
    """False if nothing but the machine block could be had, which waives the citation rule."""
    takes_handles: bool = True
    claims: tuple[ClaimRef, ...] = ()
    """For a critic: what it may attack."""
    requirements_to_grade: int = 0
    max_tokens: int
    thinking_tokens: int
    temperature: float
    seed: int

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (*self.evidence, *self.transcript, *self.own)

    @property
    def passages(self) -> list[Passage]:
        shown = [block.passage for block in self.blocks if block.passage]
        return [passage for passage in shown if passage.source not in self.uncitable]

    @property
    def prompt(self) -> Prompt:
        return Prompt(
            system=self.contract,
            shared=(
                self.opening + "".join(block.text for block in self.evidence),
                *(block.text for block in self.transcript),
            ),
            tail="".join(block.text for block in self.own) + self.task,
            today=self.today,
        )

    @property
    def request(self) -> Request:
        return Request(
            prompt=self.prompt,
            moves=self.moves,
            quotables=tuple(
                Quotable(handle=passage.handle, text=sentence)
                for passage in self.passages
                for sentence in split_sentences(passage.text, self.language)
            ),
            takes_handles=self.takes_handles,
            exits=self.exits,
            max_tokens=self.max_tokens,
            thinking_tokens=self.thinking_tokens,
            temperature=self.temperature,
            seed=self.seed,
        )


def fit(assignment: Assignment, room: Callable[[Prompt], int]) -> tuple[Assignment, str]:
    """The least trimmed assignment that leaves room to answer, and a notice if it is trimmed."""
    for trimmed in _trims(assignment):
        if room(trimmed.prompt) >= trimmed.max_tokens + trimmed.thinking_tokens:
            return trimmed, _notice(assignment, trimmed)
    raise MootError(
        f"The question and {assignment.seat}'s task do not fit in the context of "
        f"{assignment.model.label}. Ask again with a shorter question, a larger `context` for "
        "the model, or fewer `post_tokens` and `thinking_tokens` for the bench."
    )


def _trims(assignment: Assignment) -> Iterator[Assignment]:
    """Ever shorter versions. The steps are big, since each new one costs a fresh read.

    First go whole rounds, oldest first, down to the last; then the weaker half of the evidence,
    again and again; then the older half of the posts that are left; and last the older half of
    what only this turn sees, which ends with the owner's remarks.
    """
    yield assignment
    for number in sorted({block.round for block in assignment.transcript})[:-1]:
        later = tuple(block for block in assignment.transcript if block.round > number)
        yield (assignment := assignment.but(transcript=later))
    while (count := len(assignment.evidence)) > 1:
        yield (assignment := assignment.but(evidence=assignment.evidence[: (count + 1) // 2]))
    while count := len(assignment.transcript):
        yield (assignment := assignment.but(transcript=assignment.transcript[(count + 1) // 2 :]))
    while count := len(assignment.own):
        yield (assignment := assignment.but(own=assignment.own[(count + 1) // 2 :]))


def _notice(whole: Assignment, trimmed: Assignment) -> str:
    left_out = []
    if posts := [b for b in whole.transcript if b not in trimmed.transcript]:
        rounds = sorted({block.round for block in posts})
        left_out.append(f"posts of round {', '.join(map(str, rounds))}")
    if passages := len(whole.evidence) - len(trimmed.evidence):
        left_out.append(f"the {passages} weakest of {len(whole.evidence)} passages")
    if len(trimmed.own) < len(whole.own):
        left_out.append("machine facts, its own finds or your older remarks")
    if not left_out:
        return ""
    return (
        f"The discussion outgrew the context of {whole.model.label}, so its prompt left out "
        f"{' and '.join(left_out)}."
    )
