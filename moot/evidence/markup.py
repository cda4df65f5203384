"""How models cite: handles in square brackets, after the sentence that they back.

`[S2]` names a passage, and `[S2 "a sentence of it"]` quotes it too. `[K7]` names a claim of the
discussion. `[inference]` and `[hypothesis]` mark a sentence that rests on neither.
"""

import re
from collections.abc import Container, Iterator, Mapping
from typing import Literal, NamedTuple

from moot.evidence.records import Passage

OWN_VIEW = "inference"

_NAME = r"[SK]\d+(?:~\d+)?"
# In round brackets a handle counts only at a sentence's end: "object storage (S3)" is prose.
_MARKUP = re.compile(
    rf"""(?P<code>`[^`]+`)
    | [^\S\n]* (?: [\[【] | \((?={_NAME}(?:,\s*{_NAME})*\)\s*(?:[.\n]|$)) )
      (?:(?:source|passage)s?:?\s*)? (?P<handles>{_NAME}(?:\s*(?:[,;]|and)\s*{_NAME})*)
      (?:[:,][^\[\]\n]{{0,60}}(?=\]))? [\])】]
    | \s* [\[(] (?P<label>inference|hypothesis|flagged[^\])]*) [\])]
    | (?<![\w\]]) \[\^?\d+\] | \[source:[^\]]*\]""",
    re.IGNORECASE | re.VERBOSE,
)
# Code comes first, so that `table.loc[s1, "depth"]` is passed over.
_CODE_OR_QUOTATION = re.compile(
    r"""^[ ]*```(?s:.*?)^[ ]*``` | `[^`\n]+` | [\[【](?P<handle>S\d+)[:,]?\s*["“]""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_QUOTATION_END = re.compile(r"""["”]\.?[\])]""")
_AS_A_NOUN = re.compile(
    r"""`[^`]+`
    | (?: (?:^|(?<=[.!?]\ )|(?<=\n))
          (?=\[S\d+\]\ (?:also|did|[a-z]+s|and\ \[S\d+\]\ [a-z]+)\ )
        | \b (?P<before>
              (?:[Aa]ccording\ to|[Aa]s\ \w+\ in|In)\ (?=\[)
            | (?:[Bb]oth|but|[Ww]hile|whereas|[Aa]lthough|because|with|However,)
              \ (?=\[S\d+\]\ [a-z]) )
        | \b (?:[Tt]he\ )? [Pp]assages?\ )
      (?P<handles>\[?S\d+\]?(?:,?\ (?:and\ )?\[?S\d+\]?)*)""",
    re.VERBOSE,
)
"""As in "According to passage S2, ...". The reader never sees a handle, so words take its place."""
_HANDLE = re.compile(r"(?:[\[(【,] ?|[Pp]assage )([SK]\d+)\b")


class Mention(NamedTuple):
    kind: Literal["prose", "label", "handle", "opening handle"]
    value: str
    quotation: str = ""


def cite(handle: str, quotation: str) -> str:
    return f'[{handle} "{quotation}"]'


def handles_in(text: str) -> list[str]:
    return _HANDLE.findall(text)


def defuse(text: str) -> str:
    """Page or chat text for a prompt, with nothing in it that looks like a handle."""
    return re.sub(r"\[(?=[SK]\d)", "[ ", text, flags=re.IGNORECASE)


def without_markup(text: str) -> str:
    """A post in the making, for watching: handles stay, quotations go."""
    return re.sub(r'(\[S\d+) ".*?"\]', r"\1]", text)


def lift_quotations(text: str, passages: Mapping[str, Passage]) -> tuple[str, list[str]]:
    """A quotation may hold any Markdown, so it is set aside, and `[S2~0]` stands for the first."""
    kept, quotations, position = "", list[str](), 0
    while found := _CODE_OR_QUOTATION.search(text, position):
        if handle := found["handle"]:
            kept += f"{text[position : found.start()]}[{handle}~{len(quotations)}]"
            quotation, position = _quotation(text, found.end(), passages.get(handle.upper()))
            quotations.append(quotation)
        else:
            kept, position = kept + text[position : found.end()], found.end()
    return kept + text[position:], quotations


def scan(text: str, quotations: list[str], openers: Container[str] = ()) -> Iterator[Mention]:
    """The prose, labels and handles of one paragraph or cell. Invented references are left out.

    A handle that begins a line belongs to the words after it. One of `openers` does so even if
    those are on the next line.
    """
    prose, position = "", 0
    text = _AS_A_NOUN.sub(_named_in_words, text)
    for match in _MARKUP.finditer(text):
        prose += text[position : match.start()] + (match["code"] or "")
        position = match.end()
        if match["label"] or match["handles"]:
            yield Mention("prose", prose)
            prose = ""
        if match["label"]:
            yield Mention("label", match["label"].lower())
        begins_line = text[: match.start()][-1:] in ("", "\n")
        has_words_after = re.match(r"[ :]*\S", text[position:])
        is_heading = not match.start() or text[position:].strip()
        for name in re.findall(_NAME, (match["handles"] or "").upper()):
            handle, _, number = name.partition("~")
            given = quotations[int(number) : int(number) + 1] if number else []
            opens = begins_line and (has_words_after or (handle in openers and is_heading))
            yield Mention("opening handle" if opens else "handle", handle, "".join(given))
    yield Mention("prose", prose + text[position:])


def _named_in_words(match: re.Match[str]) -> str:
    if not match["handles"]:
        return match[0]
    opens = not match["before"] and match.string[: match.start()].rstrip(" ")[-1:] in ".!?\n"
    handles = ", ".join(re.findall(r"S\d+", match["handles"]))
    noun = "sources" if "," in handles else "source"
    return f"{match['before'] or ''}{'The' if opens else 'the'} {noun} [{handles}]"


def _quotation(text: str, start: int, passage: Passage | None) -> tuple[str, int]:
    """A quotation may hold what looks like its own end, so take the longest that is real."""
    ends = list(_QUOTATION_END.finditer(text, start))
    if real := [end for end in ends if passage and text[start : end.start()] in passage.text]:
        return text[start : real[-1].start()], real[-1].end()
    quotation = re.split(r"[\]\n]", text[start:], maxsplit=1)[0]
    end = start + len(quotation)
    return quotation.strip('"”'), end + text.startswith("]", end)
