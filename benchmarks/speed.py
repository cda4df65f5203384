"""Four seats on one model, each in a conversation that goes on: in process, and on llama-server.

    python -m benchmarks.speed [--model NAME] [--llama-server PATH]

The seats share their evidence. In each round, each reads a passage of its own and decides what
to do next. Its conversation goes on with a set reply, so that every arm reads the same prompts.
"""

import argparse
import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from functools import reduce
from pathlib import Path
from pydoc_data.topics import topics
from typing import Literal

from pydantic import BaseModel, Field

from benchmarks.llama_server import llama_server
from moot.models.asking import decide, describe
from moot.models.capacity import cores
from moot.models.engine import EngineSettings
from moot.models.files.cache import ModelFiles
from moot.models.files.sources import absolute_source
from moot.models.loader import ModelLoader
from moot.models.request import Budget, Conversation, Message, Model, Usage
from moot.models.spec import ModelSpec
from moot.paths import Places

_SEATS, _ROUNDS, _CONTEXT = 4, 3, 8192
_EVIDENCE, _PASSAGE = 4000, 800
"""Characters."""


class _Step(BaseModel):
    action: Literal["search", "answer"]
    topics: list[Literal["objects", "types", "classes"]] = Field(min_length=3, max_length=3)


def _passage(number: int) -> str:
    prose = " ".join(topics["specialnames"].split())
    return f"{prose[number * _PASSAGE :][:_PASSAGE]}\n\nWhat should be done next?"


def _rounds(arm: str, model: Model) -> None:
    evidence = " ".join(topics["types"].split())[:_EVIDENCE] + "\n\n"
    reply = _Step(action="search", topics=["types"] * 3).model_dump_json()
    conversations = [
        Conversation(
            system=f"You research how Python works.\n\n{describe(_Step)}",
            messages=(Message(role="user", text=evidence + _passage(seat)),),
            today=date(2026, 1, 1),
            shared=len(evidence),
            keep=True,
        )
        for seat in range(_SEATS)
    ]

    def take(conversation: Conversation) -> Usage:
        return decide(model, conversation, _Step, Budget(max_tokens=100), lambda *_: None).usage

    for number in range(1, _ROUNDS + 1):
        started = time.perf_counter()
        with ThreadPoolExecutor(_SEATS) as pool:
            usage = reduce(Usage.plus, pool.map(take, conversations))
        share, seconds = usage.evaluated_tokens / usage.prompt_tokens, time.perf_counter() - started
        print(
            f"| {arm} | {number} | {usage.prompt_tokens:,} | {usage.evaluated_tokens:,} "
            f"| {share:.2f} | {seconds:.0f} |"
        )
        conversations = [
            conversation.continued(reply, _passage(number * _SEATS + seat))
            for seat, conversation in enumerate(conversations)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--threads", type=int, default=cores())
    parser.add_argument("--llama-server", default=shutil.which("llama-server"))
    options = parser.parse_args()
    named = ModelSpec(source=absolute_source(options.model, Path.cwd()))
    path = ModelFiles(Places.from_environment().models).fetch(named, lambda *_: None)
    loader = ModelLoader(EngineSettings(threads=options.threads))
    print("| Arm | Round | Prompt tokens | Evaluated | Share (later: under 0.35) | Seconds |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MOOT_CACHE"] = cache  # so that it starts with no saved state
        with closing(loader.load(ModelSpec(source=str(path), context=_CONTEXT), 1)) as model:
            _rounds("In process", model)
    if program := options.llama_server:
        with llama_server(program, path, _SEATS * _CONTEXT, options.threads, _SEATS) as address:
            _rounds("llama-server", loader.load(ModelSpec(source=address), 1))


if __name__ == "__main__":
    main()
