"""Does the panel answer better than one model? XQuAD questions, with the paragraphs as notes.

    python -m benchmarks.answers xquad.en.json
    python -m benchmarks.answers xquad.en.json --model HuggingFaceTB/SmolLM2-360M-Instruct \\
        --arms panel two-rounds --unanswerable 0

`alone` is one model without sources, and `sources` the same model shown the passages that the
panel got. For an unanswerable question, its paragraph is taken out of the notes; the rest of its
article stays. Every result is saved at once, so the same command carries on where it stopped.
"""

import argparse
import json
import os
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from moot.actors.seat import SeatActor
from moot.client.session import Session
from moot.config.panel import Ask, Panel
from moot.deliberation.thread import Thread, Turn
from moot.evidence.markup import abstains
from moot.evidence.records import Sentence
from moot.models.loader import ModelLoader
from moot.prompts.briefing import assign
from moot.records import Record
from moot.text.words import words

ARMS = ("panel", "two-rounds", "sources", "alone")
_SEED = 1
_SHORT_BENCH = {
    "seats": ["Analyst", "Pragmatist", "Explorer", "Investigator", "Skeptic", "Editor"],
    "guided": True,
    "post_tokens": 60,
    "evidence_characters": 900,
    "lookups": 0,
}


class Case(NamedTuple):
    id: str
    question: str
    answer: str
    paragraph: int
    answerable: bool


class Outcome(Record):
    case: str
    arm: str
    answerable: bool
    right: bool
    """The reference answer's words stand together in the text."""
    citations: int
    right_citations: int
    inconclusive: bool
    seconds: float
    text: str
    thread: str


def draw_cases(file: Path, answerable: int, unanswerable: int) -> tuple[list[Case], list[str]]:
    """One question from each of as many paragraphs, two answerable ones to each other one."""
    paragraphs = [
        p for article in json.loads(file.read_bytes())["data"] for p in article["paragraphs"]
    ]
    chance = random.Random(_SEED)
    order = chance.sample(range(len(paragraphs)), len(paragraphs))
    asked = {place: chance.choice(paragraphs[place]["qas"]) for place in order}
    turns = [(n / 2, place, True) for n, place in enumerate(order[:answerable])]
    turns += [(n + 0.75, place, False) for n, place in enumerate(order[::-1][:unanswerable])]
    cases = [
        Case(asked[p]["id"], asked[p]["question"], asked[p]["answers"][0]["text"], p, is_answerable)
        for _, p, is_answerable in sorted(turns)
    ]
    return cases, [paragraph["context"] for paragraph in paragraphs]


def _note_name(paragraph: int) -> str:
    return f"note-{paragraph:03}.md"


def _score(case: Case, arm: str, thread: Thread, said: list[Sentence], seconds: float) -> Outcome:
    text = " ".join(sentence.text for sentence in said if sentence.mark != "remark")
    answer = " ".join(word for word in words(case.answer) if word not in ("a", "an", "the"))
    written = " ".join(word for word in words(text) if word not in ("a", "an", "the"))
    cited = [thread.source(c.source).locator for sentence in said for c in sentence.citations]
    is_inconclusive = not cited or abstains(said[0].text)
    if arm in ("panel", "two-rounds"):
        # A thread that failed has no gate, and gets no credit for saying nothing.
        requirements = thread.gate.requirements if thread.gate else ()
        is_inconclusive = {r.outcome for r in requirements} == {"inconclusive"}
    return Outcome(
        case=case.id,
        arm=arm,
        answerable=case.answerable,
        right=f" {answer} " in f" {written} ",
        citations=len(cited),
        right_citations=sum(Path(locator).name == _note_name(case.paragraph) for locator in cited),
        inconclusive=is_inconclusive,
        seconds=round(seconds, 1),
        text=text,
        thread=thread.id,
    )


def _run_panel(session: Session, case: Case, arm: str) -> Outcome:
    started = time.monotonic()
    ask = Ask(question=case.question, rounds=1 if arm == "panel" else 2, context=False)
    thread = session.store.thread(session.wait(session.open(ask).id).id)
    said = list(thread.conclusion.sentences) if thread.conclusion else []
    return _score(case, arm, thread, said, time.monotonic() - started)


