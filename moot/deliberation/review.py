"""Approval and rejection, which only the command line can cause."""

import hashlib

from moot.deliberation import events
from moot.deliberation.change import Change
from moot.deliberation.closing import Gate, Verdict
from moot.deliberation.states import allows
from moot.deliberation.thread import Thread
from moot.errors import BlockedError, MootError
from moot.records import Record


class _Approved(Record):
    conclusion_id: str | None
    gate: Gate | None
    verdicts: tuple[Verdict, ...]


def revision(thread: Thread) -> str:
    """Changes whenever anything that the owner approves does. Filed notes name it, so it stays."""
    closing, verdicts = thread.closing, thread.review.verdicts
    approved = _Approved(conclusion_id=closing.conclusion_id, gate=closing.gate, verdicts=verdicts)
    text = approved.model_dump_json(exclude={"verdicts": {"__all__": {"claim_id"}}})
    return hashlib.sha256(text.encode()).hexdigest()[:8]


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
    thread.review.filing = event.filing


def finish_approval(change: Change, event: events.Filed) -> None:
    thread = change.thread
    if thread.review.filing is None or thread.state == "filed":
        return
    thread.review.filing = thread.review.filing.but(commit=event.commit)
    change.close("approve")
    change.say("Filed", f"The note is in your vault: `{thread.review.filing.path}`")


def reject(change: Change, event: events.Rejected) -> None:
    thread = change.thread
    if thread.state == "rejected":
        return
    if not allows(thread.state, "reject"):
        raise MootError(f"Thread {thread.id} is {thread.state}, so it has no draft to reject.")
    if thread.review.filing:
        raise MootError(f"An approval was interrupted. Finish it: moot approve {thread.id}")
    change.close("reject", event.reason or "You rejected it.")
    change.say("Rejected", f"Nothing was written to the vault. {thread.reason}")
