"""A thread's run directory. All but the snapshots can be written again from the store."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import reduce

from moot.deliberation.bench import Seat
from moot.deliberation.thread import Thread
from moot.evidence.records import Search
from moot.export.claims import claim_records
from moot.export.report import render_report
from moot.models.request import Usage
from moot.paths import Places, private_directory, write_atomically
from moot.render import announce
from moot.render.actions import action_line
from moot.render.fences import code_block
from moot.render.inert import inert
from moot.render.markdown import bullets, heading_of, with_sources
from moot.render.plan import findings_of, outcome_lines
from moot.render.quotations import passage_text
from moot.render.references import source_reference
from moot.render.steering import steering_lines
from moot.store.index import resolve_id
from moot.store.snapshots import Snapshots, point_at_latest, run_directory, runs_lock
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
    with runs_lock(places):
        thread = store.thread(thread_id)
        directory = private_directory(run_directory(places, thread))
        private_directory(directory / "agents")
        for name, text in _files(thread, Snapshots(places, thread)).items():
            path = directory / name
            if not path.is_file() or path.read_bytes() != text.encode():
                write_atomically(path, text)
        if resolve_id(store.database, "latest") == thread.id:
            point_at_latest(places, directory)
        store.mark_fresh(thread)
    return thread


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
        files["synthesis.md"] = "\n\n---\n\n".join(map(code_block, drafts)) + "\n"
        files["decision.md"] = f"# {inert(thread.title)}\n\n{announce.decision(thread)}\n"
    for seat in thread.bench.seats:
        name = re.sub(r"\W+", "-", seat.name.lower())
        files[f"agents/{name}.md"] = _agent(thread, seat)
    return files


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def _total(usages: Iterable[Usage]) -> dict[str, object]:
    total = reduce(Usage.plus, usages, Usage(model=""))
    return total.model_dump(exclude={"model", "stop_reason"})


def _brief(thread: Thread) -> str:
    parent = thread.brief.parent
    parts = [
        f"# {inert(thread.title)}",
        inert(thread.brief.question),
        f"Understood as: {inert(thread.plan.meaning)}" if thread.plan.meaning else "",
        f"It follows up thread {parent.id}: {inert(parent.title)}" if parent else "",
    ]
    sections = {
        "Requirements": list(map(inert, thread.plan.requirements)),
        "Plan": outcome_lines(thread),
        "From the owner": steering_lines(thread),
        "Notices": list(map(inert, thread.notices)),
    }
    parts += [f"## {heading}\n\n{bullets(lines)}" for heading, lines in sections.items() if lines]
    return "\n\n".join(filter(None, parts)) + "\n"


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
        "rounds": thread.discussion.rounds,
        "created_at": _time(thread.created_at),
        "updated_at": _time(thread.updated_at),
        "history": [{"state": state, "at": _time(at)} for state, at in thread.history],
        "usage": _total(thread.usages),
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
        for passage in (p for p in thread.passages if p.source == source.id):
            steps = ", ".join(s.id for s in thread.steps if passage.handle in s.passages)
            about = [f"**{passage.handle}**", inert(passage.heading), steps and f"for {steps}"]
            parts.append(f"{' · '.join(filter(None, about))}\n{passage_text(passage.text)}")
    if thread.steps:
        parts += ["# What each sub-question found", *(findings_of(thread, s) for s in thread.steps)]
    parts.append(f"# Searches\n\n{bullets(map(_search, thread.evidence.searches)) or 'None.'}")
    return "\n\n".join(parts) + "\n"


def _search(search: Search) -> str:
    who = ", ".join(filter(None, [search.seat, search.step])) or "grounding"
    return inert(f"{who} → {search.service}: “{search.query}”: {search.outcome} {search.detail}")


def _agent(thread: Thread, seat: Seat) -> str:
    parts = [
        f"# {seat.name}",
        f"{seat.role.capitalize()} on {seat.model.label}. {seat.description}",
    ]
    if actions := [a for a in thread.evidence.actions if a.seat == seat.name and a.name != "write"]:
        parts.append(f"## What it looked up\n\n{bullets(map(action_line, actions))}")
    for post in thread.posts:
        if post.seat == seat.name:
            usage = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in post.usage)
            parts += [
                f"## {heading_of(thread, post)}",
                f"Usage: {usage}.",
                with_sources(thread, post),
            ]
            parts += [f"A refused attempt:\n\n{code_block(text)}" for text in post.discarded]
            if post.raw:
                parts.append(f"As written:\n\n{code_block(post.raw)}")
    return "\n\n".join(parts) + "\n"
