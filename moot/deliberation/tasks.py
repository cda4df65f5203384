"""What each kind of turn is told to do, and the moves that lead a model through it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from moot.deliberation.ledger import caveats
from moot.deliberation.thread import ClaimRef, Post, Thread, Turn
from moot.deliberation.turns import may_ask, may_look_up
from moot.evidence.records import Passage, Sentence
from moot.models.request import Move
from moot.text.words import coverage, shorten

ABSTAIN = "The sources do not answer this."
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


@dataclass(frozen=True)
class Task:
    text: str
    moves: tuple[Move, ...]
    remarks: tuple[str, ...] = (ABSTAIN,)
    exits: tuple[str, ...] = ()
    claims: tuple[ClaimRef, ...] = ()

    @property
    def max_tokens(self) -> int:
        """A move may overrun by a sentence and its quotation, and cues take room too."""
        forced = sum(len(m.cue + m.lead + max(m.choices, key=len, default="")) for m in self.moves)
        written = [move.tokens for move in self.moves if move.tokens]
        return sum(written) + 130 * len(written) + forced // 2 + 16


def task_for(thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]) -> Task:
    if turn.purpose == "grade":
        return _grade(thread)
    if turn.purpose == "conclude":
        return _conclude(thread, passages)
    if turn.purpose == "answer":
        task = _answer(thread, turn)
    elif thread.bench.seat(turn.seat).role == "critic":
        task = _attack(thread, turn, seen)
    else:
        task = _research(thread, turn, seen, passages)
    if turn.purpose == "round" and turn.round in thread.round_briefs:
        task = _with_brief(thread, turn, task)
    return _with_tools(thread, turn, task)


def _is_guided(thread: Thread) -> bool:
    # The wordings that guide a model are English, and would drag another language with them.
    return thread.bench.guided and thread.brief.language == "en"


def _answer_moves(thread: Thread, passages: Sequence[Passage], tokens: int) -> list[Move]:
    """A small model answers best one question at a time, with the question just before."""
    moves = []
    for index, requirement in enumerate(thread.requirements):
        move = Move(
            cue=f"Question: {requirement}\nAnswer:",
            tokens=tokens // len(thread.requirements),
            sentences=2,
        )
        if passages and not any(index in passage.bears_on for passage in passages):
            move = move.but(choices=(" The sources say that",), way_out=f" {ABSTAIN}")
        moves.append(move)
    return moves


def _research(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task:
    seat, tokens = thread.bench.seat(turn.seat), thread.bench.post_tokens
    objections = [post for post in seen if post.role == "critic" and post.kind == "turn"][-1:]
    if not _is_guided(thread):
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
            f"Use at most {tokens * 2 // 3} words.\n\nThe question: {thread.brief.question}"
        )
        return Task(text, (Move(tokens=tokens),))
    moves = _answer_moves(thread, passages, tokens * 2 // 3)
    if not objections or not objections[0].challenges:
        view = Move(lead=seat.opener, tokens=tokens // 3, sentences=1)
        return Task("Answer from the passages, in full sentences.", (*moves, view))
    objection = objections[0]
    mine = [claim for claim in objection.challenges if claim.seat == seat.name]
    claim = (mine or objection.challenges)[0]
    whose = "my" if mine else f"{claim.seat}'s"
    subject = f"{objection.seat} attacks {whose} claim “{shorten(claim.text, 200)}”"
    stances = (" I concede the point.", " I stand by the claim.")
    reply = (
        Move(lead=subject, choices=stances),
        Move(lead="The passages say that", tokens=tokens // 3, sentences=1, new_paragraph=False),
    )
    return Task(
        f"Reply to {objection.seat}'s objection. Then answer from the passages, in full sentences.",
        (*reply, *moves),
        remarks=(ABSTAIN, *(subject + stance for stance in stances)),
    )


def _how_to_cite(passages: Sequence[Passage]) -> str:
    if not passages:
        return "There are no passages, so say what you believe and how sure you are."
    return (
        f"Cite like this: A fact from a passage. [{passages[0].handle}] "
        f"If no passage answers the question, write “{ABSTAIN}”"
    )


def _weakness(thread: Thread, sentence: Sentence) -> tuple[int, float]:
    """Flagged claims come first, then guesses, and those that the passages echo least."""
    rank = 0 if sentence.flagged else 2 if sentence.citations else 1
    return rank, max((coverage(sentence.text, p.text) for p in thread.passages), default=0)


def _attack(thread: Thread, turn: Turn, seen: Sequence[Post]) -> Task:
    posts = [post for post in seen if post.role == "researcher" and post.kind == "turn"]
    latest = [post for post in posts if post.round == turn.round and post.claims] or posts
    attacked = {claim.text for post in seen for claim in post.challenges}
    ranked = sorted(
        ((post, claim) for post in latest for claim in post.claims),
        key=lambda pair: (pair[1].text in attacked, _weakness(thread, pair[1])),
    )
    claims = tuple(
        ClaimRef(post=post.id, seat=post.seat, text=claim.text) for post, claim in ranked
    )
    tokens = thread.bench.post_tokens
    if not _is_guided(thread) or not claims:
        text = (
            f"Attack the weakest claims of round {turn.round}, flagged ones first. For each, name "
            "the seat, quote the claim, and say what is wrong with it or what the passages say "
            f"instead, citing them by handle. Use at most {tokens * 2 // 3} words."
        )
        return Task(text, (Move(tokens=tokens),), claims=claims)
    weakest: dict[str, Sentence] = {}
    for post, claim in ranked:
        if claim not in weakest.values():
            weakest.setdefault(post.seat, claim)
    moves: list[Move] = []
    remarks = []
    for seat, claim in list(weakest.items())[:2]:
        subject = f"{seat} claims “{shorten(claim.text, 200)}”"
        if claim.flagged and claim.support:
            subject += f" The checker flags it: {claim.support.reason}."
        elif not claim.citations:
            subject += " It cites no passage."
        remarks.append(subject)
        lead = "What it leaves out is that" if claim.citations else "The passages only say that"
        moves += [
            Move(lead=subject),
            Move(lead=lead, tokens=tokens // 2, sentences=1, new_paragraph=False),
        ]
    text = "Check the weakest claims against the passages, and say where they go too far."
    return Task(text, tuple(moves), remarks=tuple(remarks), claims=claims)


def _answer(thread: Thread, turn: Turn) -> Task:
    text = f"The owner asks you: {turn.asked}\nAnswer that directly, citing passages by handle."
    move = Move(tokens=thread.bench.post_tokens)
    if _is_guided(thread):
        move = move.but(cue=f"Question: {turn.asked}\nAnswer:", sentences=3)
    return Task(text, (move,))


def _with_brief(thread: Thread, turn: Turn, task: Task) -> Task:
    brief = thread.round_briefs[turn.round]
    text = (
        f"The owner asked for this round, with this brief: {brief}\n\nSay what the brief changes "
        f"in the discussion so far. If it changes nothing for you, write only “{UNCHANGED}”"
    )
    remarks = (*task.remarks, UNCHANGED)
    if not _is_guided(thread):
        return replace(task, text=f"{task.text}\n\n{text}", remarks=remarks, exits=(UNCHANGED,))
    if task.claims:
        return replace(task, text=f"The owner's brief for this round: {brief}\n\n{task.text}")
    move = Move(
        cue=f"Brief: {brief}\nAnswer:",
        choices=(" The passages say that",),
        way_out=f" {UNCHANGED}",
        tokens=thread.bench.post_tokens,
        sentences=2,
    )
    return Task(text, (move,), remarks=remarks, exits=(UNCHANGED,))


def _with_tools(thread: Thread, turn: Turn, task: Task) -> Task:
    offers = {}
    if may_look_up(thread, turn) and thread.brief.web:
        offers[SEARCH] = "keywords, to search the web"
    if may_look_up(thread, turn) and thread.result_links:
        offers[READ] = "a URL from the owner or from search results, to read it"
    if may_ask(thread, turn):
        offers[ASK] = "one question, if only the owner can know something that you need"
    if not offers:
        return task
    lines = "\n".join(f"{word} {meaning}" for word, meaning in offers.items())
    text = (
        f"{task.text}\n\nBefore you write, you may instead reply with one of these lines:\n{lines}"
    )
    return replace(task, text=text, exits=(*task.exits, *offers))


def _conclude(thread: Thread, passages: Sequence[Passage]) -> Task:
    tokens = thread.bench.post_tokens
    parts = [
        "Write the conclusion, complete for someone who never read the discussion. Give the "
        "answer first. Keep to what survived the objections."
    ]
    if notes := caveats(thread):
        parts.append("Take into account:\n" + "\n".join(f"- {note}" for note in notes))
    if rejected := [f"- {verdict.claim}" for verdict in thread.verdicts if not verdict.accepted]:
        parts.append("The owner rejected these claims:\n" + "\n".join(rejected))
    if thread.sent_back:
        complaints = "\n".join(f"- {complaint}" for complaint in thread.sent_back)
        parts.append(f"Your first draft came back. Correct or drop what this names:\n{complaints}")
    if not _is_guided(thread):
        parts.append(_how_to_cite(passages))
    parts.append(f"The question: {thread.brief.question}")
    if thread.brief.format == "memo":
        headings = tuple(f"{part}:" for part in MEMO_PARTS)
        parts.append(f"Write a memo in eight paragraphs, which begin:\n{' '.join(headings)}")
        length = max(40, tokens // 4)
        moves = [
            move
            for heading in headings
            for move in (
                Move(lead=heading),
                Move(tokens=length, sentences=1 + length // 40, new_paragraph=False),
            )
        ]
        return Task("\n\n".join(parts), tuple(moves), remarks=(ABSTAIN, *headings))
    if _is_guided(thread):
        return Task("\n\n".join(parts), tuple(_answer_moves(thread, passages, tokens * 3 // 2)))
    parts.insert(-1, f"Say where the panel still disagrees. Use at most {tokens} words.")
    return Task("\n\n".join(parts), (Move(tokens=tokens * 3 // 2),))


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
            cue=f"Does the conclusion answer “{requirement}”?\n",
            lead=f"R{number}:",
            choices=(" yes", " partly", " no"),
        )
        for number, requirement in numbered
    )
    return Task(text, moves)
