"""Tables for the terminal."""

from collections.abc import Iterable, Sequence

_UNBROKEN = 1000


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A pipe gets each row on one line. A cell is plain text, whatever brackets it holds."""
    from rich.table import Column, Table

    from moot.channels.terminal_console import TerminalConsole, plain

    table = Table(*(Column(name, overflow="fold") for name in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(plain, row))
    console = TerminalConsole()
    if console.is_terminal:
        console.print(table)
        return
    console.width = _UNBROKEN
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))
