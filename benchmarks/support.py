"""How well the support checker does.

python -m benchmarks.support wice wice-dev.jsonl
python -m benchmarks.support passages benchmarks/data/support-held-out.yaml [--as-one-page]
"""

import argparse
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev

import yaml
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]
from sklearn.model_selection import StratifiedKFold  # type: ignore[import-untyped]

from moot.checking.scoring import Assessment, Signals
from moot.checking.support import Checker
from moot.config.checker import CheckerSettings
from moot.evidence.records import Support

FOLDS = 5
SHUFFLES = 10
GOOD_LABELS = {"supported", "faithful"}


@dataclass(frozen=True)
class Case:
    label: str
    claim: str
    source_text: str


@dataclass(frozen=True)
class Outcome:
    case: Case
    support: Support
    assessment: Assessment | None

    @property
    def should_pass(self) -> bool:
        return self.case.label in GOOD_LABELS


def wice_cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [Case(row["label"], row["claim"], "\n".join(row["evidence"])) for row in rows]


def passage_cases(path: Path, as_one_page: bool) -> list[Case]:
    passages = yaml.safe_load(path.read_text(encoding="utf-8"))["passages"]
    page = "\n".join(passage["text"] for passage in passages)
    return [
        Case(label, claim, page if as_one_page else passage["text"])
        for passage in passages
        for label, claims in passage.items()
        if label != "text"
        for claim in claims
    ]


def error_rates(outcomes: Sequence[Outcome], passed: Sequence[bool]) -> tuple[float, float]:
    """The share of good claims that did not pass, and of bad claims that did."""
    pairs = list(zip(outcomes, passed, strict=True))
    return (
        fmean(not verdict for outcome, verdict in pairs if outcome.should_pass),
        fmean(verdict for outcome, verdict in pairs if not outcome.should_pass),
    )


def describe(false_flags: float, misses: float) -> str:
    return (
        f"balanced accuracy {1 - (false_flags + misses) / 2:.1%}, "
        f"good claims flagged {false_flags:.1%}, bad claims passed {misses:.1%}"
    )


def fit(outcomes: Sequence[Outcome]) -> Signals:
    """Weights for the claims on long sources that the rules left to the model."""
    rows = [
        (o.assessment, o.should_pass) for o in outcomes if o.assessment and not o.assessment.whole
    ]
    model = LogisticRegression(C=100, fit_intercept=False, class_weight="balanced")
    model.fit([assessment.signals for assessment, _ in rows], [label for _, label in rows])
    return Signals(*(round(float(weight), 2) for weight in model.coef_[0]))


def cross_validate(outcomes: Sequence[Outcome], threshold: float, seed: int) -> tuple[float, float]:
    passed = [outcome.support.supported for outcome in outcomes]
    labels = [outcome.should_pass for outcome in outcomes]
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(
        labels, labels
    ):
        weights = fit([outcomes[i] for i in train])
        for i in test:
            if assessment := outcomes[i].assessment:
                passed[i] = assessment.score(weights) >= threshold
    return error_rates(outcomes, passed)


def measure(checker: Checker, cases: Sequence[Case]) -> list[Outcome]:
    checker.check("The model is ready.", "The model has been loaded.")
    started = time.perf_counter()
    outcomes = [Outcome(case, *checker.examine(case.claim, case.source_text)) for case in cases]
    print(f"{len(cases)} claims, {(time.perf_counter() - started) / len(cases):.2f} s a claim")
    print("As shipped:", describe(*error_rates(outcomes, [o.support.supported for o in outcomes])))
    for label in dict.fromkeys(case.label for case in cases):
        verdicts = [o.support.supported for o in outcomes if o.case.label == label]
        print(f"  {label}: {sum(verdicts)} of {len(verdicts)} passed")
    print(f"  not checked (counted as flagged): {sum(not o.support.checked for o in outcomes)}")
    return outcomes


def report_fit(outcomes: Sequence[Outcome], threshold: float) -> None:
    rates = [cross_validate(outcomes, threshold, seed) for seed in range(SHUFFLES)]
    false_flags, misses = (fmean(column) for column in zip(*rates, strict=True))
    print(f"{FOLDS}-fold cross-validation, {SHUFFLES} shuffles:", describe(false_flags, misses))
    print(f"  standard deviation between shuffles: {stdev(fmean(pair) for pair in rates):.1%}")
    print("Fitted on all:", fit(outcomes))


def report_conflicts(checker: Checker, path: Path) -> None:
    data = yaml.safe_load(path.read_text(encoding="utf-8"))
    for label in ("conflicts", "compatible"):
        pairs = data.get(label, [])
        found = sum(
            bool(checker.contradictions([("a", one), ("b", other)])) for one, other in pairs
        )
        print(f"{label}: {found} of {len(pairs)} pairs reported as contradictions")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the support checker.")
    parser.add_argument("kind", choices=["wice", "passages"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--as-one-page", action="store_true", help="join all the passages")
    parser.add_argument("--errors", action="store_true", help="list the claims judged wrongly")
    parser.add_argument("--model", default=CheckerSettings().model)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    settings = CheckerSettings(model=arguments.model)
    checker = Checker(settings, arguments.threads)
    if arguments.kind == "wice":
        outcomes = measure(checker, wice_cases(arguments.data))
        report_fit(outcomes, settings.threshold)
    else:
        outcomes = measure(checker, passage_cases(arguments.data, arguments.as_one_page))
        report_conflicts(checker, arguments.data)
    for outcome in outcomes:
        if arguments.errors and outcome.support.supported != outcome.should_pass:
            case, support = outcome.case, outcome.support
            print(f"{case.label}, {support.score:.2f}: {case.claim} [{support.reason}]")


if __name__ == "__main__":
    main()
