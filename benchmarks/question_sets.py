"""Public question sets as cases, with their paragraphs pooled into one folder of notes."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.xquad import read_xquad
from moot.text.words import words

POOLED = 60
"""The paragraphs of this many questions are the notes for each of them."""
_SEED = 1


class Case(NamedTuple):
    id: str
    question: str
    answers: Sequence[Sequence[str]] = ()
    """Its parts, each with the spellings that count."""
    wrong: Sequence[str] = ()
    """Answers that were planted in the notes."""
    needed: frozenset[str] = frozenset()
    """The names of the notes that it cannot be answered without."""


def pooled(file: Path, folder: Path) -> list[Case]:
    """HotpotQA, MuSiQue, QuoteSum or RAMDocs. A note's file name gives nothing away."""
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()[:POOLED]]
    names: dict[str, str] = {}
    cases = []
    for row in rows:
        needed = set()
        for paragraph in row["paragraphs"]:
            text = f"# {paragraph['title']}\n\n" * bool(paragraph["title"]) + paragraph["text"]
            name = names.setdefault(text, f"{len(names):04}.md")
            needed |= {name} if paragraph["needed"] else set()
        wrong = row.get("wrong", ())
        cases.append(Case(row["id"], row["question"], row["answers"], wrong, frozenset(needed)))
    _write(folder, {name: text for text, name in names.items()})
    return cases


def unanswerable(file: Path, folder: Path, count: int = 20) -> list[Case]:
    """XQuAD questions whose own paragraphs are left out. The rest of their articles stays."""
    collection, chance = read_xquad(file), random.Random(_SEED)
    left_out = chance.sample(range(len(collection.paragraphs)), count)
    kept = {n: text for n, text in enumerate(collection.paragraphs) if n not in left_out}
    _write(folder, {f"{number:04}.md": text for number, text in kept.items()})
    asked = ([q.text for q in collection.questions if q.paragraph == n] for n in left_out)
    return [Case(str(n), chance.choice(texts)) for n, texts in zip(left_out, asked, strict=True)]


def holds(text: str, answer: str) -> bool:
    """Whether the answer's words stand together in the text."""
    return f" {' '.join(words(answer))} " in f" {' '.join(words(text))} "


def _write(folder: Path, notes: dict[str, str]) -> None:
    """A note that is there already is left alone, so that its index stays good."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in notes.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