def _run_single(panel: Panel, thread: Thread, case: Case, arm: str) -> Outcome:
    """The first researcher's answer, without its view, from a model that has no saved state."""
    thread = thread.model_copy(update={"passages": []} if arm == "alone" else {})
    name = thread.bench.researchers[0].name
    assignment = assign(thread, Turn(id="single", seat=name, purpose="round", round=1))
    assignment = assignment.but(moves=assignment.moves[: len(thread.requirements)])
    if arm == "alone":
        assignment = assignment.but(contract="Answer the question.", task="Use what you know.")
    seat = SeatActor(name, ModelLoader(panel.settings.engine.but(state_cache_gb=0)))
    started = time.monotonic()
    draft = seat.take_turn("single", assignment, share=1)
    seat.unload()
    return _score(case, arm, thread, list(draft.sentences), time.monotonic() - started)


def _report(outcomes: list[Outcome]) -> Iterator[str]:
    yield (
        "| Arm | Right answers | Right, and given as the answer | Right citations "
        "| Unanswerable, inconclusive | Seconds |"
    )
    yield "|---|---|---|---|---|---|"
    for arm in ARMS:
        known = [o for o in outcomes if o.arm == arm and o.answerable]
        unknown = [o for o in outcomes if o.arm == arm and not o.answerable]
        if known:
            yield (
                f"| {arm} | {sum(o.right for o in known)} of {len(known)} "
                f"| {sum(o.right and not o.inconclusive for o in known)} "
                f"| {sum(o.right_citations for o in known)} of {sum(o.citations for o in known)} "
                f"| {sum(o.inconclusive for o in unknown)} of {len(unknown)} "
                f"| {sum(o.seconds for o in known) / len(known):.0f} |"
            )


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("xquad", type=Path)
    parser.add_argument("--model", default="smollm2-1.7b")
    parser.add_argument("--arms", nargs="*", choices=ARMS, default=["panel", "sources", "alone"])
    parser.add_argument("--answerable", type=int, default=20)
    parser.add_argument("--unanswerable", type=int, default=10)
    parser.add_argument("--work", type=Path, default=Path("build/answers"))
    return parser.parse_args()


def main() -> None:
    options = _options()
    work = options.work.resolve()
    (notes := work / "notes").mkdir(parents=True, exist_ok=True)
    cases, paragraphs = draw_cases(options.xquad, options.answerable, options.unanswerable)
    for place, text in enumerate(paragraphs):
        if not (notes / _note_name(place)).exists():
            (notes / _note_name(place)).write_text(text)
    os.environ["MOOT_HOME"] = str(work)
    (work / "config.yaml").write_text(json.dumps({"benches": {"short": _SHORT_BENCH}}))
    panel = Panel.from_options(bench="short", model=options.model, notes=(notes,), web=False)
    file = work / f"{panel.roster.model(options.model).label}.jsonl"
    file.touch()
    outcomes = list(map(Outcome.model_validate_json, file.read_text().splitlines()))
    with Session(panel) as session:
        for case in cases:
            note = notes / _note_name(case.paragraph)
            if not case.answerable:
                note.unlink()
            for arm in (arm for arm in ARMS if arm in options.arms):
                done = {o.arm: o for o in outcomes if o.case == case.id}
                if arm in done or (arm == "alone" and not case.answerable):
                    continue
                if arm in ("panel", "two-rounds"):
                    outcome = _run_panel(session, case, arm)
                else:
                    outcome = _run_single(
                        panel, session.store.thread(done["panel"].thread), case, arm
                    )
                outcomes.append(outcome)
                with file.open("a") as results:
                    results.write(outcome.model_dump_json() + "\n")
            if not case.answerable:
                note.write_text(paragraphs[case.paragraph])
    print("\n".join(_report(outcomes)))


if __name__ == "__main__":
    main()
