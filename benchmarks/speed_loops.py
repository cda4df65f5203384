"""The arms of the speed benchmark that repeat moot's turns without moot."""

import time
from collections.abc import Sequence
from contextlib import closing
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import Any

from llama_cpp import Llama

from benchmarks.llama_server import llama_server, loopback_session
from benchmarks.speed_workload import Turn, Workload
from moot.records import Record


class LoopRun(Record):
    seconds: float
    pushed_seconds: float
    """Of those, for writing as many tokens as moot took in batches and did not sample."""


class Evaluation(Record):
    """The seconds that a bare loop took for a turn."""

    reading: float
    writing: float


def plain_loop(turns: Sequence[Turn], workload: Workload, tuned: bool) -> LoopRun:
    """Load the turn's model, read its prompt, and write as many tokens as moot did."""
    settings = _moots_settings(workload) if tuned else {}
    started, pushed_seconds = time.perf_counter(), 0.0
    for turn in turns:
        with closing(
            Llama(turn.source, n_ctx=workload.context, verbose=False, **settings)
        ) as model:
            # `generate` goes on past an end token, and reads nothing until asked for a token.
            output = model.generate([*turn.shared, *turn.tail])
            list(islice(output, turn.length - turn.pushed))
            pushed_from = time.perf_counter()
            list(islice(output, turn.pushed))
            pushed_seconds += time.perf_counter() - pushed_from
    return LoopRun(seconds=time.perf_counter() - started, pushed_seconds=pushed_seconds)


def server_loop(turns: Sequence[Turn], workload: Workload, program: str) -> LoopRun:
    """The server is restarted whenever the model changes, and keeps its cache until then."""
    started, pushed_seconds = time.perf_counter(), 0.0
    for source, run in groupby(turns, key=lambda turn: turn.source):
        server = llama_server(program, Path(source), workload.context, workload.threads)
        with server as address, loopback_session() as session:
            for turn in run:
                prompt, count = [*turn.shared, *turn.tail], turn.length
                body = {"prompt": prompt, "n_predict": count, "ignore_eos": True}
                reply = session.post(f"{address}/completion", json=body).json()
                if reply.get("tokens_predicted") != count:
                    raise RuntimeError(f"llama-server did not write {count} tokens: {reply}")
                pushed_seconds += reply["timings"]["predicted_ms"] / 1000 * turn.pushed / count
    return LoopRun(seconds=time.perf_counter() - started, pushed_seconds=pushed_seconds)


class BareLoop:
    """Only evaluation, of the floor's tokens and the output's, each at its true depth.

    Nothing is loaded, saved or sampled. One model stands for all five: it goes back to where
    the turn's own model had stopped reading. Output is evaluated in the steps that moot took,
    since no loop can know a token before those that it follows.
    """

    def __init__(self, workload: Workload, flash: bool) -> None:
        settings = _moots_settings(workload)
        if not flash:
            # The size at which plain attention read fastest.
            settings |= {"flash_attn": False, "n_ubatch": 128}
        self._model = Llama(workload.model, n_ctx=workload.context, verbose=False, **settings)
        self._model.eval([0] * self._model.n_batch)  # so that the weights are in memory
        self._known: dict[str, int] = {}

    def repeat(self, turn: Turn) -> Evaluation:
        known = min(self._known.get(turn.source, 0), len(turn.shared))
        self._known[turn.source] = len(turn.shared)
        started = time.perf_counter()
        self._model.n_tokens = known
        self._model.eval([*turn.shared[known:], *turn.tail])
        read = time.perf_counter()
        for size in turn.batches:
            self._model.eval(list(islice(cycle(turn.tail), size)))
        return Evaluation(reading=read - started, writing=time.perf_counter() - read)

    def close(self) -> None:
        self._model.close()


def _moots_settings(workload: Workload) -> dict[str, Any]:
    threads = workload.threads
    return {"n_threads": threads, "n_threads_batch": threads, "flash_attn": True}
