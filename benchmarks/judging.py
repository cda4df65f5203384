"""A model as the judge, beside the encoder, on the same 120 sentences of MEMERAG.

    python -m benchmarks.judging memerag-dev.jsonl --model http://127.0.0.1:8080/v1
    python -m benchmarks.judging memerag-dev.jsonl

Without `--model` the encoder judges. Verdicts are saved in `--saved` as they come, so a run can be
stopped and taken up, and each run reports every judge that has finished.
"""

import argparse
import hashlib
import json
import random
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.support_cases import describe, rows
from moot.checking.hearing import Hearing
from moot.checking.pieces import Text
from moot.checking.support import Checker
from moot.config.checker import CheckerSettings
from moot.config.panel import Panel
from moot.evidence.records import Passage, Sentence
from moot.models.loader import ModelLoader
from moot.tasks.judge import SYSTEM, Case

SENTENCES_A_LANGUAGE, SEED = 40, 0
Verdicts = dict[str, str]
"""By sentence. One that is missing was not judged, and counts as flagged."""


class Answer(NamedTuple):
    case: Case
    holds: dict[str, bool]
    """People's label for each sentence."""


def draw(path: Path) -> dict[str, Answer]:
    """Whole answers in a seeded order, passing over any that would put a label in the majority."""
    numbered = list(enumerate(rows(path)))
    random.Random(SEED).shuffle(numbered)
    answers, room = dict[str, Answer](), dict[tuple[str, bool], int]()
    for number, row in numbered:
        labels = [sentence["supported"] for sentence in row["sentences"]]
        left = {
            (key := (row["language"], label)): room.get(key, SENTENCES_A_LANGUAGE // 2)
            - labels.count(label)
            for label in (True, False)
        }
        if not labels or min(left.values()) < 0:
            continue
        room |= left
        passages = [
            Passage(handle=f"S{n}", source="", start=0, text=text)
            for n, text in enumerate(row["passages"], 1)
        ]
        citations = tuple(passage.quoted() for passage in passages)
        sentences = [
            Sentence(id=f"K{n}", text=sentence["text"], mark="cited", citations=citations)
            for n, sentence in enumerate(row["sentences"], 1)
        ]
        case = Case(sentences, [(p, "") for p in passages], [row["question"]], row["language"])
        holds = {sentence.id: label for sentence, label in zip(sentences, labels, strict=True)}
        answers[str(number)] = Answer(case, holds)
    return answers


def by_encoder(checker: Checker, case: Case) -> Verdicts:
    texts = [Text(passage.text) for passage, _ in case.passages]
    passed = (s for s in case.sentences if checker.examine(s.text, texts).support.supported)
    return {s.id: "unsupported" for s in case.sentences} | {s.id: "stated" for s in passed}


def by_model(hearing: Hearing, case: Case) -> Verdicts:
    return {sentence.id: sentence.verdict or "" for sentence in hearing.hear(case)}


def run(judge: Callable[[Case], Verdicts], answers: dict[str, Answer], file: Path) -> None:
    saved = json.loads(file.read_bytes()) if file.exists() else {}
    for name, answer in answers.items():
        if name not in saved:
            saved[name] = judge(answer.case)
            file.write_text(json.dumps(saved))
            print(f"{len(saved)} of {len(answers)} answers", end="\r", flush=True)


def report(answers: dict[str, Answer], saved: dict[str, Verdicts]) -> Iterator[str]:
    judged = [
        (answer.case.language, holds, saved[name].get(sentence))
        for name, answer in answers.items()
        for sentence, holds in answer.holds.items()
    ]
    for language in ("all", *sorted({language for language, _, _ in judged})):
        outcomes = [
            (holds, verdict in ("stated", "follows"))
            for its, holds, verdict in judged
            if language in ("all", its)
        ]
        yield f"  {language}: {describe(outcomes)}"
    yield f"  without a verdict, and counted as flagged: {sum(not v for _, _, v in judged)}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a judge on MEMERAG.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", help="as for `moot ask`")
    parser.add_argument("--thinking-tokens", type=int, default=0)
    parser.add_argument("--threads", type=int, default=2, help="for the encoder")
    parser.add_argument("--saved", type=Path, default=Path("judging"))
    given = parser.parse_args()
    answers = draw(given.data)
    given.saved.mkdir(parents=True, exist_ok=True)
    if given.model:
        panel = Panel.from_options()
        spec, loader = panel.roster.model(given.model), ModelLoader(panel.settings.engine)
        # Verdicts hold for one wording of the request.
        asked = [spec.source, given.thinking_tokens, SYSTEM]
        asked += [(a.case.prompt, a.case.reply_type.model_json_schema()) for a in answers.values()]
        digest = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:8]
        file = given.saved / f"{spec.lineage}-{digest}.json"
        with closing(loader.load(spec, 1)) as model:
            hearing = Hearing(model, given.thinking_tokens)
            run(lambda case: by_model(hearing, case), answers, file)
    else:
        # As in a thread, without the model for whole pages.
        checker = Checker(CheckerSettings(page_model=""), given.threads)
        run(lambda case: by_encoder(checker, case), answers, given.saved / "encoder.json")
    for file in sorted(given.saved.glob("*.json")):
        if (saved := json.loads(file.read_bytes())).keys() == answers.keys():
            print(f"\n{file.stem}", *report(answers, saved), sep="\n")


if __name__ == "__main__":
    main()
