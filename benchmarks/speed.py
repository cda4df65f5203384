"""moot beside the plain ways to run the same models.

    python -m benchmarks.speed
    python -m benchmarks.speed --one-model

The first is one thread on five models, loaded one at a time.
The arm `moot` runs the thread, turn about with bare loops over the tokens that no design can
avoid. `defaults`, `tuned` and `server` then repeat its prompts and output lengths.
`checking` times grounding and checking. On Linux, `peak` takes the memory of one full-length
thread, and `memory` that of several, one after another.

The second is round 1 of four seats on one model: in this checkout (`batch`), in release 1
(`release_1`), and on four slots of llama-server (`slots`).

Each arm is saved when it ends, so the same command carries on where it was stopped.
"""

import argparse
import multiprocessing
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.speed_batch import run_release_1, run_round, run_slots
from benchmarks.speed_loops import plain_loop, server_loop
from benchmarks.speed_panel import run_checking, run_memory, run_panel
from benchmarks.speed_report import Results, report
from benchmarks.speed_workload import Workload
from moot.errors import MootError, UsageError
from moot.models.capacity import cores
from moot.models.files.cache import ModelFiles
from moot.models.files.sources import absolute_source
from moot.models.spec import ModelSpec
from moot.paths import Places, write_atomically

ARMS = ("moot", "defaults", "tuned", "server", "checking", "peak", "memory")
ONE_MODEL_ARMS = ("batch", "release_1", "slots")
_ONE_MODEL = {
    "model": "HuggingFaceTB/SmolLM3-3B",
    "work": Path("build/speed-one-model"),
    "arms": ONE_MODEL_ARMS,
    "evidence_tokens": 1000,
    "post_tokens": 100,
}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--one-model", action="store_true", help="take that comparison's arms and sizes")
    add("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct", help="a hub name or a GGUF")
    add("--work", type=Path, default=Path("build/speed"), help="the folder for results.json")
    add(
        "--arms",
        nargs="*",
        choices=ARMS + ONE_MODEL_ARMS,
        default=ARMS,
        help="with none, only print the report",
    )
    add("--again", action="store_true", help="run these arms even if they have results")
    add("--rounds", type=int, choices=(1, 2, 3), default=3)
    add("--evidence-tokens", type=int, default=2000)
    add("--post-tokens", type=int, default=200)
    add("--context", type=int, default=8192)
    add("--threads", type=int, default=cores(), help="processor threads")
    add("--llama-server", default=shutil.which("llama-server"), help="by default, the one on PATH")
    add("--memory-threads", type=int, default=10, help="how many threads the memory arm runs")
    add("--short-memory", action="store_true", help="give them one round, a quarter as long")
    if parser.parse_args().one_model:
        parser.set_defaults(**_ONE_MODEL)
    return parser.parse_args()


def _workload(options: argparse.Namespace) -> Workload:
    spec = ModelSpec(source=absolute_source(options.model, Path.cwd()))
    model = ModelFiles(Places.from_environment().models).fetch(spec, lambda *_: None)
    if not model.is_file():
        raise UsageError(f"The model file {model} does not exist.")
    return Workload(
        model=str(model.resolve()),
        rounds=options.rounds,
        evidence_tokens=options.evidence_tokens,
        post_tokens=options.post_tokens,
        context=options.context,
        threads=options.threads,
    )


def _earlier_results(file: Path, workload: Workload) -> Results:
    if not file.is_file():
        return Results(workload=workload)
    results = Results.model_validate_json(file.read_bytes())
    if results.workload != workload:
        raise UsageError(
            f"{file} is for {results.workload}. Give those options, or another --work."
        )
    return results


def _arm(name: str, results: Results, options: argparse.Namespace) -> Callable[[], object]:
    workload, work = results.workload, options.work.resolve()
    on_their_own: dict[str, Callable[[], object]] = {
        "moot": partial(run_panel, workload, work),
        "peak": partial(run_memory, workload, work, 1),
        "batch": partial(run_round, workload),
        "release_1": partial(run_release_1, workload),
        "slots": partial(run_slots, workload, options.llama_server),
    }
    if name in on_their_own:
        return on_their_own[name]
    if name == "memory":
        if options.short_memory:
            # The context is allocated in full either way.
            workload = workload.but(
                rounds=1,
                evidence_tokens=max(100, workload.evidence_tokens // 4),
                post_tokens=max(50, workload.post_tokens // 4),
            )
        return partial(run_memory, workload, work, options.memory_threads)
    if results.moot is None:
        raise UsageError(f"The arm {name} repeats the arm moot. Run that one first.")
    turns = results.moot.turns
    arms: dict[str, Callable[[], object]] = {
        "defaults": partial(plain_loop, turns, workload, tuned=False),
        "tuned": partial(plain_loop, turns, workload, tuned=True),
        "server": partial(server_loop, turns, workload, options.llama_server),
        "checking": partial(run_checking, workload, work, results.moot.thread),
    }
    return arms[name]


def main() -> None:
    options = _options()
    file = options.work / "results.json"
    results = _earlier_results(file, _workload(options))
    options.work.mkdir(parents=True, exist_ok=True)
    for name in (name for name in ARMS + ONE_MODEL_ARMS if name in options.arms):
        if getattr(results, name) is not None and not options.again:
            continue
        if name in ("server", "slots") and not options.llama_server:
            print(f"Skipping {name}: there is no llama-server on PATH.", file=sys.stderr)
            continue
        print(f"Running {name}", file=sys.stderr)
        # A process for each arm, so that none inherits another's memory or thread pools.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            outcome = pool.submit(_arm(name, results, options)).result()
        if name == "moot":
            # What repeated the earlier turns says nothing about these.
            results = results.but(defaults=None, tuned=None, server=None, checking=None)
        results = results.but(**{name: outcome})
        write_atomically(file, results.model_dump_json())
    print("\n".join(report(results)))


if __name__ == "__main__":
    try:
        main()
    except MootError as error:
        sys.exit(str(error))
