"""Round 1 of a real thread whose seats are all on one model, with the same work in any release.

    python -m benchmarks.speed_round WORKLOAD FOLDER

This file is also copied into a checkout of release 1, so it uses only what that has too.
"""

import os
import sys
import time
from dataclasses import dataclass
from datetime import date
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import yaml

from benchmarks.speed_workload import QUESTION, SEATS, Workload
from moot.models.loader import Loader, ModelLoader
from moot.models.request import Completion, Model, Move, Prompt, Request, Usage, Watcher
from moot.models.spec import ModelSpec
from moot.records import Record

RESEARCHERS = list(SEATS)[:4]
LOG = "round.jsonl"
_CHARACTERS_PER_TOKEN = 4.6
_OWN_CHARACTERS = 400
_TIMEOUT = 1800


class Written(Record):
    """One researcher's turn."""

    started: float
    token_times: tuple[float, ...]
    usage: Usage


def request_of(seat: str, workload: Workload) -> Request:
    """The evidence that all share, a passage of its own, and a post of a set length."""

    def prose(topic: str, start: int, length: float) -> str:
        return " ".join(topics[topic].split())[start : start + round(length)] + "\n\n"

    place, tokens = RESEARCHERS.index(seat), workload.post_tokens
    prompt = Prompt(
        system="You sit on a research panel.",
        shared=(prose("types", 0, workload.evidence_tokens * _CHARACTERS_PER_TOKEN),),
        tail=prose("objects", place * _OWN_CHARACTERS, _OWN_CHARACTERS)
        + f"You are {seat}. Explain at length, in your own words: {QUESTION}",
        today=date(2026, 1, 1),
    )
    # Each move demands a sentence, so a terse model writes as much as a wordy one.
    moves = (Move(tokens=tokens, cite=False, new_paragraph=False),) * tokens
    return Request(prompt=prompt, moves=moves, max_tokens=tokens, temperature=0.3, seed=place)


@dataclass(frozen=True)
class RoundLoader:
    """The real loader. Its models do the set work for a researcher, and nothing for others."""

    loader: Loader
    workload: Workload
    log: Path

    def measure(self, spec: ModelSpec, report: Any) -> Any:
        return self.loader.measure(spec, report)

    def load(self, spec: ModelSpec, share: int) -> Model:
        return _RoundModel(self, self.loader.load(spec, share))


class _RoundModel:
    def __init__(self, loader: RoundLoader, model: Model) -> None:
        self.notices, self._loader, self._model = model.notices, loader, model

    def room(self, prompt: Prompt) -> int:
        return self._model.room(prompt)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        seat = next((s for s in RESEARCHERS if f"You are {s}. " in request.prompt.tail), None)
        if seat is None:
            return Completion(text="Nothing more.", usage=Usage(model="", stop_reason="stop"))
        started, times = time.time(), list[float]()

        def timing(doing: str, text: str) -> None:
            if doing == "writing":
                times.append(time.time())
            watch(doing, text)

        usage = self._model.complete(request_of(seat, self._loader.workload), timing).usage
        turn = Written(started=started, token_times=tuple(times), usage=usage)
        with self._loader.log.open("a") as log:
            log.write(turn.model_dump_json() + "\n")
        # A post that was refused would be written again.
        return Completion(text=f"{seat} has spoken.", usage=usage.but(stop_reason="stop"))

    def close(self) -> None:
        self._model.close()


def main(workload: Workload, home: Path) -> None:
    is_release_1 = find_spec("moot.session") is not None
    panels = import_module("moot.panel" if is_release_1 else "moot.config.panel")
    sessions = import_module("moot.session" if is_release_1 else "moot.client.session")
    config = {
        "models": {"one": {"source": workload.model, "context": workload.context, "gpu_layers": 0}},
        "benches": {"round": {"seats": list(SEATS), "models": ["one"], "lookups": 0}},
        "engine": {"threads": workload.threads},
        "notes": {"embedding_model": "", "reranker": ""},
        "checker": {"languages": []},
    }
    (home / "config.yaml").write_text(yaml.safe_dump(config))
    os.environ.update(MOOT_HOME=str(home), MOOT_CACHE=str(home / "cache"))
    panel = panels.Panel.from_options(bench="round", web=False)
    loader = RoundLoader(ModelLoader(panel.settings.engine), workload, home / LOG)
    deadline = time.monotonic() + _TIMEOUT
    with sessions.Session(panel, loader) as session:
        thread = session.open(panels.Ask(question=QUESTION, rounds=1, context=False))
        while len(session.store.thread(thread.id).research) < len(RESEARCHERS):
            if not session.has_work() or time.monotonic() > deadline:
                sys.exit(f"Round 1 did not end. {session.store.thread(thread.id).reason}")
            session.keep_going()
            time.sleep(1)


if __name__ == "__main__":
    # Ray's workers must find the loader's class under its module's own name.
    round_one = import_module("benchmarks.speed_round")
    round_one.main(Workload.model_validate_json(sys.argv[1]), Path(sys.argv[2]))
