"""How well `concerns_machine` sorts questions.

python -m benchmarks.machine_question benchmarks/data/machine_questions_held_out.yaml
"""

import argparse
from pathlib import Path

import yaml

from moot.config.notes import NotesSettings
from moot.grounding.machine.question import Likeness, concerns_machine
from moot.grounding.ranking.ranker import Ranker
from moot.models.capacity import cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="YAML with the lists `machine` and `other`")
    labelled = yaml.safe_load(parser.parse_args().questions.read_text(encoding="utf-8"))
    likeness = Likeness(Ranker(NotesSettings(), cores()))
    for label, should_keep, outcome in (("machine", True, "kept"), ("other", False, "dropped")):
        decisions = {question: concerns_machine(question, likeness) for question in labelled[label]}
        wrong = {q: reason for q, (keep, reason) in decisions.items() if keep != should_keep}
        right = len(decisions) - len(wrong)
        print(f"{label}: {right} of {len(decisions)} {outcome} ({right / len(decisions):.0%})")
        for question, reason in wrong.items():
            print(f"  {question} ({reason})")


if __name__ == "__main__":
    main()
