"""Rechecking filed notes now and then while the service runs, and telling only of changes."""

import hashlib
import time
from collections.abc import Callable, Sequence

from moot.auditing.filed_claims import FiledNote, filed_notes
from moot.auditing.judges import EncoderJudge
from moot.auditing.recheck import RecheckedClaim, recheck_notes
from moot.checking.support import checker_for
from moot.config.panel import Panel
from moot.grounding.web.fetch import Reach
from moot.render.inert import code, inert
from moot.render.markdown import bullets
from moot.store.messages import Outgoing
from moot.store.store import Store, Transaction
from moot.text.words import shorten

_LAST_RUN = "recheck:at"
_DAY = 24 * 3600
_HEADINGS = {
    "holds": "Holds again",
    "reworded": "Reworded, and still supported",
    "unsupported": "No longer supported",
    "unread": "Its source is gone",
}


def is_due(panel: Panel, store: Store, now: float) -> bool:
    days = panel.settings.recheck_days
    return days is not None and abs(now - float(store.recall(_LAST_RUN) or 0)) >= days * _DAY


def recheck_and_tell(panel: Panel, store: Store, clock: Callable[[], float] = time.time) -> None:
    """What was told is stored with the telling, so a crash neither loses nor repeats it."""
    checker, reach = checker_for(panel.settings), Reach(web=panel.web)
    try:
        for note in filed_notes(store, (), panel.vault, only_there=False):
            rows = list(recheck_notes([note], panel.settings, reach, EncoderJudge(checker)))
            _tell_of_changes(store, note, rows)
    finally:
        store.remember({_LAST_RUN: repr(clock())})
        checker.unload()


def _tell_of_changes(store: Store, note: FiledNote, rows: Sequence[RecheckedClaim]) -> None:
    # A refusal or an outage says nothing about a page.
    known = (row for row in rows if row.verdict != "unread" or row.is_missing)
    states = {_key(row): (row, None if row.verdict == "holds" else _state(row)) for row in known}
    changed = {key: pair for key, pair in states.items() if store.recall(key) != pair[1]}
    if not changed:
        return
    lines = bullets(_line(row) for row, _ in changed.values())
    news = Outgoing(
        seq=0,
        channel="zulip",
        # Only a thread that was asked in Zulip has a place there.
        thread=note.thread_id if note.thread and note.thread.brief.channel == "zulip" else None,
        title=note.thread.title if note.thread else note.path.stem,
        heading="The sources of a filed note have changed",
        body=f"{code(str(note.path))} was not edited.\n\n{lines}",
        mention=any(row.is_lost for row, _ in changed.values()),
    )

    def tell(transaction: Transaction) -> None:
        transaction.announce(news)
        transaction.remember({key: state for key, (_, state) in changed.items()})

    store.write(tell)


def _key(row: RecheckedClaim) -> str:
    return f"recheck:{row.thread}:{_digest(row.claim)}"


def _state(row: RecheckedClaim) -> str:
    return _digest(f"{row.verdict} {row.now}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _line(row: RecheckedClaim) -> str:
    lines = [f"**{_HEADINGS[row.verdict]}:** {inert(row.claim)}", inert(row.reason)]
    if row.verdict != "holds":
        lines += [
            f"{when}: “{inert(shorten(said, 400))}”"
            for when, said in (("Was", row.was), ("Now", row.now))
            if said
        ]
    return "  \n".join(filter(None, lines))
