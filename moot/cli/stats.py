"""`moot stats`."""

import sys
from json import dumps
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import options
from moot.cli.tables import print_table

if TYPE_CHECKING:
    from moot.export.stats import SeatStats

_HEADINGS = ("Seat", "Model", "Posts", "Words", "Cited", "Refused", "Missing", "Wrong", "Seconds")
_LEGEND = (
    "Words and Seconds are means for one turn. Refused: drafts that moot sent back. "
    "Wrong: claims that you rejected."
)


def stats(
    bench: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bench.")] = None,
    json: options.Json = False,
) -> None:
    """Show what each bench and seat has done, to judge whether a seat earns its place."""
    from moot.export.stats import bench_stats, stored_threads
    from moot.paths import Places
    from moot.store.store import Store
    from moot.text.words import counted

    benches = bench_stats(stored_threads(Store(Places.from_environment()), bench))
    if json:
        print(dumps([entry.model_dump() for entry in benches], indent=2, ensure_ascii=False))
        return
    for entry in benches:
        states = ", ".join(f"{count} {state}" for state, count in entry.states.items())
        print(
            f"{entry.bench}: {counted(entry.threads, 'thread')} ({states}), "
            f"{entry.seconds_per_thread:.0f} s of model time a thread"
        )
        print_table(_HEADINGS, map(_row, entry.seats))
        print()
    nothing = f"No thread has used the bench '{bench}'." if bench else "No threads yet."
    print(_LEGEND if benches else nothing, file=sys.stderr)


def _row(seat: "SeatStats") -> tuple[str, ...]:
    def shown(value: float | None, layout: str) -> str:
        return "-" if value is None else format(value, layout)

    return (
        seat.seat,
        seat.model,
        str(seat.posts),
        shown(seat.words_per_post, ".0f"),
        shown(seat.cited_share, ".0%"),
        str(seat.rejected_attempts),
        str(seat.missing_turns),
        str(seat.rejected_claims),
        shown(seat.seconds_per_turn, ".1f"),
    )
