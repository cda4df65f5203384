"""Starting and stopping the host process, of which each home has at most one."""

import contextlib
import json
import logging
import math
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import psutil

from moot.cluster.startup import ray_environment, token_file
from moot.config.panel import Panel
from moot.config.ray_config import RayConfig, load_ray_config
from moot.models.loader import Loader
from moot.paths import RAY_SCRATCH, private_directory, try_lock, write_atomically

_log = logging.getLogger(__name__)
_TRIES, _SLOW_SECONDS = 5, 30


@dataclass(frozen=True)
class Launch:
    panel: Panel
    loader: Loader
    ray: RayConfig
    scratch: Path
    serving: bool
    zulip: bool


def kill_descendants(pid: int) -> list[psutil.Process]:
    try:
        descendants = psutil.Process(pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []
    for process in descendants:
        with contextlib.suppress(psutil.Error):
            process.kill()
    return descendants


class Host:
    """Ray lives in a process of its own, so that it can be ended at once at any moment, and so
    that its HOME, signal handlers and output never touch the caller's."""

    @classmethod
    def start(
        cls, panel: Panel, loader: Loader, serving: bool = False, zulip: bool = False
    ) -> "Host | None":
        """None if this home has a supervisor already."""
        lock = try_lock(panel.places.supervisor_lock)
        try:
            return cls(panel, loader, serving, zulip, lock) if lock else None
        except BaseException:
            if lock:
                lock.close()
            raise

    def __init__(
        self, panel: Panel, loader: Loader, serving: bool, zulip: bool, lock: IO[str]
    ) -> None:
        config = load_ray_config(panel.places, panel.project)
        self._environment = ray_environment(panel.places, config)
        write_atomically(panel.places.running_ray_config, config.model_dump_json())
        self.dashboard: str | None = None
        self._token_file = token_file(panel.places, config)
        self.log = private_directory(panel.places.logs) / "host.log"
        self.trouble = ""
        self._lock, self._places, self._tries = lock, panel.places, 0
        if self.log.exists():
            self.log.replace(self.log.with_suffix(".previous.log"))
        self.log.touch(mode=0o600)
        self._begin(Launch(panel, loader, config, self._new_scratch(), serving, zulip))

    def _begin(self, launch: Launch) -> None:
        self._launch, self._tries = launch, self._tries + 1
        self._reports: dict[str, str] = {}
        self._slow_at = time.monotonic() + _SLOW_SECONDS
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "moot.actors.host"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self._environment,
                cwd=launch.scratch,
                start_new_session=True,
                pass_fds=[self._lock.fileno()],
            )
        assert self._process.stdin is not None
        self._process.stdin.write(pickle.dumps(launch))
        self._process.stdin.flush()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def _is_up(self) -> bool:
        """The host reports its dashboard, or that it has none, as soon as Ray runs."""
        return "dashboard" in self._reports

    @property
    def how_to_log_in(self) -> str:
        return f"Ray dashboard: {self.dashboard} (to log in, paste the token in {self._token_file})"

    def failure(self) -> str | None:
        """Why the host ended, if it has. A Ray that did not come up is started again instead.

        Some of the time limits that Ray sets its own processes cannot be raised.
        """
        if self._process.poll() is None:
            if not self._is_up and time.monotonic() > self._slow_at:
                self._slow_at = math.inf
                _log.warning("Ray is slow to start, as on a busy machine. moot is waiting for it.")
            return None
        self._listener.join(1)
        if "error" in self._reports:
            return self._reports["error"]
        cause = f" ({self._reports['crash']})" if "crash" in self._reports else ""
        if self._is_up:
            return f"The panel's process ended unexpectedly{cause}. Its log is {self.log}."
        if self._tries == _TRIES:
            return (
                f"Ray did not start in {_TRIES} tries{cause}. If the machine is very busy, try "
                f"again later. The log is {self.log}."
            )
        _log.warning(
            f"Ray did not start, as can happen on a busy machine. Trying again without its "
            f"dashboard ({self._tries + 1} of {_TRIES})."
        )
        self._end()
        lighter = self._launch.ray.but(dashboard=False)
        self._begin(replace(self._launch, ray=lighter, scratch=self._new_scratch()))
        return None

    def stop(self) -> None:
        self._end()
        self._lock.close()

    def _end(self) -> None:
        victims = kill_descendants(self.pid) if self._process.poll() is None else []
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()
        assert self._process.stdin is not None
        self._process.stdin.close()
        for victim in victims:
            _await_death(victim)
        shutil.rmtree(self._launch.scratch, ignore_errors=True)

    def _new_scratch(self) -> Path:
        """Ray's sockets need a short path. The lock file names it, for tidying after a crash."""
        if earlier := self._places.ray_scratch():
            shutil.rmtree(earlier, ignore_errors=True)
        parent = tempfile.gettempdir() if len(tempfile.gettempdir()) < 16 else "/tmp"
        scratch = tempfile.mkdtemp(prefix=RAY_SCRATCH, dir=parent)
        self._lock.seek(0)
        self._lock.truncate()
        self._lock.write(scratch)
        self._lock.flush()
        return Path(scratch)

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                self._reports |= json.loads(line)
                self.dashboard = self._reports.get("dashboard")
                self.trouble = self._reports.get("trouble", "")


def _await_death(process: psutil.Process) -> None:
    """Reaping an orphan is init's business, so a zombie counts as gone."""
    for _ in range(100):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return
            process.wait(0.02)
            return
        except psutil.TimeoutExpired:
            continue
        except psutil.NoSuchProcess:
            return
