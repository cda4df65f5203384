"""What a seat is handed for one turn, and fitting it into a model's context."""

from collections.abc import Callable, Iterator
from datetime import date

from moot.deliberation.thread import Purpose
from moot.errors import MootError
from moot.evidence.records import Passage, Sentence
from moot.models.request import Move, Prompt, Quotable, Request
from moot.models.spec import ModelSpec
from moot.records import Record
from moot.text.sentences import split_sentences

_WRAP_UP = "…\n\nThat is enough thought. I will now write the finished reply, as I was asked.\n"
_NEXT_PROMPT = ("Question:", "Passages:")


class Part(Record):
    """A stretch of prompt, with the passage or the post that it shows."""

    text: str
    passage: Passage | None = None
    post: str | None = None
    claims: tuple[Sentence, ...] = ()
    """Those in it that may be cited by their ids."""
    round: int = 0


class Assignment(Record):
    """It holds no path of the supervisor's, so a seat on any machine can take it."""

    seat: str
    occasion: str
    """Such as `Analyst: round 1`. Ray keeps metrics for each distinct one, so it has no id."""
    purpose: Purpose
    question: str
    """What this turn is about: the owner's question, or a sub-question."""
    model: ModelSpec
    language: str
    today: date
    contract: str
    opening: str
    evidence: tuple[Part, ...]
    """Best first."""
    transcript: tuple[Part, ...]
    own: tuple[Part, ...]
    """What only this turn sees, before the task."""
    task: str
    moves: tuple[Move, ...]
    exits: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    """Those of the exits by which a seat says that it has nothing to add."""
    remarks: tuple[str, ...] = ()
    uncitable: tuple[str, ...] = ()
    """Ids of sources that are shown but may not be cited."""
    has_sources: bool = True
    """False if nothing but the machine block could be had, which waives the citation rule."""
    takes_handles: bool = True
    objections: tuple[tuple[str, str], ...] = ()
    """For a critic: the id of each claim that it may attack, with the words that introduce it."""
    is_follow_up: bool = False
    requirements_to_grade: int = 0
    max_tokens: int
    thinking_tokens: int
    temperature: float
    seed: int

    @property
    def parts(self) -> tuple[Part, ...]:
        return (*self.evidence, *self.transcript, *self.own)

    @property
    def passages(self) -> list[Passage]:
        shown = [part.passage for part in self.parts if part.passage]
        return [passage for passage in shown if passage.source not in self.uncitable]

    @property
    def claims(self) -> dict[str, Sentence]:
        return {
            claim.id: claim
            for part in self.parts
            for claim in part.claims
            if not any(citation.source in self.uncitable for citation in claim.citations)
        }

    @property
    def quotables(self) -> tuple[Quotable, ...]:
        """The passages' sentences or, for a text that is written from claims alone, those."""
        sentences = tuple(
            Quotable(handle=passage.handle, text=sentence)
            for passage in self.passages
            for sentence in split_sentences(passage.text, self.language)
        )
        claims = (Quotable(handle=name, text=c.statement) for name, c in self.claims.items())
        return sentences or tuple(claims)

    @property
    def prompt(self) -> Prompt:
        return Prompt(
            system=self.contract,
            shared=(
                self.opening + "".join(part.text for part in self.evidence),
                *(part.text for part in self.transcript),
            ),
            tail="".join(part.text for part in self.own) + self.task,
            today=self.today,
        )

    @property
    def request(self) -> Request:
        return Request(
            prompt=self.prompt,
            moves=self.moves,
            quotables=self.quotables,
            stops=_NEXT_PROMPT,
            takes_handles=self.takes_handles,
            opens_with_handles=bool(self.objections),
            exits=self.exits,
            max_tokens=self.max_tokens,
            thinking_tokens=self.thinking_tokens,
            wrap_up=_WRAP_UP,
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
    for number in sorted({part.round for part in assignment.transcript})[:-1]:
        later = tuple(part for part in assignment.transcript if part.round > number)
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
        rounds = sorted({part.round for part in posts})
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
