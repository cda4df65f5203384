"""Keeping a session going for a caller that looks in only now and then."""

import threading
from typing import Self

from moot.client.session import POLL_SECONDS, Session
from moot.config.panel import Ask
from moot.deliberation.states import WORKING
from moot.deliberation.thread import Thread
from moot.errors import MootError, explain


class Background:
    """Its methods may be called from any thread."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._worker = threading.Thread(target=self._run, name="moot-session", daemon=True)
        self._trouble = ""

    def __enter__(self) -> Self:
        self._worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._worker.join()

    def open(self, ask: Ask) -> Thread:
        """Returns at once. A seat fetches its own model, if that is absent."""
        with self._lock:
            self._trouble = ""
            return self._session.open(ask)

    def attend(self, thread_id: str) -> Thread:
        """The thread as it stands. An interrupted one is carried on, unless an owner steers it.

        Raises MootError, once, if the panel has stopped. It is then started again.
        """
        with self._lock:
            thread = self._session.store.thread(thread_id)
            if thread.state in WORKING and not thread.brief.hold:
                self._session.watch(thread_id)
                trouble, self._trouble = self._trouble, ""
                if trouble:
                    raise MootError(f"{trouble} No finished turn is lost. Poll again to retry.")
            return thread

    def _run(self) -> None:
        while not self._stop.wait(POLL_SECONDS):
            with self._lock:
                try:
                    self._tend()
                except (MootError, OSError) as error:
                    self._trouble = explain(error)

    def _tend(self) -> None:
        if not self._trouble and self._session.has_work():
            self._session.keep_going()
        else:
            # A client may stay connected for days, and models should not fill memory meanwhile.
            self._session.stop_hosting()
