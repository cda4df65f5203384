"""Gathering alone: the plan and the passages for a question, with no discussion.

It steps the same core as a thread does, but in the caller's process and without Ray, since one
model takes every turn. Nothing goes into the store, so an interrupted run starts again.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import closing

from moot.client.encoders import fetch_encoders
from moot.config.panel import Ask, Panel
from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.step import new_thread, step
from moot.deliberation.thread import Thread
from moot.errors import MootError, explain
from moot.grounding.gatherer import Gatherer
from moot.grounding.web.fetch import Fetcher
from moot.models.files.progress import Report
from moot.models.loader import Loader, ModelLoader, cores
from moot.models.request import Model
from moot.prompts.briefing import assign
from moot.prompts.drafts import write_draft

_DOING = {"plan": "planning", "read": "reading for"}


def gather_thread(
    panel: Panel,
    ask: Ask,
    report: Report,
    say: Callable[[str], None] = lambda _: None,
    loader: Loader | None = None,
) -> Thread:
    """A thread of the bench's editor alone, taken as far as the end of its research."""
    brief, bench = panel.prepare(ask, "terminal")
    loader = loader or ModelLoader(panel.settings.engine)
    loader.measure(bench.editor.model, report)
    fetch_encoders(panel.settings, report, checking=False)
    threads = panel.settings.engine.threads or cores()
    gatherer = Gatherer(panel.places, panel.settings, Fetcher(panel.settings.web), threads)
    now = time.time()
    thread = new_thread(secrets.token_hex(3), brief, bench.but(seats=(bench.editor,)), now)
    thread, _ = step(thread, events.Opened(at=now))
    with closing(loader.load(bench.editor.model, 1)) as model:
        while thread.state == "grounding":
            job = wanted_jobs(thread)[0]
            try:
                event = _do(job, thread, gatherer, model, say)
            except MootError as error:
                event = events.JobFailed(at=time.time(), key=job.key, reason=str(error))
            except ConnectionError as error:
                event = events.TurnCrashed(at=time.time(), key=job.key, reason=explain(error))
            thread, _ = step(thread, event)
    if thread.state == "failed":
        raise MootError(thread.reason)
    return thread


def _do(
    job: Job, thread: Thread, gatherer: Gatherer, model: Model, say: Callable[[str], None]
) -> events.JobEvent:
    if job.kind != "turn":
        return gatherer.do(job, thread, say)
    turn = next(turn for turn in thread.turns if turn.id == job.subject)
    say(f"{_DOING[turn.purpose]} {turn.subject}".strip())
    draft = write_draft(model, assign(thread, turn), lambda *_: None)
    return events.Drafted(at=time.time(), key=job.key, draft=draft)
