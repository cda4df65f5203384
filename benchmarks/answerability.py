"""How well moot tells a question that the notes answer from one that they only touch.

    python -m benchmarks.answerability xquad.en.json

Each XQuAD paragraph gives one question, which is asked with and without that paragraph.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks.xquad import read_xquad
from moot.config.notes import NotesSettings
from moot.grounding.notes.index import NotesIndex
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.ranking.reader import Reader
from moot.grounding.ranking.selection import ANSWERS, select
from moot.models.capacity import cores

_EVERYDAY = Path(__file__).with_name("data") / "answerability.yaml"
_EVIDENCE_CHARACTERS = 1400
_CANDIDATES = 24


class Case(NamedTuple):
    question: str
    answerable: bool
    without: int | None = None
    """A note that is taken away."""


def xquad_cases(file: Path) -> tuple[list[str], list[Case]]:
    collection, chance = read_xquad(file), random.Random(5)
    cases = []
    for place in range(len(collection.paragraphs)):
        question = chance.choice([q.text for q in collection.questions if q.paragraph == place])
        cases += [Case(question, True), Case(question, False, place)]
    return collection.paragraphs, cases


def everyday_cases() -> tuple[list[str], list[Case]]:
    entries = yaml.safe_load(_EVERYDAY.read_bytes())
    cases = [
        Case(question, kind == "answers")
        for entry in entries
        for kind in ("answers", "silent")
        for question in entry[kind]
    ]
    return [entry["note"] for entry in entries], cases


def measure(name: str, notes: Sequence[str], cases: Sequence[Case]) -> None:
    settings = NotesSettings()
    ranker, reader = Ranker(settings, cores()), Reader(settings, cores())
    right: Counter[tuple[str, bool]] = Counter()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(NotesIndex(Path(scratch, "index"), settings, ranker)) as index,
    ):
        (folder := Path(scratch, "notes")).mkdir()
        for number, text in enumerate(notes):
            (folder / f"{number}.md").write_text(text)
        index.refresh([folder])
        for case in cases:
            hits = index.search(case.question, [folder], _CANDIDATES)
            ranking = [(h.excerpt, h.score) for h in hits if h.path != f"{case.without}.md"]
            chosen = select(ranking, _EVIDENCE_CHARACTERS)
            ranked = [
                excerpt for excerpt, score in ranking if score >= ANSWERS and excerpt in chosen
            ]
            read = reader.answering(case.question, ranked)
            for method, excerpts in (("ranker", ranked), ("ranker and reader", read)):
                right[method, case.answerable] += bool(excerpts) == case.answerable
    if warnings := [*ranker.warnings, *reader.warnings]:
        raise SystemExit("\n".join(warnings))
    totals = Counter(case.answerable for case in cases)
    for method in ("ranker", "ranker and reader"):
        cells = (f"{right[method, kind]} of {totals[kind]}" for kind in (True, False))
        print(f"| {name} | {method} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xquad", type=Path)
    options = parser.parse_args()
    print("| Questions | Judged by | Answerable, and found so | Unanswerable, and found so |")
    print("|---|---|---|---|")
    measure("XQuAD", *xquad_cases(options.xquad))
    measure("Everyday", *everyday_cases())


if __name__ == "__main__":
    main()
