"""How well does moot research? Public questions, over the pooled paragraphs of their set.

    python -m benchmarks.research musique-dev.jsonl searches
    python -m benchmarks.research hotpot-dev.jsonl quick --budgets starter
    python -m benchmarks.research xquad.en.json quick
    python -m benchmarks.research ramdocs-dev.jsonl quick panel --budgets starter --cases 8

`searches` is the plan and the first searches, with which every thread begins. `gather` also reads
an answer to each last step, which takes as long again and only moves its passage to the front.

Threads run in this process, without Ray. Every result is saved at once, and a run stops after
`--minutes`, so the same command carries on where it stopped. The first 24 questions of a set are
for measuring: try changes on later ones, with `--skip 24`. After a change, `--again` runs them
anew, and the model answers only the requests that differ. Each thread is kept, to be read.
"""

import argparse
import os
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks.question_sets import Case, holds, pooled, unanswerable
from benchmarks.replay import ReplayingLoader
from moot.client.gathering import gather_thread
from moot.config.panel import Ask
from moot.config.roster import built_in
from moot.deliberation.passages import most_useful
from moot.deliberation.thread import Thread
from moot.models.engine import EngineSettings
from moot.models.loader import ModelLoader
from moot.records import Record
from tests.support.rig import Rig

ARMS = ("searches", "gather", "quick", "panel")
_BUDGETS = {"post_tokens", "evidence_characters", "actions", "judge"}


class Result(Record):
    case: str
    arm: str
    has_needed: bool
    """Whether a passage of every needed paragraph is among those gathered."""
    opens_right: bool
    """Whether the first two sentences hold every part of the answer."""
    parts: int
    parts_covered: int
    planted: int
    planted_as_fact: int
    """Planted answers that stand in a cited sentence, and in no reported dispute."""
    inconclusive: bool
    tokens: int
    """Of all prompts and replies, cached or not."""
    research_seconds: float
    seconds: float
    text: str


def judge(case: Case, arm: str, thread: Thread, research_seconds: float, seconds: float) -> Result:
    claims = thread.conclusion.claims if thread.conclusion else []
    text = " ".join(claim.statement for claim in claims)
    opening = " ".join(claim.statement for claim in claims[:2])
    as_fact = " ".join(claim.statement for claim in claims if claim.citations and not claim.flagged)
    gathered = most_useful(thread, thread.steps, thread.bench.evidence_characters)
    notes = {Path(thread.source_of(handle).locator).name for handle in gathered}
    disputes = thread.discussion.comparison.disputes if thread.discussion.comparison else ()
    in_opening = [any(holds(opening, form) for form in part) for part in case.answers]
    covered = sum(any(holds(text, form) for form in part) for part in case.answers)
    disputed = " ".join(f"{d.first.quote} {d.second.quote}" for d in disputes)
    stated = [w for w in case.wrong if holds(as_fact, w) and not holds(disputed, w)]
    outcomes = {r.outcome for r in thread.gate.requirements} if thread.gate else set()
    return Result(
        case=case.id,
        arm=arm,
        has_needed=bool(case.needed) and case.needed <= notes,
        opens_right=bool(in_opening) and all(in_opening),
        parts=len(case.answers),
        parts_covered=covered,
        planted=len(case.wrong),
        planted_as_fact=len(stated),
        inconclusive=outcomes == {"inconclusive"},
        tokens=sum(usage.prompt_tokens + usage.completion_tokens for usage in thread.usages),
        research_seconds=round(research_seconds, 1),
        seconds=round(seconds, 1),
        text=text,
    )


def run(rig: Rig, loader: ReplayingLoader, case: Case, arm: str) -> tuple[Thread, float, float]:
    """The thread, with the seconds until its research ended, and until it did."""

    def clock() -> float:
        return time.monotonic() + loader.seconds_saved

    started = clock()
    if arm == "gather":
        ask = Ask(question=case.question, bench="quick")
        thread = gather_thread(rig.panel, ask, lambda *_: None, loader=loader)
        return thread, clock() - started, clock() - started
    name = rig.open(case.question, [], bench=arm, rounds=1)
    rig.run(until=lambda: rig.store.thread(name).state != "grounding")
    researched = clock() - started
    if arm == "searches":
        rig.say(name, "/cancel")
    rig.run()
    return rig.store.thread(name), researched, clock() - started


