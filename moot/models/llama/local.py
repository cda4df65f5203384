"""A GGUF model run in this process by llama.cpp."""

import time
from pathlib import Path

import llama_cpp

from moot.errors import MootError
from moot.models.files.header import parts
from moot.models.llama import native
from moot.models.llama.batcher import Batcher
from moot.models.llama.context import Context
from moot.models.llama.decoder import Decoder
from moot.models.llama.drafting import DraftModel, prompt_lookup
from moot.models.llama.reader import Opening, Reader
from moot.models.llama.slot import Drafter
from moot.models.llama.state_cache import StateCache
from moot.models.llama.vocabulary import Vocabulary
from moot.models.llama.writer import Writer
from moot.models.memory import release_memory
from moot.models.request import Completion, Prompt, Request, Usage, Watcher
from moot.models.spec import ModelSpec
from moot.models.template import ChatTemplate, Frame

_ALL_LAYERS = -1


def prompt_pieces(prompt: Prompt, frame: Frame, vocabulary: Vocabulary) -> list[list[int]]:
    """The tokens of each shared block, then of the tail.

    Blocks are tokenised apart, so that what is appended can never change the tokens before it.
    """
    opening = vocabulary.opening_tokens(frame.head)
    opening += vocabulary.tokens(prompt.system) + vocabulary.template_tokens(frame.middle)
    pieces = [vocabulary.tokens(block) for block in (*prompt.shared, prompt.tail)]
    pieces[0] = opening + pieces[0]
    pieces[-1] += vocabulary.template_tokens(frame.foot)
    return pieces


def _closing_tokens(frame: Frame) -> int:
    """Room to end the reasoning. No token is shorter than a byte."""
    family = frame.reasoning
    return len((family.closes + family.then).encode()) if family else 0


class LocalModel:
    """Turns may be taken from several threads at once. Up to `slots` of them are batched."""

    def __init__(
        self,
        spec: ModelSpec,
        path: Path,
        threads: int,
        states: Path,
        state_capacity: int,
        draft_path: Path | None = None,
        slots: int = 1,
    ) -> None:
        self.notices: list[str] = []
        self._label = spec.label
        self._draft: DraftModel | None = None
        self._context, gpu_layers = self._open(spec, path, threads, states, slots)
        try:
            self._template = self._read_template(path)
            drafter = self._drafter(spec, draft_path, threads, gpu_layers)
        except BaseException:
            self._free()
            raise
        files = [(str(part), part.stat().st_size, part.stat().st_mtime_ns) for part in parts(path)]
        identity = (files, self._context.size, gpu_layers, llama_cpp.__version__)
        reader = Reader(self._context, StateCache(states, repr(identity), state_capacity))
        self._batcher = Batcher(self._context, reader, drafter)

    def _open(
        self, spec: ModelSpec, path: Path, threads: int, scratch: Path, slots: int
    ) -> tuple[Context, int]:
        wanted = _ALL_LAYERS if spec.gpu_layers is None else spec.gpu_layers
        if wanted and native.has_gpu():
            try:
                return Context(path, spec.context, threads, wanted, slots=slots), wanted
            except MootError:
                # If the file is at fault, the next load says so.
                self.notices.append(
                    f"{spec.label} runs on the CPU, since the GPU could not take it. "
                    "To offload a part of it, lower the model's `gpu_layers`."
                )
        elif spec.gpu_layers:
            self.notices.append(f"{spec.label} runs on the CPU: llama.cpp finds no GPU back end.")
        return Context(path, spec.context, threads, 0, scratch, slots), 0

    def _read_template(self, path: Path) -> ChatTemplate:
        source, vocabulary = self._context.chat_template, self._context.vocabulary
        if source is None:
            raise MootError(f"{path} has no chat template. Use an instruction-tuned model.")
        bos, eos = vocabulary.text([vocabulary.bos]), vocabulary.text([vocabulary.eos])
        return ChatTemplate(source, bos, eos)

    def _drafter(
        self, spec: ModelSpec, path: Path | None, threads: int, layers: int
    ) -> Drafter | None:
        if spec.draft is None:
            return None
        without = f"{spec.label} runs without speculative decoding"
        if not self._context.can_rewind:
            self.notices.append(f"{without}: it cannot take back a wrong guess.")
        elif path is None:
            return prompt_lookup
        else:
            try:
                draft = Context(path, self._context.size, threads, layers)
            except MootError as error:
                self.notices.append(f"{without}. {error}")
                return None
            if draft.can_rewind and draft.vocabulary.size == self._context.vocabulary.size:
                self._draft = DraftModel(draft)
            else:
                draft.close()
                self.notices.append(f"{without}: {path.name} is not a draft model that fits it.")
        return self._draft

    def room(self, prompt: Prompt) -> int:
        frame = self._template.frame(True, prompt.today)
        pieces = prompt_pieces(prompt, frame, self._context.vocabulary)
        return self._context.size - sum(map(len, pieces)) - _closing_tokens(frame)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        started = time.monotonic()
        frame = self._template.frame(request.thinking_tokens > 0, request.prompt.today)
        pieces = prompt_pieces(request.prompt, frame, self._context.vocabulary)
        thinking_room = request.thinking_tokens + _closing_tokens(frame) if frame.reasoning else 0
        writer = Writer(request)
        opening = Opening.of(pieces, room=thinking_room + request.max_tokens)
        with self._batcher.turn(opening, lambda doing: watch(doing, writer.so_far)) as (
            slot,
            cached,
        ):
            if frame.reasoning:
                # Greedy reasoning tends to loop, and the model cards advise about this much.
                decoder = Decoder(
                    slot,
                    thinking_room,
                    max(request.temperature, 0.6),
                    request.seed,
                    lambda: watch("thinking", ""),
                )
                decoder.reason(frame.reasoning, request.thinking_tokens, request.wrap_up)
            writer.write(
                Decoder(
                    slot,
                    request.max_tokens,
                    request.temperature,
                    request.seed,
                    lambda: watch("writing", writer.so_far),
                )
            )
            length = len(slot.tokens)
        usage = Usage(
            model=self._label,
            prompt_tokens=len(opening.tokens),
            evaluated_tokens=len(opening.tokens) - cached,
            cached_tokens=cached,
            completion_tokens=length - len(opening.tokens),
            seconds=round(time.monotonic() - started, 2),
            stop_reason=writer.stop_reason,
            attempts=1,
        )
        return Completion(text=writer.text, usage=usage)

    def close(self) -> None:
        self._batcher.close()
        self._free()

    def _free(self) -> None:
        if self._draft:
            self._draft.context.close()
        self._context.close()
        release_memory()
