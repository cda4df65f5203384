"""Reading a plan, and checking it against the question."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise

from moot.deliberation.plan import Proposal, SubQuestion
from moot.deliberation.research import ANSWER_TO
from moot.prompts.planning import CASE_AGAINST
from moot.text.sentences import Span, sentence_spans
from moot.text.words import shorten, terms

MAX_REQUIREMENTS = 8
_MOST_OPTIONS, _MOST_CRITERIA, _MOST_STEPS = 4, 5, 24
_LONGEST_STEP = 300
_STEPS_UNASKED = 3
"""Asks that the planner made up may bring the plan for one requirement to this many steps."""
_RESTATES = 0.75
"""A step with this share of the question's words is the question over again."""
_FIELD = re.compile(
    r"[\s*#-]*(?P<key>Title|Meaning|Ask|Synonyms|Options|Criteria)\W*?:[\s*]*(?P<value>.*)", re.I
)
_STEP = re.compile(r"[\s*-]*(?P<number>\d{1,2})[.)]\s+(?P<value>.+)")
_LAST_CLAUSE = re.compile(r"[,;] ((?:[^\s,;?]+ ){3,}[^\s,;?]+)\?$")
_CLAUSE_BREAK = re.compile(r"[^\w\s'’-]\s*(?:\w+ )?$")
_URL = re.compile(r"\s*<?https?://[^\s>]*[^\s>.,?!]>?")
_CODE_OR_FIGURE = re.compile(r"\w+(?:[._]\w{2,})+|\w+(?=\(\))|\d+")
_COPIED = 0.6
"""The share of an ask that must stand in the question as one stretch."""


@dataclass
class _Reply:
    fields: dict[str, str] = field(default_factory=dict)
    asks: list[str] = field(default_factory=list)
    steps: list[tuple[int, str, int]] = field(default_factory=list)
    """Each one's number, its words, and how many asks came before it."""
    synonyms: dict[str, str] = field(default_factory=dict)
    """By a step's words."""


def read_plan(text: str, question: str, language: str, is_follow_up: bool) -> Proposal | None:
    """None if the reply holds no plan. The requirements are always the question's own words."""
    reply = _parse(text)
    meaning = shorten(reply.fields.get("meaning", ""), 2 * _LONGEST_STEP) if is_follow_up else ""
    subject = terms(f"{question} {meaning}")
    options = _items(reply.fields.get("options", ""))[:_MOST_OPTIONS]
    if reply.steps and not all(terms(option) & subject for option in options):
        options = []  # An afterthought, such as "yes; no".
    if not (reply.steps or meaning or len(options) > 1):
        return None
    asked = _URL.sub("", question).strip()
    asks = reply.asks if options or meaning else _with_skipped(reply, asked)
    spans, places = _requirements(asked, asks, language)
    requirements = [_as_asked(asked[start:end]) for start, end in spans] or [
        " ".join(question.split())
    ]
    if len(options) > 1 and len(requirements) == 1:
        reply.steps = []  # They only put the choice again, which the comparison takes apart.
    elif len(requirements) == 1:
        reply.steps = _for_one_ask(reply, subject)
    steps = list(_steps(reply, places, subject))
    if len(steps) == len(sentence_spans(asked, language)) == len(requirements) == 1 and not meaning:
        steps = [_in_the_owners_words(steps[0], " ".join(asked.split()))]
    elif len(requirements) > 1:
        counts = Counter(step.requirement for step in steps)
        steps = [
            _held_to_its_ask(step, requirements[step.requirement or 0], f"{asked} {meaning}")
            if counts[step.requirement] == 1 and not step.after
            else step
            for step in steps
        ]
    if len(options) > 1:
        criteria = [*_items(reply.fields.get("criteria", ""))[:_MOST_CRITERIA], CASE_AGAINST]
        choice = max(range(len(requirements)), key=lambda i: _named(options, requirements[i]))
        steps += [
            SubQuestion(id="", question=f"{o}: {c}", requirement=choice, option=o, criterion=c)
            for c in dict.fromkeys(criteria)
            for o in options
        ]
    for index, requirement in enumerate(requirements):
        if all(step.requirement != index for step in steps):
            steps.append(SubQuestion(id="", question=meaning or requirement, requirement=index))
    return Proposal(
        requirements=tuple(requirements),
        steps=tuple(step.but(id=f"Q{number}") for number, step in enumerate(steps, 1)),
        title=shorten(reply.fields.get("title", "").strip('"“”*.'), 80),
        meaning=meaning,
    )


