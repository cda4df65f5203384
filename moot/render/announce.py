"""What moot says as a thread moves on."""

from itertools import starmap

from moot.deliberation.cautions import cautions
from moot.deliberation.discussion import Comparison, Post
from moot.deliberation.effects import Say, Show
from moot.deliberation.flow import duration
from moot.deliberation.provenance import (
    disagreements,
    disputes,
    open_objections,
    origins,
    shared_sources,
)
from moot.deliberation.thread import Thread
from moot.evidence.records import Citation
from moot.render.actions import action_line, asking_for_leave
from moot.render.body import words
from moot.render.inert import code, inert
from moot.render.markdown import bullets, changes, heading_of, titled, with_sources
from moot.render.marks import label
from moot.render.plan import findings_of, plan, step_line
from moot.render.quotations import quotation
from moot.render.references import cited_place, source_reference
from moot.render.status import how_to_approve
from moot.text.words import counted, shorten

GATE_HEADINGS = {"ready": "Ready for your review", "blocked": "Blocked by the gate"}


def show(thread: Thread, effect: Show | Say) -> Say:
    if isinstance(effect, Say):
        return _as_text(effect)
    if effect.what == "post":
        return _post(thread, thread.post(effect.ids[0]))
    if effect.what == "opening":
        return _opening(thread)
    if effect.what == "plan":
        return Say(heading="Plan", text=plan(thread))
    if effect.what == "step":
        return Say(heading="Researched", text=findings_of(thread, thread.step(effect.ids[0])))
    if effect.what == "grounding":
        return _grounding(thread)
    if effect.what == "comparison":
        return _comparison(thread)
    if effect.what == "actions":
        actions = list(map(thread.action, effect.ids))
        heading = f"{actions[0].seat or 'moot'} looked up"
        return Say(heading=heading, text=bullets(map(action_line, actions)))
    if effect.what == "leave":
        return asking_for_leave(thread, thread.action(effect.ids[0]))
    heading = GATE_HEADINGS[thread.state]
    return Say(
        heading=heading, text=f"{findings(thread)}\n\n{how_to_approve(thread)}", mention=True
    )


def _as_text(said: Say) -> Say:
    """The core writes plain text with code spans and bullets, and may quote a page or a server."""
    lines = (
        f"- {inert(line[2:])}" if line.startswith("- ") else inert(line)
        for line in said.text.split("\n")
    )
    return said.but(text="\n".join(lines))


def _opening(thread: Thread) -> Say:
    seats = ", ".join(f"{seat.name} ({seat.model.label})" for seat in thread.bench.seats)
    rounds = f", {counted(thread.discussion.rounds, 'round')}" if thread.discussion.rounds else ""
    parent = thread.brief.parent
    parts = [
        inert(thread.brief.question),
        f"It follows up thread {parent.id}: {inert(parent.title)}" if parent else "",
        f"Bench {thread.bench.name}{rounds}: {seats}.",
        bullets(map(inert, thread.opening_notices)),
    ]
    heading = f"Thread {thread.id} · {shorten(thread.brief.title, 100)}"
    return Say(heading=heading, text="\n\n".join(filter(None, parts)))


def _grounding(thread: Thread) -> Say:
    lines = [
        f"{source_reference(source)}: {counted(count, 'passage')}"
        for source in thread.sources
        if source.kind != "machine"
        and (count := sum(p.source == source.id for p in thread.passages))
    ]
    lines += [inert(notice) for notice in thread.notices if notice not in thread.opening_notices]
    lines += [action_line(a) for a in thread.evidence.actions if a.status == "withheld"]
    found = bullets(step_line(thread, step) for step in thread.steps)
    return Say(heading="Sources", text=f"{bullets(lines)}\n\nFound so far:\n{found}")


