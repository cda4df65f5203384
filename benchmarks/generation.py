"""What llama.cpp's settings do to speed, and what moot itself costs for each token.

    python -m benchmarks.generation --vocabulary ggml-vocab-gemma-4.gguf [--settings]

Vocabulary files are under `vendor/llama.cpp/models` in llama-cpp-python's source package.
"""

import argparse
import json
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from pydoc_data.topics import topics
from statistics import median
from typing import Literal, cast

import llama_cpp
import numpy as np
from pydantic import BaseModel, Field

from moot.models.capacity import cores
from moot.models.files.cache import ModelFiles
from moot.models.llama import native
from moot.models.llama.context import Logits
from moot.models.llama.decoder import Decoder
from moot.models.llama.grammar import Grammars
from moot.models.llama.slot import Slot
from moot.models.llama.vocabulary import Vocabulary
from moot.models.request import Budget
from moot.models.schemas import portable_schema
from moot.models.spec import ModelSpec
from moot.models.template import Reasoning
from moot.paths import Places

_DEPTH, _READ, _WRITTEN, _TRIES = 1024, 512, 16, 5
_THOUGHT, _WINDOW = 4100, 100
_HANDLES = tuple(f"S{number}" for number in range(1, 61))


class _Search(BaseModel):
    action: Literal["search"]
    query: str


class _Read(BaseModel):
    action: Literal["read"]
    passage: str = Field(json_schema_extra={"enum": list(_HANDLES)})


class _Step(BaseModel):
    note: str
    is_enough: bool
    actions: list[_Search | _Read] = Field(min_length=1, max_length=6)


def time_settings(model: Path) -> None:
    """The settings take turns and each keeps its best time, since a machine's speed drifts."""
    most, half = cores(), max(1, cores() // 2)
    trials = [(most, batch, True) for batch in (32, 128, 512)]
    trials += [(most, 512, False), (half, 512, True)]
    with ExitStack() as stack:
        models = {trial: stack.enter_context(closing(_load(model, *trial))) for trial in trials}
        speeds = [{trial: _speeds(llama) for trial, llama in models.items()} for _ in range(_TRIES)]
    print("| Threads | Batch | Flash attention | Reads, tokens/s | Writes, tokens/s |")
    print("|---|---|---|---|---|")
    for trial in models:
        threads, batch, flash = trial
        reads, writes = (max(each[trial][kind] for each in speeds) for kind in (0, 1))
        print(f"| {threads} | {batch} | {'on' if flash else 'off'} | {reads:.0f} | {writes:.0f} |")


def _load(model: Path, threads: int, batch: int, flash: bool) -> llama_cpp.Llama:
    llama = llama_cpp.Llama(
        str(model),
        n_ctx=2048,
        n_batch=batch,
        n_ubatch=batch,
        n_threads=threads,
        n_threads_batch=threads,
        flash_attn=flash,
        verbose=False,
    )
    llama.eval(llama.tokenize(topics["types"].encode())[:_DEPTH])
    return llama


def _speeds(llama: llama_cpp.Llama) -> tuple[float, float]:
    tokens = llama.tokenize(topics["objects"].encode())
    llama.n_tokens, started = _DEPTH, time.perf_counter()
    llama.eval(tokens[:_READ])
    read = time.perf_counter()
    for token in tokens[:_WRITTEN]:
        llama.eval([token])
    return _READ / (read - started), _WRITTEN / (time.perf_counter() - read)


class _Scores:
    """All of a slot that a decoder uses. In place of a model, random scores favour a set text."""

    def __init__(self, vocabulary: Vocabulary, text: str) -> None:
        self.vocabulary, self.count = vocabulary, 0
        self._wanted = [*vocabulary.tokens(text), vocabulary.eos]
        self._scores = np.random.default_rng(0).standard_normal(vocabulary.size, np.float32)

    def logits(self) -> Logits:
        self._scores[self._wanted] = 0
        self._scores[self._wanted[self.count]] = 100
        return self._scores

    def push(self, tokens: Sequence[int]) -> None:
        self.count += len(tokens)


def time_tokens(file: Path) -> None:
    native.start()
    params = llama_cpp.llama_model_default_params()
    params.vocab_only = True
    model = llama_cpp.llama_model_load_from_file(os.fsencode(file), params)
    if model is None:
        raise SystemExit(f"{file} could not be loaded: {native.take_error()}")
    vocabulary, prose = Vocabulary(model), " ".join(topics["types"].split())
    grammars, schema = Grammars(vocabulary), portable_schema(_Step)
    actions = [{"action": "search", "query": prose[n : n + 40]} for n in (700, 800, 900)]
    actions += [{"action": "read", "passage": handle} for handle in _HANDLES[::20]]
    reply = json.dumps(
        {"note": prose[:600], "is_enough": False, "actions": actions}, ensure_ascii=False
    )
    budget = Budget(max_tokens=1000, thinking_tokens=_THOUGHT, temperature=0.3)

    def token_of_reply(is_held: bool) -> float:
        scores, started = _Scores(vocabulary, reply), time.process_time()
        decoder = Decoder(cast(Slot, scores), budget, lambda *_: None)
        if (written := decoder.reply(grammars.of(schema) if is_held else None)) != (reply, "stop"):
            raise RuntimeError(f"This is not the set reply: {written}")
        return 1000 * (time.process_time() - started) / scores.count

    def tokens_of_thought() -> list[float]:
        times: list[float] = []
        scores = cast(Slot, _Scores(vocabulary, prose[:24_000]))
        decoder = Decoder(scores, budget, lambda *_: times.append(time.process_time()))
        decoder.reason(Reasoning("<think>", "</think>"))
        return [1000 * (times[at + _WINDOW - 1] - times[at - 1]) / _WINDOW for at in (100, 4000)]

    started = time.process_time()
    grammars.of(schema)
    print(f"Processor time, with the {vocabulary.size:,} tokens of {file.name}:")
    print(f"  indexing the vocabulary, once a model: {time.process_time() - started:.1f} s")
    free, held = (median(token_of_reply(kind) for _ in range(_TRIES)) for kind in (False, True))
    print(f"  a token of free text: {free:.2f} ms")
    print(f"  a token under a schema, compiling included: {held:.2f} ms (at most 1)")
    early, late = map(median, zip(*(tokens_of_thought() for _ in range(_TRIES)), strict=True))
    print(f"  a token of reasoning: {early:.2f} ms after 100, {late:.2f} ms after 4,000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--vocabulary", type=Path, help="any GGUF; by default, the model")
    parser.add_argument("--settings", action="store_true", help="time llama.cpp's settings too")
    options = parser.parse_args()
    model_files = ModelFiles(Places.from_environment().models)
    model = model_files.fetch(ModelSpec(source=options.model), lambda *_: None)
    time_tokens(options.vocabulary or model)
    if options.settings:
        time_settings(model)


if __name__ == "__main__":
    main()
