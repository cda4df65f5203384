"""A real bridge between the Zulip stand-in and a supervisor that lives in memory."""

import threading
from concurrent.futures import Future

from moot.channels.zulip.bridge import Bridge
from moot.paths import Places
from moot.store.messages import Outgoing


class Killed(BaseException):
    """Stands for SIGKILL: nothing catches it, and nothing more is committed."""


class Office:
    """A SupervisorLink and a Feed. `/research T` opens a thread, and everything is acknowledged."""

    def __init__(self):
        self.changed = threading.Condition()
        self.entries, self.received, self.deliveries, self.running = [], [], [], []
        self.values = {}
        self.heard_until = 0.0
        self.away = False
        self.poison = None
        self.commits = 0
        self.kill_at = None
        """The number of the commit that the process dies just before."""
        self.dead = False

    def post(self, body, **fields):
        with self.changed:
            defaults = {"channel": "zulip", "thread": None, "heading": "moot"}
            defaults["is_private"] = bool(fields.get("thread"))
            entry = Outgoing(seq=len(self.entries) + 1, body=body, **defaults | fields)
            self.entries.append(entry)
            return entry

    def wait_until(self, condition):
        with self.changed:
            assert self.changed.wait_for(condition, 20)

    def receive(self, message):
        with self.changed:
            self._answer()
            if message.text == self.poison:
                raise ValueError("unlucky text")
            if any(message.id == each.id for each in self.received):
                return
            self._commit()
            self.received.append(message)
            thread = message.thread
            if message.text.startswith("/research "):
                thread = f"t{sum(bool(each.opened_by) for each in self.entries) + 1}"
                title = message.text.removeprefix("/research ")
                self.post("Opened.", thread=thread, title=title, opened_by=message.id)
            reply = {"reply_to": message.id, "is_private": bool(message.thread)}
            self.post(f"Got {message.text[:40]}.", thread=thread, **reply)

    def delivered(self, seq):
        with self.changed:
            self._answer()
            self._commit()
            self.deliveries.append(seq)

    def caught_up(self, channel, until):
        assert channel == "zulip"
        with self.changed:
            self._answer()
            self.heard_until = until
            self.changed.notify_all()

    def progress(self):
        self._answer()
        return self.running

    def feed(self, after, limit=100):
        with self.changed:
            return self.entries[after : after + limit]

    def recall(self, key):
        with self.changed:
            return self.values.get(key)

    def remember(self, values):
        assert all(key.startswith("zulip:") and len(key.encode()) <= 400 for key in values)
        with self.changed:
            self._commit()
            self.values.update(values)

    def _answer(self):
        if self.away:
            raise ConnectionError("the supervisor is restarting")

    def _commit(self):
        self.commits += 1
        self.changed.notify_all()
        if self.dead or self.commits == self.kill_at:
            self.dead = True
            raise Killed


class Running:
    """A bridge on a thread of its own. `outcome` is what `run` returns or raises."""

    def __init__(self, settings, office):
        self.outcome = Future()
        self._stop = threading.Event()
        bridge = Bridge(settings, office, office, Places.from_environment())
        threading.Thread(target=self._run, args=(bridge,)).start()

    def stop(self):
        self._stop.set()
        return self.outcome.exception(20)

    def _run(self, bridge):
        try:
            self.outcome.set_result(bridge.run(self._stop))
        except BaseException as error:
            self.outcome.set_exception(error)
