"""The arms of the speed benchmark that run moot itself."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import closing
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any

import yaml

from benchmarks.pauses import Pauses
from benchmarks.process_memory import sampled_memory, tree_bytes
from benchmarks.speed_loops import BareLoop, Evaluation
from benchmarks.speed_workload import (
    QUESTION,
    SEATS,
    RecordingLoader,
    Taken,
    Turn,
    Workload,
    identities,
    write_page,
)
from moot.client.session import POLL_SECONDS, Session
from moot.config.panel import Ask, Panel
from moot.deliberation.effects import Job
from moot.deliberation.step import new_thread
from moot.deliberation.thread import Thread
from moot.evidence.records import Sentence
from moot.models.files.header import memory_need
from moot.models.llama.context import Context
from moot.models.llama.local import prompt_pieces
from moot.models.loader import ModelLoader
from moot.models.request import Prompt
from moot.models.template import ChatTemplate
from moot.records import Record

_CHARACTERS_PER_TOKEN = 4.2
_WITHOUT_CHECKS = {"notes": {"embedding_model": "", "reranker": ""}, "checker": {"languages": []}}
_SWAP_SECONDS = 5
"""A pause within a swap would let a virtual machine's host take back the memory just freed."""


class PanelRun(Record):
    start_up_seconds: float
    """Until the first model begins to load: Ray, the actors, and ranking by keywords."""
    seconds: float
    """From then until the thread is ready."""
    load_seconds: float
    turn_seconds: tuple[float, ...]
    bare_flash: tuple[Evaluation, ...]
    bare_plain: tuple[Evaluation, ...]
    """The same turns in a bare loop, with each kind of attention."""
    evidence_tokens: int
    post_tokens: float
    """The mean length of a post, as later turns read it."""
    turns: tuple[Turn, ...]
    thread: Thread


class CheckingRun(Record):
    grounding_seconds: float
    checking_seconds: float
    claims_checked: int


class MemoryRun(Record):
    workload: Workload
    model_bytes: int
    peaks: tuple[int, ...]
    """For each thread."""


def run_panel(workload: Workload, work: Path) -> PanelRun:
    """Without the ranking and checking models, which would compete for the same cores.

    A shared host's speed drifts by more than the difference that is to be measured. So after
    each turn all of moot is suspended, and the bare loops repeat that turn.
    """
    panel = _new_panel(workload, work, "moot", _WITHOUT_CHECKS)
    recorder, pauses = _recorder(panel, workload), Pauses()
    turns: list[Turn] = []
    bare_flash: list[Evaluation] = []
    bare_plain: list[Evaluation] = []
    repeated_up_to = 0
    with (
        closing(Context(Path(workload.model), 512, 1, 0)) as tokeniser,
        closing(BareLoop(workload, flash=True)) as flash,
        closing(BareLoop(workload, flash=False)) as plain,
        Session(panel, recorder) as session,
    ):

        def repeat_turns(older_than: float = _SWAP_SECONDS) -> None:
            nonlocal repeated_up_to
            log = recorder.log.stat() if recorder.log.exists() else None
            if log and log.st_size > repeated_up_to and time.time() - log.st_mtime >= older_than:
                with pauses.of_children():
                    repeated_up_to = log.st_size
                    for taken in recorder.turns(after=len(turns)):
                        turns.append(_as_tokens(taken, tokeniser))
                        bare_plain.append(plain.repeat(turns[-1]))
                        bare_flash.append(flash.repeat(turns[-1]))

        started = time.time()
        thread = _see_through(session, QUESTION, workload, work, repeat_turns)
        ended = time.time()
        repeat_turns(older_than=0)
        taken = recorder.turns()
        evidence, *posts, _ = max((_pieces(turn, tokeniser) for turn in taken), key=len)
    shutil.rmtree(panel.places.cache, ignore_errors=True)
    return PanelRun(
        start_up_seconds=taken[0].started - started,
        seconds=pauses.running(taken[0].started, ended),
        load_seconds=sum(pauses.running(t.started, t.started + t.load_seconds) for t in taken),
        turn_seconds=tuple(pauses.running(t.started + t.load_seconds, t.ended) for t in taken),
        bare_flash=tuple(bare_flash),
        bare_plain=tuple(bare_plain),
        evidence_tokens=len(evidence),
        post_tokens=mean(map(len, posts)),
        turns=tuple(
            turn.but(stage=_stage(thread, record))
            for turn, record in zip(turns, taken, strict=True)
        ),
        thread=thread,
    )


