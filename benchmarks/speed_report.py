"""The speed benchmark's results, and how they stand against the targets."""

from collections.abc import Iterator, Sequence
from statistics import mean

from benchmarks.speed_batch import RoundRun
from benchmarks.speed_loops import LoopRun
from benchmarks.speed_panel import CheckingRun, MemoryRun, PanelRun
from benchmarks.speed_workload import Turn, Workload
from moot.records import Record

_HEADROOM = 2e9
_NOISE = 1.02


class Results(Record):
    """One field for each arm, which is None until that arm has run."""

    workload: Workload
    moot: PanelRun | None = None
    defaults: LoopRun | None = None
    tuned: LoopRun | None = None
    server: LoopRun | None = None
    checking: CheckingRun | None = None
    peak: MemoryRun | None = None
    memory: MemoryRun | None = None
    batch: RoundRun | None = None
    release_1: RoundRun | None = None
    slots: RoundRun | None = None


def floors(turns: Sequence[Turn]) -> list[int]:
    """For each turn: the evidence and transcript that its model has not read, and its own tail."""
    result = []
    for place, turn in enumerate(turns):
        # Planning, reading and grading begin with other words than the discussion does.
        earlier = (other.shared for other in turns[:place] if other.source == turn.source)
        known = max((_in_common(shared, turn.shared) for shared in earlier), default=0)
        result.append(len(turn.shared) - known + len(turn.tail))
    return result


def _in_common(first: Sequence[int], second: Sequence[int]) -> int:
    """The length of their common beginning."""
    pairs = list(zip(first, second, strict=False))
    return next((place for place, (a, b) in enumerate(pairs) if a != b), len(pairs))


def report(results: Results) -> Iterator[str]:
    if run := results.moot:
        yield from _workload(results.workload, run)
        yield from _times(results, run)
        yield from _tokens(run.turns)
    if checking := results.checking:
        yield ""
        yield (
            f"Apart from the above, with their models' loading: grounding "
            f"{checking.grounding_seconds:.1f} s, checking {checking.checking_seconds:.1f} s "
            f"({checking.claims_checked} cited claims, and contradictions)."
        )
    for memory in filter(None, (results.peak, results.memory)):
        yield from _memory(memory)
    if results.batch or results.release_1 or results.slots:
        yield from _one_model(results)


def _one_model(results: Results) -> Iterator[str]:
    today, earlier, server = results.batch, results.release_1, results.slots
    yield ""
    yield "| Four seats | Writes, tokens/s | Tokens read | The round, seconds | Peak memory, GB |"
    yield "|---|---|---|---|---|"
    for name, run in (("moot", today), ("Release 1", earlier), ("llama-server, 4 slots", server)):
        if run:
            yield (
                f"| {name} | {run.speed:.1f} | {run.tokens_read} | {run.seconds:.0f} "
                f"| {run.peak_bytes / 1e9:.2f} |"
            )
    yield ""
    for name, run, target in (("release 1", earlier, 1.8), ("llama-server", server, 1)):
        if today and run:
            ratio = today.speed / run.speed
            verdict = _verdict(f"at least {target}", ratio >= target)
            yield f"moot writes {ratio:.2f} × as fast as {name} ({verdict})."
    if today and earlier:
        ratio = today.peak_bytes / earlier.peak_bytes
        yield f"It peaks at {ratio:.2f} × release 1's memory ({_verdict('at most 1', ratio <= 1)})."


def _workload(workload: Workload, run: PanelRun) -> Iterator[str]:
    written, sampled = sum(t.written for t in run.turns), sum(t.sampled for t in run.turns)
    yield f"{workload.model}, {workload.threads} threads, {workload.context} tokens of context."
    yield (
        f"Rounds: {workload.rounds}, turns: {len(run.turns)}. Question and evidence: "
        f"{run.evidence_tokens} tokens. A post: {run.post_tokens:.0f} tokens on average."
    )
    yield f"Output: {written} tokens, of which {written - sampled} are taken in batches."


