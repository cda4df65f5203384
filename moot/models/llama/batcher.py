"""Computing the next tokens of several turns in one batch.

Each turn is led by its own thread, which blocks whenever it needs logits. One more thread does all
the computing: OpenMP keeps a team for each thread that has computed, and once they outnumber the
cores, writing slows.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from moot.models.llama.context import Context
from moot.models.llama.reader import Opening, Reader
from moot.models.llama.slot import Drafter, Slot
from moot.models.request import Cancelled

SWITCH_DEPTH, SWITCH_AFTER = 1024, 16
"""Changing to plain attention costs about what it saves on some tens of tokens. So it waits until
a sequence is this long, and the model has written this much and is likely to write more."""
_LOOK_SECONDS = 0.2


@dataclass(eq=False)
class _Turn:
    opening: Opening
    watch: Callable[[str], None]
    opened: Future[tuple[Slot, int]] = field(default_factory=Future)
    step: Future[None] | None = None
    """While it waits for logits."""
    is_over: bool = False


class Batcher:
    """Prompts are read as they come, so that all who can will write together afterwards."""

    def __init__(self, context: Context, reader: Reader, drafter: Drafter | None) -> None:
        self._context, self._reader, self._drafter = context, reader, drafter
        self._changed = threading.Condition()
        self._queue: list[_Turn] = []
        self._reading: _Turn | None = None
        self._writing: dict[_Turn, Slot] = {}
        self._is_closed = False
        self._may_read = True
        self._may_switch = True
        self._reads = self._steps = 0
        """Signs of life, for the turns that wait."""
        self._thread = threading.Thread(target=self._run, name="llama.cpp", daemon=True)
        self._thread.start()

    @contextmanager
    def turn(self, opening: Opening, watch: Callable[[str], None]) -> Iterator[tuple[Slot, int]]:
        """A slot at the end of the prompt, and how many of its tokens needed no reading.

        `watch` is told `reading` or `waiting`, on this thread, as long as the model makes progress.
        It may raise.
        """
        turn = _Turn(opening, watch)
        watch("waiting" if self._writing or self._reading else "reading")
        try:
            with self._changed:
                self._queue.append(turn)
                self._changed.notify()
            self._wait(turn, turn.opened, lambda: self._reads + self._steps)
            yield turn.opened.result()
        finally:
            with self._changed:
                turn.is_over = True
                self._changed.notify()

    def close(self) -> None:
        """For when no turn runs."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()

    def _catch_up(self, turn: _Turn) -> None:
        with self._changed:
            step = turn.step = Future()
            if all(other.step for other in self._writing):
                self._changed.notify()
        self._wait(turn, step, lambda: self._reads)
        step.result()

    def _wait(self, turn: _Turn, future: Future[Any], progress: Callable[[], int]) -> None:
        seen = progress()
        while not wait([future], _LOOK_SECONDS).done:
            if seen != (seen := progress()):
                turn.watch("reading" if turn is self._reading else "waiting")

    def _run(self) -> None:
        while True:
            with self._changed:
                work = self._changed.wait_for(self._next_work)
            if self._is_closed or work is None:
                return
            work()

    def _next_work(self) -> Callable[[], None] | None:
        self._queue = [turn for turn in self._queue if not turn.is_over]
        for turn in [turn for turn in self._writing if turn.is_over]:
            self._reader.release(self._writing.pop(turn))
        if self._is_closed:
            return lambda: None
        if self._queue and self._has_room_for(self._queue[0]):
            return partial(self._open, self._queue.pop(0))
        if self._writing and all(turn.step for turn in self._writing):
            return self._step
        return None

    def _has_room_for(self, turn: _Turn) -> bool:
        has_slot = self._may_read and len(self._writing) < self._context.slots
        return not self._writing or (has_slot and self._reader.has_room_for(turn.opening))

    def _open(self, turn: _Turn) -> None:
        def watch() -> None:
            self._reads += 1
            if turn.is_over:
                raise Cancelled

        free = set(range(self._context.slots)) - {slot.number for slot in self._writing.values()}
        slot = Slot(self._context, min(free), partial(self._catch_up, turn))
        self._reading, self._may_switch = turn, True
        try:
            if not self._writing:
                self._context.clear()
            # Saved state is flash attention's. If that cannot be had now, the others end first.
            self._may_read = self._context.change_attention(flash=True)
            known = self._reader.read(slot, turn.opening, watch) if self._may_read else None
        except BaseException as error:
            self._reader.release(slot)
            turn.opened.set_exception(error)
            return
        finally:
            self._reading = None
        with self._changed:
            if known is None:
                self._queue.insert(0, turn)
            else:
                self._writing[turn] = slot
                turn.opened.set_result((slot, known))

    def _step(self) -> None:
        slots, error = list(self._writing.values()), None
        try:
            if self._may_switch and self._is_worth_switching():
                self._may_switch = False
                self._context.change_attention(flash=False)
            # Guesses and other turns would use the same spare computing.
            Slot.compute(slots, self._drafter if len(slots) == 1 else None)
        except BaseException as raised:
            error = raised
        self._steps += 1
        with self._changed:
            for turn in self._writing:
                step, turn.step = turn.step, None
                assert step is not None
                if error:
                    step.set_exception(error)
                else:
                    step.set_result(None)

    def _is_worth_switching(self) -> bool:
        written = (len(slot.tokens) - len(t.opening.tokens) for t, slot in self._writing.items())
        depth = max(len(slot.tokens) for slot in self._writing.values())
        return depth >= SWITCH_DEPTH and min(written) >= SWITCH_AFTER
