"""Reading scans and photos in the background, so that no question waits for them."""

import logging
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from time import monotonic

_log = logging.getLogger(__name__)

Job = tuple[Path, str]
"""A folder, and the path of a note in it."""


class OcrQueue:
    """Its thread ends with the process. What it has read is kept, and the next one goes on."""

    def __init__(self, read: Callable[[Job, bool], bool]) -> None:
        """`read(job, is_awaited)` stores some more of a note, and says whether more is left."""
        self._read: Callable[[Job, bool], bool] | None = read
        self._changed = threading.Condition()
        self._jobs: dict[Job, None] = {}
        self._done = self._waiters = 0
        self._is_running = False

    def add(self, jobs: Iterable[Job], first: bool = False) -> None:
        with self._changed:
            added = dict.fromkeys(jobs)
            self._jobs = added | self._jobs if first else self._jobs | added

    def run(
        self,
        seconds: float,
        progress: Callable[[int, int], None],
        awaited: Iterable[Job] | None = None,
    ) -> None:
        """Start, and wait so long at most for these notes, or for all. `progress` counts files."""
        end, wanted, shown = monotonic() + seconds, None if awaited is None else set(awaited), None
        with self._changed:
            if self._jobs and not self._is_running:
                self._is_running, self._done = True, 0
                threading.Thread(target=self._work, name="moot-ocr", daemon=True).start()
            self._waiters += 1
            try:
                while (
                    self._jobs if wanted is None else wanted & self._jobs.keys()
                ) and monotonic() < end:
                    if shown != (shown := (self._done, self._done + len(self._jobs))):
                        progress(*shown)
                    self._changed.wait(min(end - monotonic(), 1))
            finally:
                self._waiters -= 1
            if shown and not self._jobs:
                progress(self._done, self._done)

    def stop(self) -> None:
        """It does not wait for the note in hand."""
        with self._changed:
            self._jobs, self._read = {}, None

    def _work(self) -> None:
        while True:
            with self._changed:
                if (job := next(iter(self._jobs), None)) is None or not (read := self._read):
                    self._is_running = False
                    return
                is_awaited = self._waiters > 0
            has_more = False
            try:
                has_more = read(job, is_awaited)
            except Exception as error:  # The other notes are read all the same.
                _log.warning("OCR of %s was not stored: %s", job[1], error)
            finally:
                with self._changed:
                    # A book goes to the back after each part, so that receipts do not wait for it.
                    if self._jobs.pop(job, True) is None and has_more:
                        self._jobs[job] = None
                    self._done += not has_more
                    self._changed.notify_all()