def _times(results: Results, run: PanelRun) -> Iterator[str]:
    whole = run.start_up_seconds + run.seconds
    yield from ("", "| Arm | Seconds | Ratio | Target |", "|---|---|---|---|")
    yield f"| moot, with {run.start_up_seconds:.1f} s of start-up | {whole:.1f} | | |"
    for name, loop, target in (
        ("Plain loop, the library's defaults", results.defaults, 2),
        ("Plain loop, moot's threads and attention", results.tuned, 1),
        ("llama-server, restarted per model", results.server, 1),
    ):
        if loop is None:
            yield f"| {name} | not run | | |"
            continue
        for label, seconds in (
            (name, loop.seconds),
            ("… less the output that moot takes in batches", loop.seconds - loop.pushed_seconds),
        ):
            verdict = _verdict(f"above {target}", seconds / whole > target)
            yield f"| {label} | {seconds:.1f} | {seconds / whole:.2f} × moot | {verdict} |"
    yield from against_bare(run)


def against_bare(run: PanelRun) -> Iterator[str]:
    """moot is held to whichever loop was faster."""
    flash = [turn.reading + turn.writing for turn in run.bare_flash]
    plain = [turn.reading + turn.writing for turn in run.bare_plain]
    bare, in_turns = min(flash, plain, key=sum), sum(run.turn_seconds)
    ratio = run.seconds / sum(bare)
    verdict = _verdict("at most 1.15", ratio <= 1.15)
    yield f"| Bare evaluation, flash attention | {sum(flash):.1f} | | |"
    yield f"| Bare evaluation, plain attention | {sum(plain):.1f} | | |"
    yield f"| moot after start-up | {run.seconds:.1f} | {ratio:.2f} × the faster | {verdict} |"
    # No one loop can do this, but it is the very evaluation that moot does.
    best = sum(t.reading for t in run.bare_flash) + sum(t.writing for t in run.bare_plain)
    yield (
        f"| The flash loop's reading and the plain loop's writing | {best:.1f} "
        f"| moot takes {run.seconds / best:.2f} × | |"
    )
    ratios = [a / b for a, b in zip(run.turn_seconds, bare, strict=True)]
    yield ""
    yield (
        f"After start-up moot spent {in_turns:.1f} s in turns, {run.load_seconds:.1f} s loading "
        f"models and {run.seconds - in_turns - run.load_seconds:.1f} s between turns. "
        f"Single turns took {min(ratios):.2f} to {max(ratios):.2f} × their bare ones."
    )


def _tokens(turns: Sequence[Turn]) -> Iterator[str]:
    yield ""
    yield "| Stage | Turns | Prompt tokens | Evaluated | Floor | Ratio | Evaluated in a turn |"
    yield "|---|---|---|---|---|---|---|"
    pairs = list(zip(turns, floors(turns), strict=True))
    stages = {turn.stage: [p for p in pairs if p[0].stage == turn.stage] for turn in turns}
    for stage, chosen in (stages | {"all": pairs}).items():
        prompts = sum(len(turn.shared) + len(turn.tail) for turn, _ in chosen)
        evaluated, floor = sum(turn.evaluated for turn, _ in chosen), sum(f for _, f in chosen)
        yield (
            f"| {stage} | {len(chosen)} | {prompts} | {evaluated} | {floor} "
            f"| {evaluated / floor:.2f} | {evaluated / len(chosen):.0f} |"
        )
    ratio = sum(turn.evaluated for turn in turns) / sum(floors(turns))
    yield ""
    yield f"Evaluated: {ratio:.2f} × the floor ({_verdict('at most 1.1', ratio <= 1.1)})."
    if "round 3" in stages:
        second, third = (mean(t.evaluated for t, _ in stages[f"round {n}"]) for n in (2, 3))
        verdict = _verdict("at most 1.1", third <= 1.1 * second)
        yield f"A turn of round 3 reads {third / second:.2f} × one of round 2 ({verdict})."


def _memory(run: MemoryRun) -> Iterator[str]:
    workload, peaks, limit = run.workload, run.peaks, run.model_bytes + _HEADROOM
    yield ""
    yield (
        f"Peak memory in GB, thread by thread (rounds: {workload.rounds}, evidence: "
        f"{workload.evidence_tokens} tokens, posts: {workload.post_tokens}): "
        + ", ".join(f"{peak / 1e9:.2f}" for peak in peaks)
    )
    target = f"at most {limit / 1e9:.2f}, one model with its context and 2 GB"
    yield f"The highest is {max(peaks) / 1e9:.2f} ({_verdict(target, max(peaks) <= limit)})."
    if half := len(peaks) // 2:
        growth = max(peaks[half:]) / max(peaks[:half])
        verdict = _verdict(f"at most {_NOISE}", growth <= _NOISE)
        yield f"The later threads peak at {growth:.2f} × the earlier ones ({verdict})."


def _verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'MISSED'}"
