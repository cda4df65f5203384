"""`moot lessons`: what seats have learnt from your verdicts."""

import json as json_module
import sys
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import UsageError

app = typer.Typer()


@app.callback(invoke_without_command=True)
def lessons(context: typer.Context, json: options.Json = False) -> None:
    """List what seats have learnt from claims that you rejected."""
    if context.invoked_subcommand:
        return
    from moot.paths import Places
    from moot.store.store import Store

    found = sorted(Store(Places.from_environment()).lessons(), key=lambda lesson: lesson.seat)
    if json:
        print(json_module.dumps([dict(lesson) for lesson in found], indent=2, ensure_ascii=False))
        return
    if not found:
        print("No lessons yet. They come from /decide in chat.", file=sys.stderr)
    for lesson in found:
        print(f"{lesson.id}  {lesson.seat}, thread {lesson.thread}\n  {lesson.claim}")
        if lesson.reason:
            print(f"  Rejected: {lesson.reason}")


@app.command()
def forget(
    lesson_id: Annotated[str, typer.Argument(metavar="ID", help="Any unique prefix of its id.")],
) -> None:
    """Remove a lesson from its seat's memory."""
    from moot.paths import Places
    from moot.store.store import Store

    store = Store(Places.from_environment())
    found = [lesson for lesson in store.lessons() if lesson.id.startswith(lesson_id.lower())]
    if len(found) != 1 or not lesson_id:
        problem = "Several lessons begin with" if found else "There is no lesson"
        raise UsageError(f"{problem} '{lesson_id}'. `moot lessons` lists them.")
    store.write(lambda transaction: transaction.put_lesson(found[0].id, None))
    print(f"{found[0].seat} has forgotten: {found[0].claim}")
