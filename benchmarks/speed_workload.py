"""The thread that the speed benchmark runs, and the record of its turns."""

import os
import random
import shutil
import time
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from pydoc_data.topics import topics

from moot.models.engine import Footprint
from moot.models.files.progress import Report
from moot.models.loader import Loader
from moot.models.request import Completion, Model, Move, Prompt, Request, Usage, Watcher
from moot.models.spec import ModelSpec
from moot.prompts import hops, planning
from moot.records import Record

QUESTION = "How do objects, classes, attributes and methods work in Python?"
SEATS = {"Analyst": 1, "Pragmatist": 2, "Explorer": 3, "Investigator": 4, "Skeptic": 5, "Editor": 1}
"""With the identity that each sits on. As on the default bench, the editor shares one."""

_TOPICS = ("objects", "types", "attribute-access", "customization", "class")
_LEAD_WORDS = 2
_CITE_EVERY = 5
_OVERRUN = 1.1
"""A sentence that the limit cuts off is written, but is not in the post."""


class Workload(Record):
    model: str
    rounds: int
    evidence_tokens: int
    post_tokens: int
    context: int
    threads: int


class Taken(Record):
    """One turn, as its seat saw it."""

    source: str
    prompt: Prompt
    usage: Usage
    sampled: int
    """Of the output's tokens. moot pushed the others, such as quotations, in batches."""
    batches: tuple[int, ...]
    """The sizes of those in which the output was evaluated."""
    load_seconds: float
    started: float
    ended: float


class Turn(Record):
    """One turn, as the other arms repeat it."""

    source: str
    stage: str = ""
    shared: tuple[int, ...]
    tail: tuple[int, ...]
    written: int
    sampled: int
    batches: tuple[int, ...] = ()
    evaluated: int

    @property
    def length(self) -> int:
        """Of the output. A prompt is only read when at least one token is asked for."""
        return max(self.written, 1)

    @property
    def pushed(self) -> int:
        """How many of those moot took in batches, without sampling them."""
        return self.length - max(self.sampled, 1)


def identities(model: Path, folder: Path) -> dict[int, Path]:
    """One file under five names. Saved state is keyed by path, so they share none."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = {number: folder / f"identity-{number}.gguf" for number in SEATS.values()}
    for path in paths.values():
        path.unlink(missing_ok=True)
        try:
            os.link(model, path)
        except OSError:
            shutil.copyfile(model, path)
    return paths


def write_page(folder: Path) -> Path:
    """Real prose that every Python has: a part of its language reference."""
    paragraphs = (p for topic in _TOPICS for p in topics[topic].split("\n\n"))
    prose = [" ".join(p.replace("*", "").split()) for p in paragraphs if p.strip().endswith(".")]
    page = folder / "data-model.txt"
    page.write_text("\n\n".join(prose))
    return page


def at_full_length(request: Request, tokens: int) -> Request:
    """The same turn, with a post of `tokens` tokens.

    A small model stops after a sentence or two, or repeats itself. So each sentence is demanded,
    and begun with other words. The first is a cited one, so that no post is refused. It is not
    its quotation word for word, or the checker would pass it without loading its model.
    """
    if request.prompt.system == planning.CONTRACT:
        # Every model gets the same plan, and so the same evidence.
        return request.but(moves=(Move(lead=f"Ask: {QUESTION}\n1. {QUESTION}"),))
    if request.prompt.system == hops.CONTRACT:
        return request
    sentences = [quotable for quotable in request.quotables if 30 < len(quotable.text) < 100]
    if not sentences or not any(move.tokens for move in request.moves):
        return request
    random.Random(request.seed).shuffle(sentences)
    first, *others = sentences
    moves = [Move(lead=f"In short: {first.text} [{first.handle}]")]
    for number, quotable in enumerate((others or sentences) * tokens, 1):
        lead = " ".join(quotable.text.split()[:_LEAD_WORDS])
        cite = number % _CITE_EVERY == 0
        moves.append(Move(lead=lead, tokens=1, sentences=1, cite=cite, new_paragraph=False))
    return request.but(moves=tuple(moves[:tokens]), max_tokens=round(tokens * _OVERRUN), exits=())


@dataclass(frozen=True)
class RecordingLoader:
    """The real loader, whose models write posts of one length and log their turns."""

    loader: Loader
    post_tokens: int
    log: Path

    def measure(self, spec: ModelSpec, report: Report) -> Footprint:
        return self.loader.measure(spec, report)

    def load(self, spec: ModelSpec, share: int) -> Model:
        started = time.time()
        model = self.loader.load(spec, share)
        return _RecordingModel(self, spec.source, model, time.time() - started)

    def turns(self, after: int = 0) -> list[Taken]:
        *whole_lines, _ = (self.log.read_bytes() if self.log.exists() else b"").split(b"\n")
        return [Taken.model_validate_json(line) for line in whole_lines[after:]]


class _RecordingModel:
    def __init__(
        self, recorder: RecordingLoader, source: str, model: Model, load_seconds: float
    ) -> None:
        self.notices = model.notices
        self._recorder, self._source, self._model = recorder, source, model
        self._load_seconds = load_seconds

    def room(self, prompt: Prompt) -> int:
        return self._model.room(prompt)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        # Every actor unpickles the loader, and these would count as its memory.
        from unittest.mock import patch

        import llama_cpp

        sampled, decode = 0, llama_cpp.llama_decode
        sizes: list[int] = []

        def recording(context: llama_cpp.llama_context_p, batch: llama_cpp.llama_batch) -> int:
            sizes.append(batch.n_tokens)
            return int(decode(context, batch))

        def counting(doing: str, text: str) -> None:
            nonlocal sampled
            sampled += doing == "writing"
            watch(doing, text)

        started = time.time() - self._load_seconds
        request = at_full_length(request, self._recorder.post_tokens)
        with patch.object(llama_cpp, "llama_decode", recording):
            completion = self._model.complete(request, counting)
        of_prompt = sum(end <= completion.usage.evaluated_tokens for end in accumulate(sizes))
        taken = Taken(
            source=self._source,
            prompt=request.prompt,
            usage=completion.usage,
            sampled=min(sampled, completion.usage.completion_tokens),
            batches=tuple(sizes[of_prompt:]),
            load_seconds=self._load_seconds,
            started=started,
            ended=time.time(),
        )
        self._load_seconds = 0
        with self._recorder.log.open("a") as log:
            print(taken.model_dump_json(), file=log)
        return completion

    def close(self) -> None:
        self._model.close()
