"""One step in the making: a private copy of the thread, and the effects so far."""

from collections.abc import Iterable
from typing import Any

from moot.deliberation.effects import Effect, Reply, Say
from moot.deliberation.plan import SubQuestion
from moot.deliberation.states import TRANSITIONS, WHERE_IT_FAILED, Trigger
from moot.deliberation.thread import Post, Purpose, Thread, Turn
from moot.evidence.records import Prose
from moot.models.request import Usage


class Change:
    def __init__(self, thread: Thread, at: float) -> None:
        self.thread = thread.model_copy(deep=True)
        self.at = at
        self.effects: list[Effect] = []

    def fire(self, trigger: Trigger, reason: str = "") -> None:
        thread = self.thread
        target = TRANSITIONS[thread.state][trigger]
        state = thread.failed_in if target == WHERE_IT_FAILED else target
        assert state is not None
        thread.state, thread.reason = state, reason
        thread.history.append((state, self.at))
        thread.serial += 1

    def close(self, trigger: Trigger, reason: str = "") -> None:
        """Nothing of a closed thread is left looking as if it were under way."""
        thread = self.thread
        self.fire(trigger, reason)
        thread.turns, thread.unread_sources = [], []
        thread.plan = [s.but(status="skipped") if s.is_open else s for s in thread.plan]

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

    def add_turn(self, seat: str, purpose: Purpose, **fields: Any) -> None:
        thread = self.thread
        thread.turns_made += 1
        fields.setdefault("round", max(thread.round, 1))
        if fields.get("preparation"):
            fields["status"] = "looking"
        thread.turns.append(Turn(id=f"t{thread.turns_made}", seat=seat, purpose=purpose, **fields))

    def update_turn(self, turn: Turn, **changes: Any) -> Turn:
        changed = turn.but(**changes)
        self.thread.turns = [changed if t.id == turn.id else t for t in self.thread.turns]
        return changed

    def requeue(self, turn: Turn, **changes: Any) -> None:
        self.update_turn(turn, status="queued", run=turn.run + 1, **changes)

    def drop_turn(self, turn: Turn) -> None:
        self.thread.turns = [t for t in self.thread.turns if t.id != turn.id]

    def update_step(self, step: SubQuestion, **changes: Any) -> SubQuestion:
        changed = step.but(**changes)
        self.thread.plan = [changed if s.id == step.id else s for s in self.thread.plan]
        return changed

    def identify(self, prose: Prose) -> Prose:
        """Give each claim an id."""
        sentences = []
        for sentence in prose.sentences:
            if sentence.mark != "remark":
                self.thread.claims_made += 1
                sentence = sentence.but(id=f"K{self.thread.claims_made}")
            sentences.append(sentence)
        return prose.but(sentences=tuple(sentences))

    def add_post(self, turn: Turn, prose: Prose, **fields: Any) -> Post:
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
            **dict(prose),
            **fields,
        )
        thread.posts.append(post)
        return post

    def update_post(self, post: Post, **changes: Any) -> None:
        self.thread.posts = [p.but(**changes) if p.id == post.id else p for p in self.thread.posts]

    def report_missing(self, turn: Turn, reason: str, by_owner: bool = False) -> None:
        self.drop_turn(turn)
        prose = Prose.remark(f"This turn is missing: {reason}.")
        failure = "" if by_owner else reason
        self.add_post(
            turn, prose, kind="missing", failure=failure, discarded=turn.discarded, checked=True
        )

    def fail(self, reason: str) -> None:
        """Finished turns stay, and unfinished ones wait for a retry."""
        self.thread.failed_in = self.thread.state
        self.fire("fail", reason)
        for turn in self.thread.turns:
            if turn.status == "running":
                self.requeue(turn)
        self.say(
            "Failed",
            f"{reason}\n\nNo finished turn is lost. To try again, type `/retry` or run "
            f"`moot resume {self.thread.id}`.",
            mention=True,
        )
