"""What one thread may send out of the machine."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from moot.config.web import WebSettings
from moot.deliberation.thread import Thread
from moot.grounding.privacy import private_words
from moot.grounding.web.reach import Reach
from moot.store.store import Store
from moot.text.urls import find_urls


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def owner_words(thread: Thread) -> list[str]:
    asked = [*(post.asked for post in thread.posts), *(turn.asked for turn in thread.turns)]
    asked += [step.question for step in thread.plan if step.requirement is None]
    asked += [thread.brief.parent.asked] if thread.brief.parent else []
    return [thread.brief.question, *thread.remarks, *thread.round_briefs.values(), *asked]


def owner_urls(thread: Thread) -> list[str]:
    return [*filter(is_url, thread.brief.sources), *find_urls("\n\n".join(owner_words(thread)))]


def reach_of(thread: Thread, settings: WebSettings) -> Reach:
    urls = owner_urls(thread)
    reach = Reach(web=thread.brief.web, logins=tuple(urls))
    return reach.naming(*_hosts(urls), *settings.named_hosts())


def _hosts(urls: list[str]) -> Iterator[str]:
    for url in urls:
        with suppress(ValueError):  # a placeholder such as https://[your-server]/
            if host := urlsplit(url).hostname:
                yield host


def would_leak(thread: Thread, outgoing: str, store: Store) -> bool:
    """Whether a model's query or URL holds words that it can only have from the owner's files."""
    # A lesson may quote a note that an earlier thread read.
    private = [f"{lesson.claim}\n{lesson.reason}" for lesson in store.lessons()]
    public = owner_words(thread)
    if (parent := thread.brief.parent) and parent.is_private:
        private += [parent.question, *parent.conclusion, *parent.rejected]
    for passage in thread.passages:
        source = thread.source(passage.source)
        text = f"{source.title}\n{passage.trail}\n{passage.heading}\n{passage.text}"
        if source.kind in ("note", "file"):
            private.append(text)
        elif source.kind == "web":
            public.append(f"{source.locator}\n{text}")
    return bool(private and private_words(outgoing, private, public))
