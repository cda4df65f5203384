"""What the seats looked up, as Markdown."""

from moot.deliberation.effects import Say
from moot.deliberation.evidence import Action
from moot.deliberation.flow import duration
from moot.deliberation.thread import Thread
from moot.render.inert import code, inert
from moot.text.words import shorten


def action_line(action: Action) -> str:
    why = f" ({shorten(action.reason, 120).rstrip('.')})" if action.reason else ""
    return f"**{action.id}** {inert(f'{action.summary}{why}')} → {inert(action.outcome)}"


def asking_for_leave(thread: Thread, action: Action) -> Say:
    """The whole of what would be sent is shown, since leave is given for exactly that."""
    arguments = action.input
    outgoing = arguments.get("query") or arguments.get("source") or action.summary
    verb = "search the web for" if action.name == "search" else "fetch"
    choices = (f"/allow {action.id}", f"/refuse {action.id}")
    text = (
        f"{action.seat} has seen private text, and wants to {verb} {code(outgoing)}\n\n"
        f"Type `{choices[0]}` or `{choices[1]}`. After {duration(thread.brief.answer_seconds)} it "
        "goes on without."
    )
    return Say(heading="May this leave your machine?", text=text, mention=True, choices=choices)
