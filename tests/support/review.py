"""For tests of review and storage: drafts to judge, the command, git, and other processes."""

import contextlib
import functools
import io
import multiprocessing
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from moot.cli.main import main
from moot.paths import Places
from moot.store.store import Store
from tests.support.rig import Rig

TIMEOUT = 180

# LMDB does not survive a plain fork, and a fresh interpreter for each child would be slow.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__, "moot.vault.filing", "moot.channels.terminal"])


def settle(rig):
    """Waits until the supervisor's background thread writes no run directory."""
    rig.supervisor._writer.submit(lambda: None).result()


def ask_and_settle(home, **options):
    rig = Rig(home)
    thread = rig.ask(**options)
    settle(rig)
    return thread


@functools.cache
def _ready_thread():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ):
        os.environ["MOOT_HOME"] = f"{folder}/home"
        return ask_and_settle(Path(folder, "home"), rounds=1)


def ready_thread(title="Harbour depth", vault="", **fields):
    """A copy of one thread that really ran, for tests that need only its result."""
    thread = _ready_thread().model_copy(deep=True, update=fields)
    thread.brief = thread.brief.but(title=title, vault=str(vault))
    return thread


def blocked(thread, failure="The link https://example.org/gone is missing (404)."):
    thread = thread.model_copy(deep=True, update={"state": "blocked", "reason": failure})
    thread.closing.gate = thread.gate.but(passed=False, failures=(failure,))
    return thread


def store():
    return Store(Places.from_environment())


def stored(thread):
    store().write(lambda transaction: transaction.put_thread(thread))
    return thread


@dataclass
class Outcome:
    status: int
    out: str
    err: str


def moot(*arguments, stdin=""):
    """The real entry point, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.multiple(sys, argv=["moot", *map(str, arguments)], stdin=io.StringIO(stdin)),
        mock.patch("signal.signal"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as ending:
            return Outcome(ending.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command returned without a status")


def git(folder, *arguments):
    command = ["git", "-C", str(folder), "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.rstrip("\n")


class Child:
    """A function of an importable module, run in a process group of its own."""

    def __init__(self, function, *arguments):
        self._results, sender = PROCESSES.Pipe(duplex=False)
        self.process = PROCESSES.Process(
            target=_run_child, args=(dict(os.environ), sender, function, arguments), daemon=True
        )
        self.process.start()
        sender.close()

    def result(self):
        """None if it died."""
        assert self._results.poll(TIMEOUT), "the child process is stuck"
        with self._results:
            try:
                return self._results.recv()
            except EOFError:
                return None
            finally:
                self.process.join(TIMEOUT)


def _run_child(environment, sender, function, arguments):
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    sender.send(function(*arguments))
