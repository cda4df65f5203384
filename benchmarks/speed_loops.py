"""The arms of the speed benchmark that repeat moot's turns without moot. Each returns seconds."""

import time
from collections.abc import Sequence
from contextlib import closing
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import Any

from llama_cpp import Llama

from benchmarks.llama_server import llama_server, loopback_session
from benchmarks.speed_workload import Turn, Workload


def plain_loop(turns: Sequence[Turn], workload: Workload, tuned: bool) -> float:
    """Load the turn's model, read its prompt, and write as many tokens as moot did."""
    settings = _moots_settings(workload) if tuned else {}
    started = time.perf_counter()
    for turn in turns:
        with closing(
            Llama(turn.source, n_ctx=workload.context, verbose=False, **settings)
        ) as model:
            # `generate` goes on past an end token.
            list(islice(model.generate([*turn.shared, *turn.tail, *turn.pushed]), turn.sampled))
    return time.perf_counter() - started


def server_loop(turns: Sequence[Turn], workload: Workload, program: str) -> float:
    """The server is restarted whenever the model changes, and keeps its cache until then."""
    started = time.perf_counter()
    for source, run in groupby(turns, key=lambda turn: turn.source):
        server = llama_server(program, Path(source), workload.context, workload.threads)
        with server as address, loopback_session() as session:
            for turn in run:
                prompt, count = [*turn.shared, *turn.tail, *turn.pushed], max(turn.sampled, 1)
                body = {"prompt": prompt, "n_predict": count, "ignore_eos": True}
                reply = session.post(f"{address}/completion", json=body).json()
                if reply.get("tokens_predicted") != count:
                    raise RuntimeError(f"llama-server did not write {count} tokens: {reply}")
    return time.perf_counter() - started


def bare_loop(turns: Sequence[Turn], workload: Workload) -> float:
    """Only evaluation, of the floor's tokens and the output's, each at its true depth.

    Nothing is loaded, saved or sampled.
    """
    settings = _moots_settings(workload)
    with closing(Llama(workload.model, n_ctx=workload.context, verbose=False, **settings)) as model:
        model.eval(turns[0].tail)
        started = time.perf_counter()
        for source in dict.fromkeys(turn.source for turn in turns):
            known = 0
            for turn in (turn for turn in turns if turn.source == source):
                model.n_tokens = min(known, len(turn.shared))
                model.eval([*turn.shared[known:], *turn.tail, *turn.pushed])
                known = len(turn.shared)
                for token in islice(cycle(turn.tail), turn.sampled):
                    model.eval([token])
        return time.perf_counter() - started


def _moots_settings(workload: Workload) -> dict[str, Any]:
    threads = workload.threads
    return {"n_threads": threads, "n_threads_batch": threads, "flash_attn": True}
