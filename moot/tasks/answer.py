"""A seat's answer to the owner's direct question."""

from moot.deliberation.events import Replied
from moot.tasks.desk import Desk
from moot.tasks.drafting import draft
from moot.tasks.layout import owner
from moot.tasks.loop import research
from moot.tasks.memory import Memory


def perform(desk: Desk) -> Replied:
    def finish(memory: Memory) -> Replied:
        words = desk.thread.bench.post_tokens // 3
        return draft(desk, memory, "Answer that directly.", words).but(must_cite=False)

    return research(desk, f"The owner asks you:\n{owner(desk.turn.asked)}", finish)
