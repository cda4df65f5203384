"""The loop that any seat runs before it writes: check the budget, ask, and yield the choice.

The core commits each choice and its results, and then hands the turn out again, so a crash or a
word from the owner falls between two actions.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from operator import or_
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from moot.actions import ACTIONS
from moot.actions.base import Choice
from moot.deliberation.events import ActionsChosen, Replied
from moot.deliberation.evidence import Action
from moot.deliberation.plan import Step
from moot.tasks.briefing import brief, sources_named
from moot.tasks.desk import Desk, UnreadableError
from moot.tasks.memory import Memory
from moot.text.words import counted

_AT_ONCE, _TOKENS_EACH = 6, 150
_LIKE_AN_EXPERT = """\
Before you write, look up what you still need, as an expert would:
- The passages so far are a sample. For a total, a count or a full list, get every row or note.
- Check that what the question takes for granted is true.
- Look for a later document that changes an earlier one, and for the warning beside a command.
- Choose `write` as soon as you have enough, or once you have looked in vain."""
_WEB_FIRST = (
    "Do first what you need of the web, and keep the owner's personal details out of any query. "
    "You will be shown the owner's notes once you choose `write` or an action on them, and can go "
    "on from there, but then nothing more goes to the web without the owner's leave."
)
_NO_WEB = "The web cannot be searched."
_WEB_BY_LEAVE = "You have seen private matter, so using the web needs the owner's leave."


class Ask(Choice):
    """Put one question to the owner, if nobody else can know the answer."""

    action: Literal["ask"] = "ask"
    question: str = Field(min_length=1)

    @property
    def summary(self) -> str:
        return f"ask the owner “{self.question}”"


class Write(Choice):
    """Stop looking. You will then be asked for your text."""

    action: Literal["write"] = "write"

    @property
    def summary(self) -> str:
        return "write"


def research(
    desk: Desk,
    goal: str,
    finish: Callable[[Memory], Replied],
    steps: Sequence[Step] | None = None,
    may_act: bool = True,
) -> Replied:
    """The seat's next actions or, once it has done with them, what `finish` has it write."""
    thread, turn, memory = desk.thread, desk.turn, Memory(desk)
    left = thread.actions_left(turn) if may_act and not turn.is_writing else 0
    steps = thread.steps if steps is None else steps
    is_public = left > 0 and _is_web_free(desk, memory, steps) and not memory.has("notes opened")
    holds_back = brief(desk, memory, steps, is_public)
    if memory.has("question"):
        memory.tell(goal, f"goal of {turn.id}")
    if left <= 0:
        return finish(memory)
    memory.tell(f"{_LIKE_AN_EXPERT}\n{sources_named(thread)}".strip(), "method")
    for advice in filter(None, (_about_the_web(desk, memory), _WEB_FIRST * holds_back)):
        memory.tell(advice, once=advice)
    memory.tell(f"You have {counted(left, 'action')} left.")
    may_ask = "ask_owner" in desk.seat.tools and turn.task != "answer"
    budget = desk.budget(_TOKENS_EACH * min(left + 1, _AT_ONCE), thought=1 / 2)
    try:
        reply: Any = memory.decide(_next_actions(may_ask), budget)
    except UnreadableError as error:
        desk.notices.append(f"{turn.seat} chose no readable action, and writes now: {error}.")
        return ActionsChosen(entries=memory.entries, actions=(), is_writing=True)
    chosen: list[Choice] = reply.actions
    is_writing = any(isinstance(choice, Write) for choice in chosen)
    if is_writing and holds_back:
        memory.tell("Here is what the owner's notes have.", "notes opened")
    actions = tuple(map(_stored, chosen))
    return ActionsChosen(
        entries=memory.entries, actions=actions, is_writing=is_writing and not holds_back
    )


def _is_web_free(desk: Desk, memory: Memory, steps: Sequence[Step]) -> bool:
    """Whether the seat has a use of the web that the sight of a note would cost it."""
    thread = desk.thread
    has_links = thread.evidence.links and not thread.plan.is_personal
    has_web = "web" in desk.seat.tools and (thread.evidence.reaches_web or has_links)
    is_private = all(step.is_private for step in steps) or memory.is_private
    is_private |= any(post.is_private for post in thread.published_for(desk.turn))
    is_private |= any(action.is_private for action in thread.actions_of(desk.turn))
    return bool(has_web) and not (is_private or thread.brief.trusts_queries)


def _about_the_web(desk: Desk, memory: Memory) -> str:
    thread = desk.thread
    if not ("web" in desk.seat.tools and thread.evidence.reaches_web):
        return _NO_WEB
    return _WEB_BY_LEAVE * (memory.is_private and not thread.brief.trusts_queries)


@cache
def _next_actions(may_ask: bool) -> type[BaseModel]:
    kinds: list[Any] = [*ACTIONS.values(), *[Ask] * may_ask, Write]
    one: Any = reduce(or_, kinds)
    actions = Field(min_length=1, max_length=_AT_ONCE, description="Several are done at once.")
    return create_model("NextActions", actions=(list[one], actions))


def _stored(choice: Choice) -> Action:
    arguments = choice.model_dump_json(exclude={"action", "reason"})
    return Action(
        id="", name=choice.action, arguments=arguments, summary=choice.summary, reason=choice.reason
    )
