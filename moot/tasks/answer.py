"""A seat's answer to the owner's direct question."""

from moot.deliberation.events import Replied
from moot.tasks.desk import Desk
from moot.tasks.drafting import draft
from moot.tasks.layout import owner
from moot.tasks.loop import research
from moot.tasks.memory import Memory


def perform(desk: Desk) -> Replied:
    asked = f"The owner asks you:\n{owner(desk.turn.asked)}"

    def finish(memory: Memory) -> Replied:
        words = desk.thread.bench.post_tokens // 3
        # Results and other seats' posts may have come since it was asked.
        if memory.entries[-1].text != asked:
            memory.tell(asked)
        return draft(desk, memory, "Answer that directly.", words).but(must_cite=False)

    return research(desk, asked, finish)
