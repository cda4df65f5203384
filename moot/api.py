"""moot from Python."""

from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path

from pydantic import ValidationError
from rich.console import Console

from moot.channels.terminal import download_progress
from moot.client.result import ThreadResult
from moot.client.session import Session
from moot.config.panel import Ask, Panel
from moot.deliberation.thread import Format
from moot.errors import UsageError

StrPath = str | PathLike[str]


def research(
    question: str,
    *,
    title: str | None = None,
    rounds: int | None = None,
    sources: StrPath | Iterable[StrPath] = (),
    context: bool | None = None,
    validate: bool = False,
    format: Format | None = None,
    bench: str | None = None,
    model: StrPath | None = None,
    vault: StrPath | None = None,
    notes: StrPath | Iterable[StrPath] = (),
    web: bool = True,
) -> ThreadResult:
    """Run a thread as `moot ask` does, and return it once it awaits review or has ended.

    Raises `MootError` for a question or a set-up that cannot work. A thread that fails on the
    way is returned, with `state` "failed" and a `reason`. Nothing is filed: only the owner
    approves, at the command line. Nothing is printed, except that a download is announced on
    standard error.
    """
    panel = Panel.from_options(
        bench=bench,
        model=fspath(model) if model else None,
        vault=Path(vault) if vault else None,
        notes=tuple(map(Path, _several(notes))),
        web=web,
    )
    try:
        ask = Ask(
            question=question,
            title=title,
            rounds=rounds,
            sources=_several(sources),
            context=context,
            validate_requirements=validate,
            format=format,
        )
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]).removesuffix("_requirements")
        raise UsageError(f"`{name}` cannot be {problem['input']!r}. {problem['msg']}.") from error
    with Session(panel) as session:
        with download_progress(Console(stderr=True)) as report:
            thread = session.open(ask, report)
        return session.wait(thread.id)


def _several(paths: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    return tuple(fspath(p) for p in ([paths] if isinstance(paths, (str, PathLike)) else paths))
