"""What one action can reach of a thread's notes, named sources and web."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from moot.actions.base import Filter, Listed, Opened, Rows
from moot.deliberation.evidence import Action
from moot.deliberation.scope import Scope, read_scope
from moot.deliberation.thread import Thread
from moot.errors import UsageError
from moot.evidence.records import Excerpt, Search, Source
from moot.grounding.corpus import Corpus, named_ids
from moot.grounding.naming import file_called
from moot.grounding.notes.filter import NoteFilter
from moot.grounding.overview import tables_in
from moot.grounding.ranking.exact import ExactWords
from moot.grounding.ranking.selection import ANSWERS, Ranking, select, with_second_opinions
from moot.grounding.retriever import Retriever, note_folders
from moot.grounding.tables import run_query
from moot.grounding.web_gate import WebGate
from moot.store.snapshots import new_source
from moot.text.urls import is_url

_HANDLE = re.compile(r"\[?(S\d+)(?:\.\d+)?\]?", re.IGNORECASE)


class ThreadLibrary:
    def __init__(
        self,
        thread: Thread,
        action: Action,
        corpus: Corpus,
        retriever: Retriever,
        report: Callable[[str], None],
    ) -> None:
        self._thread, self._action, self._corpus = thread, action, corpus
        self._retriever, self._folders = retriever, note_folders(thread)
        self._web = WebGate(thread, action, corpus, retriever, report)
        self.room = thread.bench.evidence_characters
        self.owner_words: Sequence[str] = [*thread.owner_words, f"{thread.today}"]
        self.searches = self._web.searches
        self.is_private = action.is_private
        """Whether its outcome can tell of the owner's notes, if only by what they lack."""

    def search_notes(self, query: str, within: Filter) -> list[Excerpt]:
        thread, corpus, where = self._thread, self._corpus, self._filter(within)
        rank = partial(self._retriever.rank, thread, query, corpus, self._seeds, where)
        ranking = rank()
        # With no search of the web, the links of the named pages are followed here.
        if not thread.evidence.reaches_web and self._web.follow_links(query, ranking, self._seeds):
            ranking = rank()
        if self._action.seat and thread.evidence.reaches_web:
            # It asked for the notes, which the pages of earlier searches would crowd out.
            named = named_ids(thread, corpus)
            ranking = [p for p in ranking if p[0].source in named or not self._is_a_page(p[0])]
        elif self._is_about_the_world:
            ranking = [p for p in ranking if p[1] >= ANSWERS or not self._is_a_note(p[0])]
        excerpts = self._best(ranking)
        in_notes = list(map(self._is_a_note, excerpts))
        if self._folders:
            self._log("notes", query, any(in_notes))
        if any(where.admits_source(corpus.sources[name]) for name in corpus.passages):
            self._log("sources", query, not all(in_notes))
        return excerpts

    def search_web(self, query: str, within: Filter) -> tuple[list[Excerpt], Sequence[str]]:
        ranking, unread = self._web.search(query, self._days(within), self._seeds)
        return self._best(ranking), unread

    def open(self, name: str) -> Opened:
        name, at = name.strip("<>\"'` "), None
        if _HANDLE.fullmatch(name):
            source, passage = self.passage(name)
            at = passage.start
            if source.kind == "note":
                self._note(Path(source.locator))
        elif held := self._corpus.read_from(name):
            source = held
        else:
            source = self._web.page(name) if is_url(name) else self._file(name)
        self.is_private |= source.is_private
        return Opened(source, self._corpus.all_of(source), at)

    def find(self, words: str, within: Filter) -> list[Excerpt]:
        where, corpus = self._filter(within), self._corpus
        held = filter(where.admits_source, map(corpus.sources.__getitem__, corpus.passages))
        found = [passage for source in held for passage in self.find_in(source, words)]
        hits = self._retriever.notes.find(words, self._folders, where)
        return list(dict.fromkeys([*found, *map(corpus.add_note, hits)]))

    def find_in(self, source: Source, words: str) -> list[Excerpt]:
        text, passages = self._corpus.text_of(source), self._corpus.all_of(source)
        return [passages[place] for place in ExactWords(words).places(text, passages)]

    def listing(self, within: Filter) -> list[Listed]:
        notes = self._retriever.notes.listing(self._folders, self._filter(within))
        return [
            Listed(note.path, f"{'undated, saved ' * note.is_undated}{note.date}", note.opening)
            for note in notes
        ]

    def query(self, sql: str) -> Rows:
        self._touch_notes()
        found = run_query(sql, tables_in(self._thread, self._corpus, self._retriever))
        return Rows(found.columns, found.rows, found.total, found.used, found.unreadable)

    def passage(self, handle: str) -> tuple[Source, Excerpt]:
        name = match[1].upper() if (match := _HANDLE.fullmatch(handle.strip())) else handle
        passage = next((p for p in self._thread.passages if p.handle == name), None)
        if passage is None:
            raise UsageError(f"There is no passage {name}.")
        source = self._thread.source(passage.source)
        self.is_private |= source.is_private
        return source, passage

    def computed(self, kind: str, text: str) -> Excerpt:
        source = new_source("computed", kind, kind.capitalize(), text)
        source = self._corpus.add(source.but(from_private=self.is_private), text)
        return Excerpt(source=source.id, start=0, text=text)

    @property
    def _seeds(self) -> list[Excerpt]:
        """The passages that answered the steps which this one waited for."""
        thread, step = self._thread, self._action.step
        earlier = map(thread.step, thread.step(step).after if step else ())
        return [thread.passage(handle) for before in earlier for handle in before.cited]

    @property
    def _is_about_the_world(self) -> bool:
        """A first search that the web serves too. A weak note there costs its reader the web."""
        thread, action = self._thread, self._action
        is_public = not (action.step and thread.step(action.step).is_private)
        has_pages = any(source.kind == "web" for source in thread.sources)
        return not action.seat and is_public and has_pages and thread.plan.concerns != "owner"

    def _best(self, ranking: Ranking) -> list[Excerpt]:
        # Where no seat will write, the first searches are all that the owner gets.
        share = 4 if self._action.seat else 1 if self._thread.plan.reads_every_step else 2
        room = self.room // share
        return select(with_second_opinions(ranking), room, named_ids(self._thread, self._corpus))

    def _is_a_note(self, excerpt: Excerpt) -> bool:
        return self._corpus.sources[excerpt.source].kind == "note"

    def _is_a_page(self, excerpt: Excerpt) -> bool:
        return self._corpus.sources[excerpt.source].kind == "web"

    def _log(self, service: str, query: str, has_found: bool) -> None:
        search = Search(service=service, query=query, outcome="found" if has_found else "nothing")
        self.searches.append(search)

    def _touch_notes(self) -> None:
        has_files = any(source.is_private for source in self._corpus.sources.values())
        has_notes = self._folders and self._retriever.notes.titles(self._folders)
        self.is_private |= bool(has_files or has_notes)

    def _filter(self, within: Filter) -> NoteFilter:
        self._touch_notes()
        days = self._days(within)
        return NoteFilter(under=within.under, tag=within.tag, since=days.since, until=days.until)

    def _days(self, within: Filter) -> Scope:
        return read_scope(within.since, within.until, (), (), self._thread.today)

    def _file(self, name: str) -> Source:
        self._touch_notes()
        held = {Path(s.locator): s for s in self._corpus.sources.values() if s.kind == "file"}
        titles = {
            **self._retriever.notes.titles(self._folders),
            **{path: (source.title,) for path, source in held.items()},
        }
        path = file_called(name, titles, self._folders)
        if source := held.get(path) or self._note(path):
            return source
        raise UsageError(f"{name} holds no text.")

    def _note(self, path: Path) -> Source | None:
        """Takes it in as it is now, with the passages that a search of it gives."""
        hits = self._retriever.notes.passages_of(path, self._folders)
        return self._corpus.add_whole_note(hits) if hits else None
