"""A query's operators, for the services that spell them otherwise or have none."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from moot.deliberation.scope import read_sites
from moot.errors import UsageError

_TERM = re.compile(
    r"""(?P<minus>-(?=["“]|[^\W\d]))?  # not that of -40 or --force
        (?:(?P<field>site|filetype|ext|inurl|intitle|intext|before|after):(?=[^\s:]))?
        (?P<text>["“][^"“”]+["”]|\S+)""",
    re.VERBOSE | re.IGNORECASE,
)
_FIELDS_OF_WORDS = ("", "intitle", "intext")


@dataclass(frozen=True)
class Term:
    text: str
    """A word, or a phrase with its quotation marks."""
    is_excluded: bool
    field: str


@dataclass(frozen=True)
class Wording:
    text: str
    """As it was written."""

    @property
    def terms(self) -> list[Term]:
        return list(map(_term, _TERM.finditer(self._ungrouped)))

    @property
    def _ungrouped(self) -> str:
        """The brackets and the OR of `(site:a.org OR site:b.org)` belong to its fields."""
        return re.sub(r"\((?=-?site:)|\bOR\s+(?=site:)", "", self.text)

    def words(self, excluded: bool = False) -> list[str]:
        """The words and phrases that are wanted, or unwanted. `OR` is among the wanted."""
        terms = (term for term in self.terms if term.field in _FIELDS_OF_WORDS)
        return [term.text for term in terms if term.is_excluded == excluded]

    def sites(self, excluded: bool = False) -> tuple[str, ...]:
        sites: list[str] = []
        for term in self.terms:
            if term.field == "site" and term.is_excluded == excluded:
                with suppress(UsageError):
                    sites += read_sites([term.text.rstrip(")")])
        return tuple(sites)

    def plain(self, excluding: Callable[[str], str] = lambda _: "") -> str:
        """Without fields such as `site:`, and with each exclusion in a service's own syntax.

        By default an exclusion is dropped, since it would be read as a word that is wanted.
        """

        def translated(found: re.Match[str]) -> str:
            term = _term(found)
            if term.field not in _FIELDS_OF_WORDS:
                return ""
            return excluding(term.text) if term.is_excluded else term.text

        return " ".join(_TERM.sub(translated, self._ungrouped).split())


def _term(found: re.Match[str]) -> Term:
    return Term(found["text"], bool(found["minus"]), (found["field"] or "").lower())
