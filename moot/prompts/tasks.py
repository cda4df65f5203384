"""What each kind of turn is told to do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from moot.deliberation.provenance import caveats
from moot.deliberation.thread import ClaimRef, Post, Thread, Turn
from moot.deliberation.turns import may_ask, may_look_up
from moot.evidence.markup import ABSTAIN
from moot.evidence.records import Passage, Sentence
from moot.models.request import Move
from moot.text.words import coverage

UNCHANGED = "Unchanged: the brief does not move my view."
SEARCH, READ, ASK = "SEARCH:", "READ:", "ASK:"
MEMO_PARTS = (
    "Recommendation",
    "Sourced findings",
    "What to copy, adapt or avoid",
    "Product recommendation",
    "Risks and mitigations",
    "Validation plan",
    "Open questions",
    "Next actions",
)
_OVERRUN = 110
"""Tokens by which a move may run over: its last sentence, and that sentence's citation."""


@dataclass(frozen=True)
class Task:
    text: str
    moves: tuple[Move, ...]
    remarks: tuple[str, ...] = (ABSTAIN,)
    exits: tuple[str, ...] = ()
    claims: tuple[ClaimRef, ...] = ()

    @property
    def max_tokens(self) -> int:
        forced = sum(
            len(move.cue + move.lead + max((move.way_out, *move.choices), key=len))
            for move in self.moves
        )
        written = [move.tokens for move in self.moves if move.tokens]
        # Citations are pushed for the model, and take about half as much again.
        return sum(written) * 3 // 2 + _OVERRUN * len(written) + forced // 2 + 16


def task_for(thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]) -> Task:
    """`seen` and `passages` are what the turn's prompt shows."""
    if turn.purpose == "grade":
        return _grade(thread)
    if turn.purpose == "conclude":
        return _conclude(thread, passages)
    if turn.purpose == "answer":
        text = f"The owner asks you: {turn.asked}\nAnswer that directly, citing passages by handle."
        task = Task(text, (Move(tokens=thread.bench.post_tokens),))
    elif thread.bench.seat(turn.seat).role == "critic":
        task = _attack(thread, turn, seen)
    else:
        task = _research(thread, seen, passages)
    if turn.purpose == "round" and turn.round in thread.round_briefs:
        task = replace(
            task,
            text=f"{task.text}\n\n{round_brief(thread, turn)} If it changes nothing for you, "
            f"write only “{UNCHANGED}”",
            remarks=(*task.remarks, UNCHANGED),
            exits=(UNCHANGED,),
        )
    return _with_tools(thread, turn, task)


def round_brief(thread: Thread, turn: Turn) -> str:
    return (
        f"The owner asked for this round, with this brief: {thread.round_briefs[turn.round]}\n\n"
        "Say what the brief changes in the discussion so far."
    )


def weakest_first(thread: Thread, turn: Turn, seen: Sequence[Post]) -> dict[ClaimRef, Sentence]:
    """The claims that a critic may attack: flagged ones, then guesses, then the rest."""
    posts = [post for post in seen if post.role == "researcher" and post.kind == "turn"]
    latest = [post for post in posts if post.round == turn.round and post.claims] or posts
    attacked = {claim.text for post in seen for claim in post.challenges}

    def strength(sentence: Sentence) -> tuple[bool, int, float]:
        rank = 0 if sentence.flagged else 2 if sentence.citations else 1
        echo = max((coverage(sentence.text, p.text) for p in thread.passages), default=0)
        return sentence.text in attacked, rank, echo

    claims = [(post, claim) for post in latest for claim in post.claims]
    return {
        ClaimRef(post=post.id, seat=post.seat, text=claim.text): claim
        for post, claim in sorted(claims, key=lambda pair: strength(pair[1]))
    }


def editor_notes(thread: Thread) -> list[str]:
    """What the editor must know beyond the discussion."""
    sections = {
        "Take into account": caveats(thread),
        "The owner rejected these claims": [v.claim for v in thread.verdicts if not v.accepted],
        "The owner asked in extra rounds": list(thread.round_briefs.values()),
        "Your first draft came back. Correct or drop each claim that this names, and answer each "
        "requirement that it names": thread.sent_back,
    }
    return ["\n- ".join([f"{heading}:", *lines]) for heading, lines in sections.items() if lines]


