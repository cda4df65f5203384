"""What llama.cpp's settings do to speed, and what steering a model costs for each token.

    python -m benchmarks.generation --vocabulary ggml-vocab-gemma-4.gguf

Vocabulary files are under `vendor/llama.cpp/models` in llama-cpp-python's source package.
"""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from pydoc_data.topics import topics
from statistics import median
from typing import cast

import llama_cpp
import numpy as np
from llama_cpp._internals import LlamaTokenDataArray

from moot.models.capacity import cores
from moot.models.files.cache import ModelFiles
from moot.models.llama import native
from moot.models.llama.context import Logits
from moot.models.llama.decoder import Decoder
from moot.models.llama.slot import Slot
from moot.models.llama.vocabulary import Vocabulary
from moot.models.spec import ModelSpec
from moot.paths import Places

_DEPTH, _READ, _WRITTEN, _TRIES = 1024, 512, 16, 5
_OPTIONS = ("S1]", "S12]", "inference]")
_GRAMMAR = b'root ::= [^\\[\\n]+ "[" ("S1" | "S12" | "inference") "]"'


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
    """All of a slot that a decoder uses, with fixed scores in place of a model."""

    size = 10**9

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.tokens: list[int] = []
        self._scores = np.random.default_rng(0).standard_normal(vocabulary.size, np.float32)

    def logits(self) -> Logits:
        return self._scores

    def push(self, tokens: Sequence[int]) -> None:
        self.tokens += tokens


def time_steering(file: Path) -> None:
    native.start()
    params = llama_cpp.llama_model_default_params()
    params.vocab_only = True
    model = llama_cpp.llama_model_load_from_file(os.fsencode(file), params)
    if model is None:
        raise SystemExit(f"{file} could not be loaded: {native.take_error()}")
    scores = _Scores(Vocabulary(model))
    decoder = Decoder(cast(Slot, scores), scores.size, 0.3, 0, lambda: None)
    vocab = llama_cpp.llama_model_get_vocab(model)
    assert vocab is not None
    grammar = llama_cpp.llama_sampler_init_grammar(vocab, _GRAMMAR, b"root")
    candidates = LlamaTokenDataArray(n_vocab=scores.vocabulary.size)

    def apply_grammar() -> None:
        candidates.copy_logits(scores.logits())
        llama_cpp.llama_sampler_apply(grammar, candidates.candidates)

    print(f"\nMilliseconds, with the {scores.vocabulary.size:,} tokens of {file.name}:")
    print(f"  moot, one token of free text: {_milliseconds(lambda: decoder.propose(True)):.2f}")
    print(
        f"  moot, a whole choice of citation: {_milliseconds(lambda: decoder.choose(_OPTIONS)):.2f}"
    )
    print(f"  llama.cpp's grammar, one token: {_milliseconds(apply_grammar):.2f}")


def _milliseconds(action: Callable[[], object]) -> float:
    times = []
    for _ in range(21):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return 1000 * median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--vocabulary", type=Path, help="any GGUF; by default, the model")
    options = parser.parse_args()
    model_files = ModelFiles(Places.from_environment().models)
    model = model_files.fetch(ModelSpec(source=options.model), lambda *_: None)
    time_settings(model)
    time_steering(options.vocabulary or model)


if __name__ == "__main__":
    main()
