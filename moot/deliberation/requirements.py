"""What a question asks for, and how far each part of it was met."""

import re
import shlex

from moot.deliberation.thread import Grade, Outcome, Post, Requirement, Thread
from moot.evidence.markup import abstains
from moot.evidence.records import Sentence
from moot.text.sentences import split_sentences
from moot.text.words import coverage, shorten, terms

MAX_REQUIREMENTS = 8

_WH = (
    "what|which|who|whom|whose|when|where|why|how"
    "|was|welche[rsmn]?|wer|wann|wo|warum|wie|quel(?:le)?s?|comment|pourquoi|qué|cómo|cuál"
)
_AUXILIARY = "is|are|was|were|does|do|did|can|could|should|will|would"
# "..., and why" stays with its question: alone it would ask nothing.
_SECOND_QUESTION = re.compile(
    rf"(?:[,;]?\s+(?:and|und|et|y)\s+(?=(?:{_WH})\s+\S+\s+\S)|,\s+and\s+(?=(?:{_AUXILIARY})\s))",
    re.I,
)
_ASKS = re.compile(
    rf"^(?:please\s+)?(?:{_WH}|compare|explain|list|describe|find|give|recommend|suggest|estimate"
    r"|summari[sz]e|tell|name|assess|evaluate|identify|include|propose|show)\b|[?？]$",
    re.I,
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_URL = re.compile(r"\s*<?https?://[^\s>]*[^\s>.,?!]>?")
_ADDRESSED = 0.3


def extract_requirements(question: str, language: str = "en") -> tuple[str, ...]:
    """The question's own asks, in its own words. Rules do this: a model might invent one."""
    asks: list[str] = []
    lead_in = ""
    for line in _URL.sub("", question).splitlines():
        if _LIST_MARK.match(line):
            item = _LIST_MARK.sub("", line).strip()
            asks.append(item if _ASKS.search(item) else f"{lead_in} {item}".strip())
            continue
        lead_in = split_sentences(line, language)[-1] if line.rstrip().endswith(":") else ""
        for sentence in split_sentences(line, language):
            if _ASKS.search(sentence) and not sentence.endswith(":"):
                asks += _split_questions(sentence)
    asks = list(dict.fromkeys(ask for ask in asks if terms(ask))) or [" ".join(question.split())]
    last = MAX_REQUIREMENTS - 1
    return (*asks[:last], " ".join(asks[last:])) if len(asks) > last else tuple(asks)


def _split_questions(sentence: str) -> list[str]:
    parts = _SECOND_QUESTION.split(sentence)
    if len(parts) == 1 or not sentence.endswith("?") or len(parts[0].split()) < 3:
        return [sentence]
    return [f"{part[:1].upper()}{part[1:].rstrip('?')}?" for part in parts]


def assess_requirements(thread: Thread, conclusion: Post) -> tuple[Requirement, ...]:
    grades = thread.grades or []
    assessed = []
    for index, text in enumerate(thread.requirements):
        grade: Grade = grades[index] if index < len(grades) else "ungraded"
        outcome = _outcome(thread, conclusion, index)
        follow_up = None if outcome == "answered" else _follow_up(thread, text)
        assessed.append(Requirement(text=text, outcome=outcome, grade=grade, follow_up=follow_up))
    return tuple(assessed)


def _outcome(thread: Thread, conclusion: Post, index: int) -> Outcome:
    """From what was searched, read and cited; never from what a model says it did."""
    if any(answers(thread, sentence, index) for sentence in put_forward(thread, conclusion)):
        return "answered"
    searched = any(
        search.outcome in ("found", "nothing")
        and coverage(thread.requirements[index], search.query) >= _ADDRESSED
        for search in thread.searches
    )
    read = any(source.kind != "machine" for source in thread.sources)
    return "inconclusive" if searched or (read and _was_shown(thread, index)) else "not researched"


def put_forward(thread: Thread, post: Post) -> list[Sentence]:
    """What is cited beside "the sources do not answer this" is background, not an answer."""
    openers = {sentence.paragraph: sentence for sentence in reversed(post.sentences)}
    gave_up = post.abstains and len(thread.requirements) == 1
    return [s for s in post.claims if not (gave_up or abstains(openers[s.paragraph].text))]


def _was_shown(thread: Thread, index: int) -> bool:
    return any(coverage(thread.requirements[index], p.text) >= _ADDRESSED for p in thread.passages)


def answers(thread: Thread, sentence: Sentence, index: int) -> bool:
    """Whether a sentence is a supported answer to the requirement with this index."""
    if sentence.flagged:
        return False
    for citation in sentence.citations:
        if thread.source(citation.source).panel_output_of:
            continue
        if index in thread.passage(citation.passage).bears_on and (
            len(thread.requirements) == 1
            or coverage(_own_words(thread, index), f"{sentence.text} {citation.quote}")
            >= _ADDRESSED
        ):
            return True
    return False


def _own_words(thread: Thread, index: int) -> str:
    """The words that set a requirement apart from the others."""
    others = terms(" ".join(thread.requirements[:index] + thread.requirements[index + 1 :]))
    own = [word for word in thread.requirements[index].split() if terms(word) - others]
    return " ".join(own) or thread.requirements[index]


def _follow_up(thread: Thread, text: str) -> str:
    if thread.brief.channel == "zulip":
        return f"/research {shorten(text, 40)} :: {text}"
    return f"moot ask {shlex.quote(text)} --source URL_OR_FILE"
