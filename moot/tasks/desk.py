"""What a task has to work with: the thread, its turn, and the two ways to ask its model."""

import zlib
from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel

from moot.deliberation.closing import Lesson
from moot.deliberation.thread import Thread
from moot.deliberation.work import Turn
from moot.errors import MootError
from moot.models import asking
from moot.models.request import Budget, Completion, Conversation, Message, Model, Usage, Watcher

Reply = TypeVar("Reply", bound=BaseModel)

_RESEARCH_TEMPERATURE, _RETRY_TEMPERATURE = 0.3, 0.7


class UnreadableError(Exception):
    """The model gave no instance of the type, although it was told why and asked again."""


class Desk:
    def __init__(
        self,
        thread: Thread,
        turn: Turn,
        model: Model,
        watch: Watcher,
        lessons: Sequence[Lesson] = (),
    ) -> None:
        self.thread, self.turn, self.lessons = thread, turn, lessons
        self.seat = thread.bench.seat(turn.seat)
        self.usage = Usage(model=self.seat.model.label)
        self.notices: list[str] = []
        self.reply = ""
        """The last one, as it was written."""
        self._model, self._watch = model, watch

    def budget(self, tokens: int, thought: float = 1) -> Budget:
        """`thought` is the share of the bench's `thinking_tokens` that this request is worth."""
        thread, turn = self.thread, self.turn
        is_first_draft = turn.task == "round" and turn.round == 1
        thinks = self.seat.reasoning and not is_first_draft
        temperature = _RESEARCH_TEMPERATURE * (turn.task == "round")
        return Budget(
            max_tokens=tokens,
            thinking_tokens=int(thread.bench.thinking_tokens * thought) if thinks else 0,
            temperature=_RETRY_TEMPERATURE if turn.refusal else temperature,
            seed=zlib.crc32(f"{thread.brief.question}{turn.seat}{turn.refusal}".encode()) >> 1,
        )

    def alone(self, system: str, text: str, shared: str = "") -> Conversation:
        """For a request that needs no other. `shared` opens every one of its kind."""
        message = Message(role="user", text=shared + text)
        return Conversation(
            system=system, messages=(message,), today=self.thread.today, shared=len(shared)
        )

    def fits(
        self, conversation: Conversation, budget: Budget, reply_type: type[BaseModel] | None = None
    ) -> bool:
        room = asking.room(self._model, conversation, reply_type)
        return room >= budget.max_tokens + budget.thinking_tokens

    def too_long(self) -> MootError:
        return MootError(
            f"The question and {self.seat.name}'s task do not fit in the context of "
            f"{self.seat.model.label}. Ask again with a shorter question, a larger `context` for "
            "the model, or fewer `post_tokens` and `thinking_tokens` for the bench."
        )

    def decide(self, conversation: Conversation, reply_type: type[Reply], budget: Budget) -> Reply:
        if not self.fits(conversation, budget, reply_type):
            raise UnreadableError(f"the request does not fit the context of {self.usage.model}")
        decision = asking.decide(self._model, conversation, reply_type, budget, self._watch)
        self._count(decision.text, decision.usage, decision.notices)
        if decision.value is None:
            raise UnreadableError(decision.problem)
        return decision.value

    def write(self, conversation: Conversation, budget: Budget) -> Completion:
        completion = asking.write(self._model, conversation, budget, self._watch)
        self._count(completion.text, completion.usage, completion.notices)
        return completion

    def _count(self, reply: str, usage: Usage, notices: Sequence[str]) -> None:
        self.reply, self.usage = reply, self.usage.plus(usage)
        self.notices += notices
