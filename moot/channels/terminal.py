"""A thread in the terminal: who is speaking, text as it is written, and each finished post."""

import os
import sys
import threading
import time
import uuid
from collections import deque
from contextlib import ExitStack

from rich.console import Console
from rich.live import Live
from rich.rule import Rule
from rich.text import Text

from moot.channels.terminal_console import plain
from moot.channels.terminal_live import LiveView
from moot.channels.terminal_markdown import print_body
from moot.client.session import POLL_SECONDS, Session
from moot.deliberation.states import WORKING
from moot.dispatch.commands import Approve, Claims, Conclude, Decide
from moot.dispatch.dispatcher import MAX_MESSAGE
from moot.dispatch.parsing import parse
from moot.models.request import WAITING
from moot.render.announce import GATE_HEADINGS
from moot.store.messages import Incoming, Outgoing
from moot.store.presence import read_progress
from moot.text.controls import escape_controls, escaped_output


def print_markdown(console: Console, heading: str, body: str, style: str = "cyan") -> None:
    """A pipe gets the Markdown itself, as does a terminal that has no styles."""
    if console.is_terminal and not console.is_dumb_terminal:
        console.print(Rule(plain(heading, f"bold {style}"), align="left", style=f"dim {style}"))
        print_body(console, escape_controls(body))
    else:
        print(escape_controls(f"## {heading}\n\n{body}\n"), file=console.file, flush=True)


class Terminal:
    def __init__(self, session: Session, console: Console, thread_id: str | None) -> None:
        self._session, self._console = session, console
        self.thread_id = thread_id
        self._lines: deque[str | None] = deque()
        """What was typed, and None once input has ended."""
        self._listening = False
        self._view = LiveView(console, session.store)
        self._dashboard: str | None = None
        self._last_line = ""

    def listen(self) -> None:
        """Take chat commands from standard input."""
        self._listening = True
        reader = threading.Thread(target=self._read_lines, daemon=True)
        reader.start()
        reader.join(POLL_SECONDS)  # long enough to read a script to its end

    def follow(self, until_review: bool) -> None:
        """Until the draft is ready, or else until input has ended and only timers are left."""
        if self.thread_id:
            for entry in self._session.catch_up(self._session.store.thread(self.thread_id)):
                self._print(entry, until_review)
        # A live region would write over what the owner is typing.
        is_live = self._console.is_terminal and not (self._listening and sys.stdin.isatty())
        live = Live(console=self._console, auto_refresh=False, transient=True)
        with ExitStack() as stack:
            if is_live:
                stack.enter_context(live)
                stack.enter_context(escaped_output())  # the live region takes the streams over
            while not self._step(until_review):
                self._show_progress(live if is_live else None)
                time.sleep(POLL_SECONDS)

    def _step(self, until_review: bool) -> bool:
        session = self._session
        while self._lines and not self._must_wait():
            self._take(self._lines.popleft())
        is_idle = not session.has_work(timers_too=False)
        is_done = is_idle and not self._listening
        if until_review and self.thread_id and not self._lines and not session.has_work():
            is_done |= session.store.thread(self.thread_id).state not in WORKING
        for entry in session.news():
            self._print(entry, until_review)
        if not is_done:
            session.keep_going()
        if session.host and session.host.dashboard not in (None, self._dashboard):
            self._dashboard = session.host.dashboard
            self._console.print(Text(f"{session.host.how_to_log_in}\n", "dim"), soft_wrap=True)
        return is_done

    def _must_wait(self) -> bool:
        """A script's `/conclude` or `/claims` is meant for when the panel has got that far."""
        line = self._lines[0]
        is_script = self._lines[-1] is None and not sys.stdin.isatty()
        if line is None or not is_script or not self._session.has_work(timers_too=False):
            return False
        return isinstance(parse(line, ()), (Conclude, Claims, Decide, Approve))

    def _take(self, line: str | None) -> None:
        if line is None:
            self._listening = False
            return
        message = Incoming(
            id=f"terminal:{uuid.uuid4()}", channel="terminal", text=line, thread=self.thread_id
        )
        if opened := self._session.dispatcher.receive(message):
            self.thread_id = opened.id
            self._session.watch(opened.id)

    def _print(self, entry: Outgoing, until_review: bool) -> None:
        # `ask` prints the gate's findings itself, with the conclusion, on standard output.
        if until_review and entry.heading in GATE_HEADINGS.values():
            return
        style = "yellow" if entry.mention else "green" if entry.reply_to else "cyan"
        print_markdown(self._console, entry.heading, entry.body, style)

    def _show_progress(self, live: Live | None) -> None:
        session = self._session
        busy = self.thread_id and session.has_work(timers_too=False)
        progress = read_progress(session.panel.places, self.thread_id or "") if busy else None
        waiting = "Starting the panel" if session.host else "Waiting in the running panel's queue"
        line = progress.line if progress else waiting if busy else ""
        if live:
            turns = progress.turns if progress else ()
            view = self._view.of(self.thread_id, line, turns) if self.thread_id and line else ""
            live.update(view, refresh=True)
        elif progress:
            # A log gets one line for each speaker or step, without the running counts.
            stage = line.partition(":")[0]
            wait = next((t.doing for t in progress.turns[:1] if t.doing.startswith(WAITING)), "")
            speaker = f"{stage}: {progress.seat} is {wait or 'speaking'}"
            line = speaker if progress.seat else line.partition(",")[0]
            if line != self._last_line:
                self._last_line = line
                print(f"… {line}", file=sys.stderr, flush=True)

    def _read_lines(self) -> None:
        """A line that ends in a backslash goes on in the next."""
        pending = ""
        # Not sys.stdin: a thread that holds its lock would crash the interpreter at exit.
        stream = os.fdopen(os.dup(0), encoding="utf-8-sig", errors="replace")
        while line := stream.readline(MAX_MESSAGE):
            # The dispatcher refuses what is too long, and need not be handed all of it.
            pending = pending[: MAX_MESSAGE + 1] + line.rstrip("\n")
            if len(line) == MAX_MESSAGE and not line.endswith("\n"):
                continue
            if pending.endswith("\\"):
                pending = pending[:-1] + "\n"
                continue
            if pending.strip():
                self._lines.append(pending)
            pending = ""
        self._lines.extend([pending, None] if pending.strip() else [None])
