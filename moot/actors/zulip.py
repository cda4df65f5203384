"""The actor that turns Zulip messages into messages to the supervisor, and posts the feed."""

import threading
from typing import Any

import ray

from moot.actors.remote import SUPERVISOR
from moot.channels.zulip.bridge import Bridge
from moot.config.panel import Panel
from moot.store.messages import Incoming, Progress
from moot.store.store import Store

_TIMEOUT = 30


class RemoteSupervisor:
    """Finds the supervisor by name, and again after it has been replaced."""

    def __init__(self) -> None:
        self._supervisor: Any = None

    def receive(self, message: Incoming) -> None:
        self._call("receive", message)

    def delivered(self, seq: int) -> None:
        self._call("delivered", seq)

    def caught_up(self, channel: str, until: float) -> None:
        self._call("caught_up", channel, until)

    def progress(self) -> list[Progress]:
        return list(self._call("progress"))

    def _call(self, method: str, *args: Any) -> Any:
        supervisor, self._supervisor = self._supervisor or ray.get_actor(SUPERVISOR), None
        call = getattr(supervisor, method).options(enable_task_events=False)
        result = ray.get(call.remote(*args), timeout=_TIMEOUT)
        self._supervisor = supervisor
        return result


class ZulipActor:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel

    def run(self) -> None:
        settings, places = self._panel.settings.zulip, self._panel.places
        bridge = Bridge(settings, RemoteSupervisor(), Store(places), places)
        bridge.run(threading.Event())
