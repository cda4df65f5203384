"""The foot of the terminal while a thread runs: each seat's words as they come, and the wait."""

import math
import time
from collections.abc import Sequence

from rich.console import Console, Group, RenderableType
from rich.spinner import Spinner
from rich.text import Text

from moot.channels.terminal_console import plain
from moot.client.time_left import Paces, like_threads, seconds_left
from moot.deliberation.thread import Thread
from moot.store.messages import RunningTurn
from moot.store.store import Store
from moot.text.words import counted

_MOST_LINES = 8
_MARGIN = "  ┊ "
"""Before every line of a draft, so that none can pass for a post, or for moot's own words."""


class LiveView:
    def __init__(self, console: Console, store: Store) -> None:
        self._console, self._store = console, store
        self._spinner, self._paces = Spinner("dots", style="cyan"), Paces()
        self._version = -1
        self._thread: Thread | None = None
        self._earlier: list[Thread] = []

    def of(self, thread_id: str, line: str, turns: Sequence[RunningTurn]) -> RenderableType:
        now = time.monotonic()
        self._paces.watch(turns, now)
        self._spinner.update(text=plain(line, "bold"))
        rows = [Text(f"  {wait}", "dim")] if (wait := self._wait(thread_id)) else []
        speaking = [turn for turn in turns if turn.text.strip()]
        # A live region that is taller than the screen cannot be taken back.
        room = (self._console.height - 4) // max(len(speaking), 1) - 1
        for turn in speaking:
            rows.append(_heading(turn, self._paces.most_seconds_left(turn, now)))
            rows += self._last_lines(turn.text, min(room, _MOST_LINES))
        for row in rows:
            row.truncate(self._console.width, overflow="ellipsis")
        return Group(self._spinner, *rows[: max(self._console.height - 3, 0)])

    def _last_lines(self, text: str, count: int) -> list[Text]:
        width = max(self._console.width - len(_MARGIN), 1)
        # Whole, so that a line breaks in the same place each time.
        lines = [line for line in plain(text).wrap(self._console, width) if line.plain.strip()]
        return [Text(_MARGIN + line.plain, "dim") for line in lines[-count:]] if count > 0 else []

    def _wait(self, thread_id: str) -> str:
        version, known = self._store.database.version(), self._thread
        if known is None or known.id != thread_id or version != self._version:
            self._version, self._thread = version, self._store.thread(thread_id)
        assert self._thread is not None
        if known is None or known.id != thread_id:
            self._earlier = like_threads(self._store, self._thread)
        return wait_in_words(self._thread, seconds_left(self._thread, self._earlier, time.time()))


def wait_in_words(thread: Thread, estimates: Sequence[float]) -> str:
    if not estimates:
        return ""
    span = " to ".join(dict.fromkeys(map(_roughly, (min(estimates), max(estimates)))))
    holds = thread.brief.hold and not thread.bench.is_solo
    is_to_hold = holds and thread.state in ("grounding", "discussing")
    start = "from the end of the research " if thread.state == "grounding" else ""
    goal = "the hold" if is_to_hold else "the result"
    return f"About {span} {start}to {goal}, going by {counted(len(estimates), 'earlier thread')}"


def _heading(turn: RunningTurn, most_seconds: float | None) -> Text:
    limit = f" · at this pace, {_roughly(most_seconds)} at most" if most_seconds else ""
    return Text.assemble(plain(f"  {turn.seat} · draft, not checked", "yellow"), (limit, "dim"))


def _roughly(seconds: float) -> str:
    return f"{math.ceil(seconds / 10) * 10} s" if seconds <= 90 else f"{round(seconds / 60)} min"
