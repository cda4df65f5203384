"""The model judge outside a thread: one model, in the caller's process."""

from dataclasses import dataclass
from datetime import date

from moot.evidence.records import Sentence
from moot.models import asking
from moot.models.request import Budget, Conversation, Message, Model, PromptTooLong, Watcher
from moot.tasks.judge import SYSTEM, Case


@dataclass(frozen=True)
class Hearing:
    model: Model
    thinking_tokens: int = 0
    watch: Watcher = lambda *_: None

    def fits(self, case: Case) -> bool:
        room = asking.room(self.model, _conversation(case), case.reply_type)
        return room >= case.tokens + self.thinking_tokens

    def hear(self, case: Case) -> list[Sentence]:
        """Those that got a verdict: none if the case is too long or the reply unreadable."""
        if not self.fits(case):
            return []
        budget = Budget(max_tokens=case.tokens, thinking_tokens=self.thinking_tokens)
        try:
            reply = asking.decide(
                self.model, _conversation(case), case.reply_type, budget, self.watch
            ).value
        except PromptTooLong:
            return []
        return case.ruled(reply) if reply else []


def _conversation(case: Case) -> Conversation:
    message = Message(role="user", text=case.prompt)
    return Conversation(system=SYSTEM, messages=(message,), today=date.today())
