"""The tasks of the rounds: a researcher's post, the critic's, and a direct answer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

from moot.deliberation.plan import SubQuestion
from moot.deliberation.preparation import share_of, weakest_first
from moot.deliberation.thread import Post, Thread, Turn
from moot.deliberation.turns import UNCITED, may_ask, may_look_up
from moot.evidence.definitions import option_needed, term_of
from moot.evidence.markup import defuse
from moot.evidence.records import Citation, Passage, Sentence
from moot.models.request import Move
from moot.prompts.task import ABSTAIN, ASK, MORE, NO_OBJECTION, READ, SEARCH, UNCHANGED, Task
from moot.text.sentences import split_sentences
from moot.text.words import shorten

_SUSPECTS = 4
# Asked for its answer first, a model that has not thought says yes, and then the facts say no.
_FIRST_POST = (
    "First say what the passages state. Then, in a paragraph of its own, say what follows from "
    "that for the owner."
)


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
    if not passages or (has_found and turn.refusal != UNCITED):
        return task
    offer = f"If no passage gives the answer, do not guess. Write only: {ABSTAIN}"
    return replace(task, text=f"{task.text}\n\n{offer}", exits=(*task.exits, ABSTAIN))


def what_is_asked(thread: Thread) -> str:
    text = f"The question: {defuse(thread.question)}"
    if len(thread.requirements) == 1:
        return text
    return "\n- ".join([f"{text}\nIt asks:", *map(defuse, thread.requirements)])


def quotations(steps: Sequence[SubQuestion], passages: Sequence[Passage]) -> list[str]:
    """What reading quoted for these steps. In a long prompt, a model would overlook it."""
    shown = {passage.handle: passage for passage in passages}
    cited = dict.fromkeys(c for step in steps for c in step.citations if c.passage in shown)
    return [defuse(_with_term(c, shown[c.passage])) + f" [{c.passage}]" for c in cited]


def _with_term(citation: Citation, passage: Passage) -> str:
    term, quoted = term_of(citation, passage), f"“{shorten(citation.quote, 300)}”"
    if term and (option := option_needed(term, citation.quote)):
        return f"Only with the option `{option}`: {quoted}"
    return f"Under “{term}”: {quoted}" if term else quoted


def _research(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task:
    """A seat's own part comes last and alone: shown the whole question there, it answers that."""
    tokens, share = thread.bench.post_tokens, share_of(thread, thread.bench.seat(turn.seat))
    is_a_chain = any(step.after for step in thread.steps)
    is_divided = len(share) < len(thread.steps) and not is_a_chain
    steps = share if is_divided else thread.steps
    found = " ".join(quotations(steps, passages))
    parts = [f"The search turned up: {found}"] if found else []
    manner = f"Write no headings. {how_to_cite(passages)} Use at most {tokens * 3 // 10} words."
    asked = f"The question: {defuse(thread.question)}"
    if is_divided:
        asked = f"Other seats take the other parts. Yours alone is: {_part(thread, share)}"
    # A model does what it read last, and would answer the question all over again.
    parts += (
        [asked, f"{manner} {_engagement(turn, seen)}"]
        if seen
        else [f"{_FIRST_POST} {manner}", asked]
    )
    return Task("\n\n".join(parts), (Move(cue=_quotation_first(found, seen), tokens=tokens),))


def _quotation_first(found: str, seen: Sequence[Post]) -> str:
    """A model that does not think answers from habit, unless it has just said the evidence."""
    return f"{found}\n\n" if found and not seen else ""


def _part(thread: Thread, share: Sequence[SubQuestion]) -> str:
    """With what the owner said of their case, which a planner tends to leave out of a step."""
    sentences = split_sentences(thread.question, thread.brief.language)
    asks = thread.requirements if len(thread.requirements) > 1 else ()
    case = [s for s in sentences if s[-1] not in "?？" and not any(ask in s for ask in asks)]
    return defuse(" ".join([*case, *(step.text for step in share)]))


def _engagement(turn: Turn, seen: Sequence[Post]) -> str:
    latest = [post for post in seen if post.round == turn.round - 1]
    attacked = [c for post in latest for c in post.challenges if c.seat == turn.seat]
    if attacked:
        claims = " and ".join(f"“{defuse(shorten(claim.text, 200))}”" for claim in attacked[:2])
        return (
            f"Copy nothing from the discussion. The critic attacked your claim {claims} Check it "
            "against the passages. Reply to the critic: do you concede it, or defend it, and why?"
        )
    return (
        "Copy nothing from the discussion. Check round "
        f"{turn.round - 1} against the passages. What did a seat, or you, get wrong or leave out? "
        "Name the seat, and put it right."
    )


def _suspect(post: Post, claim: Sentence) -> str:
    source = " ".join(shorten(citation.quote, 250) for citation in claim.citations[:1])
    backing = f"Its source says “{source}”" if source else "It has no source."
    return defuse(f"\n- {claim.id}: {post.seat} claims “{claim.statement}” {backing}")


def _attack(thread: Thread, turn: Turn, passages: Sequence[Passage]) -> Task:
    tokens = thread.bench.post_tokens
    weakest = weakest_first(thread, turn.round)[:_SUSPECTS]
    suspects = [claim for _, claim in weakest]
    example = suspects[0].id if suspects else "K1"
    found = quotations(thread.steps, passages)
    text = f"The search turned up: {' '.join(found)}\n\n" * bool(found) + (
        f"These claims of round {turn.round} look weakest:{''.join(starmap(_suspect, weakest))}\n\n"
        f"If all of them hold, write only: {NO_OBJECTION}\n\n"
        "Otherwise attack those that the passages contradict or leave unproven, three at most. "
        f"{how_to_cite(passages)} Use at most {tokens * 3 // 10} words. Never copy a claim. Give "
        "each objection a paragraph that begins with the claim's id, like this:\n"
        f"[{example}] This is wrong, because the passage says …"
    )
    move = Move(tokens=tokens)
    has_other_ways = turn.round in thread.round_briefs or thread.bench.seat(turn.seat).tools
    if suspects and not has_other_ways:
        move = move.but(choices=tuple(f"[{claim.id}]" for claim in suspects), way_out=NO_OBJECTION)
    return Task(text, (move,), (ABSTAIN, NO_OBJECTION), exits=(NO_OBJECTION,))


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