def _parse(text: str) -> _Reply:
    reply = _Reply()
    for line in text.splitlines():
        if step := _STEP.match(line):
            words = shorten(step["value"].replace("**", ""), _LONGEST_STEP)
            reply.steps.append((int(step["number"]), words, len(reply.asks)))
        elif (found := _FIELD.match(line)) and found["key"].lower() == "ask":
            reply.asks.append(found["value"].strip(' "“”?.'))
        elif found and found["key"].lower() == "synonyms" and reply.steps:
            reply.synonyms[reply.steps[-1][1]] = shorten(found["value"], _LONGEST_STEP)
        elif found:
            reply.fields.setdefault(found["key"].lower(), found["value"].strip())
    return reply


def _steps(reply: _Reply, places: Sequence[int], subject: frozenset[str]) -> Iterator[SubQuestion]:
    """Numbered anew, less those that repeat another, wait for none that is there, or stray."""
    numbers: dict[str, int] = {}
    kept: dict[str, int] = {}
    for number, words, asks_before in reply.steps[:_MOST_STEPS]:
        waits_for = [name for name in ANSWER_TO.findall(words) if int(name) <= _MOST_STEPS]
        if not set(waits_for) <= numbers.keys() or not (waits_for or terms(words) & subject):
            numbers.pop(str(number), None)  # Numbering may begin anew under each ask.
            continue
        synonyms = reply.synonyms.get(words, "")
        words = ANSWER_TO.sub(lambda match: f"#{numbers.get(match[1], match[1])}", words)
        after = tuple(dict.fromkeys(f"Q{numbers[name]}" for name in waits_for))
        if words not in kept:
            kept[words] = len(kept) + 1
            requirement = places[asks_before - 1] if asks_before else 0
            yield SubQuestion(
                id="", question=words, after=after, synonyms=synonyms, requirement=requirement
            )
        numbers[str(number)] = kept[words]


def _for_one_ask(reply: _Reply, subject: frozenset[str]) -> list[tuple[int, str, int]]:
    """Given one ask, a small planner makes up more. Some are steps in all but name."""
    steps = [step for step in reply.steps if step[2] <= 1]
    for place, ask in enumerate(reply.asks[1:], 2):
        unplanned = subject - terms(" ".join(words for _, words, _ in steps))
        own = [step for step in reply.steps if step[2] == place]
        if not own and (ANSWER_TO.search(ask) or terms(ask) & unplanned):
            own = [(len(steps) + 1, f"{shorten(ask, _LONGEST_STEP)}?", place)]
        for step in own:
            is_new = terms(step[1]) & unplanned or not _restates(step[1], subject)
            if (is_new and len(steps) < _STEPS_UNASKED) or ANSWER_TO.search(step[1]):
                steps.append(step)
    return steps


def _restates(step: str, subject: frozenset[str]) -> bool:
    return len(terms(step) & subject) >= _RESTATES * len(subject)


def _in_the_owners_words(step: SubQuestion, question: str) -> SubQuestion:
    """In rewording a question, a planner adds a year or settles what a name stands for.

    That would change what counts as the answer, so such words only widen the search.
    """
    if terms(step.question) <= terms(question) or not _restates(step.question, terms(question)):
        return step
    synonyms = f"{step.question.rstrip('?？')} {step.synonyms}".strip()
    return step.but(question=question, synonyms=synonyms)


