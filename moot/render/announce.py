"""What moot says as a thread moves on."""

from moot.deliberation.cautions import cautions
from moot.deliberation.effects import Say, Show
from moot.deliberation.flow import duration
from moot.deliberation.provenance import disagreements, origins, shared_sources
from moot.deliberation.thread import Post, Thread
from moot.render.inert import code
from moot.render.markdown import (
    bullets,
    cited_place,
    heading_of,
    inert,
    label,
    source_reference,
    with_sources,
)
from moot.render.status import how_to_approve
from moot.text.words import counted, shorten

GATE_HEADINGS = {"ready": "Ready for your review", "blocked": "Blocked by the gate"}


def show(thread: Thread, effect: Show) -> Say:
    if effect.what == "post":
        return _post(thread, thread.post(effect.post))
    if effect.what == "opening":
        return _opening(thread)
    if effect.what == "grounding":
        return _grounding(thread)
    if effect.what == "comparison":
        notes = [*disagreements(thread), *shared_sources(thread)]
        nothing = "No contradiction between the seats is known."
        return Say(heading="Before the editor writes", text=bullets(map(inert, notes)) or nothing)
    heading = GATE_HEADINGS[thread.state]
    return Say(
        heading=heading, text=f"{findings(thread)}\n\n{how_to_approve(thread)}", mention=True
    )


def _opening(thread: Thread) -> Say:
    seats = ", ".join(f"{seat.name} ({seat.model.label})" for seat in thread.bench.seats)
    parts = [
        inert(thread.brief.question),
        "The answer must cover:\n" + bullets(map(inert, thread.requirements)),
        f"Bench {thread.bench.name}, {counted(thread.rounds, 'round')}: {seats}.",
        bullets(map(inert, thread.bench.notices)),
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
    lines += [inert(notice) for notice in thread.notices if notice not in thread.bench.notices]
    return Say(heading="Sources", text=bullets(lines))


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


def warnings(thread: Thread) -> list[str]:
    """All that the owner should weigh before approving, as Markdown."""
    return ["**Blocks:** " * (c.kind == "blocks") + inert(c.text) for c in cautions(thread)]


def requirement_lines(thread: Thread) -> list[str]:
    lines = []
    for requirement in thread.gate.requirements if thread.gate else ():
        line = f"**{requirement.outcome}** (critic: {requirement.grade}): {inert(requirement.text)}"
        if requirement.follow_up:
            line += f" To follow up: {code(requirement.follow_up)}"
        lines.append(line)
    return lines


def findings(thread: Thread) -> str:
    parts = [bullets(requirement_lines(thread))]
    if notes := warnings(thread):
        parts.append(f"Bear in mind:\n{bullets(notes)}")
    return "\n\n".join(filter(None, parts))


def claims(thread: Thread) -> str:
    drafts = [post for post in thread.posts if post.role == "editor"]
    sentences = {sentence.text: sentence for post in drafts for sentence in post.sentences}
    parts = []
    for number, text in enumerate(thread.claims, 1):
        sentence, verdict = sentences[text], thread.verdict_on(text)
        seats = dict.fromkeys(ref.seat for ref in origins(thread, sentence))
        facts = [
            f"from {', '.join(seats) or thread.bench.editor.name}",
            inert(label(thread, sentence)),
        ]
        if sentence.support and sentence.support.checked:
            facts.append(f"support {sentence.support.score:.2f}")
        facts.append("accepted by the owner" if verdict and verdict.accepted else "")
        part = f"**C{number}** {inert(text)}\n*{' · '.join(filter(None, facts))}*"
        for citation in sentence.citations:
            read = f"{thread.source(citation.source).retrieved_at:%Y-%m-%d}"
            part += f"\n> “{inert(citation.quote)}” {cited_place(thread, citation)}, read {read}"
        parts.append(part)
    current = [claim.text for claim in thread.conclusion.claims] if thread.conclusion else []
    if set(current) != set(thread.claims):
        parts.append("These are from an earlier draft. `/claims --rebuild` numbers the new one.")
    parts.append('Record verdicts like this: `/decide C1=y C2=n --reason "why"`')
    return "\n\n".join(parts)


def decision(thread: Thread) -> str:
    """The conclusion with its sources and all that qualifies it."""
    if thread.conclusion is None:
        return (
            f"There is no conclusion: the thread is {thread.state}. {inert(thread.reason)}".strip()
        )
    text = with_sources(thread, thread.conclusion, thread.gate.links if thread.gate else None)
    return f"{text}\n\n{findings(thread)}".strip()
