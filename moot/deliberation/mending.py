"""What a check leads to. In a conclusion, a flagged sentence is mended or becomes an inference.

Each is put to the editor alone, with its passages, so the rest of the text cannot get worse.
"""

from collections.abc import Sequence

from moot.deliberation import events
from moot.deliberation.change import Change
from moot.deliberation.thread import Post, Thread, Turn
from moot.evidence.records import Prose, Sentence
from moot.text.words import is_negated, terms, words

_MOST_MENDED = 10
"""Each costs a turn."""
_MOST_WORDS_ADDED = 12


def take_review(change: Change, post: Post, review: events.Reviewed) -> None:
    thread, sentences = change.thread, review.sentences
    if post.id == thread.conclusion_id:
        # A guided seat can only repeat its passage.
        chosen = [] if thread.bench.guided else _worth_mending(sentences)
        for sentence in chosen:
            change.add_turn(post.seat, "mend", subject=sentence.id)
        sentences = tuple(
            _as_inference(s) if s.flagged and s not in chosen else s for s in sentences
        )
    change.update_post(post, sentences=sentences, links=review.links, checked=True)


def take_reply(change: Change, turn: Turn, reply: Prose) -> None:
    """With no claim in the reply, the sentence stays as the editor's inference."""
    thread = change.thread
    change.drop_turn(turn)
    thread.other_usage += filter(None, [turn.usage])
    post, sentence = thread.claim(turn.subject)
    text = " ".join(claim.text for claim in reply.claims)
    if _may_replace(thread, post, sentence, text):
        mended = sentence.but(
            text=text, first_wording=sentence.text, first_support=sentence.support, support=None
        )
    else:
        mended = _as_inference(sentence)
    sentences = tuple(mended if s.id == sentence.id else s for s in post.sentences)
    needs_check = not is_mending(thread) and any(s.citations and not s.support for s in sentences)
    change.update_post(post, sentences=sentences, checked=not needs_check)


def is_mending(thread: Thread) -> bool:
    return any(turn.purpose == "mend" for turn in thread.turns)


def _worth_mending(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Those that the source contradicts, and those without which a passage would go uncited.

    Any other is a step beyond evidence that the reader has already: an inference.
    """
    sound = {c.passage for s in sentences if not s.flagged for c in s.citations}
    untried = [s for s in sentences if s.flagged and not s.first_wording]
    contrary = [s for s in untried if s.support and s.support.is_contrary]
    alone = [
        s for s in untried if s not in contrary and sound.isdisjoint(c.passage for c in s.citations)
    ]
    return [*contrary, *alone][:_MOST_MENDED]


def _may_replace(thread: Thread, post: Post, sentence: Sentence, text: str) -> bool:
    """Not what the conclusion says already, nor a longer sentence stitched from several others."""
    is_new = all(text != other.text for other in post.claims if other.subject == sentence.subject)
    is_quoted = any(text in thread.passage(c.passage).text for c in sentence.citations)
    is_brief = len(words(text)) <= len(words(sentence.text)) + _MOST_WORDS_ADDED
    is_usable = is_quoted or (is_brief and not _only_denies(thread, sentence, text))
    return bool(text) and is_new and is_usable


def _only_denies(thread: Thread, sentence: Sentence, text: str) -> bool:
    """Told that a sentence is doubtful, a small model may just put "not" into it."""
    sources = (thread.passage(citation.passage).text for citation in sentence.citations)
    corrects = any(word[0].isdigit() for word in terms(text) - terms(sentence.text))
    return is_negated(text) and not (corrects or any(map(is_negated, (sentence.text, *sources))))


def _as_inference(sentence: Sentence) -> Sentence:
    """It keeps the checker's reason. A failed mend is undone, unless it replaced a fault."""
    if (first := sentence.first_support) and not first.is_contrary:
        sentence = sentence.but(
            text=sentence.first_wording, support=first, first_wording="", first_support=None
        )
    return sentence.but(mark="inference", citations=())
