"""One step in the making: a private copy of the thread, and the effects so far."""

from collections.abc import Iterable
from typing import Literal, TypeVar

from moot.deliberation.discussion import Post
from moot.deliberation.effects import Effect, Reply, Say
from moot.deliberation.evidence import Action
from moot.deliberation.plan import Step
from moot.deliberation.states import TRANSITIONS, WHERE_IT_FAILED, Trigger
from moot.deliberation.thread import Thread
from moot.deliberation.work import Entry, Spent, Task, Turn
from moot.evidence.records import Prose
from moot.models.request import Usage

_Item = TypeVar("_Item", Turn, Step, Post, Action)


class Change:
    def __init__(self, thread: Thread, at: float) -> None:
        self.thread = thread.model_copy(deep=True)
        self.at = at
        self.effects: list[Effect] = []

    def fire(self, trigger: Trigger, reason: str = "") -> None:
        thread = self.thread
        target = TRANSITIONS[thread.state][trigger]
        thread.state = thread.history[-2][0] if target == WHERE_IT_FAILED else target
        thread.reason = reason
        thread.history += ((thread.state, self.at),)

    def close(self, trigger: Trigger, reason: str = "") -> None:
        """Nothing of a closed thread is left looking as if it were under way."""
        thread = self.thread
        self.fire(trigger, reason)
        for turn in thread.turns:
            self.drop_turn(turn)
        self._abandon(thread.evidence.actions)
        thread.work.memories, thread.evidence.unread_sources = {}, ()
        for step in thread.plan.steps:
            self.put(step.but(status="skipped") if step.is_open else step)

    def say(self, heading: str, text: str, mention: bool = False) -> None:
        self.effects.append(Say(heading=heading, text=text, mention=mention))

    def reply(self, text: str) -> None:
        self.effects.append(Reply(text=text))

    def note(self, notices: Iterable[str], aloud: bool = True) -> None:
        """Each notice is kept and said once."""
        for notice in notices:
            if notice not in self.thread.notices:
                self.thread.notices += (notice,)
                if aloud:
                    self.say("Notice", notice)

    def put(self, item: _Item) -> _Item:
        """In place of the one with its id, or else at the end."""
        thread = self.thread
        if isinstance(item, Turn):
            thread.work.turns = _with(thread.turns, item)
        elif isinstance(item, Step):
            thread.plan.steps = _with(thread.plan.steps, item)
        elif isinstance(item, Post):
            thread.discussion.posts = _with(thread.posts, item)
        else:
            thread.evidence.actions = _with(thread.evidence.actions, item)
        return item

    def add_turn(self, seat: str, task: Task, subject: str = "") -> Turn:
        work, number = self.thread.work, max(self.thread.discussion.round, 1)
        work.turns_made += 1
        turn = Turn(id=f"t{work.turns_made}", seat=seat, task=task, subject=subject, round=number)
        return self.put(turn)

    def add_action(self, action: Action) -> Action:
        return self.put(action.but(id=f"A{len(self.thread.evidence.actions) + 1}"))

    def requeue(self, turn: Turn) -> None:
        self.put(turn.but(status="queued", run=turn.run + 1))

    def drop_turn(self, turn: Turn, is_posted: bool = False) -> None:
        """Its cost is kept, here or in its post."""
        work = self.thread.work
        work.turns = tuple(other for other in work.turns if other.id != turn.id)
        if turn.usage and not is_posted:
            work.spent += (Spent(seat=turn.seat, task=turn.task, usage=turn.usage),)
        self._abandon(self.thread.actions_of(turn))

    def new_post(
        self, turn: Turn, prose: Prose, kind: Literal["turn", "answer", "question", "missing"]
    ) -> Post:
        """With an id for itself and for each claim. It is stored by `put`."""
        discussion, seat = self.thread.discussion, self.thread.bench.seat(turn.seat)
        discussion.posts_made += 1
        sentences = []
        for sentence in prose.sentences:
            if sentence.mark != "remark":
                discussion.claims_made += 1
                sentence = sentence.but(id=f"K{discussion.claims_made}")
            sentences.append(sentence)
        return Post(
            id=f"p{discussion.posts_made}",
            seat=seat.name,
            role=seat.role,
            round=turn.round,
            kind=kind,
            asked=turn.asked,
            at=self.at,
            usage=turn.usage or Usage(model=seat.model.label),
            blocks=prose.blocks,
            sentences=tuple(sentences),
            saw=tuple(e.name for e in turn.entries if e.kind == "post"),
            is_private=any(entry.is_private for entry in turn.entries),
            discarded=turn.discarded,
            stage="written" if prose.has_content else "checked",
        )

    def remember(self, post: Post, entries: tuple[Entry, ...]) -> None:
        """The reply goes by its post's name, so that its author is not shown that as well."""
        own = (entry.but(name=post.id) if entry.kind == "said" else entry for entry in entries[-1:])
        self.thread.work.memories |= {post.seat: (*entries[:-1], *own)}

    def report_missing(self, turn: Turn, reason: str, by_owner: bool = False) -> None:
        self.drop_turn(turn, is_posted=True)
        post = self.new_post(turn, Prose.remark(f"This turn is missing: {reason}."), "missing")
        self.put(post.but(failure="" if by_owner else reason))

    def fail(self, reason: str) -> None:
        """Finished turns stay, and unfinished ones wait for a retry."""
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

    def _abandon(self, actions: Iterable[Action]) -> None:
        for action in actions:
            if action.status in ("due", "asking"):
                self.put(action.but(status="done", outcome="Not done, since the work was stopped."))


def _with(items: tuple[_Item, ...], item: _Item) -> tuple[_Item, ...]:
    return tuple(({other.id: other for other in items} | {item.id: item}).values())
