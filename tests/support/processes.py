"""Running the real command and the real service, and finding their processes."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from moot.cli.service import run_service
from moot.config.panel import Panel

MOOT = [sys.executable, "-m", "moot"]
CHECKOUT = str(Path(__file__).resolve().parents[2])


def moot(*arguments, stdin="", timeout=600, prefix=()):
    command = [*prefix, *MOOT, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=timeout)


def start_moot(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background job ignores Ctrl-C, and its children would too.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.default_int_handler)
    return subprocess.Popen([*MOOT, *map(str, arguments)], text=True, **(pipes | options))


def wait_until(condition, timeout=180):
    """For what another process does, which gives no event to wait on."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def ray_processes(home):
    """Every live process that the host of this home started, however it was orphaned."""
    scratch = (home / "supervisor.lock").read_text() if (home / "supervisor.lock").exists() else ""
    found = []
    for process in psutil.process_iter() if scratch else ():
        with suppress(psutil.Error):
            if process.cwd().startswith(scratch) and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def actors(home, class_name):
    found = []
    for process in ray_processes(home):
        with suppress(psutil.Error):
            if " ".join(process.cmdline()).startswith(f"ray::{class_name}"):
                found.append(process)
    return found


def let_workers_import_tests():
    os.environ["PYTHONPATH"] = CHECKOUT


@contextmanager
def service(loader, **options):
    """`moot serve` in a thread of this process, with real Ray actors and the given loader."""
    let_workers_import_tests()
    stop, failures = threading.Event(), []

    def serve():
        try:
            run_service(Panel.from_options(**options), loader, stop, print, lambda *_: None)
        except BaseException as error:
            failures.append(error)

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        if failures:
            raise failures[0]
