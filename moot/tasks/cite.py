"""Asking the author of a text without handles for its sources. Written anew, it would be worse."""

from typing import Any, Literal

from pydantic import Field, create_model

from moot.evidence.markup import defuse
from moot.evidence.prose import Shown
from moot.evidence.records import Mark, Prose, Sentence
from moot.tasks.desk import Desk, UnreadableError
from moot.tasks.memory import Memory
from moot.text.words import shorten

ASKED = "asked for sources"
_INSTRUCTION = (
    "Your text cites nothing. Name the passage that each sentence rests on, or none if it is your "
    "own view."
)
_NONE, _TOKENS_EACH = "none", 8


def with_sources(desk: Desk, memory: Memory, prose: Prose) -> Prose:
    places = [at for at, sentence in enumerate(prose.sentences) if sentence.mark == "inference"]
    if not places:
        return prose
    shown, sentences = memory.shown, list(prose.sentences)
    lines = (f"{n}. {shorten(sentences[at].statement, 60)}" for n, at in enumerate(places, 1))
    memory.tell(defuse("\n".join([_INSTRUCTION, *lines])), "" if memory.has(ASKED) else ASKED)
    handle: Any = Literal[(_NONE, *(passage.handle for passage in shown.passages))]
    each = Field(
        min_length=len(places), max_length=len(places), description="One for each, in order."
    )
    reply_type = create_model("Sources", passages=(list[handle], each))
    try:
        reply: Any = memory.decide(reply_type, desk.budget(_TOKENS_EACH * (len(places) + 3), 0))
    except UnreadableError:
        return prose
    for at, named in zip(places, reply.passages, strict=True):
        sentences[at] = _citing(sentences[at], named, shown)
    return prose.but(sentences=tuple(sentences))


def _citing(sentence: Sentence, handle: str, shown: Shown) -> Sentence:
    citations = tuple(passage.quoted() for passage in shown.passages if passage.handle == handle)
    mark: Mark = "computed" if handle in shown.results else "cited"
    return sentence.but(mark=mark, citations=citations) if citations else sentence
