"""How well the support checker does.

python -m benchmarks.support wice wice-dev.jsonl --xquad xquad.en.json
python -m benchmarks.support passages benchmarks/data/planted-held-out.yaml --xquad xquad.en.json

The model's judgements are saved in `--saved` as they come, so a run can be stopped and taken up.
"""

import argparse
import json
import shelve
import time
from collections.abc import MutableMapping, Sequence
from pathlib import Path
from statistics import fmean

from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]
from sklearn.model_selection import StratifiedKFold  # type: ignore[import-untyped]

from benchmarks.support_cases import Case, describe, passage_cases, wice_cases
from moot.checking.comparison import Finding
from moot.checking.entailment import Judgement
from moot.checking.scoring import Signals
from moot.checking.support import Checker
from moot.config.checker import CheckerSettings

_PLANTED = Path(__file__).with_name("data") / "planted-tuning.yaml"
FOLDS, SHUFFLES = 5, 3
COST_OF_A_FALSE_FLAG = 2


class SavingChecker(Checker):
    def __init__(
        self, settings: CheckerSettings, threads: int, saved: MutableMapping[str, Judgement]
    ) -> None:
        super().__init__(settings, threads)
        self._saved = saved

    def _judge(self, model: str, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        keys = {pair: json.dumps([model, *pair]) for pair in pairs}
        new = [pair for pair in keys if keys[pair] not in self._saved]
        self._saved.update(zip(map(keys.__getitem__, new), super()._judge(model, new), strict=True))
        return [self._saved[keys[pair]] for pair in pairs]


def fit(examined: Sequence[tuple[Case, Finding]]) -> Signals:
    """Weights for the claims on long sources that the rules left to the model."""
    rows = [
        (finding.assessment.signals, case.should_pass)
        for case, finding in examined
        if finding.assessment and not finding.assessment.by_model_alone
    ]
    signals, labels = zip(*rows, strict=True)
    share = fmean(labels)
    costs = {True: COST_OF_A_FALSE_FLAG / share, False: 1 / (1 - share)}
    model = LogisticRegression(C=100, fit_intercept=False, class_weight=costs).fit(signals, labels)
    return Signals(*(round(float(weight), 2) for weight in model.coef_[0]))


def cross_validate(
    checker: Checker, cases: Sequence[Case], findings: Sequence[Finding], planted: Sequence[Case]
) -> None:
    """Fitted on WiCE alone, the score lets short planted faults through, so those are added."""
    known = list(zip(cases, findings, strict=True))
    added = [(case, checker.examine(case.claim, case.texts)) for case in planted]
    labels, outcomes = [case.should_pass for case in cases], list[tuple[bool, bool]]()
    for seed in range(SHUFFLES):
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
        for train, test in folds.split(labels, labels):
            checker.weights = fit([*(known[i] for i in train), *added])
            outcomes += (
                (labels[i], checker.examine(cases[i].claim, cases[i].texts).support.supported)
                for i in test
            )
    print(f"{FOLDS}-fold cross-validation, {SHUFFLES} shuffles:", describe(outcomes))
    print("Fitted on all:", fit([*known, *added]))


def measure(checker: Checker, cases: Sequence[Case], list_errors: bool) -> list[Finding]:
    started = time.perf_counter()
    findings = [checker.examine(case.claim, case.texts) for case in cases]
    print(f"{len(cases)} claims, {(time.perf_counter() - started) / len(cases):.2f} s a claim")
    results = [(case, f.support) for case, f in zip(cases, findings, strict=True)]
    for group in dict.fromkeys(["", *(case.group for case in cases)]):
        chosen = [(c.should_pass, s.supported) for c, s in results if group in ("", c.group)]
        print(f"{group or 'As shipped'}:", describe(chosen))
    for label in dict.fromkeys(case.label for case in cases):
        verdicts = [support.supported for case, support in results if case.label == label]
        print(f"  {label}: {sum(verdicts)} of {len(verdicts)} passed")
    print(
        f"  not checked (counted as flagged): {sum(not s.checked for _, s in results)}", flush=True
    )
    for case, support in results:
        if list_errors and support.supported != case.should_pass:
            print(f"{case.label}, {support.score:.2f}: {case.claim} [{support.reason}]")
    return findings


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the support checker.")
    parser.add_argument("kind", choices=["wice", "passages"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--xquad", type=Path)
    parser.add_argument("--manuals", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--whole-pages", action="store_true", help="cite pages, not passages")
    parser.add_argument("--group", help="only `manual` or `XQuAD`")
    parser.add_argument("--errors", action="store_true", help="list the claims judged wrongly")
    parser.add_argument("--model", default=CheckerSettings().model)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--saved", type=Path, default=Path("judgements"))
    given = parser.parse_args()
    if given.kind == "wice" and not given.xquad:
        parser.error("fitting needs --xquad too")
    if given.kind == "passages":
        cases = passage_cases(given.data, given.xquad, given.manuals, given.whole_pages)
    else:
        cases = wice_cases(given.data)
    cases = [case for case in cases if given.group in (None, case.group)]
    with shelve.open(given.saved) as saved:
        checker = SavingChecker(CheckerSettings(model=given.model), given.threads, saved)
        findings = measure(checker, cases, given.errors)
        if given.kind == "wice":
            planted = passage_cases(_PLANTED, given.xquad, given.manuals, whole_pages=True)
            cross_validate(checker, cases, findings, planted)


if __name__ == "__main__":
    main()
