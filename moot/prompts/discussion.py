"""The tasks of the rounds: a researcher's post, the critic's, and a direct answer."""

from collections.abc import Sequence
from dataclasses import replace

from moot.deliberation.preparation import share_of, weakest_first
from moot.deliberation.thread import Post, Thread, Turn
from moot.deliberation.turns import may_ask, may_look_up
from moot.evidence.markup import defuse
from moot.evidence.records import Passage
from moot.models.request import Move
from moot.prompts.task import ABSTAIN, ASK, MORE, NO_OBJECTION, READ, SEARCH, UNCHANGED, Task
from moot.text.words import shorten

_SUSPECTS = 5


def discussion_task(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task:
    """`seen` and `passages` are what the turn's prompt shows."""
    if turn.purpose == "answer":
        text = f"The owner asks you: {turn.asked}\nAnswer that directly. {how_to_cite(passages)}"
        task = Task(text, (Move(tokens=thread.bench.post_tokens),))
    elif thread.bench.seat(turn.seat).role == "critic":
        task = _attack(thread, turn, passages)
    else:
        task = with_way_out(_research(thread, turn, seen, passages), thread, turn, passages)
    if turn.purpose == "round" and turn.round in thread.round_briefs:
        task = replace(
            task,
            text=f"{task.text}\n\n{round_brief(thread, turn)} If it changes nothing for you, "
            f"write only “{UNCHANGED}”",
            remarks=(*task.remarks, UNCHANGED),
            exits=(*task.exits, UNCHANGED),
        )
    return _with_tools(thread, turn, task, passages)


def round_brief(thread: Thread, turn: Turn) -> str:
    return (
        f"The owner asked for this round, with this brief: {thread.round_briefs[turn.round]}\n\n"
        "Say what the brief changes in the discussion so far."
    )


def how_to_cite(passages: Sequence[Passage]) -> str:
    if not passages:
        return "There are no passages, so say what you believe and how sure you are."
    return (
        f"End each sentence that rests on a passage with its handle, as in [{passages[0].handle}]."
    )


def with_way_out(task: Task, thread: Thread, turn: Turn, passages: Sequence[Passage]) -> Task:
    """Offered this line in every prompt, a model opens with it and then answers after all."""
    has_found = any(step.findings for step in thread.steps)
    if not passages or (has_found and turn.refusal != "it cited no passage"):
        return task
    offer = f"If no passage gives the answer, do not guess. Write only: {ABSTAIN}"
    return replace(task, text=f"{task.text}\n\n{offer}", exits=(*task.exits, ABSTAIN))


def what_is_asked(thread: Thread) -> str:
    text = f"The question: {defuse(thread.question)}"
    if len(thread.requirements) == 1:
        return text
    return "\n- ".join([f"{text}\nIt asks:", *map(defuse, thread.requirements)])


def _research(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task:
    tokens = thread.bench.post_tokens
    if seen:
        lines = [_engagement(turn, seen)]
    else:
        lines = ["Answer the question from the passages. Give the answer first, then the facts."]
        share = share_of(thread, thread.bench.seat(turn.seat))
        if len(share) < len(thread.steps):
            own = " ".join(defuse(step.text) for step in share)
            lines = [
                f"The panel has divided the question. Your part: {own}",
                "Answer your part from the passages. Give the answer first, then the facts.",
            ]
    lines.append(
        "Put your own interpretation, advice and doubts in a last paragraph, apart from the facts. "
        f"{how_to_cite(passages)} Use at most {tokens * 2 // 5} words."
    )
    return Task(
        f"The question: {defuse(thread.question)}\n\n{' '.join(lines)}", (Move(tokens=tokens),)
    )


def _engagement(turn: Turn, seen: Sequence[Post]) -> str:
    latest = [post for post in seen if post.round == turn.round - 1]
    attacked = [c for post in latest for c in post.challenges if c.seat == turn.seat]
    if attacked:
        claims = " and ".join(f"“{defuse(shorten(claim.text, 200))}”" for claim in attacked[:2])
        opening = f"The critic attacked your claim {claims} Check it, and concede or defend it."
    else:
        opening = "Pick a claim of another seat that is wrong or incomplete. Name it, and mend it."
    return f"{opening} Then add what the discussion has missed. Repeat nothing that was said."


def _attack(thread: Thread, turn: Turn, passages: Sequence[Passage]) -> Task:
    tokens = thread.bench.post_tokens
    suspects = [claim for _, claim in weakest_first(thread, turn.round)[:_SUSPECTS]]
    listed = "".join(f"\n[{claim.id}] {defuse(claim.statement)}" for claim in suspects)
    example = suspects[0].id if suspects else "K1"
    text = (
        f"These claims of round {turn.round} look weakest:{listed}\n\n"
        "Attack those that the passages contradict or leave unproven, three at most. Give each a "
        f"paragraph that begins with its id, as in [{example}], and then says what is wrong or "
        "what the passages say instead. Do not repeat the claim, and pass over those that hold. "
        f"{how_to_cite(passages)} Use at most {tokens * 2 // 5} words.\n\n"
        f"If all of them hold, write only: {NO_OBJECTION}"
    )
    return Task(text, (Move(tokens=tokens),), (ABSTAIN, NO_OBJECTION), exits=(NO_OBJECTION,))


def _with_tools(thread: Thread, turn: Turn, task: Task, passages: Sequence[Passage]) -> Task:
    offers = {}
    if may_look_up(thread, turn):
        offers[SEARCH] = "what to look for, to search the sources again"
        if passages:
            offers[MORE] = "a handle, to read what comes before and after that passage"
        if thread.result_links:
            offers[READ] = "a URL from the owner or from search results, to read it"
    if may_ask(thread, turn):
        offers[ASK] = "one question, if only the owner can know something that you need"
    if not offers:
        return task
    lines = [f"{word} {meaning}" for word, meaning in offers.items()]
    offer = "\n".join(["Only if you cannot answer yet, reply with one of these lines:", *lines])
    return replace(task, text=f"{offer}\n\n{task.text}", exits=(*task.exits, *offers))
