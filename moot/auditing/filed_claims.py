"""The notes that moot filed, and the cited claims of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from moot.auditing.cited_text import read_cited_text
from moot.auditing.text_file import markdown_of
from moot.deliberation.thread import Thread
from moot.errors import UsageError
from moot.grounding.documents.filed_note import conclusion_of
from moot.store.filed import notes_in
from moot.store.index import read_summaries, resolve_id
from moot.store.store import Store
from moot.text.markdown import split_front_matter
from moot.text.urls import is_url

_MARK = re.compile(r"⟨[^⟨⟩]*⟩|⚠(?: Doubted:)?")
_FOOTNOTES = re.compile(r"^\[\^1\]: .*", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Quoted:
    locator: str
    """Empty if the source cannot be read again."""
    quote: str
    is_extract: bool = False
    """A search service supplied the text, which the page itself may never have shown."""


@dataclass(frozen=True)
class FiledNote:
    thread_id: str
    path: Path
    thread: Thread | None
    """None once it is deleted."""

    def claims(self) -> list[tuple[str, list[Quoted]]]:
        return list(_of_thread(self.thread) if self.thread else _of_note(self.path))


def filed_notes(store: Store, ids: Sequence[str], vault: Path, only_there: bool) -> list[FiledNote]:
    """A note that was moved or renamed in `vault` is known by its front matter."""
    paths = dict(notes_in(vault))
    summaries = store.database.read(read_summaries)
    threads = {s["id"]: store.thread(s["id"]) for s in summaries if s["state"] == "filed"}
    for name, thread in threads.items():
        path = Path(thread.review.filing.path) if thread.review.filing else None
        if path and path.is_file() and (path.is_relative_to(vault) or not only_there):
            paths[name] = path
    chosen = []
    for given in ids:
        named = [name for name in paths if name.startswith(given)]
        name = named[0] if len(named) == 1 else resolve_id(store.database, given)
        if name not in paths:
            state = f"its note is not in {vault}" if name in threads else "it is not filed"
            raise UsageError(f"Thread {name} cannot be rechecked: {state}.")
        chosen.append(name)
    names = dict.fromkeys(chosen) or sorted(paths, key=paths.__getitem__)
    return [FiledNote(name, paths[name], threads.get(name)) for name in names]


def _of_thread(thread: Thread) -> Iterator[tuple[str, list[Quoted]]]:
    for claim in thread.conclusion.claims if thread.conclusion else ():
        verdict = thread.verdict_on(claim)
        is_struck = claim.verdict == "contradicted" or (verdict and not verdict.accepted)
        if claim.citations and not is_struck:
            cited = ((thread.source(c.source), c.quote) for c in claim.citations)
            quoted = [
                Quoted("" if s.kind in ("machine", "computed") else s.locator, q, bool(s.service))
                for s, q in cited
            ]
            yield claim.statement, quoted


def _of_note(path: Path) -> Iterator[tuple[str, list[Quoted]]]:
    """Each of its footnotes has a quotation, and then the link to its source."""
    body = split_front_matter(markdown_of(path))[1]
    text = read_cited_text("\n\n".join([conclusion_of(body), *_FOOTNOTES.findall(body)]))
    for claim, cited in zip(text.prose.sentences, text.cited, strict=True):
        quoted = [Quoted(_locator(note.addresses), note.quotation) for note in cited.footnotes]
        if quoted and not (said := _MARK.sub("", claim.statement).strip()).startswith("~~"):
            yield said, quoted


def _locator(addresses: Sequence[str]) -> str:
    readable = [
        a.removeprefix("file://") for a in addresses if is_url(a) or a.startswith("file://")
    ]
    return readable[-1] if readable else ""
