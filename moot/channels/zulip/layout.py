"""What a reader on a phone sees of an entry at once, and what opens at a tap."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from moot.channels.zulip.splitting import Fold
from moot.render.marks import BETWEEN_MARKS, LEGEND
from moot.render.reader import tokens_of
from moot.store.messages import Outgoing

Composer = Callable[[str, Sequence[Fold]], list[str]]
"""Makes messages of what is shown and what is folded."""

_LONGEST_UNFOLDED = 600
"""About a phone's screen."""
_GOES_ON = "*It goes on in the post above, and in the report.*"


class Laid(NamedTuple):
    messages: list[str]
    explained: list[str]
    """The legend's entries that the thread has now been given."""


class _Post(NamedTuple):
    text: str
    legend: list[str]
    sources: str


def lay_out(entry: Outgoing, explained: Collection[str], compose: Composer) -> Laid:
    if entry.conclusion:
        return Laid(_closing(_parts(entry.conclusion), entry.body, compose), [*explained])
    # What the owner must act on, or has just asked for, is shown whole.
    if entry.mention or entry.reply_to:
        return Laid(compose(entry.body, ()), [*explained])
    post = _parts(entry.body)
    # An entry that names citations speaks of this post alone.
    new = [mark for mark in post.legend if mark not in explained or "[" in mark]
    shown, folds = [post.text, _legend(new)], [Fold("Quotations and sources", post.sources)]
    if entry.is_turn and len(post.text) > _LONGEST_UNFOLDED:
        folds.insert(0, Fold("Read the post", shown.pop(0)))
    messages = compose(_joined(*shown), [fold for fold in folds if fold.text])
    return Laid(messages, list(dict.fromkeys([*explained, *new])))


def _closing(post: _Post, cautions: str, compose: Composer) -> list[str]:
    """One message, if at all possible. All that it leaves out is in the conclusion's own post."""
    sources = _joined(_legend(post.legend), post.sources)
    for folds in ([Fold("Quotations and sources", sources)] * bool(sources), []):
        if len(messages := compose(_ruled(post.text, cautions), folds)) == 1:
            return messages
    lines = post.text.split("\n")
    blocks = [t for t in tokens_of(post.text) if t.map and not t.level and t.type != "heading_open"]
    shortened: list[str] = []
    for block in blocks:
        assert block.map is not None
        opening = _joined("\n".join(lines[: block.map[1]]), _GOES_ON)
        if len(longer := compose(_ruled(opening, cautions), ())) > 1:
            break
        shortened = longer
    return shortened or messages


def _parts(markdown: str) -> _Post:
    """Below a post's rule all is moot's own. One that stands in a block of code is no rule."""
    lines = markdown.split("\n")
    rules = (t.map for t in tokens_of(markdown) if t.type == "hr" and t.map and not t.level)
    if (rule := next(rules, None)) is None:
        return _Post(markdown, [], "")
    text, below = "\n".join(lines[: rule[0]]).rstrip(), "\n".join(lines[rule[1] :]).strip()
    first, _, rest = below.partition("\n\n")
    if first.startswith(LEGEND):
        return _Post(text, first.removeprefix(LEGEND).split(BETWEEN_MARKS), rest)
    return _Post(text, [], below)


def _legend(entries: Sequence[str]) -> str:
    return LEGEND + BETWEEN_MARKS.join(entries) if entries else ""


def _ruled(text: str, cautions: str) -> str:
    return _joined(text, "---", cautions)


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
