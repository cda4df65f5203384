"""Numbers, dates, names and negations in which a claim departs from its source.

Entailment models overlook such one-word changes, and cannot say which word it was.
All texts given to this module have been through `standardise`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from moot.checking.quantities import Quantity, quantities
from moot.checking.spelling import MONTHS
from moot.text.language import word_frequencies
from moot.text.words import NEGATION, coverage, shorten, terms

_Kind = Literal["number", "year", "month", "weekday", "name", "word"]

_WORD = re.compile(r"[^\W\d]\w*")
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_CALENDAR: dict[str, tuple[_Kind, str]] = {
    **{short: ("month", name) for name in MONTHS for short in (name, name[:3])},
    **{name: ("weekday", name) for name in _WEEKDAYS.split()},
    "Sept": ("month", "September"),
}
# Any of these can say "not" in other words, so a sentence with one is not plainly affirmative.
_NEGATIVE_SENSE = re.compile(
    r"\b(?:not?|never|cannot|non\w*|nor|neither|nothing|nobody|without|un\w+|dis\w+|only"
    r"|lack\w*|fail\w*|avoid\w*|prevent\w*|refus\w*|reject\w*|forbid\w*|prohibit\w*|ignor\w*"
    r"|omit\w*|skip\w*|stop\w*|block\w*|den(?:y|ie)\w*|except|instead|rather|impossible|free"
    r"|optional|zero|off|false)\b",
    re.IGNORECASE,
)
_CODE = re.compile(r"`([^`]+)`")
_PROGRAM_OR_OPTION = re.compile(r"^[A-Za-z]\w+(?= )|(?<!\S)--?[A-Za-z][\w-]*")
_DENIAL = re.compile(
    rf"(?P<word>{NEGATION.pattern}|\bnothing\b)(?P<denied>[^,;:.]+)", re.IGNORECASE
)
_NEARLY_ALL, _MOST = 0.8, 0.7


@dataclass(frozen=True)
class _Token:
    text: str
    start: int
    kind: _Kind
    key: str
    quantity: Quantity | None = None
    before: str = ""
    after: str = ""

    @property
    def vague(self) -> bool:
        return self.quantity is not None and self.quantity.vague

    def stated_in(self, tokens: Sequence["_Token"]) -> bool:
        return any(self.agrees_with(token) for token in tokens)

    def agrees_with(self, other: "_Token") -> bool:
        if self.quantity and other.quantity:
            return self.quantity.follows_from(other.quantity)
        return self.key == other.key

    def fit(self, other: "_Token") -> int:
        """On how many sides the two have the same neighbouring word."""
        return (self.before == other.before != "") + (self.after == other.after != "")


def find_mismatch(claim: str, closest: str, source_text: str) -> str | None:
    """Why the claim is not what the source says, if one detail shows it.

    `closest` is the sentence of `source_text` that is most like the claim.
    """
    claimed, near, source = _tokens(claim), _tokens(closest), _tokens(source_text)
    novel = [token for token in claimed if not token.stated_in(near)]
    for detail in (token for token in novel if token.kind != "word"):
        mentions = [token for token in source if detail.agrees_with(token)]
        rivals = [t for t in near if t.kind == detail.kind and not t.stated_in(claimed)]
        rival = max(rivals, key=detail.fit, default=None)
        if rival and _replaces(detail, rival, mentions, only_change=len(novel) == 1):
            return f"the passage says {rival.text}, not {detail.text}"
    return unmentioned_detail(claim, source_text) or _reversal(claim, closest)


def unmentioned_detail(claim: str, source_text: str) -> str | None:
    """A number, a program or an option that the source lacks. This holds in any language."""
    stated = quantities(source_text)
    for quantity in quantities(claim):
        is_figure = quantity.text[0].isdigit() and not quantity.vague
        if is_figure and not any(map(quantity.follows_from, stated)):
            return f"the passage does not mention {quantity.text}"
    for code in _CODE.findall(claim):
        # A command's other words are the owner's own names for things.
        for word in _PROGRAM_OR_OPTION.findall(code):
            flags = re.NOFLAG if word.startswith("-") else re.IGNORECASE
            if not re.search(rf"(?<![\w-]){re.escape(word)}(?!\w)", source_text, flags):
                return f"the passage does not mention {word}"
    return None


def unmentioned_names(claim: str, source_text: str) -> list[str]:
    known = terms(source_text)
    return [
        token.text
        for token in _tokens(claim)
        if token.kind == "name" and not terms(token.text) <= known
    ]


def dropped_negation(claim: str, sentence: str) -> str | None:
    """Where the claim affirms what a sentence denies. A model takes that for a paraphrase."""
    if coverage(claim, sentence) < _MOST:
        return None
    for denial in _DENIAL.finditer(sentence):
        rest = sentence[: denial.start()] + sentence[denial.end("word") :]
        denied = [token.key for token in _tokens(denial["denied"])]
        said = {token.key for token in _tokens(claim)}
        is_repeated = denied[:1] and denied[0] in said and said.intersection(denied[1:])
        is_affirmed_too = denied[:1] and [t.key for t in _tokens(sentence)].count(denied[0]) > 1
        if is_repeated and not is_affirmed_too and _negatives(claim) == _negatives(rest):
            return f'the passage says "{shorten(denial[0], 60)}", and the claim says the opposite'
    return None


def _negatives(text: str) -> frozenset[str]:
    found = _NEGATIVE_SENSE.findall(text)
    return frozenset(min(terms(word), default=word.lower()) for word in found)


def opening_word(sentence: str) -> str:
    """The first content word, which in a plain statement names the subject."""
    return next((token.text for token in _tokens(sentence)), "")


def _replaces(detail: _Token, rival: _Token, mentions: Sequence[_Token], only_change: bool) -> bool:
    """Whether the claim has `detail` in the place where the source has `rival`."""
    fit = detail.fit(rival)
    if mentions or detail.vague or detail.kind == "name":
        # Such a word may well belong here, so the place must match more exactly.
        same_place = fit == 2 or (fit == 1 and only_change and not detail.vague)
        return same_place and not any(detail.fit(mention) for mention in mentions)
    return fit > 0 or detail.kind == "year"


def _reversal(claim: str, closest: str) -> str | None:
    if coverage(claim, closest) < _NEARLY_ALL:
        return None
    if denial := _denial(claim, of=closest):
        return f'the claim says "{denial}", and the passage says the opposite'
    if denial := _denial(closest, of=claim):
        return f'the passage says "{denial}", and the claim says the opposite'
    return None


def _denial(sentence: str, of: str) -> str | None:
    """The words with which `sentence` negates something that `of` plainly affirms."""
    if _NEGATIVE_SENSE.search(of):
        return None
    tokens = _tokens(sentence)
    affirmed = _tokens(of)
    for negation in NEGATION.finditer(sentence):
        word = next((token for token in tokens if token.start >= negation.end()), None)
        if word is None or sum(token.key == word.key for token in tokens) > 1:
            continue
        if any(word.agrees_with(token) and word.fit(token) for token in affirmed):
            start = sentence.rfind(" ", 0, negation.start()) + 1
            return sentence[start : word.start + len(word.text)]
    return None


def _tokens(text: str) -> list[_Token]:
    """Numbers and content words in order, each with its neighbours."""
    found = sorted(_bare_tokens(text), key=lambda token: token.start)
    keys = ["", *(token.key for token in found), ""]
    return [replace(token, before=keys[i], after=keys[i + 2]) for i, token in enumerate(found)]


def _bare_tokens(text: str) -> Iterator[_Token]:
    numeric: set[int] = set()
    for quantity in quantities(text):
        numeric.update(range(quantity.start, quantity.end))
        kind: _Kind = "year" if quantity.is_year else "number"
        yield _Token(quantity.text, quantity.start, kind, quantity.key, quantity)
    for match in _WORD.finditer(NEGATION.sub(lambda found: " " * len(found[0]), text)):
        word, start = match[0], match.start()
        if start in numeric:
            continue
        if word in _CALENDAR:
            yield _Token(word, start, *_CALENDAR[word])
        elif stems := terms(word):
            kind = "name" if _is_name(word, opens_sentence=start == 0) else "word"
            yield _Token(word, start, kind, " ".join(sorted(stems)))


def _is_name(word: str, opens_sentence: bool) -> bool:
    # Any word has a capital there, so it is a name only if it is no common one.
    is_common = word.lower() in word_frequencies("en")
    capitals = word[1:] if opens_sentence and is_common else word
    return "_" in word or any(letter.isupper() for letter in capitals)
