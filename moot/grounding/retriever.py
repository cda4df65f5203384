"""The one way to retrieve: a query, over the notes, the named sources and the web alike."""

from collections.abc import Callable, Sequence
from pathlib import Path

from moot.config.settings import Settings
from moot.deliberation.scope import Scope
from moot.deliberation.thread import Thread
from moot.errors import MootError
from moot.evidence.records import Excerpt, Search, Source
from moot.grounding.corpus import Corpus, named_ids
from moot.grounding.documents.reading import Document, read_file
from moot.grounding.notes.filter import NoteFilter
from moot.grounding.notes.index import NoteHit, NotesIndex
from moot.grounding.outgoing import bounds_of, owner_urls, reach_of
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.ranking.selection import ANSWERS, Ranking
from moot.grounding.titles import Titles
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.search import Found, WebSearch
from moot.grounding.web.standing import Standing, standing_of
from moot.paths import Places
from moot.store.snapshots import Snapshots
from moot.store.store import Store
from moot.text.logins import without_logins
from moot.text.urls import is_url, same_page_key
from moot.text.words import counted, coverage

OUT_OF_SCOPE = "it lies outside the sites or dates that the owner asked for"

_CANDIDATES = 24
_SHOWN_WARNINGS = 5
_EVERY_PASSAGE_UP_TO = 1000
"""A named source may say it in other words, so all of it is matched by meaning, up to this many."""
_SEEDS = 2
"""How many of the best passages have their links followed."""
_FOLLOWED_NOTES, _FOLLOWED_PAGES = 6, 2
_LEAD_WORTH = 0.6
"""The share of its seed's score that a passage gets for being linked to."""
_OWN_OUTPUT_WEIGHT = 0.5
"""A filed note repeats its question, and would outrank the sources that it was made from."""
_STANDING_WEIGHT = {Standing.PRIMARY: 1.15, Standing.UNKNOWN: 1.0, Standing.RETOLD: 0.85}
"""Enough to decide between passages that answer about equally well. Scores stay as they are."""


