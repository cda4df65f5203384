"""`moot gather`."""

import sys
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import INTERRUPTED


def gather(
    question: Annotated[str, typer.Argument(help="What you want to know.")],
    source: options.Sources = None,
    since: options.Since = None,
    until: options.Until = None,
    site: options.Sites = None,
    avoid_site: options.AvoidSites = None,
    json: options.Json = False,
    bench: options.Bench = None,
    model: options.Model = None,
    vault: options.Vault = None,
    notes: options.Notes = None,
    no_web: options.NoWeb = False,
) -> None:
    """Plan a question and find its passages, with no discussion."""
    from moot.channels.terminal import print_markdown
    from moot.channels.terminal_console import TerminalConsole, download_progress
    from moot.client.gathering import gather_thread
    from moot.client.result import gather_result
    from moot.config.panel import Ask
    from moot.render.inert import inert
    from moot.render.markdown import bullets
    from moot.render.plan import gathered

    panel = options.panel_from(bench, model, vault, notes, no_web)
    ask = Ask(
        question=question.encode(errors="replace").decode(),
        sources=tuple(source or ()),
        since=since,
        until=until,
        sites=tuple(site or ()),
        avoid_sites=tuple(avoid_site or ()),
    )
    said: set[str] = set()

    def say(doing: str) -> None:
        if (step := doing.partition(",")[0]) not in said:
            said.add(step)
            print(f"… {step}", file=sys.stderr, flush=True)

    try:
        with download_progress() as report:
            thread = gather_thread(panel, ask, report, say)
    except KeyboardInterrupt:
        print("\nStopped. Nothing was kept.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    result = gather_result(panel.places, thread)
    if unsaid := [n for n in result.notices if n not in thread.brief.search_notices]:
        print_markdown(TerminalConsole(stderr=True), "Notices", bullets(map(inert, unsaid)))
    if json:
        print(result.model_dump_json(indent=2))
    else:
        print_markdown(TerminalConsole(), "Plan and passages", gathered(thread))
