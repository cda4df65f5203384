"""moot from Python."""

from collections.abc import Iterable
from datetime import date
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from moot.channels.terminal_console import download_progress
from moot.client.result import GatherResult, ThreadResult, gather_result
from moot.client.session import Session
from moot.config.panel import Ask, Panel
from moot.deliberation.brief import Format
from moot.errors import UsageError
from moot.paths import expand_home

if TYPE_CHECKING:
    from moot.auditing.audit import AuditedSentence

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
    follow: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    sites: str | Iterable[str] = (),
    avoid_sites: str | Iterable[str] = (),
) -> ThreadResult:
    """Run a thread as `moot ask` does, and return it once it awaits review or has ended.

    Nothing is filed: only the owner approves, at the command line. Nothing is printed, except
    that downloads, and the search services that will see the question, are named on standard error.

    Args:
        question: Complete by itself, unless it follows another up. URLs in it become sources.
        title: Of the filed note. By default the planner names the subject.
        rounds: 1 to 3. By default, as the config says.
        sources: Files and URLs to read.
        context: Whether the panel gets facts about this machine. By default the question decides.
        validate: Block unless the critic passes every requirement.
        format: `answer`, `memo` or `report`. By default, the bench's.
        bench: A bench's name. By default, as the config says.
        model: Puts every seat on one model: a GGUF path, a hub name or a server's address.
        vault: Where an approval would file it. It is searched too.
        notes: Further folders to search.
        web: If false, only hosts that you named are contacted.
        follow: The id of a concluded thread to build on, a prefix of it, or `latest`.
        since: Leave out pages dated before this: a date, `2024`, `2024-03`, or `30d`, `3m`, `2y`.
        until: Leave out pages dated after this.
        sites: Keep searches to these, such as `gov.uk`.
        avoid_sites: Take no result from these.

    Returns:
        The thread. One that failed on the way has `state` "failed" and a `reason`.

    Raises:
        MootError: The question or the set-up cannot work.
    """
    ask = _ask(
        question=question,
        title=title,
        rounds=rounds,
        sources=_several(sources),
        context=context,
        validate_requirements=validate,
        format=format,
        follow=follow,
        **_scope(since, until, sites, avoid_sites),
    )
    with Session(_panel(bench, model, vault, notes, web)) as session:
        with download_progress() as report:
            thread = session.open(ask, report)
            for notice in thread.brief.search_notices:
                report(notice, 0, 0)
        return session.wait(thread.id)


def gather(
    question: str,
    *,
    sources: StrPath | Iterable[StrPath] = (),
    bench: str | None = None,
    model: StrPath | None = None,
    vault: StrPath | None = None,
    notes: StrPath | Iterable[StrPath] = (),
    web: bool = True,
    since: str | date | None = None,
    until: str | date | None = None,
    sites: str | Iterable[str] = (),
    avoid_sites: str | Iterable[str] = (),
) -> GatherResult:
    """Plan a question and find its passages, as `moot gather` does, with no discussion.

    The bench's editor plans and reads, in this process. The arguments are those of `research`.

    Raises:
        MootError: The question or the set-up cannot work.
    """
    from moot.client.gathering import gather_thread

    ask = _ask(
        question=question, sources=_several(sources), **_scope(since, until, sites, avoid_sites)
    )
    panel = _panel(bench, model, vault, notes, web)
    with download_progress() as report:
        return gather_result(panel.places, gather_thread(panel, ask, report))


def audit(
    file: StrPath,
    *,
    allow_hosts: str | Iterable[str] = (),
    web: bool = True,
    model: StrPath | None = None,
) -> "list[AuditedSentence]":
    """Check each sentence of a text against the sources that it cites, as `moot audit` does.

    Args:
        file: A text that cites by link, footnote or numbered reference.
        allow_hosts: Hosts that may be contacted although they are private.
        web: If false, only those are.
        model: Judges in the encoder's place, if it beats that in the trial.

    Raises:
        MootError: The file cannot be read, or the judge cannot be loaded.
    """
    from moot.auditing.audit import audit_file
    from moot.grounding.web.fetch import Reach

    panel = _panel(None, model, None, (), web)
    reach = Reach(web=panel.web, named_hosts=_several(allow_hosts))
    with download_progress() as report:
        return audit_file(expand_home(fspath(file)), panel, reach, report).sentences


def _panel(
    bench: str | None,
    model: StrPath | None,
    vault: StrPath | None,
    notes: StrPath | Iterable[StrPath],
    web: bool,
) -> Panel:
    return Panel.from_options(
        bench=bench,
        model=fspath(model) if model else None,
        vault=Path(vault) if vault else None,
        notes=tuple(map(Path, _several(notes))),
        web=web,
    )


def _scope(
    since: str | date | None,
    until: str | date | None,
    sites: str | Iterable[str],
    avoid_sites: str | Iterable[str],
) -> dict[str, object]:
    days = {"since": since, "until": until}
    return {
        # A datetime is a date too, and its hour is dropped.
        **{n: f"{day:%Y-%m-%d}" if isinstance(day, date) else day for n, day in days.items()},
        "sites": _several(sites),
        "avoid_sites": _several(avoid_sites),
    }


def _ask(**arguments: object) -> Ask:
    try:
        return Ask.model_validate(arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]).removesuffix("_requirements")
        raise UsageError(f"`{name}` cannot be {problem['input']!r}. {problem['msg']}.") from error


def _several(paths: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    return tuple(fspath(p) for p in ([paths] if isinstance(paths, (str, PathLike)) else paths))
