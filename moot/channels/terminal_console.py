"""The one way for colours and cursor movements to reach a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, ConsoleOptions, RenderableType
from rich.progress import BarColumn, DownloadColumn, Progress, TaskID, TextColumn
from rich.segment import Segment
from rich.text import Text

from moot.models.files.progress import Report
from moot.text.controls import escape_controls, escaped_output, unescaped


class TerminalConsole(Console):
    """Its own styles get through, and no control character of the text that it is given."""

    def __init__(self, stderr: bool = False) -> None:
        super().__init__(file=unescaped(sys.stderr if stderr else sys.stdout))

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        for text, style, control in super().render(renderable, options):
            yield Segment(text if control else escape_controls(text), style, control)


def plain(text: str, style: str = "") -> Text:
    """Escaped before it is laid out, so that it is given the room that it takes."""
    return Text(escape_controls(text), style)


def print_styled(text: str, style: str, rest: str = "") -> None:
    """To standard output. A pipe gets no style, and no line is wrapped."""
    TerminalConsole().print(plain(text, style), end="", soft_wrap=True)
    print(rest, flush=True)


@contextmanager
def spinner(doing: str) -> Iterator[Callable[[str], None]]:
    """On a terminal only. Yields the way to say what is being done now."""
    with TerminalConsole(stderr=True).status(plain(doing)) as status, escaped_output():
        yield lambda doing: status.update(plain(doing))


@contextmanager
def download_progress() -> Iterator[Report]:
    """Says each step once, and shows a bar on a terminal."""
    console = TerminalConsole(stderr=True)
    bar = Progress(TextColumn("  "), BarColumn(), DownloadColumn(), console=console, transient=True)
    tasks: dict[str, TaskID] = {}
    tenths: set[tuple[str, int]] = set()

    def report(doing: str, done: int, total: int) -> None:
        if doing not in tasks:
            console.print(plain(doing))
            for task in tasks.values():
                bar.update(task, visible=False)
            tasks[doing] = bar.add_task(doing, total=total or None, visible=bool(total))
        bar.update(tasks[doing], completed=done)
        tenth = 10 * done // total if total else 0
        if tenth and not console.is_terminal and (doing, tenth) not in tenths:
            tenths.add((doing, tenth))
            console.print(f"  {tenth}0%", highlight=False)

    if console.is_terminal:
        with bar, escaped_output():
            yield report
    else:
        yield report
