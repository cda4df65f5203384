"""Who sits on a panel. A thread keeps its own copy, so later edits to roles never change it."""

from typing import Literal

from moot.models.spec import ModelSpec
from moot.records import Record

Role = Literal["researcher", "critic", "editor"]
Tool = Literal["web", "ask_owner"]
JudgeChoice = Literal["auto", "model", "encoder"]


class Seat(Record):
    name: str
    role: Role
    description: str
    prompt: str
    model: ModelSpec
    reasoning: bool = True
    tools: tuple[Tool, ...] = ()
    skills: tuple[str, ...] = ()
    """The text of each style guide."""
    digs_for: str = ""
    """What it looks for when it researches."""


class Bench(Record):
    name: str
    seats: tuple[Seat, ...]
    """In roster order: the researchers, the critic, the editor. Or else the editor alone."""
    post_tokens: int = 400
    thinking_tokens: int = 600
    evidence_characters: int = 8000
    actions: int = 10
    steps: int = 12
    research_minutes: float = 15
    judge: JudgeChoice = "auto"
    notices: tuple[str, ...] = ()

    @property
    def researchers(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.role == "researcher"]

    @property
    def critic(self) -> Seat:
        """Who judges and grades: on a bench of one, that seat itself."""
        return next((seat for seat in self.seats if seat.role == "critic"), self.editor)

    @property
    def is_terse(self) -> bool:
        """Whether a post has room for only a few sentences."""
        return self.post_tokens < 200

    @property
    def is_solo(self) -> bool:
        return not self.researchers

    @property
    def editor(self) -> Seat:
        return next(seat for seat in self.seats if seat.role == "editor")

    def seat(self, name: str) -> Seat:
        return next(seat for seat in self.seats if seat.name == name)
