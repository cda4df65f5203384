"""`moot models bench`: what models do on this machine."""

from typing import TYPE_CHECKING, Annotated

import typer

from moot.errors import UsageError

if TYPE_CHECKING:
    from moot.config.panel import Panel
    from moot.models.files.progress import Report
    from moot.models.measure import Figures, Measurements
    from moot.models.spec import ModelSpec


def bench(
    models: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REF]...",
            help="Names from `moot models`, GGUF paths, hub names or servers. "
            "By default, every model that is already on this machine.",
            show_default=False,
        ),
    ] = None,
    prompt_tokens: Annotated[
        int, typer.Option(min=16, max=8000, help="About how much to read.")
    ] = 800,
    post_tokens: Annotated[int, typer.Option(min=4, max=2000, help="How much to write.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Time models on this machine, and find how many it should run at once."""
    from moot.config.panel import Panel
    from moot.models.measure import Meter, save

    panel = Panel.from_options()
    specs = [panel.roster.model(reference) for reference in models] if models else _present(panel)
    meter = Meter(panel.settings.engine, _progress(), prompt_tokens, post_tokens)
    measurements = meter.measure(list(dict.fromkeys(specs)))
    save(measurements)
    if as_json:
        typer.echo(measurements.model_dump_json(indent=2))
    elif measurements.models:
        _print(measurements)
    for name, reason in measurements.failures.items():
        typer.echo(f"{name} was not measured. {reason}", err=True)
    if measurements.failures:
        raise typer.Exit(1)


def _present(panel: "Panel") -> list["ModelSpec"]:
    from moot.models.files.cache import ModelFiles

    roster, model_files = panel.roster, ModelFiles(panel.places.models)
    by_source: dict[str, ModelSpec] = {}
    for spec in map(roster.model, [*roster.models, *model_files.sources()]):
        if spec.kind != "server" and (path := model_files.find(spec)) and path.is_file():
            by_source.setdefault(spec.source, spec)
    if not by_source:
        raise UsageError(
            "No model is on this machine yet. Name one to download and measure, as in "
            "`moot models bench HuggingFaceTB/SmolLM2-360M-Instruct`."
        )
    return list(by_source.values())


def _progress() -> "Report":
    shown = ""

    def report(doing: str, done: int, total: int) -> None:
        nonlocal shown
        line = f"{doing}: {done * 10 // total * 10}%" if total else doing
        if line != shown:
            typer.echo(shown := line, err=True)

    return report


def _print(measurements: "Measurements") -> None:
    from moot.channels.terminal_console import print_styled

    print(
        f"{measurements.backend}, threads: {measurements.threads}. Each turn read about "
        f"{measurements.prompt_tokens} tokens and wrote {measurements.post_tokens}."
    )
    for figures in measurements.models:
        print_styled(f"\n{figures.name}\n", "bold", _described_model(figures))
    if width := measurements.parallel_turns:
        turns = "one model at a time" if width == 1 else f"up to {width} models at once"
        print(f"\nFrom its next start, moot runs {turns} on this machine.")


def _described_model(figures: "Figures") -> str:
    from moot.models.files.progress import gigabytes

    rows = [
        ("reads", f"{figures.reading_tokens_per_second:.0f} tokens/s"),
        ("writes", f"{figures.writing_tokens_per_second:.1f} tokens/s"),
    ]
    if figures.memory_bytes is not None and figures.estimated_memory_bytes is not None:
        allowed = gigabytes(figures.estimated_memory_bytes)
        rows += [
            ("loads in", f"{figures.load_seconds:.1f} s"),
            ("memory", f"{gigabytes(figures.memory_bytes)} (moot sets aside {allowed})"),
        ]
    for draft, gain in figures.draft_gains.items():
        advice = f"set `draft: {draft}`" if draft == figures.best_draft else "leave it off"
        kind = "prompt lookup" if draft == "lookup" else "draft model"
        rows.append((kind, f"writes {gain:.2f} times as fast: {advice}"))
    for width, gain in figures.parallel_gains.items():
        rows.append((f"{width} at once", f"a round is {gain:.2f} times as fast"))
    lines = [f"  {label:<15}{value}" for label, value in rows]
    notices = [f"  {notice}" for notice in figures.notices]
    return "\n".join([*lines, *notices])
