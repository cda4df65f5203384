"""One step in the making: a private copy of the thread, and the effects so far."""

from collections.abc import Iterable
from typing import Any, Literal

from moot.deliberation.effects import Effect, Reply, Say
from moot.deliberation.states import MOVES, State
from moot.deliberation.thread import Post, Thread, Turn
from moot.evidence.records import Sentence
from moot.models.request import Usage


class Change:
    def __init__(self, thread: Thread, at: float) -> None:
        self.thread = thread.model_copy(deep=True)
        self.at = at
        self.effects: list[Effect] = []

    def move_to(self, state: State, reason: str = "") -> None:
        thread = self.thread
        assert (thread.state, state) in MOVES, f"{thread.state} cannot become {state}"
        thread.state, thread.reason = state, reason
        thread.history.append((state, self.at))
        thread.serial += 1

    def say(self, heading: str, text: str, **options: Any) -> None:
        self.effects.append(Say(heading=heading, text=text, **options))

    def reply(self, text: str) -> None:
        self.effects.append(Reply(text=text))

    def note(self, notices: Iterable[str], aloud: bool = True) -> None:
        """Each notice is kept and said once."""
        for notice in notices:
            if notice not in self.thread.notices:
                self.thread.notices.append(notice)
                if aloud:
                    self.say("Notice", notice)

    def add_turn(
        self, seat: str, purpose: Literal["round", "answer", "conclude", "grade"], **fields: Any
    ) -> None:
        thread = self.thread
        thread.turns_made += 1
        fields.setdefault("round", max(thread.round, 1))
        thread.turns.append(Turn(id=f"t{thread.turns_made}", seat=seat, purpose=purpose, **fields))

    def update_turn(self, turn: Turn, **changes: Any) -> Turn:
        changed = turn.but(**changes)
        self.thread.turns = [changed if t.id == turn.id else t for t in self.thread.turns]
        return changed

    def requeue(self, turn: Turn, *learnt: str, **changes: Any) -> None:
        self.update_turn(
            turn, status="queued", run=turn.run + 1, learnt=(*turn.learnt, *learnt), **changes
        )

    def drop_turn(self, turn: Turn) -> None:
        self.thread.turns = [t for t in self.thread.turns if t.id != turn.id]

    def add_post(self, turn: Turn, **fields: Any) -> Post:
        thread, seat = self.thread, self.thread.bench.seat(turn.seat)
        thread.posts_made += 1
        fields.setdefault("usage", turn.usage or Usage(model=seat.model.label))
        post = Post(
            id=f"p{thread.posts_made}",
            seat=seat.name,
            role=seat.role,
            round=turn.round,
            asked=turn.asked,
            at=self.at,
            **fields,
        )
        thread.posts.append(post)
        return post

    def update_post(self, post: Post, **changes: Any) -> None:
        self.thread.posts = [p.but(**changes) if p.id == post.id else p for p in self.thread.posts]

    def report_missing(self, turn: Turn, reason: str) -> None:
        self.drop_turn(turn)
        sentence = Sentence(text=f"This turn is missing: {reason}.", mark="remark")
        self.add_post(
            turn, kind="missing", sentences=(sentence,), discarded=turn.discarded, checked=True
        )

    def fail(self, reason: str) -> None:
        """Finished turns stay, and unfinished ones wait for a retry."""
        self.thread.failed_in = self.thread.state
        self.move_to("failed", reason)
        for turn in self.thread.turns:
            if turn.status == "running":
                self.requeue(turn)
        self.say(
            "Failed",
            f"{reason}\n\nNo finished turn is lost. To try again, type `/retry` or run "
            f"`moot resume {self.thread.id}`.",
            mention=True,
        )
