"""Claims with their sources and labels, for the support benchmark."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import yaml

from moot.checking.pieces import Text
from moot.grounding.documents.reading import read_file

GOOD_LABELS = {"supported", "faithful"}
_PLACE = {"text", "article", "paragraph", "page", "holding"}


@dataclass(frozen=True)
class Case:
    label: str
    claim: str
    texts: tuple[Text, ...]
    group: str = ""
    """What it is reported under, besides the whole."""

    @property
    def should_pass(self) -> bool:
        return self.label in GOOD_LABELS


def wice_cases(path: Path) -> list[Case]:
    return [Case(r["label"], r["claim"], (Text("\n".join(r["evidence"])),)) for r in rows(path)]


def passage_cases(path: Path, xquad: Path | None, manuals: Path, whole_pages: bool) -> list[Case]:
    """With `whole_pages`, a claim cites its whole article or page, or all the invented texts."""
    passages = yaml.safe_load(path.read_text(encoding="utf-8"))["passages"]
    articles = json.loads(xquad.read_bytes())["data"] if xquad else []

    def sources(passage: dict[str, Any]) -> tuple[str, list[Text], int]:
        if "text" in passage:
            return "", [Text(other["text"]) for other in passages], passages.index(passage)
        if "article" in passage:
            (article,) = (a for a in articles if a["title"] == passage["article"])
            title = passage["article"].replace("_", " ")
            texts = [Text(paragraph["context"], title) for paragraph in article["paragraphs"]]
            return "XQuAD", texts, passage["paragraph"]
        texts = [Text(e.text, e.trail) for e in read_file(manuals / passage["page"]).excerpts("")]
        return "manual", texts, [passage["holding"] in text.body for text in texts].index(True)

    return [
        Case(label, claim, tuple(texts if whole_pages else [texts[place]]), group)
        for passage in passages
        for group, texts, place in [sources(passage)]
        for label in passage
        if label not in _PLACE
        for claim in passage[label]
    ]


def rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def describe(outcomes: Sequence[tuple[bool, bool]]) -> str:
    """For each claim: whether it should pass, and whether it did."""
    good = [not passed for should, passed in outcomes if should]
    bad = [passed for should, passed in outcomes if not should]
    return (
        f"balanced accuracy {1 - (fmean(good) + fmean(bad)) / 2:.1%}, "
        f"good claims flagged {fmean(good):.1%} ({sum(good)} of {len(good)}), "
        f"bad claims passed {fmean(bad):.1%} ({sum(bad)} of {len(bad)})"
    )
