"""The arms of the speed benchmark that time four seats on one model."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from benchmarks import speed_round
from benchmarks.llama_server import llama_server, loopback_session
from benchmarks.process_memory import sampled_memory
from benchmarks.speed_panel import pieces_of
from benchmarks.speed_round import RESEARCHERS, Written, request_of
from benchmarks.speed_workload import Workload
from moot.models.llama.context import Context
from moot.records import Record

RELEASE_1 = "742705ca"
_CHECKOUT = Path(__file__).resolve().parents[1]


class RoundRun(Record):
    tokens_read: int
    tokens_written: int
    writing_seconds: float
    seconds: float
    """From the first turn's start to the last one's end."""
    peak_bytes: int

    @property
    def speed(self) -> float:
        return self.tokens_written / self.writing_seconds


def run_round(workload: Workload, checkout: Path = _CHECKOUT) -> RoundRun:
    command = [sys.executable, "-m", "benchmarks.speed_round", workload.model_dump_json()]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with tempfile.TemporaryDirectory() as home, sampled_memory() as samples:
        subprocess.run([*command, home], cwd=checkout, env=environment, check=True)
        lines = Path(home, speed_round.LOG).read_text().splitlines()
    turns = [Written.model_validate_json(line) for line in lines]
    tokens, seconds = writing(turns)
    return RoundRun(
        tokens_read=sum(turn.usage.evaluated_tokens for turn in turns),
        tokens_written=tokens,
        writing_seconds=seconds,
        seconds=max(t.token_times[-1] for t in turns) - min(t.started for t in turns),
        peak_bytes=max(samples),
    )


def writing(turns: Sequence[Written]) -> tuple[int, float]:
    """The tokens and the seconds of those times in which no turn waits for its first token.

    Turns that come one after another count from their first token to their last, so that neither
    reading nor loading counts. A batch counts from when the last of its prompts has been read.
    """
    tokens, seconds = 0, 0.0
    times = sorted((at, place) for turn in turns for place, at in enumerate(turn.token_times))
    for (before, _), (at, place) in pairwise(times):
        if place and not any(t.started < at <= t.token_times[0] for t in turns):
            tokens, seconds = tokens + 1, seconds + at - before
    return tokens, seconds


def run_release_1(workload: Workload) -> RoundRun:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.tar")
        subprocess.run(["git", "-C", _CHECKOUT, "archive", "-o", archive, RELEASE_1], check=True)
        shutil.unpack_archive(archive, folder)
        shutil.copy(speed_round.__file__, Path(folder, "benchmarks"))
        return run_round(workload, Path(folder))


def run_slots(workload: Workload, program: str) -> RoundRun:
    """The same prompts. The server too reads the evidence once, and is timed once all are read."""
    with closing(Context(Path(workload.model), 512, 1, 0)) as tokeniser:
        pieces = [pieces_of(request_of(seat, workload).prompt, tokeniser) for seat in RESEARCHERS]
    prompts, slots = [list(chain(*each)) for each in pieces], range(len(RESEARCHERS))
    with (
        tempfile.TemporaryDirectory() as saved,
        sampled_memory() as samples,
        llama_server(
            *(program, Path(workload.model), workload.context, workload.threads),
            slots=len(slots),
            flags=("--slot-save-path", saved, "--cache-ram", "0"),
        ) as address,
        ThreadPoolExecutor(len(slots)) as pool,
    ):

        def post(path: str, **body: object) -> Any:
            with loopback_session() as session:
                reply = session.post(address + path, json=body)
            reply.raise_for_status()
            return reply.json()

        def complete(slot: int, prompt: list[int], count: int) -> Any:
            body = {"prompt": prompt, "n_predict": count, "ignore_eos": True, "temperature": 0.3}
            return post("/completion", id_slot=slot, **body)["timings"]

        started = time.time()
        read = [complete(0, pieces[0][0], 1)]
        post("/slots/0?action=save", filename="shared")
        for slot in slots[1:]:
            post(f"/slots/{slot}?action=restore", filename="shared")
        read += pool.map(complete, slots, prompts, [1] * len(slots))
        all_read = time.time()
        written = list(pool.map(complete, slots, prompts, [workload.post_tokens] * len(slots)))
        ended = time.time()
    if any(timings["prompt_n"] > 1 for timings in written):
        raise RuntimeError(f"llama-server read again while it was timed: {written}")
    return RoundRun(
        tokens_read=sum(timings["prompt_n"] for timings in read),
        tokens_written=sum(timings["predicted_n"] for timings in written),
        writing_seconds=ended - all_read,
        seconds=ended - started,
        peak_bytes=max(samples),
    )