def _held_to_its_ask(step: SubQuestion, ask: str, question: str) -> SubQuestion:
    """An ask's only step may make up a name, or ask something else.

    In the second case it stays as a gloss, since it says what the ask's "it" stands for.
    """
    asked = f"{ask[0].upper()}{ask[1:].rstrip('?？')}?"
    if not terms(" ".join(_CODE_OR_FIGURE.findall(step.question))) <= terms(question):
        return step.but(question=asked)
    if 2 * len(terms(ask) & terms(step.question)) <= len(terms(ask)):
        return step.but(question=f"{asked} ({step.question})")
    return step


def _with_skipped(reply: _Reply, question: str) -> list[str]:
    """A small planner may stop early. A last clause that no step touches is an ask too."""
    planned = terms(" ".join(words for _, words, _ in reply.steps))
    last = _LAST_CLAUSE.search(question)
    if last is None or len(reply.asks) > 1 or terms(last[1]) & planned:
        return reply.asks
    return [question[: last.start()], last[1]]


def _requirements(
    question: str, asks: Sequence[str], language: str
) -> tuple[list[Span], list[int]]:
    """The stretches of the question that ask something, and for each ask the one that it is in.

    The model only says where asks begin. Each runs on to the next, and a sentence with a question
    mark is one whatever the model says, so none of the owner's asks can be lost or reworded.
    """
    located = [_locate(ask, question) for ask in asks]
    found = [None if span and _is_part(question, span, located) else span for span in located]
    spans: list[Span] = []
    for start, end in sentence_spans(question, language):
        inside = sorted({span for span in found if span and start <= span[0] < end})
        begins = [start, *(later[0] for later in inside[1:])]
        ends = [*(_end(question, ask, later) for ask, later in pairwise(inside)), end]
        is_asked = inside or question[end - 1] in "?？؟"
        for first, last in zip(begins, ends, strict=True):
            if is_asked and terms(question[first:last]):
                spans.append((first, last))
            elif spans:
                spans[-1] = spans[-1][0], max(last, spans[-1][1])
    if len(spans) < 2:
        return [], [0] * len(asks)
    if rest := spans[MAX_REQUIREMENTS - 1 :]:
        spans[MAX_REQUIREMENTS - 1 :] = [(rest[0][0], rest[-1][1])]
    places = [sum(start <= span[0] for start, _ in spans[1:]) if span else 0 for span in found]
    return spans, places


def _is_part(question: str, ask: Span, others: Sequence[Span | None]) -> bool:
    """Whether it begins in the middle of a clause of another ask."""
    is_inside = any(other and other[0] < ask[0] and ask[1] <= other[1] for other in others)
    return is_inside and not _CLAUSE_BREAK.search(question[: ask[0]])


def _end(question: str, ask: Span, following: Span) -> int:
    """One word between two asks only joins them."""
    between = question[ask[1] : following[0]]
    return following[0] if len(re.findall(r"\w+", between)) > 1 else min(ask[1], following[0])


def _locate(ask: str, question: str) -> Span | None:
    match = SequenceMatcher(
        None, question.lower(), ask.lower(), autojunk=False
    ).find_longest_match()
    if match.size < max(_COPIED * len(ask), 6) or len(question.lower()) != len(question):
        return None
    # Where the model reworded its opening, the ask begins as many words before the match.
    start, reworded = match.a, len(ask[: match.b].split())
    clause = re.split(r"[^\w '’-]", question[:start])[-1]
    before, opener = clause.split()[::-1], ask.lower().split()[0]
    if reworded and opener in (near := [word.lower() for word in before[: reworded + 2]]):
        reworded = near.index(opener) + 1
    for word in before[:reworded]:
        start = question.rindex(word, 0, start)
    return start, match.a + match.size


def _as_asked(words: str) -> str:
    return re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", " ".join(words.split())).rstrip(",;，、 ")


def _items(line: str) -> list[str]:
    parts = re.split(r"[;；]" if re.search("[;；]", line) else r",(?![^(]*\))", line)
    return list(dict.fromkeys(filter(None, (shorten(part.strip(" .*"), 80) for part in parts))))


def _named(options: Sequence[str], requirement: str) -> int:
    return len(terms(" ".join(options)) & terms(requirement))
