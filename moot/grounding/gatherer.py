"""From a question, or a seat's lookup, to snapshots and passages."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from moot.config.settings import Settings
from moot.deliberation.events import Findings
from moot.deliberation.thread import Lookup, Thread
from moot.errors import MootError
from moot.evidence.records import Excerpt, Search, Source, SourceKind
from moot.grounding.documents.passages import cut
from moot.grounding.documents.reading import Document, read_file
from moot.grounding.machine.facts import describe_machine
from moot.grounding.machine.question import Likeness, concerns_machine
from moot.grounding.notes.index import NotesIndex
from moot.grounding.outgoing import is_url, owner_urls, reach_of, would_leak
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.ranking.reader import Reader
from moot.grounding.ranking.selection import Ranking, queries_for, select
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.search import Found, WebSearch
from moot.models.files.cache import ModelFiles
from moot.models.llama.native import backend_name
from moot.paths import Places
from moot.store.snapshots import Snapshots, new_source
from moot.store.store import Store
from moot.text.logins import without_logins
from moot.text.urls import same_page_key
from moot.text.words import counted

_CANDIDATES = 24
_KEPT_LINKS = 300
# A filed note repeats its question, and would outrank the sources that it was made from.
_OWN_OUTPUT_WEIGHT = 0.5
_SHOWN_WARNINGS = 5
_PRIVATE = "it holds words found only in the owner's notes"


class _Pile:
    """Texts that were read. Only those that the panel will see are stored."""

    def __init__(self) -> None:
        self.texts: dict[Source, str] = {}
        self.excerpts: list[Excerpt] = []
        self.links: list[str] = []

    def add(self, source: Source, text: str) -> Source:
        if known := next((other for other in self.texts if other.id == source.id), None):
            return known
        self.texts[source] = text
        return source

    def add_document(self, document: Document) -> Source:
        kind: SourceKind = "web" if is_url(document.locator) else "file"
        source = new_source(
            kind,
            document.locator,
            document.title,
            document.text,
            service=document.service,
            canonical=document.canonical,
            panel_output_of=document.panel_output_of,
        )
        self.excerpts += cut(document.text, source.id)
        if kind == "web":
            self.links += [document.locator, *document.links]
        return self.add(source, document.text)


class Gatherer:
    def __init__(self, places: Places, settings: Settings, fetcher: Fetcher, threads: int) -> None:
        self._places, self._settings, self._fetcher = places, settings, fetcher
        self._store = Store(places)
        self._search = WebSearch(settings.web, fetcher)
        self._ranker = Ranker(settings.notes, threads)
        self._reader = Reader(settings.notes, threads)
        self._likeness = Likeness(self._ranker)
        self._notes = NotesIndex(places.notes_index, settings.notes, self._ranker)

    def ground(self, thread: Thread, report: Callable[[str], None]) -> Findings:
        brief, pile = thread.brief, _Pile()
        reach = reach_of(thread, self._settings.web)
        report("reading sources and searching")
        with ThreadPoolExecutor(8) as pool:
            searching = pool.submit(self._search.for_question, brief.question, reach)
            read = list(pool.map(lambda source: self._read(source, thread), brief.sources))
            found = searching.result()
        notices = [problem for problem in read if isinstance(problem, str)]
        named = {pile.add_document(d).id for d in read if isinstance(d, Document)}
        self._take(found, pile)
        notices += _search_notices(found.searches)
        folders = [Path(folder) for folder in brief.notes if Path(folder).is_dir()]
        notices += [
            f"The notes folder {folder} does not exist."
            for folder in brief.notes
            if not Path(folder).is_dir() and folder != brief.vault
        ]
        notices += self._refresh(folders, report)
        report("choosing passages")
        queries = queries_for(thread.requirements)
        whole = [] if queries == [brief.question] else [brief.question]
        rankings = [self._rank(query, pile, folders) for query in (*queries, *whole)]
        excerpts = select(
            rankings[: len(queries)],
            rankings[len(queries) :],
            thread.bench.evidence_characters,
            named,
        )
        searches = list(found.searches)
        if folders:
            notes = {source.id for source in pile.texts if source.kind == "note"}
            hit = any(excerpt.source in notes for excerpt in excerpts)
            outcome = "found" if hit else "nothing"
            searches.append(
                Search.model_validate(
                    {"service": "notes", "query": brief.question, "outcome": outcome}
                )
            )
            notices += [] if hit else ["Your notes hold nothing close to this question."]
        used = {excerpt.source for excerpt in excerpts}
        notices += [
            f"No passage of {source.locator} was close enough to the question to be shown."
            for source in pile.texts
            if source.id in named - used
        ]
        if brief.context is None:
            context, why = concerns_machine(brief.question, self._likeness)
        else:
            context, why = brief.context, "you said so"
        notices.append(f"The machine block is {'on' if context else 'off'}: {why.rstrip('.')}.")
        excerpts = [*self._confirmed(thread, excerpts), self._machine_block(thread, pile)]
        return Findings(
            sources=self._snapshot(thread, pile, named | {excerpt.source for excerpt in excerpts}),
            excerpts=tuple(excerpts),
            searches=tuple(searches),
            links=tuple(pile.links[:_KEPT_LINKS]),
            notices=(*notices, *self._ranker.warnings, *self._reader.warnings),
            context=context,
        )

    def look_up(self, thread: Thread, lookup: Lookup) -> Findings:
        pile, target = _Pile(), lookup.target.strip("<>\"'` ")
        found = (
            self._seat_search(thread, target)
            if lookup.action == "search"
            else self._seat_read(thread, target)
        )
        self._take(found, pile)
        seen = {(p.source, p.start) for p in thread.passages if p.finder is None}
        pile.excerpts = [e for e in pile.excerpts if (e.source, e.start) not in seen]
        excerpts = select(
            [self._rank(query, pile) for query in queries_for(thread.requirements)],
            [self._rank(target, pile)] if lookup.action == "search" else [],
            thread.bench.evidence_characters // 4,
            {source.id for source in pile.texts} if lookup.action == "read" else set(),
        )
        return Findings(
            sources=self._snapshot(thread, pile, {excerpt.source for excerpt in excerpts}),
            excerpts=tuple(self._confirmed(thread, excerpts)),
            searches=found.searches,
            links=tuple(pile.links[:_KEPT_LINKS]),
            notices=tuple(_search_notices(found.searches)),
        )

    def unload(self) -> None:
        self._reader.unload()
        self._ranker.unload()

    def _confirmed(self, thread: Thread, excerpts: list[Excerpt]) -> list[Excerpt]:
        """The last step that needs a model, so the ranker's make room for it."""
        self._ranker.unload()
        return self._reader.confirm(queries_for(thread.requirements), excerpts)

    def _seat_search(self, thread: Thread, query: str) -> Found:
        reach = reach_of(thread, self._settings.web)
        if would_leak(thread, query, self._store):
            return _withheld("search", query, _PRIVATE)
        if not self._search.available(reach):
            return _withheld("search", query, "no search service is switched on")
        return self._search.for_query(query, reach)

    def _seat_read(self, thread: Thread, url: str) -> Found:
        """What is fetched is the known URL, so a model can add nothing to it."""
        known = {same_page_key(link): link for link in (*thread.result_links, *owner_urls(thread))}
        if (link := known.get(same_page_key(url))) is None:
            return _withheld("read", url, "it came from neither the owner, a search nor a page")
        if link not in owner_urls(thread) and would_leak(thread, link, self._store):
            return _withheld("read", link, _PRIVATE)
        search = Search(service="read", query=without_logins(link), outcome="found")
        read = self._read(link, thread)
        if isinstance(read, str):
            return Found(searches=(search.but(outcome="failed", detail=read),))
        return Found(documents=(read,), searches=(search,))

    def _read(self, source: str, thread: Thread) -> Document | str:
        """The document, or why it could not be read."""
        try:
            if is_url(source):
                return self._fetcher.read(source, reach_of(thread, self._settings.web))
            return read_file(source)
        except MootError as error:
            return str(error)

    @staticmethod
    def _take(found: Found, pile: _Pile) -> None:
        pile.links += found.links
        for document in found.documents:
            pile.add_document(document)

    def _refresh(self, folders: list[Path], report: Callable[[str], None]) -> list[str]:
        if not folders:
            return []
        warnings = self._notes.refresh(
            folders, lambda done, total: report(f"indexing notes, {done} of {total}")
        )
        if (more := len(warnings) - _SHOWN_WARNINGS) > 1:
            rest = f"{counted(more, 'more note')} had warnings. `moot notes search` lists them."
            return [*warnings[:_SHOWN_WARNINGS], rest]
        return warnings

    def _rank(self, query: str, pile: _Pile, folders: Sequence[Path] = ()) -> Ranking:
        ranking = self._ranker.rank(query, pile.excerpts, _CANDIDATES)
        for hit in self._notes.search(query, folders, _CANDIDATES) if folders else ():
            text = hit.note_text
            locator = str(hit.folder / hit.path)
            note = new_source("note", locator, hit.title, text, panel_output_of=hit.panel_output_of)
            score = hit.score * (_OWN_OUTPUT_WEIGHT if hit.panel_output_of else 1)
            ranking.append((hit.excerpt.but(source=pile.add(note, text).id), score))
        return ranking

    def _machine_block(self, thread: Thread, pile: _Pile) -> Excerpt:
        """Measured for every thread, so that `/context on` has something to switch on."""
        models = ModelFiles(self._places.models).sources()
        text = describe_machine(models, backend_name(), self._places.state)
        source = pile.add(new_source("machine", "machine", "This machine", text), text)
        every = tuple(range(len(thread.requirements)))
        return Excerpt(source=source.id, start=0, text=text, bears_on=every)

    def _snapshot(self, thread: Thread, pile: _Pile, wanted: set[str]) -> tuple[Source, ...]:
        snapshots = Snapshots(self._places, thread)
        sources = tuple(source for source in pile.texts if source.id in wanted)
        for source in sources:
            snapshots.save(source, pile.texts[source])
        return sources


def _withheld(service: str, query: str, why: str) -> Found:
    return Found(searches=(Search(service=service, query=query, outcome="withheld", detail=why),))


def _search_notices(searches: Sequence[Search]) -> list[str]:
    wording = {
        "nothing": "{0} found nothing.",
        "failed": "{0} failed: {1}.",
        "withheld": "Not sent: {1}.",
    }
    last_of_each = {search.service: search for search in searches}.values()
    return [
        wording[search.outcome].format(search.service, search.detail.rstrip("."))
        for search in last_of_each
        if search.outcome != "found"
    ]
