"""The real supervisor, store, seats and librarian in one process, without Ray."""

import uuid
from concurrent.futures import Future

import yaml

from moot.actors.librarian import Librarian
from moot.actors.model_host import ModelHost
from moot.actors.seat import SeatActor
from moot.config.panel import Ask, Panel
from moot.dispatch.dispatcher import Dispatcher
from moot.scheduling.workers import LIBRARIAN
from moot.store.messages import Incoming
from moot.supervisor import Supervisor
from tests.support.scripted import ScriptedLoader, sensible

QUESTION = "How deep is the harbour at Port Alder?"
FACT = "The harbour at Port Alder is 14 metres deep."
PAGE = f"{FACT} It was dredged in 1987. Ferries leave from the north quay twice a day."

QUICK_CONFIG = {
    "notes": {"embedding_model": "", "reranker": ""},
    "checker": {"languages": []},
    "web": {
        service: {"enabled": False}
        for service in ("wikipedia", "arxiv", "crossref", "europepmc", "stackexchange")
    },
}
"""No search service, and no model for ranking or checking, so that nothing slow is loaded."""


def write_config(home, **settings):
    home.mkdir(parents=True, exist_ok=True)
    (home / "config.yaml").write_text(yaml.safe_dump(QUICK_CONFIG | settings))


def spare_the_dashboard(home):
    """It takes longer to start than the rest of Ray."""
    (home / "ray_config.yaml").write_text("dashboard: false")
    (home / "ray_config.yaml").chmod(0o600)


def write_page(folder, text=PAGE, name="harbour.md"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    return folder / name


def settled(call, *args):
    future = Future()
    try:
        future.set_result(call(*args))
    except Exception as error:
        future.set_exception(error)
    return future


class HostedModel:
    def __init__(self, host, key, share):
        self.notices, self._host, self._turn = [], host, (key, share)

    def room(self, conversation):
        return self._host.room(*self._turn, conversation)

    def complete(self, request, watch):
        return self._host.complete(*self._turn, request)


class InlineWorkers:
    """Does each piece of work at once, in the caller's thread."""

    def __init__(self, panel, loader):
        self._loader, self.seats, self.hosts = loader, {}, {}
        self._specs, self._lessons = {}, {}
        self._librarian = Librarian(panel.places, panel.settings)

    def _seat(self, name):
        return self.seats.setdefault(name, SeatActor(name, self._lessons.get(name, ())))

    def _host(self, name):
        return self.hosts.setdefault(name, ModelHost(name, self._specs[name], self._loader))

    def host_of(self, seat):
        self._specs[name := f"model:{seat.model.label}"] = seat.model
        return name

    def measure(self, host):
        return settled(self._host(host).measure)

    def teach(self, seat, lessons):
        self._lessons[seat] = lessons
        return settled(self._seat(seat).learn, lessons)

    def take_turn(self, host, key, thread, turn, share):
        model = HostedModel(self._host(host), key, share)
        return settled(self._seat(turn.seat).take_turn, thread, turn, model)

    def pulse(self, host):
        return settled(self._host(host).pulse)

    def cancel(self, host, key):
        self._host(host).cancel(key)

    def unload(self, host):
        return settled((self._librarian if host == LIBRARIAN else self._host(host)).unload)

    def kill(self, name):
        self.seats.pop(name, None)
        self.hosts.pop(name, None)

    def dismiss(self):
        self.seats.clear()
        self.hosts.clear()

    def errand(self, job, thread):
        return settled(self._librarian.errand, job, thread)

    def errand_progress(self):
        return settled(self._librarian.progress)

    def count_queue(self, length):
        pass


class Rig:
    """`Rig(home).ask()` gives a stored thread that is ready for review."""

    def __init__(self, home, script=sensible, loader=None, options=None, **settings):
        write_config(home, **settings)
        self.home, self.now = home, 1_800_000_000.0
        self.panel = Panel.from_options(**(options or {}))
        self.loader = loader or ScriptedLoader(script, log=home / "prompts.jsonl")
        self.dispatcher = Dispatcher(self.panel, self._clock)
        self.store = self.dispatcher.store
        self.restart()

    def _clock(self):
        self.now += 0.001
        return self.now

    def restart(self):
        self.workers = InlineWorkers(self.panel, self.loader)
        self.supervisor = Supervisor(self.panel, self.workers, serving=True, clock=self._clock)

    def open(self, question=QUESTION, sources=None, channel="terminal", **options):
        if sources is None:
            sources = [write_page(self.home.parent / "pages")]
        ask = Ask(question=question, sources=tuple(map(str, sources)), **options)
        return self.dispatcher.open(*self.panel.prepare(ask, channel)).id

    def run(self, until=None):
        """Until `until()` holds, or else until only timers are left."""
        for _ in range(5000):
            self.supervisor.tick()
            jobs = self.store.read(lambda transaction: transaction.jobs())
            if until() if until else all(job.kind == "timer" for job in jobs):
                return
        raise AssertionError(f"still waiting, with {jobs}")

    def ask(self, question=QUESTION, sources=None, **options):
        thread_id = self.open(question, sources, **options)
        self.run()
        return self.store.thread(thread_id)

    def say(self, thread_id, text, channel="terminal"):
        """Type a chat message, and return the reply."""
        message = Incoming(id=str(uuid.uuid4()), channel=channel, text=text, thread=thread_id)
        self.dispatcher.receive(message)
        (reply,) = [entry for entry in self.feed() if entry.reply_to == message.id]
        return reply.body

    def feed(self):
        return self.store.feed(0, limit=100_000)
