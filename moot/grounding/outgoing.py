"""What one thread may send out of the machine."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from moot.config.web import WebSettings
from moot.deliberation.plan import SubQuestion
from moot.deliberation.research import rests_on_private_sources
from moot.deliberation.thread import Thread
from moot.evidence.records import Passage, SourceKind
from moot.grounding.privacy import private_words
from moot.grounding.web.reach import Reach
from moot.grounding.web.search import Bounds
from moot.store.store import Store
from moot.text.urls import find_urls, is_url, same_page_key
from moot.text.words import terms

_NEED_NO_ANNOUNCING = (
    "Wikipedia",
    "SearXNG",
    "Kiwix",
    "Stack Exchange",
    "Europe PMC",
    "arXiv",
    "Crossref",
)
"""For a thread that was opened when these were all the services that there were."""


def owner_words(thread: Thread) -> list[str]:
    asked = [*(post.asked for post in thread.posts), *(turn.asked for turn in thread.turns)]
    asked += [step.question for step in thread.plan if step.requirement is None]
    asked += [thread.brief.parent.asked] if thread.brief.parent else []
    # An answer is kept together with the seat's question, which is not the owner's wording.
    remarks = thread.remarks
    for question in (post.words for post in thread.posts if post.kind == "question"):
        remarks = [remark.replace(f"“{question}”", "") for remark in remarks]
    return [thread.brief.question, *remarks, *thread.round_briefs.values(), *asked]


def owner_urls(thread: Thread) -> list[str]:
    return [*filter(is_url, thread.brief.sources), *find_urls("\n\n".join(owner_words(thread)))]


def reach_of(thread: Thread, settings: WebSettings) -> Reach:
    urls = owner_urls(thread)
    reach = Reach(web=thread.brief.web, logins=tuple(urls))
    return reach.naming(*_hosts(urls), *settings.named_hosts())


def bounds_of(thread: Thread) -> Bounds:
    told = thread.brief.services
    return Bounds(thread.brief.scope, _NEED_NO_ANNOUNCING if told is None else told, thread.id)


def _hosts(urls: list[str]) -> Iterator[str]:
    for url in urls:
        with suppress(ValueError):  # a placeholder such as https://[your-server]/
            if host := urlsplit(url).hostname:
                yield host


def would_leak(thread: Thread, outgoing: str, store: Store) -> bool:
    """Whether a model's query or URL holds a name, number, rare term or link of a private text."""
    private = _private_texts(thread, store)
    if not private:
        return False
    is_a_link = is_url(outgoing) and same_page_key(outgoing) in _private_links(thread)
    return is_a_link or bool(private_words(outgoing, private, _public_texts(thread)))


def repeats_private_words(thread: Thread, outgoing: str, store: Store) -> bool:
    """Stricter, for a query that moot makes of a model's sentence: any word but a function word."""
    return _only_in(terms(outgoing), _private_texts(thread, store), thread)


def is_private_step(thread: Thread, step: SubQuestion, store: Store) -> bool:
    """Whether a planned query holds anything that was learnt from a note or a file.

    A planner sees no passage, but it sees the answer that a follow-up builds on. And an answer that
    is put into a step may come from a note although it cites a page.
    """
    filled_in = terms(step.text) - terms(step.question)
    return (
        rests_on_private_sources(thread, step)
        or _only_in(filled_in, _private_texts(thread, store), thread)
        or _only_in(terms(step.text), _inherited_texts(thread), thread)
    )


def _only_in(stems: frozenset[str], private: list[str], thread: Thread) -> bool:
    return bool(stems.intersection(_stems(private)).difference(_stems(_public_texts(thread))))


def _stems(texts: list[str]) -> frozenset[str]:
    return frozenset().union(*map(terms, texts))


def _private_texts(thread: Thread, store: Store) -> list[str]:
    # A lesson may quote a note that an earlier thread read.
    lessons = [f"{lesson.claim}\n{lesson.reason}" for lesson in store.lessons()]
    shown = [_as_shown(thread, passage) for passage in _passages(thread, "note", "file")]
    return [*lessons, *_inherited_texts(thread), *shown]


def _inherited_texts(thread: Thread) -> list[str]:
    parent = thread.brief.parent
    if parent is None or not parent.is_private:
        return []
    return [parent.question, *parent.conclusion, *parent.rejected]


def _public_texts(thread: Thread) -> list[str]:
    pages = _passages(thread, "web")
    shown = [f"{thread.source(p.source).locator}\n{_as_shown(thread, p)}" for p in pages]
    return [*owner_words(thread), *shown]


def _private_links(thread: Thread) -> set[str]:
    """Those that only a note or a file gives. Asking for one tells its site what is read here."""
    passages = _passages(thread, "note", "file")
    links = [link for p in passages for link in (*p.links, *find_urls(p.text)) if is_url(link)]
    public = [*owner_urls(thread), *thread.result_links]
    public += [link for passage in _passages(thread, "web") for link in passage.links]
    return set(map(same_page_key, links)) - set(map(same_page_key, public))


def _passages(thread: Thread, *kinds: SourceKind) -> list[Passage]:
    return [p for p in thread.passages if thread.source(p.source).kind in kinds]


def _as_shown(thread: Thread, passage: Passage) -> str:
    title = thread.source(passage.source).title
    return f"{title}\n{passage.trail}\n{passage.heading}\n{passage.text}"