def run_checking(workload: Workload, work: Path, thread: Thread) -> CheckingRun:
    """The shipped ranking and checking models on the timed thread, loading them included."""
    from moot.checking.examiner import Examiner
    from moot.grounding.gatherer import Gatherer
    from moot.grounding.web.fetch import Fetcher

    panel = _new_panel(workload, work, "checking", {})
    parts = (panel.places, panel.settings, Fetcher(panel.settings.web), workload.threads)
    started = time.perf_counter()
    gatherer, unread = (
        Gatherer(*parts),
        new_thread(thread.id, thread.brief, thread.bench, thread.created_at),
    )
    gatherer.do(Job(thread=thread.id, kind="ground"), unread, lambda _: None)
    for step in thread.steps:
        gatherer.do(Job(thread=thread.id, kind="search", subject=step.id), thread, lambda _: None)
    gatherer.unload()
    grounded = time.perf_counter()
    examiner = Examiner(*parts)
    sentences: list[Sentence] = []
    for post in thread.posts:
        # With one model at a time, the checker makes way for the next seat after each post.
        examiner.unload()
        sentences += examiner.support(thread, post)
    examiner.conflicts(thread)
    examiner.disputes(thread)
    return CheckingRun(
        grounding_seconds=grounded - started,
        checking_seconds=time.perf_counter() - grounded,
        claims_checked=sum(bool(s.support and s.support.checked) for s in sentences),
    )


def run_memory(workload: Workload, work: Path, count: int) -> MemoryRun:
    """Threads one after another on one Ray, with the shipped ranking and checking models."""
    panel = _new_panel(workload, work, "memory", {})
    peaks = []
    with Session(panel, _recorder(panel, workload)) as session:
        for number in range(1, count + 1):
            with sampled_memory(lambda: tree_bytes(os.getpid())) as samples:
                # A new question, or the thread would find all its state saved.
                _see_through(session, f"Part {number}: {QUESTION}", workload, work)
            peaks.append(max(samples))
    shutil.rmtree(panel.places.cache, ignore_errors=True)
    need = memory_need(Path(workload.model), workload.context)
    return MemoryRun(workload=workload, model_bytes=need, peaks=tuple(peaks))


def _new_panel(workload: Workload, work: Path, name: str, settings: dict[str, Any]) -> Panel:
    """With a home and a cache of its own, so that it starts with no saved state."""
    home = work / f"home-of-{name}"
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    os.environ.update(MOOT_HOME=str(home), MOOT_CACHE=str(home / "cache"))
    # Ray's workers must find the recording loader.
    search_path = [str(Path(__file__).resolve().parents[1]), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
    models = {
        f"identity-{number}": {"source": str(path), "context": workload.context, "gpu_layers": 0}
        for number, path in identities(Path(workload.model), work / "identities").items()
    }
    bench = {
        "seats": [{"role": seat, "model": f"identity-{n}"} for seat, n in SEATS.items()],
        "post_tokens": workload.post_tokens,
        "evidence_characters": round(workload.evidence_tokens * _CHARACTERS_PER_TOKEN),
        "thinking_tokens": 0,
        "lookups": 0,
    }
    engine = {"max_loaded": 1, "threads": workload.threads}
    config = {"models": models, "benches": {"speed": bench}, "engine": engine, **settings}
    (home / "config.yaml").write_text(yaml.safe_dump(config))
    return Panel.from_options(bench="speed", web=False)


def _recorder(panel: Panel, workload: Workload) -> RecordingLoader:
    log = panel.places.state / "turns.jsonl"
    return RecordingLoader(ModelLoader(panel.settings.engine), workload.post_tokens, log)


def _see_through(
    session: Session,
    question: str,
    workload: Workload,
    work: Path,
    meanwhile: Callable[[], None] = lambda: None,
) -> Thread:
    sources = (str(write_page(work)),)
    ask = Ask(question=question, rounds=workload.rounds, sources=sources, context=False)
    thread_id = session.open(ask).id
    while session.has_work():
        session.keep_going()
        meanwhile()
        time.sleep(POLL_SECONDS)
    session.wait(thread_id)
    thread = session.store.thread(thread_id)
    if thread.conclusion is None:
        raise RuntimeError(f"The thread ended as {thread.state}: {thread.reason}")
    return thread


def pieces_of(prompt: Prompt, tokeniser: Context) -> list[list[int]]:
    vocabulary = tokeniser.vocabulary
    bos, eos = vocabulary.text([vocabulary.bos]), vocabulary.text([vocabulary.eos])
    frame = ChatTemplate(tokeniser.chat_template or "", bos, eos).frame(False, prompt.today)
    return prompt_pieces(prompt, frame, vocabulary)


def _pieces(taken: Taken, tokeniser: Context) -> list[list[int]]:
    """A turn's prompt, tokenised afterwards so that recording costs the seats nothing."""
    pieces = pieces_of(taken.prompt, tokeniser)
    if sum(map(len, pieces)) != taken.usage.prompt_tokens:
        raise RuntimeError("The recorded prompt is not the one that the seat read.")
    return pieces


def _as_tokens(taken: Taken, tokeniser: Context) -> Turn:
    *shared, tail = _pieces(taken, tokeniser)
    return Turn(
        source=taken.source,
        shared=tuple(chain(*shared)),
        tail=tuple(tail),
        written=taken.usage.completion_tokens,
        sampled=taken.sampled,
        batches=taken.batches,
        evaluated=taken.usage.evaluated_tokens,
    )


def _stage(thread: Thread, turn: Taken) -> str:
    """Turns run one at a time, so the next post is of this turn's round."""
    if turn.ended <= dict(thread.history)["discussing"]:
        return "research"
    post = next((post for post in thread.posts if post.at >= turn.ended), None)
    return f"round {post.round}" if post and post.role != "editor" else "conclusion"
