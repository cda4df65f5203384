"""`moot check`: the gate's link check, on any Markdown file."""

from collections import Counter
from json import dumps
from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import BlockedError, MootError, UsageError


def check(
    file: Annotated[Path, typer.Argument(metavar="FILE.md", help="The Markdown file to check.")],
    allow_host: options.AllowHost = None,
    json: Annotated[bool, typer.Option("--json", help="Print the verdicts as JSON.")] = False,
) -> None:
    """Check every link in a Markdown file. Exits with 3 if one is missing."""
    from moot.config.settings import load_settings
    from moot.grounding.web.fetch import Fetcher, Reach
    from moot.grounding.web.links import check_links
    from moot.paths import Places
    from moot.text.urls import find_urls
    from moot.text.words import counted

    urls = find_urls(_markdown_in(file))
    fetcher = Fetcher(load_settings(Places.from_environment()).web)
    checks = check_links(urls, fetcher, Reach(web=True, named_hosts=tuple(allow_host or ())))
    verdicts = Counter(link.verdict for link in checks)
    if json:
        typer.echo(dumps([link.model_dump() for link in checks], indent=2, ensure_ascii=False))
    else:
        for link in checks:
            typer.echo(f"{link.verdict:<12}{link.url}  ({link.detail})")
        tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
        typer.echo(f"{counted(len(checks), 'link')}: {tally}." if checks else "No links found.")
        if verdicts["skipped"]:
            typer.echo("To check a private host, name it with --allow-host.", err=True)
    if verdicts["missing"]:
        raise typer.Exit(BlockedError.exit_status)


def _markdown_in(file: Path) -> str:
    from moot.grounding.documents.reading import MAX_MARKUP_BYTES
    from moot.text.decoding import decode

    try:
        with file.open("rb") as opened:
            data = opened.read(MAX_MARKUP_BYTES + 1)
        if len(data) > MAX_MARKUP_BYTES:
            raise MootError(f"It is larger than {MAX_MARKUP_BYTES // 1_000_000} MB.")
        return decode(data)
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from error
    except MootError as error:
        raise UsageError(f"Cannot read {file} as Markdown: {error}") from error
