"""`moot trust`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import UsageError


def trust(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="By default, the working directory."),
    ] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Stop using them.")] = False,
    yes: options.Yes = False,
) -> None:
    """Show a folder's .moot files and ray_config.yaml, and allow their use until they change."""
    from moot.config.settings_file import read_text
    from moot.config.trust import ProjectFiles
    from moot.paths import Places, expand_home

    folder = expand_home(folder or Path.cwd()).resolve()
    files = ProjectFiles(Places.from_environment(), folder)
    if revoke:
        files.revoke()
        print(f"The settings in {folder} are no longer used.")
        return
    if not files.contents:
        raise UsageError(f"{folder} has no roles, skills or Ray settings of its own to trust.")
    if changes := files.changes():
        for path, how in changes.items():
            print(f"--- {path} ({how})\n{read_text(path).rstrip()}\n", file=sys.stderr)
        if not yes:
            options.confirm(
                "Your prompts and notes go to any `model` or `address` named here, and any "
                "`token_file` goes to that address. Trust these files?",
                otherwise="nothing was trusted",
            )
        files.trust()
    print(f"The settings in {folder} are trusted, until one of its files changes.")
