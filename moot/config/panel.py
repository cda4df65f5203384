"""The owner's settings and options in one place, and making a thread's brief from them."""

from datetime import date
from pathlib import Path

from moot.config import recipients
from moot.config.ray_config import ray_config_in_force
from moot.config.roster import Roster
from moot.config.settings import Settings, load_settings
from moot.config.trust import ProjectFiles
from moot.deliberation.bench import Bench
from moot.deliberation.brief import UNTITLED_LENGTH, Brief, Format
from moot.deliberation.follow_up import build_on
from moot.deliberation.replanning import MAX_SOURCES
from moot.deliberation.scope import Scope, read_scope
from moot.deliberation.thread import Thread
from moot.errors import UsageError
from moot.paths import Places, expand_home
from moot.records import Record
from moot.text.language import language_of
from moot.text.logins import without_logins
from moot.text.urls import find_urls, is_url
from moot.text.words import shorten

MAX_QUESTION = 8000
MAX_TITLE = 300


class Ask(Record):
    """A question as any channel puts it. None leaves a choice to the panel."""

    question: str
    title: str | None = None
    rounds: int | None = None
    sources: tuple[str, ...] = ()
    context: bool | None = None
    bench: str | None = None
    web: bool = True
    validate_requirements: bool = False
    format: Format | None = None
    hold: bool = False
    follow: str | None = None
    """The id of the thread that it follows up, or a prefix of it, or `latest`."""
    since: str | None = None
    until: str | None = None
    sites: tuple[str, ...] = ()
    avoid_sites: tuple[str, ...] = ()


class Panel(Record):
    """Resolved once, in the owner's own process, and handed to every other."""

    places: Places
    settings: Settings
    project: Path
    bench: str | None = None
    model: str | None = None
    vault: Path
    notes: tuple[Path, ...] = ()
    web: bool = True

    @classmethod
    def from_options(
        cls,
        bench: str | None = None,
        model: str | None = None,
        vault: Path | None = None,
        notes: tuple[Path, ...] = (),
        web: bool = True,
    ) -> "Panel":
        places = Places.from_environment()
        settings = load_settings(places)
        folders = tuple(expand_home(folder).resolve() for folder in notes)
        for folder in folders:
            if not folder.is_dir():
                raise UsageError(f"The notes folder {folder} does not exist.")
        return cls(
            places=places,
            settings=settings,
            project=Path.cwd(),
            bench=bench,
            model=model,
            vault=expand_home(vault or settings.vault or places.default_vault).resolve(),
            notes=(*settings.notes.folders, *folders),
            web=web and settings.web.enabled,
        )

    @property
    def roster(self) -> Roster:
        return Roster(self.settings, self.places, self.project)

    def prepare(self, ask: Ask, channel: str, earlier: Thread | None = None) -> tuple[Brief, Bench]:
        """Raises UsageError for whatever is wrong with the question or the bench.

        A follow-up to `earlier` keeps that thread's seats, unless a bench or model is named.
        """
        question = _printable(ask.question).strip()
        if not any(character.isalnum() for character in question):
            raise UsageError("The question is empty. Say what you want to know.")
        if len(question) > MAX_QUESTION:
            raise UsageError(
                f"The question has {len(question):,} characters; the limit is {MAX_QUESTION:,}. "
                "Put the background in a file or a note, and name it as a source."
            )
        rounds = self.settings.rounds if ask.rounds is None else ask.rounds
        if not 1 <= rounds <= 3:
            raise UsageError(f"--rounds takes 1, 2 or 3, not {rounds}.")
        sources = tuple(dict.fromkeys([*map(self.locate, ask.sources), *find_urls(question)]))
        if len(sources) > MAX_SOURCES:
            raise UsageError(
                f"There are {len(sources)} sources, and the limit is {MAX_SOURCES}. "
                "Give a folder with --notes instead."
            )
        # A password stays in `sources`, which only the store holds.
        question, title = without_logins(question), without_logins(_printable(ask.title or ""))
        name, config = self.roster.config(ask.bench or self.bench)
        brief = Brief(
            title=shorten(title, MAX_TITLE) or shorten(question, UNTITLED_LENGTH),
            question=question,
            language=language_of(question),
            rounds=rounds,
            sources=sources,
            notes=tuple(dict.fromkeys(map(str, (self.vault, *self.notes)))),
            vault=str(self.vault),
            context=ask.context,
            web=self.web and ask.web,
            validate_requirements=ask.validate_requirements,
            format=ask.format or config.format,
            channel=channel,
            hold=ask.hold,
            trusts_queries=self.settings.web.trust_queries,
            hold_seconds=self.settings.hold_hours * 3600,
            answer_seconds=self.settings.answer_minutes * 60,
            scope=self._scope(ask, earlier),
        )
        if earlier:
            brief = build_on(earlier, brief)
        brief = brief.but(services=tuple(self.settings.web.services(brief.web, brief.scope)))
        if earlier and not (ask.bench or self.bench or self.model):
            return brief, self._with_recipients(earlier.bench)
        bench = self.roster.bench(name, question, self.model)
        untrusted = filter(None, [ProjectFiles(self.places, self.project).notice()])
        return brief, self._with_recipients(bench.but(notices=(*untrusted, *bench.notices)))

    def _with_recipients(self, bench: Bench) -> Bench:
        ray = ray_config_in_force(self.places, self.project)
        others = (notice for notice in bench.notices if not notice.startswith(recipients.OPENING))
        return bench.but(notices=(*recipients.recipient_notices(bench.seats, ray), *others))

    def _scope(self, ask: Ask, earlier: Thread | None) -> Scope:
        """The question's own goes before the earlier thread's, and that before the settings."""
        today = date.today()
        scope = self.settings.web.scope(today)
        if earlier:
            scope = scope.overridden(earlier.brief.scope)
        return scope.overridden(read_scope(ask.since, ask.until, ask.sites, ask.avoid_sites, today))

    def locate(self, source: str) -> str:
        """A URL as it is, or a file's absolute path. Raises UsageError for anything else."""
        if is_url(source):
            return source
        try:
            path = (self.project / expand_home(source)).resolve()
            is_folder, is_file = path.is_dir(), path.is_file()
        except (OSError, RuntimeError) as error:  # too long a name, or a loop of links
            why = error.strerror if isinstance(error, OSError) else error
            raise UsageError(f"The source {shorten(source, 80)} cannot be read: {why}.") from error
        if is_folder:
            raise UsageError(f"The source {source} is a folder. Give folders with --notes.")
        if not is_file:
            raise UsageError(f"The source {source} is neither a file nor an http(s) address.")
        return str(path)


def _printable(text: str) -> str:
    """Without control characters, and without bytes that were not text."""
    text = text.encode(errors="replace").decode()
    return "".join(c for c in text if c >= " " or c in "\n\t")
