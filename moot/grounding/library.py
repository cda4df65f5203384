"""What one action can reach of a thread's notes, named sources and web.

All that a seat sends out passes `_require_leave`, and that is the only gate.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from moot.actions.base import Filter, Listed, Opened, Rows, WithheldError
from moot.deliberation.evidence import Action
from moot.deliberation.scope import read_period
from moot.deliberation.thread import Thread
from moot.errors import MootError, UsageError
from moot.evidence.records import Excerpt, Search, Source
from moot.grounding.corpus import Corpus, named_ids
from moot.grounding.notes.filter import NoteFilter
from moot.grounding.outgoing import owner_urls
from moot.grounding.ranking.selection import ANSWERS, Ranking, select, with_second_opinions
from moot.grounding.retriever import Retriever, note_folders
from moot.grounding.tables import NamedTable, run_query
from moot.store.snapshots import new_source
from moot.text.logins import without_logins
from moot.text.urls import is_url, same_page_key
from moot.text.words import holds

_HANDLE = re.compile(r"\[?(S\d+)(?:\.\d+)?\]?", re.IGNORECASE)
_SUGGESTED = 5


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
        self._retriever, self._report = retriever, report
        self._folders = note_folders(thread)
        self.room = thread.bench.evidence_characters
        self.owner_words: Sequence[str] = [*thread.owner_words, f"{thread.today}"]
        self.searches: list[Search] = []
        self.is_private = action.is_private
        """Whether its outcome can tell of the owner's notes, if only by what they lack."""

    def search_notes(self, query: str, within: Filter) -> list[Excerpt]:
        thread, corpus, where = self._thread, self._corpus, self._filter(within)
        ranking = self._retriever.rank(thread, query, corpus, self._seeds, where)
        if self._is_about_the_world:
            ranking = [p for p in ranking if p[1] >= ANSWERS or not self._is_a_note(p[0])]
        excerpts = self._best(ranking)
        in_notes = list(map(self._is_a_note, excerpts))
        if self._folders:
            self._log("notes", query, any(in_notes))
        if corpus.passages:
            self._log("sources", query, not all(in_notes))
        return excerpts

    def search_web(self, query: str) -> tuple[list[Excerpt], Sequence[str]]:
        thread, corpus, retriever = self._thread, self._corpus, self._retriever
        if not retriever.reaches_a_service(thread):
            raise UsageError("No search service is switched on. Search the notes instead.")
        self._require_leave("search", query)
        is_first = not (self._action.seat or self._action.step)
        found = retriever.ask_the_web(thread, query, corpus, is_first, self._report)
        corpus.add_found(found)
        self.searches += found.searches
        ranking = retriever.rank_pages(thread, query, corpus)
        good = [*self._seeds, *(excerpt for excerpt, score in ranking[:2] if score >= ANSWERS)]
        # A seat opens links for itself.
        if self._action.step and (followed := retriever.follow_links(thread, query, corpus, good)):
            self.searches += followed
            ranking = retriever.rank_pages(thread, query, corpus)
        if not ranking and (failed := [s for s in found.searches if s.outcome == "failed"]):
            raise MootError(
                " ".join(f"{s.service} failed: {s.detail.rstrip('.')}." for s in failed)
            )
        unread = (link for link in found.links if same_page_key(link) not in corpus.page_keys)
        return self._best(ranking), list(unread)

    def open(self, name: str) -> Opened:
        corpus, name = self._corpus, name.strip("<>\"'` ")
        if _HANDLE.fullmatch(name):
            source, passage = self.passage(name)
            return Opened(source, corpus.all_of(source), passage.start)
        source = corpus.read_from(name) or (self._page(name) if is_url(name) else self._file(name))
        self.is_private |= source.is_private
        return Opened(source, corpus.all_of(source))

    def find(self, words: str, within: Filter) -> list[Excerpt]:
        where, corpus = self._filter(within), self._corpus
        held = corpus.passages.values() if where == NoteFilter() else ()
        found = [passage for passages in held for passage in passages if holds(passage.text, words)]
        hits = self._retriever.notes.find(words, self._folders, where)
        return list(dict.fromkeys([*found, *map(corpus.add_note, hits)]))

    def listing(self, within: Filter) -> list[Listed]:
        notes = self._retriever.notes.listing(self._folders, self._filter(within))
        return [Listed(note.path, f"{note.date}", note.opening) for note in notes]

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
        room = self.room // (4 if self._action.seat else 2)
        return select(with_second_opinions(ranking), room, named_ids(self._thread, self._corpus))

    def _is_a_note(self, excerpt: Excerpt) -> bool:
        return self._corpus.sources[excerpt.source].kind == "note"

    def _log(self, service: str, query: str, has_found: bool) -> None:
        search = Search(service=service, query=query, outcome="found" if has_found else "nothing")
        self.searches.append(search)

    def _touch_notes(self) -> None:
        self.is_private |= bool(
            self._thread.evidence.overview
            or (self._folders and self._retriever.notes.titles(self._folders))
        )

    def _filter(self, within: Filter) -> NoteFilter:
        self._touch_notes()
        today = self._thread.today
        return NoteFilter(
            under=within.under,
            tag=within.tag,
            since=read_period(within.since, today)[0] if within.since else None,
            until=read_period(within.until, today)[1] if within.until else None,
        )

    def _require_leave(self, service: str, outgoing: str) -> None:
        action = self._action
        if action.seat and "web" not in self._thread.bench.seat(action.seat).tools:
            raise UsageError("This seat may not use the web.")
        if not action.may_go_out:
            why = "its author had seen private text" if action.is_private else "it is personal"
            self.searches.append(
                Search(service=service, query=outgoing, outcome="withheld", detail=why)
            )
            raise WithheldError(f"Withheld from the web, since {why}.")

    def _page(self, url: str) -> Source:
        """What is fetched is the known URL, so a model can add nothing to it."""
        thread = self._thread
        known = {
            same_page_key(link): link for link in (*thread.evidence.links, *owner_urls(thread))
        }
        if (link := known.get(same_page_key(url))) is None:
            why = "it came from neither the owner, a search nor a page"
            self.searches.append(Search(service="read", query=url, outcome="withheld", detail=why))
            raise UsageError(f"That address was not opened: {why}.")
        if held := self._corpus.read_from(without_logins(link)):
            return held
        self._require_leave("read", without_logins(link))
        read = self._retriever.read_found(thread, link)
        search = Search(service="read", query=without_logins(link), outcome="found")
        if isinstance(read, str):
            self.searches.append(search.but(outcome="failed", detail=read))
            raise MootError(read)
        self.searches.append(search)
        return self._corpus.add_document(read)

    def _file(self, name: str) -> Source:
        """A named source or an indexed note, by the end of its path or by its title."""
        self._touch_notes()
        corpus, wanted = self._corpus, name.casefold().strip("/ ")
        held = {Path(s.locator): s for s in corpus.sources.values() if s.kind == "file"}
        names = {
            **self._retriever.notes.titles(self._folders),
            **{path: (source.title,) for path, source in held.items()},
        }

        def ends_so(path: Path) -> bool:
            forms = (path.as_posix(), path.with_suffix("").as_posix())
            return any(form.casefold().endswith(f"/{wanted}") for form in forms)

        fitting = list(filter(ends_so, names))
        exact = [p for p in fitting if self._shown(p).casefold() == wanted]
        titled = [path for path, titles in names.items() if wanted in map(str.casefold, titles)]
        if len(found := exact[:1] or fitting or titled) != 1:
            like = found or [path for path in names if Path(wanted).stem in path.stem.casefold()]
            advice = "; ".join(map(self._shown, like[:_SUGGESTED]))
            raise UsageError(f"No one source is called “{name}”. {advice and f'Try: {advice}'}")
        if found[0] in held:
            return held[found[0]]
        excerpts = list(
            map(corpus.add_note, self._retriever.notes.passages_of(found[0], self._folders))
        )
        if not excerpts:
            raise UsageError(f"{name} holds no text.")
        corpus.know(excerpts)
        return corpus.sources[excerpts[0].source]

    def _shown(self, path: Path) -> str:
        inside = (path.relative_to(f) for f in self._folders if path.is_relative_to(f))
        return next(inside, Path(path.name)).as_posix()


def tables_in(thread: Thread, corpus: Corpus, retriever: Retriever) -> list[NamedTable]:
    named = (table for name in named_ids(thread, corpus) for table in corpus.tables(name))
    return [*named, *retriever.notes.tables(note_folders(thread))]