def _research(thread: Thread, seen: Sequence[Post], passages: Sequence[Passage]) -> Task:
    tokens = thread.bench.post_tokens
    text = (
        "Engage with the discussion. Name the seat and the claim, and concede, counter or "
        "correct it, beginning with any objection to your own. Then give your answer as it "
        "now stands."
        if seen
        else "Answer the question. Give the answer first, and then the facts that bear on it."
    )
    text += (
        " Keep your interpretation, your recommendation, the risks and the open questions "
        f"apart from the facts, in later paragraphs. {_how_to_cite(passages)} "
        f"Use at most {tokens // 2} words.\n\nThe question: {thread.brief.question}"
    )
    return Task(text, (Move(tokens=tokens),))


def _how_to_cite(passages: Sequence[Passage]) -> str:
    if not passages:
        return "There are no passages, so say what you believe and how sure you are."
    return (
        f"Cite like this: A fact from a passage. [{passages[0].handle}] "
        f"If no passage answers the question, write “{ABSTAIN}”"
    )


def _attack(thread: Thread, turn: Turn, seen: Sequence[Post]) -> Task:
    tokens = thread.bench.post_tokens
    text = (
        f"Attack the weakest claims of round {turn.round}, flagged ones first. For each, name "
        "the seat, quote the claim, and say what is wrong with it or what the passages say "
        f"instead, citing them by handle. Use at most {tokens // 2} words."
    )
    return Task(text, (Move(tokens=tokens),), claims=tuple(weakest_first(thread, turn, seen)))


def _with_tools(thread: Thread, turn: Turn, task: Task) -> Task:
    offers = {}
    if may_look_up(thread, turn):
        offers[SEARCH] = "keywords, to search for more passages"
    if may_look_up(thread, turn) and thread.result_links:
        offers[READ] = "a URL from the owner or from search results, to read it"
    if may_ask(thread, turn):
        offers[ASK] = "one question, if only the owner can know something that you need"
    if not offers:
        return task
    lines = [f"{word} {meaning}" for word, meaning in offers.items()]
    offer = "\n".join(["Before you write, you may instead reply with one of these lines:", *lines])
    return replace(task, text=f"{task.text}\n\n{offer}", exits=(*task.exits, *offers))


def _conclude(thread: Thread, passages: Sequence[Passage]) -> Task:
    tokens = thread.bench.post_tokens
    parts = [
        "Write the conclusion, complete for someone who never read the discussion. Give the "
        "answer first. Keep to what survived the objections, and say where the panel still "
        "disagrees.",
        *editor_notes(thread),
        _how_to_cite(passages),
        f"The question: {thread.brief.question}",
    ]
    if thread.brief.format != "memo":
        parts.append(f"Use at most {tokens * 3 // 4} words.")
        return Task("\n\n".join(parts), (Move(tokens=tokens * 3 // 2),))
    headings = tuple(f"{part}:" for part in MEMO_PARTS)
    parts.append(f"Write a memo in eight paragraphs, which begin:\n{' '.join(headings)}")
    length = tokens // 4
    moves = (Move(lead=heading, tokens=length, sentences=1 + length // 40) for heading in headings)
    return Task("\n\n".join(parts), tuple(moves), remarks=(ABSTAIN, *headings))


def _grade(thread: Thread) -> Task:
    assert thread.conclusion is not None
    numbered = list(enumerate(thread.requirements, 1))
    text = (
        f"The editor concludes: {thread.conclusion.words}\n\n"
        "For each requirement, say whether the conclusion answers it. Reply with one line for "
        "each, such as “R1: yes”, using yes, partly or no.\n"
        + "\n".join(f"R{number}. {requirement}" for number, requirement in numbered)
    )
    moves = tuple(
        Move(
            cue=f"Does the conclusion give an answer to “{requirement}”?\n",
            lead=f"R{number}:",
            choices=(" yes", " partly", " no"),
        )
        for number, requirement in numbered
    )
    return Task(text, moves)
