"""The trial by which a model earns the judge's seat. Its cases are model-labelled."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import yaml

from moot.deliberation.events import Tried
from moot.evidence.records import Passage, Sentence
from moot.tasks.desk import Desk
from moot.tasks.judge import Case, hear


class Trial(NamedTuple):
    text: str
    """Of the file, by which a score is known to be for these cases."""
    cases: list[Case]
    holds: dict[str, bool]
    """The right answer for each sentence."""


@cache
def trial() -> Trial:
    text = (files(__package__) / "trial.yaml").read_text(encoding="utf-8")
    cases, holds = list[Case](), dict[str, bool]()
    for entry in yaml.safe_load(text):
        passage = Passage(handle="S1", source="", start=0, text=entry["passage"])
        sentences = []
        for said, is_sound in entry["sentences"].items():
            holds[name := f"K{len(holds) + 1}"] = is_sound
            sentences.append(
                Sentence(id=name, text=said, mark="cited", citations=(passage.quoted(),))
            )
        labelled = [(passage, entry["title"])]
        cases.append(Case(sentences, labelled, [entry["owner"]], entry.get("language", "en")))
    return Trial(text, cases, holds)


def perform(desk: Desk) -> Tried:
    heard = hear(desk, trial().cases[int(desk.turn.subject)])
    return Tried(answers={sentence.id: not sentence.is_doubted for sentence in heard})
