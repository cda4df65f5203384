"""Gathering alone: the plan and the passages for a question, with no discussion.

It steps the same core as a thread does, but in the caller's process and without Ray, since one
model takes every turn. Nothing goes into the store, so an interrupted run starts again.
"""

import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from moot.client.encoders import fetch_encoders
from moot.client.side_by_side import side_by_side
from moot.config.panel import Ask, Panel
from moot.config.ray_config import RayConfig
from moot.config.recipients import recipient_notices
from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.flow import NO_SOURCES
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.passages import most_useful
from moot.deliberation.research import MACHINE_BLOCK_IS
from moot.deliberation.step import new_thread, step
from moot.deliberation.thread import Thread
from moot.errors import MootError, explain
from moot.grounding.gatherer import Gatherer
from moot.grounding.web.fetch import Fetcher
from moot.models.capacity import cores
from moot.models.files.progress import Report
from moot.models.loader import Loader, ModelLoader
from moot.models.request import WAITING, Model
from moot.models.time_shares import TimeShares
from moot.paths import Places, private_directory, write_atomically
from moot.store.snapshots import run_directory
from moot.tasks.desk import Desk
from moot.tasks.table import perform

_DOING = {"plan": "planning", "read": "reading for"}
_MARK = "gathered.txt"
_KEPT_DAYS = 7


def gather_thread(
    panel: Panel,
    ask: Ask,
    report: Report,
    say: Callable[[str], None] = lambda _: None,
    loader: Loader | None = None,
) -> Thread:
    """A thread of the bench's editor alone, taken as far as the end of its research.

    `say` is told what is being done, again at each token. It may raise to stop the run.
    """
    brief, bench = panel.prepare(ask, "terminal")
    loader, now = loader or ModelLoader(panel.settings.engine), time.time()
    thread = new_thread(secrets.token_hex(3), brief, bench.but(seats=(bench.editor,)), now)
    thread.plan.reads_every_step = True
    try:
        footprint = loader.measure(bench.editor.model, report)
        width = min(footprint.batch * footprint.width, panel.settings.engine.max_parallel)
        fetch_encoders(panel.settings, report, checking=False)
        for notice in (*recipient_notices([bench.editor], RayConfig()), *brief.search_notices):
            report(notice, 0, 0)
        with closing(loader.load(bench.editor.model, 1)) as model, _snapshots(panel.places, thread):
            thread = _research(panel, step(thread, events.Opened(at=now))[0], model, width, say)
    except OSError as error:
        raise MootError(explain(error)) from error
    thread.notices = _notices(thread)
    return thread


def _research(
    panel: Panel, thread: Thread, model: Model, width: int, say: Callable[[str], None]
) -> Thread:
    engine = panel.settings.engine
    fetcher = Fetcher(panel.settings.web)
    gatherer = Gatherer(panel.places, panel.settings, fetcher, engine.threads or cores())
    shares = TimeShares()
    try:
        while thread.state == "grounding":
            jobs = _next_jobs(thread, width)
            if jobs[0].kind == "turn" and engine.max_loaded is not None:
                gatherer.unload()
            work = [partial(_do, job, thread, gatherer, model, shares) for job in jobs]
            for event in side_by_side(work, say):
                thread, _ = step(thread, event)
    finally:
        gatherer.unload()
    if thread.state == "failed":
        raise MootError(thread.reason)
    return thread


def _next_jobs(thread: Thread, width: int) -> list[Job]:
    """Searches go first, until there are as many steps to read as the model takes at once."""
    jobs = wanted_jobs(thread)
    turns = [job for job in jobs if job.kind == "turn"][:width]
    errands = [job for job in jobs if job.kind != "turn"]
    return errands[:1] if errands and len(turns) < width else turns


def _do(
    job: Job,
    thread: Thread,
    gatherer: Gatherer,
    model: Model,
    shares: TimeShares,
    say: Callable[[str], None],
) -> events.JobEvent:
    try:
        if job.kind != "turn":
            return gatherer.do(job, thread, say)
        turn = next(turn for turn in thread.turns if turn.id == job.subject)
        say(doing := f"{_DOING[turn.task]} {turn.subject}".strip())

        def watch(now: str, _: str) -> None:
            say(f"{doing}, {now}" if now.startswith(WAITING) else doing)

        with shares.turn() as own_part:
            event = perform(Desk(thread, turn, model, watch))
            return event.but(at=time.time(), key=job.key, usage=own_part(event.usage))
    except MootError as error:
        return events.JobFailed(at=time.time(), key=job.key, reason=str(error))
    except ConnectionError as error:
        # A search has no turn to redo, and would be asked for again without end.
        if job.kind != "turn" or isinstance(error, BrokenPipeError):
            raise
        return events.TurnCrashed(at=time.time(), key=job.key, reason=str(error).rstrip("."))


@contextmanager
def _snapshots(places: Places, thread: Thread) -> Iterator[None]:
    """The result names its snapshots, but no stored thread owns them, so they expire."""
    for mark in places.runs.glob(f"*/{_MARK}"):
        with suppress(OSError):  # another run may be clearing up too
            if time.time() - mark.stat().st_mtime > _KEPT_DAYS * 86400:
                shutil.rmtree(mark.parent)
    private_directory(places.runs)
    directory = private_directory(run_directory(places, thread))
    try:
        words = f"Snapshots of `moot gather`. A later one deletes them after {_KEPT_DAYS} days.\n"
        write_atomically(directory / _MARK, words)
        yield
    except BaseException:
        shutil.rmtree(directory, ignore_errors=True)
        raise


def _notices(thread: Thread) -> tuple[str, ...]:
    """Less those about a discussion, and with what a conclusion would have added."""
    notices = [n for n in thread.notices if n != NO_SOURCES and not n.startswith(MACHINE_BLOCK_IS)]
    if not most_useful(thread, thread.steps, 1):
        notices.append("No passage was found.")
    return tuple(notices)
