"""What the owner did to shape a thread."""

from collections.abc import Callable

from moot.deliberation.thread import Thread
from moot.render.inert import inert
from moot.text.logins import without_logins


def steering_lines(thread: Thread, name_source: Callable[[str], str] = inert) -> list[str]:
    """`name_source` gives the Markdown for a path or an address."""
    asked: dict[str, dict[str, None]] = {}
    for post in thread.posts:
        if post.asked:
            asked.setdefault(post.asked, {})[post.seat] = None
    dropped = [step for step in thread.plan.steps if step.status == "dropped"]
    return [
        *(f"**Said:** {inert(remark)}" for remark in thread.discussion.remarks),
        *(
            f"**Brief for round {n}:** {inert(text)}"
            for n, text in thread.discussion.briefs.items()
        ),
        *(f"**Asked {' and '.join(seats)}:** {inert(text)}" for text, seats in asked.items()),
        *(f"**Added {step.id}:** {inert(step.text)}" for step in thread.added_steps),
        *(f"**Dropped {step.id}:** {inert(step.text)}" for step in dropped),
        *(f"**Gave a source:** {name_source(without_logins(s))}" for s in thread.brief.sources),
    ]
