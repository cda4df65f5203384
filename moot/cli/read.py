"""`moot read`: a file or a page as moot reads it."""

from json import dumps
from typing import Annotated

import typer

from moot.cli import options


def read(
    source: Annotated[str, typer.Argument(metavar="FILE_OR_URL", help="What to read.")],
    json: options.Json = False,
) -> None:
    """Print the text of a file or a page as moot reads it, and say what it could not read."""
    from moot.config.settings import load_settings
    from moot.grounding.documents.reading import read_file
    from moot.grounding.web.fetch import Fetcher, Reach
    from moot.paths import Places, expand_home
    from moot.text.urls import is_url

    if is_url(source):
        fetcher = Fetcher(load_settings(Places.from_environment()).web)
        document = fetcher.read(source, Reach(web=True).naming(source))
    else:
        document = read_file(expand_home(source))
    if json:
        typer.echo(dumps({"text": document.text, "unread": document.unread}, ensure_ascii=False))
        return
    typer.echo(document.text.rstrip("\f").replace("\f", "\n\n<!-- next page -->\n\n"))
    for line in (*document.unread, *document.warnings):
        typer.echo(f"Warning: {line}", err=True)