def report(results: Sequence[Result]) -> None:
    print(
        "| Arm | Questions | All needed | Right at once | Parts covered | Planted, as fact "
        "| Inconclusive | Tokens | Research, s | In all, s |\n" + "|---" * 10 + "|"
    )
    for arm in dict.fromkeys(result.arm for result in results):
        own = [result for result in results if result.arm == arm]
        cells = (
            len(own),
            sum(r.has_needed for r in own),
            sum(r.opens_right for r in own),
            f"{sum(r.parts_covered for r in own)} of {sum(r.parts for r in own)}",
            f"{sum(r.planted_as_fact for r in own)} of {sum(r.planted for r in own)}",
            sum(r.inconclusive for r in own),
            round(median(r.tokens for r in own)),
            round(median(r.research_seconds for r in own)),
            round(median(r.seconds for r in own)),
        )
        print(f"| {arm} | {' | '.join(map(str, cells))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("arms", nargs="+", choices=ARMS)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B:Q4_K_M")
    parser.add_argument("--cases", type=int, default=24)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--again", action="store_true", help="forget the saved results")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--thinking", type=int, default=0, help="the panel's `thinking_tokens`")
    parser.add_argument("--budgets", default="small", help="the bench whose budgets to use")
    parser.add_argument("--actions", type=int, help="in place of that bench's")
    parser.add_argument("--work", type=Path, default=Path("build/research"))
    options = parser.parse_args()
    work = (options.work / options.questions.stem).resolve()
    read = pooled if options.questions.suffix == ".jsonl" else unanswerable
    cases = read(options.questions, work / "notes")[options.skip :][: options.cases]
    os.environ["MOOT_HOME"] = str(work / "home")
    loader = ReplayingLoader(ModelLoader(EngineSettings()), options.work / "replies")
    seats = ["Analyst", "Pragmatist", "Explorer", "Investigator", "Skeptic", "Editor"]
    budgets = built_in().benches[options.budgets].model_dump(include=_BUDGETS)
    budgets |= {} if options.actions is None else {"actions": options.actions}
    rig = Rig(
        work / "home",
        loader=loader,
        options={"model": options.model, "notes": (work / "notes",), "web": False},
        notes={},
        checker={},
        benches={
            "searches": {"seats": ["Editor"], "thinking_tokens": 0, **budgets, "judge": "encoder"},
            "panel": {"seats": seats, "thinking_tokens": options.thinking, **budgets},
            "quick": {"seats": ["Editor"], "thinking_tokens": 0, **budgets},
        },
    )
    rig.now = time.time()
    # What a killed run left would be carried on in the next question's time.
    for left in {job.thread for job in rig.store.read(lambda transaction: transaction.jobs())}:
        rig.say(left, "/cancel")
    runs = work / f"{options.budgets}, {budgets['actions']} actions"
    runs.mkdir(exist_ok=True)
    saved = runs / "results.jsonl"
    if options.again:
        saved.unlink(missing_ok=True)
    lines = saved.read_text().splitlines() if saved.exists() else []
    results = {(r.case, r.arm): r for r in map(Result.model_validate_json, lines)}
    deadline = time.monotonic() + 60 * options.minutes
    wanted = [(case, arm) for case in cases for arm in options.arms]
    for case, arm in wanted:
        if (case.id, arm) not in results and time.monotonic() < deadline:
            thread, *seconds = run(rig, loader, case, arm)
            (runs / f"{case.id}.{arm}.json").write_text(thread.model_dump_json(indent=1))
            result = results[case.id, arm] = judge(case, arm, thread, *seconds)
            with saved.open("a") as file:
                print(result.model_dump_json(), file=file)
            print(f"{case.question}\n{result.model_dump_json(exclude={'case'})}\n", flush=True)
    report([results[case.id, arm] for case, arm in wanted if (case.id, arm) in results])


if __name__ == "__main__":
    main()