class Retriever:
    """Threads may share it."""

    def __init__(
        self, places: Places, settings: Settings, fetcher: Fetcher, ranker: Ranker, store: Store
    ) -> None:
        self._places, self._settings = places, settings
        self._ranker, self._store = ranker, store
        self._titles = Titles({})
        self._web = WebSearch(settings.web, fetcher)
        self.notes = NotesIndex(places.notes_index, settings.notes, ranker)

    def refresh(self, thread: Thread, report: Callable[[str], None]) -> list[str]:
        """Index the notes that have changed. Returns notices of what is amiss with them."""
        brief, folders = thread.brief, note_folders(thread)
        absent = [folder for folder in brief.notes if not Path(folder).is_dir()]
        notices = [f"The notes folder {f} does not exist." for f in absent if f != brief.vault]
        if not folders:
            return notices
        warnings = self.notes.refresh(
            folders, lambda done, total: report(f"indexing notes, {done:.0f} of {total}")
        )
        if (more := len(warnings) - _SHOWN_WARNINGS) > 1:
            rest = f"{counted(more, 'more note')} had warnings. `moot notes search` lists them."
            return [*notices, *warnings[:_SHOWN_WARNINGS], rest]
        return [*notices, *warnings]

    def read(self, thread: Thread, locator: str) -> Document | str:
        """A page or a file, or why it could not be read."""
        try:
            if is_url(locator):
                reach = reach_of(thread, self._settings.web)
                return self._web.read(locator, reach, bounds_of(thread))
            return read_file(locator)
        except MootError as error:
            return str(error)

    def read_found(self, thread: Thread, url: str) -> Document | str:
        """As `read`, but a page that the owner did not name is held to the thread's scope."""
        if url in owner_urls(thread):
            return self.read(thread, url)
        scope = thread.brief.scope
        read = self.read(thread, url) if scope.admits(url) else OUT_OF_SCOPE
        is_kept = isinstance(read, str) or scope.admits_page(read.canonical, read.date)
        return read if is_kept else OUT_OF_SCOPE

    def reaches_a_service(self, thread: Thread) -> bool:
        return self._web.available(reach_of(thread, self._settings.web), bounds_of(thread))

    def ask_the_web(
        self,
        thread: Thread,
        query: str,
        days: Scope,
        corpus: Corpus,
        is_the_question: bool,
        notify: Callable[[str], None],
    ) -> Found:
        """Pages that the corpus holds are not fetched again."""
        reach, bounds = reach_of(thread, self._settings.web), bounds_of(thread, days)
        if is_the_question:
            return self._web.for_question(query, reach, bounds, notify, corpus.page_keys)
        return self._web.for_query(query, reach, corpus.page_keys, bounds, notify)

    def rank(
        self,
        thread: Thread,
        query: str,
        corpus: Corpus,
        seeds: Sequence[Excerpt],
        where: NoteFilter,
    ) -> Ranking:
        """Best first, with the best passage of each note that good passages or `seeds` lead to."""
        folders = note_folders(thread)
        hits = self.notes.search(query, folders, _CANDIDATES, where) if folders else []
        filed = next((hit for hit in hits if hit.panel_output_of), None)
        scores = {corpus.add_note(hit): hit.score for hit in hits if not hit.panel_output_of}
        if filed:
            if not _has_another_passage(thread, own_output := corpus.add_note(filed)):
                scores[own_output] = filed.score * _OWN_OUTPUT_WEIGHT
            for cited in self._cited_by(filed, corpus, folders):
                scores[cited] = max(scores.get(cited, 0), filed.score * _OWN_OUTPUT_WEIGHT)
        scores |= self._rank_documents(thread, query, corpus, where.admits_source)
        ranking = self._ranker.rerank(query, _best_first(scores))
        if where != NoteFilter() or not folders:
            return self._primary_first(thread, ranking, corpus)
        scores = dict(ranking)
        leading = [(seed, 1.0) for seed in seeds]
        leading += [(seed, score) for seed, score in ranking[:_SEEDS] if score >= ANSWERS]
        for file, worth in self._leads(query, leading, corpus, folders).items():
            passages = [corpus.add_note(hit) for hit in self.notes.passages_of(file, folders)]
            for best, score in self._ranker.rank(query, passages, 1):
                if not corpus.sources[best.source].panel_output_of:
                    own = scores.get(best, score)
                    scores[best] = own + (1 - own) * worth * _LEAD_WORTH
        return self._primary_first(thread, _best_first(scores), corpus)

    def rank_pages(self, thread: Thread, query: str, corpus: Corpus, days: Scope) -> Ranking:
        scores = self._rank_documents(
            thread, query, corpus, lambda s: s.kind == "web" and days.admits_day(s.date)
        )
        return self._primary_first(thread, self._ranker.rerank(query, _best_first(scores)), corpus)

    def follow_links(
        self, thread: Thread, query: str, corpus: Corpus, seeds: Sequence[Excerpt]
    ) -> list[Search]:
        """Read a few of the pages that good web passages link to. A note's links are not sent."""
        known = set(corpus.page_keys)
        known |= {same_page_key(s.query) for s in thread.evidence.searches if s.service == "link"}
        links = {
            same_page_key(link): link.partition("#")[0]
            for seed in seeds
            if corpus.sources[seed.source].kind == "web"
            for link in seed.links
            if link.startswith(("http://", "https://")) and thread.brief.scope.admits(link)
        }
        reach = reach_of(thread, self._settings.web)
        fresh = [link for key, link in links.items() if key not in known and reach.admits(link)]
        searches = []
        for link in sorted(fresh, key=lambda link: -coverage(query, link))[:_FOLLOWED_PAGES]:
            search = Search(service="link", query=without_logins(link), outcome="found")
            if isinstance(read := self.read_found(thread, link), str):
                search = search.but(outcome="failed", detail=read)
            else:
                corpus.add_document(read)
            searches.append(search)
        return searches

    def _primary_first(self, thread: Thread, ranking: Ranking, corpus: Corpus) -> Ranking:
        """Pages change places only with each other, so notes and files keep theirs."""
        trusted, sources = self._settings.web.primary_sites, corpus.sources
        weights = {
            name: _STANDING_WEIGHT[standing_of(sources[name].locator, thread.question, trusted)]
            for name in {excerpt.source for excerpt, _ in ranking}
            if sources[name].kind == "web"
        }
        if len(set(weights.values())) < 2:
            return ranking
        pages = [pair for pair in ranking if pair[0].source in weights]
        best = iter(sorted(pages, key=lambda pair: -pair[1] * weights[pair[0].source]))
        return [next(best) if pair[0].source in weights else pair for pair in ranking]

    def _rank_documents(
        self, thread: Thread, query: str, corpus: Corpus, admits: Callable[[Source], bool]
    ) -> dict[Excerpt, float]:
        named, others = list[Excerpt](), list[Excerpt]()
        ids = named_ids(thread, corpus)
        for source_id, passages in corpus.passages.items():
            if admits(corpus.sources[source_id]):
                (named if source_id in ids else others).extend(passages)
        scores = dict(self._ranker.rank(query, named, _CANDIDATES, _EVERY_PASSAGE_UP_TO))
        scores |= dict(self._ranker.rank(query, others, _CANDIDATES))
        return {
            passage: score
            * (_OWN_OUTPUT_WEIGHT if corpus.sources[passage.source].panel_output_of else 1)
            for passage, score in scores.items()
        }

    def _leads(
        self, query: str, seeds: Ranking, corpus: Corpus, folders: Sequence[Path]
    ) -> dict[Path, float]:
        """The notes that the query names, or that a seed names or links to, each with its worth."""
        if (names := self.notes.titles(folders)) is not self._titles.names:
            self._titles = Titles(names)
        titles = self._titles
        leads = dict.fromkeys(titles.named_in(query), 1.0)
        for seed, score in seeds:
            own = Path(corpus.sources[seed.source].locator)
            for file in (*titles.linked_from(seed), *titles.named_in(seed.text)):
                if file != own:
                    leads.setdefault(file, score)
        return dict(list(leads.items())[:_FOLLOWED_NOTES])

    def _cited_by(self, filed: NoteHit, corpus: Corpus, folders: Sequence[Path]) -> list[Excerpt]:
        """What a filed conclusion quoted: notes as they are now, the rest as it was stored."""
        name = filed.filed_thread or ""
        if not (name.isalnum() and self._store.read(lambda t: t.has_thread(name[:40]))):
            return []
        earlier, found = self._store.thread(name), list[Excerpt]()
        snapshots = Snapshots(self._places, earlier)
        claims = earlier.conclusion.claims if earlier.conclusion else []
        for citation in (
            c for s in claims if s.text[:40] in filed.excerpt.text for c in s.citations
        ):
            source = earlier.source(citation.source)
            if source.kind == "note":
                now = self.notes.passages_of(Path(source.locator), folders)
                found += [corpus.add_note(hit) for hit in now if citation.quote in hit.excerpt.text]
            elif source.kind != "machine" and corpus.add_stored(source, snapshots):
                passages = corpus.passages[source.id]
                found += [p for p in passages if p.start <= citation.start < p.start + len(p.text)]
        return found


def note_folders(thread: Thread) -> list[Path]:
    return [Path(folder) for folder in thread.brief.notes if Path(folder).is_dir()]


def _has_another_passage(thread: Thread, excerpt: Excerpt) -> bool:
    return any(p.source == excerpt.source and p.start != excerpt.start for p in thread.passages)


def _best_first(scores: dict[Excerpt, float]) -> list[tuple[Excerpt, float]]:
    return sorted(scores.items(), key=lambda pair: -pair[1])
