"""`moot backup` and `moot restore`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from moot.paths import expand_home


def backup(
    destination: Annotated[
        Path, typer.Argument(help="A new .tar.gz file, or a folder to put one in.")
    ] = Path(),
) -> None:
    """Copy threads, lessons, run directories, config and the default vault into one archive."""
    from moot.export.backup import write_backup
    from moot.paths import Places

    print(write_backup(Places.from_environment(), expand_home(destination)))
    print("Models, credentials and any vault but the default one are not in it.", file=sys.stderr)


def restore(
    archive: Annotated[Path, typer.Argument(help="A file that `moot backup` wrote.")],
) -> None:
    """Put a backup into a home that has no threads."""
    from moot.export.backup import restore_backup
    from moot.paths import Places
    from moot.text.words import counted
    from moot.vault.git import Repository

    places = Places.from_environment()
    had_vault = places.default_vault.exists()
    restored = restore_backup(places, expand_home(archive))
    print(f"Restored {counted(restored.threads, 'thread')} into {places.state}.")
    for path in restored.set_aside:
        print(f"Your {path.stem} was kept. The backup's differs, and is in {path}.")
    if places.default_vault.exists() and not had_vault:
        repository = Repository(places.default_vault, needs_identity=False)
        repository.create()
        repository.commit_only(".", "Restore notes from a backup")
