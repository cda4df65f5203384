"""`moot init`."""

import sys
from typing import Annotated

import typer


def init(
    bench: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The default bench. Unset, it is chosen by memory."),
    ] = None,
    vault: Annotated[
        str | None, typer.Option(metavar="DIR", help="Where approved notes go.")
    ] = None,
    notes: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR", help="A read-only folder of notes. Repeatable."),
    ] = None,
    zuliprc: Annotated[
        str | None, typer.Option(metavar="FILE", help="The Zulip bot's zuliprc.")
    ] = None,
    owner: Annotated[
        list[str] | None,
        typer.Option(metavar="ID_OR_EMAIL", help="Who is obeyed in Zulip. Repeatable."),
    ] = None,
    server: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL",
            help="A model server whose models to offer. Repeatable. Unset, those in MOOT_SERVERS "
            "are asked, or else the usual ports of Ollama, LM Studio, llama-server and vLLM.",
        ),
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(metavar="EMAIL", help="For which Wikipedia and Crossref allow more searches."),
    ] = None,
    searxng: Annotated[
        str | None, typer.Option(metavar="URL", help="Your SearXNG, for the open web. It is tried.")
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Ask nothing, and take each suggestion.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an existing config file. A copy is kept.")
    ] = False,
) -> None:
    """Write a config file for this machine, after a few questions."""
    from moot.paths import Places
    from moot.setup.interview import Interview

    places = Places.from_environment()
    interview = Interview(_say, None if yes else _ask)
    if places.config_file.exists() and not force:
        interview.require_consent_to_replace(places.config_file)
    plan = interview.plan(
        places, bench, vault, notes or [], zuliprc, owner or [], server or [], contact, searxng
    )
    if kept := plan.write(places):
        print(f"The earlier file is kept as {kept}.")
    print(f"Wrote {places.config_file}, with the bench {plan.bench}.")
    print('Next: `moot doctor`, `moot models pull`, and then `moot ask "your question"`.')


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _ask(question: str) -> str:
    """The end of input counts as Enter."""
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        print(file=sys.stderr)
    return line
