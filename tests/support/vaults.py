"""Looking at a vault from outside, and approving in a process that is interrupted."""

import os
import signal
import sys
from pathlib import Path

from tests.support.review import TIMEOUT, git, moot, store


def owners_work(vault):
    """All that an approval must leave as it is."""
    return [
        git(vault, "status", "--porcelain", "--untracked-files=all"),
        git(vault, "diff", "--cached"),
        git(vault, "diff"),
    ]


def assert_filed_once(vault, thread_id, commits=2):
    thread = store().thread(thread_id)
    note = Path(thread.review.filing.path)
    assert thread.state == "filed"
    assert note.read_text() == thread.review.filing.text
    assert list(vault.rglob("20??-*.md")) == [note]
    assert git(vault, "rev-list", "--count", "HEAD") == str(commits)
    assert git(vault, "rev-parse", "HEAD") == thread.review.filing.commit
    assert git(vault, "show", "--name-only", "--format=") == str(note.relative_to(vault))
    return note


def write_hook(vault, name, script):
    hook = vault / ".git" / "hooks" / name
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)
    return hook


def approve_until(event, mention, signal_number, *options):
    """Approves `latest`, and signals itself just before the first such audit event."""
    unsent = [signal_number]

    def watch(name, arguments):
        if unsent and name == event and mention in repr(arguments[:2]):
            signal.raise_signal(unsent.pop())

    sys.addaudithook(watch)
    return approve_as_a_terminal_would(*options)


def approve_as_a_terminal_would(*options):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ["APPROVING_PROCESS"] = str(os.getpid())
    return moot("approve", "latest", "--yes", *options)


def approve_together(barrier, thread_id):
    barrier.wait(TIMEOUT)
    return moot("approve", thread_id, "--yes")
