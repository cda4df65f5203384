"""The process that starts Ray and keeps the supervisor and the Zulip actor alive.

It reads a pickled `Launch` from standard input, reports as lines of JSON on standard output,
and takes all of Ray with it when its standard input closes, however its parent ended.
"""

import json
import logging
import os
import pickle
import shutil
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from typing import Any

from moot.cluster.cpu_policy import wait_for_the_processor
from moot.cluster.launch import Launch, kill_descendants
from moot.cluster.startup import LOG_BYTES, start_ray
from moot.errors import MootError, explain
from moot.text.controls import escaped_output

_log = logging.getLogger(__name__)
_RESTARTS, _WITHIN_SECONDS = 10, 30
_LOOK_SECONDS = 2


@escaped_output()  # its log is read in a terminal
def main() -> None:
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    launch: Launch = pickle.load(sys.stdin.buffer)
    wait_for_the_processor()
    threading.Thread(target=_end_with_parent, args=(launch,), daemon=True).start()

    def report(**message: str | None) -> None:
        print(json.dumps(message), file=reports)

    try:
        report(dashboard=start_ray(launch.ray, launch.scratch))
        _keep_alive(launch, report)
    except Exception as error:
        _log.exception("The host failed")
        report(**{"error" if isinstance(error, MootError) else "crash": explain(error)})
    _end(launch)


def _keep_alive(launch: Launch, report: Callable[..., None]) -> None:
    import ray
    from ray.exceptions import RayError

    from moot.actors.remote import SUPERVISOR, ZULIP, plain_future, spawn
    from moot.actors.supervisor import SupervisorActor

    wanted: dict[str, tuple[type, object]] = {SUPERVISOR: (SupervisorActor, launch)}
    if launch.zulip:
        from moot.actors.zulip import ZulipActor

        wanted[ZULIP] = ZulipActor, launch.panel
    running: dict[str, Any] = {}
    restarts: deque[float] = deque(maxlen=_RESTARTS)
    trouble = ""
    while True:
        for name, (cls, argument) in wanted.items():
            if name in running and running[name][1].done():
                actor, run = running.pop(name)
                error = run.exception()
                if isinstance(error, MootError):
                    raise error
                _log.error("Restarting %s", name, exc_info=error)
                restarts.append(time.monotonic())
                if len(restarts) == _RESTARTS and restarts[-1] - restarts[0] < _WITHIN_SECONDS:
                    raise MootError(f"{name} keeps failing: {explain(error)}")
                ray.kill(actor)
                time.sleep(0.5)
            if name not in running:
                actor = spawn(cls, name, argument)
                running[name] = actor, plain_future(actor.run.remote())
        wait([run for _, run in running.values()], _LOOK_SECONDS, FIRST_COMPLETED)
        if os.fstat(2).st_size > LOG_BYTES:
            os.ftruncate(2, 0)
        try:
            call = running[SUPERVISOR][0].trouble.options(enable_task_events=False)
            now = ray.get(call.remote(), timeout=2)
        except RayError:
            continue
        if now != trouble:
            report(trouble=(trouble := now))


def _end_with_parent(launch: Launch) -> None:
    while os.read(0, 1):
        pass
    _end(launch)


def _end(launch: Launch) -> None:
    # All state is committed at every moment, so there is nothing to shut down gently.
    kill_descendants(os.getpid())
    shutil.rmtree(launch.scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
