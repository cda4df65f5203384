"""How well moot tells a question that the notes answer from one that they only touch.

    python -m benchmarks.answerability xquad.en.json

Each XQuAD paragraph gives one question, which is asked with and without that paragraph. The
paragraphs that `benchmarks.answers` asks about are left out, so that it can serve as a test.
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

from benchmarks.answers import draw_cases
from benchmarks.xquad import read_xquad
from moot.config.notes import NotesSettings
from moot.grounding.notes.index import NotesIndex
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.ranking.reader import Reader
from moot.grounding.ranking.selection import select
from moot.models.loader import cores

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
    reserved = {case.paragraph for case in draw_cases(file, 20, 10)[0]}
    cases = []
    for place in sorted(set(range(len(collection.paragraphs))) - reserved):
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
            ranked = select([ranking], [], _EVIDENCE_CHARACTERS, set())
            read = reader.confirm([case.question], ranked)
            for method, excerpts in (("ranker", ranked), ("ranker and reader", read)):
                is_answered = any(excerpt.bears_on for excerpt in excerpts)
                right[method, case.answerable] += is_answered == case.answerable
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
