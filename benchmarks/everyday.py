"""How well does one seat on a capable model answer everyday questions?

    python -m benchmarks.everyday household tests/cases/household --model ADDRESS
    python -m benchmarks.everyday manuals /usr/share/doc --model ADDRESS
    python -m benchmarks.everyday tables tables-dev.jsonl --model ADDRESS
    python -m benchmarks.everyday sums sums-dev.jsonl --model ADDRESS
    python -m benchmarks.everyday filings filings-dev.jsonl --model ADDRESS

The seat has the budgets of the `fast` bench. Each result is saved at once, with the conclusion as
the owner sees it, and the same command carries on. Matching words is a first sieve: read them.
"""

import argparse
import json
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from benchmarks.question_sets import holds
from benchmarks.replay import CountingLoader
from moot.deliberation.thread import Thread
from moot.models.engine import EngineSettings
from moot.models.loader import ModelLoader
from moot.records import Record
from moot.render.announce import decision
from moot.text.figures import missing_figures
from tests.support.rig import Rig

MANUALS = {
    "postgresql-doc-15/html": "warm-standby functions-admin view-pg-replication-slots "
    "runtime-config-replication runtime-config-wal wal-configuration continuous-archiving "
    "logicaldecoding-explanation disk-full",
    "git-doc": "git-rebase git-push git-filter-branch git-reset git-revert git-reflog git-gc "
    "git-commit gitfaq",
    "python3.11/html/library": "threading asyncio asyncio-task asyncio-dev asyncio-eventloop "
    "multiprocessing concurrent.futures concurrency",
    "sqlite3": "foreignkeys pragma lang_transaction lang_altertable wal quirks",
}
FAST = {"post_tokens": 1200, "thinking_tokens": 2000, "evidence_characters": 20000, "steps": 24}
_JUDGING = ("judge", "revise")


class Case(NamedTuple):
    question: str
    has: Sequence[Sequence[str]]
    format: str = "answer"
    sources: Sequence[Path] = ()


class Result(Record):
    question: str
    state: str
    missing: tuple[str, ...]
    requests: int
    tokens: int
    """Of all prompts and replies, cached or not. The judge's trial is left out."""
    judging_tokens: int


def copy_manuals(docs: Path, folder: Path) -> Path:
    for place, pages in MANUALS.items():
        (manual := folder / place.partition("/")[0]).mkdir(parents=True, exist_ok=True)
        for page in pages.split():
            shutil.copy2(docs / place / f"{page}.html", manual)
    return folder


def read_set(name: str, data: Path, work: Path) -> tuple[list[Case], list[Path]]:
    """Its cases, and the folders of notes for all of them."""
    if name in ("household", "manuals"):
        rows = yaml.safe_load((Path(__file__).parent / "data" / "everyday.yaml").read_bytes())[name]
        notes = data if name == "household" else copy_manuals(data, work / "notes")
        return [Case(**row) for row in rows], [notes]
    rows = [json.loads(line) for line in data.read_text(encoding="utf-8").splitlines()]
    if name == "filings":
        wide = [row for row in rows if row["kind"] == "Multi-Doc RAG" and row["needs"] == "table"]
        return [Case(r["question"], _sums_in(r["answer"])) for r in wide[:6]], [
            data.with_name(name)
        ]
    return list(_with_files(rows[:12], work)), []


def _sums_in(answer: str) -> list[list[str]]:
    return [[figure] for figure in dict.fromkeys(re.findall(r"\$(\d[\d,]*(?:\.\d+)?)", answer))]


def _with_files(rows: Sequence[dict[str, Any]], work: Path) -> Iterator[Case]:
    for number, row in enumerate(rows):
        file = work / str(number) / ("table.csv" if "csv" in row else "report.md")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(row.get("csv") or row["markdown"], encoding="utf-8")
        yield Case(row["question"], row["answers"], sources=[file])


def score(case: Case, thread: Thread) -> Result:
    post = thread.conclusion
    text = " ".join([post.words, *(block.text for block in post.blocks)]) if post else ""

    def is_said(form: str) -> bool:
        is_a_figure = re.fullmatch(r"[-\d.,]+", form)
        return not missing_figures(form, [text]) if is_a_figure else holds(text, form)

    spent = [entry for entry in thread.work.spent if entry.task != "trial"]
    usages = [*(entry.usage for entry in spent), *(post.usage for post in thread.posts)]
    judging = [entry.usage for entry in spent if entry.task in _JUDGING]
    judging += [post.usage for post in thread.posts if post.changes]
    return Result(
        question=case.question,
        state=thread.state,
        missing=tuple(forms[0] for forms in case.has if not any(map(is_said, forms))),
        requests=0,
        tokens=sum(usage.prompt_tokens + usage.completion_tokens for usage in usages),
        judging_tokens=sum(usage.prompt_tokens + usage.completion_tokens for usage in judging),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("household", "manuals", "tables", "sums", "filings"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--cases", type=int, nargs="*", help="their numbers, from 0")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--work", type=Path, default=Path("build/everyday"))
    options = parser.parse_args()
    work = (options.work / options.set).resolve()
    cases, notes = read_set(options.set, options.data.resolve(), work)
    os.environ["MOOT_HOME"] = str(work / "home")
    loader = CountingLoader(ModelLoader(EngineSettings(stall_seconds=3600)))
    rig = Rig(
        work / "home",
        loader=loader,
        options={"notes": tuple(notes), "web": False, "bench": "one"},
        notes={},
        checker={},
        models={"large": {"source": options.model, "context": 32768}},
        benches={"one": {"seats": ["Editor"], "models": ["large"], **FAST}},
    )
    rig.now, deadline, results = time.time(), time.monotonic() + 60 * options.minutes, []
    for number in options.cases or range(len(cases)):
        case, saved = cases[number], work / f"{number}.json"
        if not saved.exists() and time.monotonic() < deadline:
            before = loader.requests
            thread = rig.ask(case.question, case.sources, format=case.format)
            trial = sum(
                entry.usage.attempts for entry in thread.work.spent if entry.task == "trial"
            )
            result = score(case, thread).but(requests=loader.requests - before - trial)
            saved.with_suffix(".md").write_text(f"# {case.question}\n\n{decision(thread)}\n")
            saved.write_text(result.model_dump_json())
        if saved.exists():
            results.append(Result.model_validate_json(saved.read_bytes()))
            print(number, results[-1].model_dump_json(), flush=True)
    tokens, judging = (
        sum(getattr(r, key) for r in results) for key in ("tokens", "judging_tokens")
    )
    print(
        f"{sum(not result.missing for result in results)} of {len(results)} have every part. "
        f"A thread took {sum(r.requests for r in results) / len(results):.1f} requests and "
        f"{tokens // len(results):,} tokens. Judging added {judging / (tokens - judging):.0%}."
    )


if __name__ == "__main__":
    main()
