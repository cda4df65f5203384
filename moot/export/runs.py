"""A thread's run directory. All but the snapshots can be written again from the store."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import reduce
from pathlib import Path

from filelock import FileLock

from moot.deliberation.bench import Seat
from moot.deliberation.thread import Thread
from moot.export.claims import claim_records
from moot.export.report import render_report
from moot.models.request import Usage
from moot.paths import Places, private_directory, write_atomically
from moot.render import announce
from moot.render.markdown import bullets, heading_of, inert, source_reference, with_sources
from moot.store.index import resolve_id
from moot.store.snapshots import Snapshots, run_directory
from moot.store.store import Store
from moot.text.logins import without_logins


def write_stale_runs(places: Places, store: Store) -> None:
    """Raises the first failure, but only after trying every run."""
    failures = []
    for thread_id in store.stale_runs():
        try:
            write_run(places, store, thread_id)
        except OSError as error:
            failures.append(error)
    if failures:
        raise failures[0]


def write_run(places: Places, store: Store, thread_id: str) -> Thread:
    """Returns the thread as written."""
    # The thread is read under the lock, or a slow writer could put back an older one.
    with FileLock(private_directory(places.runs) / ".lock", mode=0o600):
        thread = store.thread(thread_id)
        directory = private_directory(run_directory(places, thread))
        private_directory(directory / "agents")
        for name, text in _files(thread, Snapshots(places, thread)).items():
            path = directory / name
            if not path.is_file() or path.read_bytes() != text.encode():
                write_atomically(path, text)
        if resolve_id(store.database, "latest") == thread.id:
            _point(places.runs / "latest", directory)
        store.mark_fresh(thread)
    return thread


def _point(pointer: Path, directory: Path) -> None:
    partial = pointer.with_name(".latest.partial")
    partial.unlink(missing_ok=True)
    partial.symlink_to(directory.name)
    partial.replace(pointer)


def _files(thread: Thread, snapshots: Snapshots) -> dict[str, str]:
    drafts = [post.raw for post in thread.posts if post.role == "editor"]
    claims = [claim.model_dump(mode="json") for claim in claim_records(thread)]
    files = {
        "brief.md": _brief(thread),
        "state.json": _json(_state(thread)),
        "sources.md": _sources(thread, snapshots),
        "claims.json": _json(claims),
        "report.html": render_report(thread, snapshots),
    }
    if drafts:
        files["synthesis.md"] = "\n\n---\n\n".join(map(_verbatim, drafts)) + "\n"
        files["decision.md"] = f"# {inert(thread.brief.title)}\n\n{announce.decision(thread)}\n"
    for seat in thread.bench.seats:
        name = re.sub(r"\W+", "-", seat.name.lower())
        files[f"agents/{name}.md"] = _agent(thread, seat)
    return files


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def _verbatim(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def _total(usages: Iterable[Usage]) -> dict[str, object]:
    total = reduce(Usage.plus, usages, Usage(model=""))
    return total.model_dump(exclude={"model", "stop_reason"})


def _brief(thread: Thread) -> str:
    parts = [
        f"# {inert(thread.brief.title)}",
        inert(thread.brief.question),
        "## Requirements\n\n" + bullets(map(inert, thread.requirements)),
    ]
    steering = [*thread.remarks, *(f"Round {n}: {b}" for n, b in thread.round_briefs.items())]
    for heading, lines in (("From the owner", steering), ("Notices", thread.notices)):
        if lines:
            parts.append(f"## {heading}\n\n{bullets(map(inert, lines))}")
    return "\n\n".join(parts) + "\n"


def _state(thread: Thread) -> dict[str, object]:
    return {
        "id": thread.id,
        "state": thread.state,
        "reason": thread.reason,
        "bench": thread.bench.name,
        "seats": [
            {"name": seat.name, "role": seat.role, "model": without_logins(seat.model.source)}
            for seat in thread.bench.seats
        ],
        "rounds": thread.rounds,
        "created_at": _time(thread.created_at),
        "updated_at": _time(thread.updated_at),
        "history": [{"state": state, "at": _time(at)} for state, at in thread.history],
        "usage": _total(
            [*(post.usage for post in thread.posts), *thread.other_usage, *thread.research_usage]
        ),
    }


def _sources(thread: Thread, snapshots: Snapshots) -> str:
    parts = ["# Sources"]
    for source in thread.sources:
        facts = [
            f"{source.kind}: {inert(source.locator)}",
            f"retrieved {source.retrieved_at.isoformat()}",
            f"snapshot `snapshots/{snapshots.path(source).name}`, SHA-256 `{source.sha256}`",
        ]
        parts.append(f"## {source_reference(source)}\n\n{bullets(facts)}")
        parts += [
            f"> **{p.handle}** {inert(p.text)}" for p in thread.passages if p.source == source.id
        ]
    searches = [
        inert(f"{s.seat or 'grounding'} → {s.service}: “{s.query}”: {s.outcome} {s.detail}")
        for s in thread.searches
    ]
    parts.append(f"# Searches\n\n{bullets(searches) or 'None.'}")
    return "\n\n".join(parts) + "\n"


def _agent(thread: Thread, seat: Seat) -> str:
    parts = [
        f"# {seat.name}",
        f"{seat.role.capitalize()} on {seat.model.label}. {seat.description}",
    ]
    for post in thread.posts:
        if post.seat == seat.name:
            usage = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in post.usage)
            parts += [
                f"## {heading_of(thread, post)}",
                f"Usage: {usage}.",
                with_sources(thread, post),
            ]
            parts += [f"A refused attempt:\n\n{_verbatim(text)}" for text in post.discarded]
            if post.raw:
                parts.append(f"As written:\n\n{_verbatim(post.raw)}")
    return "\n\n".join(parts) + "\n"
