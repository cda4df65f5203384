"""The Zulip service: one supervisor for every open thread, until it is told to stop."""

import threading
import time
from collections.abc import Callable

from moot.auditing.schedule import is_due, recheck_and_tell
from moot.channels.zulip.api import UnavailableError
from moot.channels.zulip.bridge import connect
from moot.client.session import Session
from moot.cluster.launch import Host
from moot.config.panel import Panel
from moot.errors import MootError, explain
from moot.models.files.progress import Report
from moot.models.loader import Loader
from moot.paths import try_lock
from moot.store.store import Store

_LOOK_SECONDS = 0.2


def run_service(
    panel: Panel, loader: Loader, stop: threading.Event, say: Callable[[str], None], report: Report
) -> None:
    lock = try_lock(panel.places.state / "serve.lock")
    if lock is None:
        raise MootError(
            f"`moot serve` is running already for {panel.places.state}. Stop that one first, or "
            "give this one its own MOOT_HOME."
        )
    with lock, Session(panel, loader) as session:
        bench = panel.roster.bench(panel.bench, model=panel.model)
        try:
            connect(panel.settings.zulip, session.store)
        except UnavailableError as error:
            say(f"{error} moot keeps trying.")
        session.fetch_models(bench, report)
        said: set[str] = set()
        rechecking = threading.Thread()

        def say_once(text: str) -> None:
            if text not in said:
                said.add(text)
                say(text)

        while not stop.wait(_LOOK_SECONDS):
            host = session.host = session.host or Host.start(
                panel, loader, serving=True, zulip=True
            )
            if host is None:
                say_once("Another moot command is running the panel. The service starts after it.")
                continue
            if failure := host.failure():
                raise MootError(failure)
            say_once(
                f"Serving the Zulip stream “{panel.settings.zulip.intake}” with bench {bench.name}."
            )
            if host.dashboard:
                say_once(host.how_to_log_in)
            if host.trouble:
                say_once(f"{host.trouble} moot waits, and keeps trying.")
            elif not rechecking.is_alive() and _is_time_to_recheck(panel, session.store):
                work = (panel, session.store, say)
                rechecking = threading.Thread(target=_recheck, args=work, daemon=True)
                rechecking.start()


def _is_time_to_recheck(panel: Panel, store: Store) -> bool:
    """Only while no seat is at work, since the checker's model needs memory too."""
    if not is_due(panel, store, time.time()):
        return False
    return all(job.kind == "timer" for job in store.read(lambda stored: stored.jobs()))


def _recheck(panel: Panel, store: Store, say: Callable[[str], None]) -> None:
    try:
        recheck_and_tell(panel, store)
    except (MootError, OSError) as error:
        say(f"Filed notes were not rechecked. {explain(error)}")