def _comparison(thread: Thread) -> Say:
    comparison = thread.discussion.comparison or Comparison(is_made=False)
    lists = {
        "Agreed": [comparison.agreed],
        "Not agreed": [*disputes(thread), *disagreements(thread), *open_objections(thread)],
        "Bear in mind": shared_sources(thread),
        "It would help to know": [comparison.would_help],
    }
    parts = (titled(title, map(inert, filter(None, lines))) for title, lines in lists.items())
    text = "\n\n".join(filter(None, parts)) or "No contradiction between the seats is known."
    return Say(heading=f"Where the panel stands, by {thread.bench.critic.name}", text=text)


def _post(thread: Thread, post: Post) -> Say:
    text, needs_owner = with_sources(thread, post), post.kind == "question" and thread.brief.hold
    if post.asked:
        text = f"You asked: {inert(shorten(post.asked, 200))}\n\n{text}"
    if needs_owner:
        text += (
            f"\n\nAnswer with a plain sentence. After {duration(thread.brief.answer_seconds)} "
            f"{post.seat} goes on with a stated assumption."
        )
    elif post.kind == "question":
        text += f"\n\nNobody can answer here, so {post.seat} goes on with a stated assumption."
    return Say(heading=heading_of(thread, post), text=text, mention=needs_owner)


def conclusion(thread: Thread) -> str:
    """With its sources, and the gate's verdicts on their links."""
    assert thread.conclusion is not None
    return with_sources(thread, thread.conclusion, thread.gate.links if thread.gate else None)


def warnings(thread: Thread) -> list[str]:
    """All that the owner should weigh before approving, as Markdown."""
    return ["**Blocks:** " * (c.kind == "blocks") + inert(c.text) for c in cautions(thread)]


def requirement_lines(thread: Thread) -> list[str]:
    lines, grader = [], "own grade" if thread.bench.is_solo else "critic"
    for requirement in thread.gate.requirements if thread.gate else ():
        grade = f"{grader}: {requirement.grade}"
        line = f"**{requirement.outcome}** ({grade}): {inert(requirement.text)}"
        if requirement.follow_up:
            line += f" To follow up: {code(requirement.follow_up)}"
        lines.append(line)
    return lines


def findings(thread: Thread) -> str:
    lists = {"What was asked": requirement_lines(thread), "Bear in mind": warnings(thread)}
    changed = changes(thread.conclusion) if thread.conclusion else ""
    return "\n\n".join(filter(None, [changed, *starmap(titled, lists.items())]))


def claims(thread: Thread) -> str:
    numbered = thread.numbered_claims
    parts = []
    for number, sentence in enumerate(numbered, 1):
        text, verdict = sentence.statement, thread.verdict_on(sentence)
        seats = dict.fromkeys(ref.seat for ref in origins(thread, sentence))
        facts = [
            f"from {', '.join(seats) or thread.bench.editor.name}",
            inert(label(thread, sentence)),
        ]
        if sentence.check and sentence.check.score is not None:
            facts.append(f"support {sentence.check.score:.2f}")
        facts.append("accepted by the owner" if verdict and verdict.accepted else "")
        quotations = bullets(
            quotation(thread, c, f"{cited_place(thread, c)}, read {_day_read(thread, c)}")
            for c in sentence.citations
        )
        about = " · ".join(filter(None, facts))
        parts.append(f"**C{number}** {words(text)}  \n({about})\n{quotations}".rstrip())
    current = [claim.statement for claim in thread.conclusion.claims] if thread.conclusion else []
    if set(current) != {claim.statement for claim in numbered}:
        parts.append("These are from an earlier draft. `/claims --rebuild` numbers the new one.")
    parts.append('Record verdicts like this: `/decide C1=y C2=n --reason "why"`')
    return "\n\n".join(parts)


def _day_read(thread: Thread, citation: Citation) -> str:
    return f"{thread.source(citation.source).retrieved_at:%Y-%m-%d}"


def decision(thread: Thread) -> str:
    """The conclusion with its sources and all that qualifies it."""
    if thread.conclusion is None:
        return (
            f"There is no conclusion: the thread is {thread.state}. {inert(thread.reason)}".strip()
        )
    return f"{conclusion(thread)}\n\n{findings(thread)}".strip()
