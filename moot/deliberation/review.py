"""Approval and rejection, which only the command line can cause."""

import hashlib

from moot.deliberation import events
from moot.deliberation.change import Change
from moot.deliberation.states import allows
from moot.deliberation.thread import Thread
from moot.errors import BlockedError, MootError


def revision(thread: Thread) -> str:
    """Changes whenever anything that the owner approves does."""
    approved = thread.model_dump_json(
        include={"conclusion_id", "gate", "verdicts"},
        # Notes filed from stores of format 1 name revisions that were worked out without it.
        exclude={"verdicts": {"__all__": {"claim_id"}}},
    )
    return hashlib.sha256(approved.encode()).hexdigest()[:8]


def require_approvable(thread: Thread, override: str | None) -> None:
    if not allows(thread.state, "approve"):
        raise MootError(f"Thread {thread.id} is {thread.state}, so it has no draft to approve.")
    if thread.state == "blocked" and not (override or "").strip():
        raise BlockedError(
            f"The gate blocked this draft. {thread.reason} Run the gate again with `/retry` in "
            'chat, or file it anyway with --override "your reason".'
        )


def begin_approval(change: Change, event: events.ApprovalBegan) -> None:
    thread = change.thread
    require_approvable(thread, event.filing.override)
    if event.filing.revision != revision(thread):
        raise MootError(
            "The draft changed after it was shown. Nothing was filed: approve it again."
        )
    thread.filing = event.filing


def finish_approval(change: Change, event: events.Filed) -> None:
    thread = change.thread
    if thread.filing is None or thread.state == "filed":
        return
    thread.filing = thread.filing.but(commit=event.commit)
    change.close("approve")
    change.say("Filed", f"The note is in your vault: `{thread.filing.path}`")


def reject(change: Change, event: events.Rejected) -> None:
    thread = change.thread
    if thread.state == "rejected":
        return
    if not allows(thread.state, "reject"):
        raise MootError(f"Thread {thread.id} is {thread.state}, so it has no draft to reject.")
    if thread.filing:
        raise MootError(f"An approval was interrupted. Finish it: moot approve {thread.id}")
    change.close("reject", event.reason or "You rejected it.")
    change.say("Rejected", f"Nothing was written to the vault. {thread.reason}")
