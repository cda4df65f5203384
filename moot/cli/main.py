"""The `moot` command."""

import os
import signal
import sys
import traceback
from typing import Annotated

import typer

from moot.cli import (
    ask,
    audit,
    backup,
    check,
    delete,
    doctor,
    gather,
    init,
    lessons,
    mcp,
    models,
    models_bench,
    notes,
    read,
    recheck,
    review,
    serve,
    stats,
    trust,
)
from moot.errors import MootError, explain
from moot.text.controls import escape_controls, escaped_output

app = typer.Typer(
    name="moot",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
notes_app = typer.Typer(help="Your notes.", no_args_is_help=True)
notes_app.command()(notes.search)
notes_app.command("list")(notes.list_notes)
notes_app.command()(notes.query)
notes_app.command("index")(notes.index_notes)
notes_app.command()(notes.unread)
models.app.command()(models_bench.bench)

app.command()(ask.ask)
app.command()(gather.gather)
app.command()(ask.chat)
app.command()(serve.serve)
app.command()(ask.resume)
app.command("list")(review.list_threads)
app.command()(review.show)
app.command()(review.approve)
app.command()(review.reject)
app.command()(delete.delete)
app.add_typer(lessons.app, name="lessons")
app.add_typer(notes_app, name="notes")
app.command()(read.read)
app.command()(check.check)
app.command()(audit.audit)
app.command()(recheck.recheck)
app.command()(init.init)
app.command()(doctor.doctor)
app.command()(trust.trust)
app.add_typer(models.app, name="models")
app.command()(stats.stats)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(mcp.mcp)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"moot {version('moot')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """A research panel of local models. Each sentence is cited, or marked as a guess."""


def _escape_output_of(group: typer.Typer) -> None:
    """Each command's, and not the program's, since Typer's help has colours of its own."""
    for command in group.registered_commands:
        command.callback = command.callback and escaped_output()(command.callback)
    if (default := group.registered_callback) and default.callback:
        default.callback = escaped_output()(default.callback)
    for inner in group.registered_groups:
        if inner.typer_instance:
            _escape_output_of(inner.typer_instance)


_escape_output_of(app)


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # A service manager's stop, or a closed terminal, is handled as Ctrl-C is.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        app(prog_name="moot")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (MootError, OSError, MemoryError) as error:
        print(escape_controls(explain(error)), file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, MootError) else 1)
    except Exception:
        print(escape_controls(traceback.format_exc()), end="", file=sys.stderr)
        sys.exit(1)
