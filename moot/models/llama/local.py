"""A GGUF model run in this process by llama.cpp."""

import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import llama_cpp

from moot.errors import MootError
from moot.models.files.header import parts, read_metadata
from moot.models.llama import native
from moot.models.llama.batcher import Batcher
from moot.models.llama.context import Context
from moot.models.llama.decoder import Decoder
from moot.models.llama.drafting import DraftModel, prompt_lookup
from moot.models.llama.grammar import Grammars
from moot.models.llama.reader import Opening, Reader
from moot.models.llama.slot import TILE, Drafter
from moot.models.llama.state_cache import StateCache
from moot.models.llama.vocabulary import Vocabulary
from moot.models.memory import release_memory
from moot.models.request import (
    Commentary,
    Completion,
    Conversation,
    PromptTooLong,
    Request,
    Usage,
    Watcher,
)
from moot.models.spec import ModelSpec
from moot.models.template import WRAP_UP, ChatTemplate, Frame

_ALL_LAYERS = -1
_FEWER_LAYERS = (0.8, 0.5, 0.25, 0)
"""The shares that are tried in turn, after the GPU has refused a model."""
_UNSETTLED = 4
"""How many of a text's last tokens may change when more text follows it."""


def opening_of(conversation: Conversation, frame: Frame, vocabulary: Vocabulary) -> Opening:
    """Its room is what it takes to end the reasoning."""
    texts = [conversation.system, *(message.text for message in conversation.messages)]
    tokens, starts = vocabulary.opening_tokens(frame.joints[0]), []
    for text, joint in zip(texts, (*frame.joints[1:], frame.foot), strict=True):
        starts.append(len(tokens))
        tokens += vocabulary.tokens(text) + vocabulary.template_tokens(joint)

    def settled(place: int, characters: int) -> int:
        end = starts[place] + len(vocabulary.tokens(texts[place][:characters])) - _UNSETTLED
        return max(0, end - end % TILE)

    kept = settled(-1, len(texts[-1]) - conversation.aside) if conversation.keep else 0
    room = 0
    if family := frame.reasoning:
        room = len(vocabulary.tokens(WRAP_UP)) + len((family.closes + family.then).encode())
    return Opening(tokens, settled(1, conversation.shared), kept, room)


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
        gpu_share: float = 1,
    ) -> None:
        """`gpu_share` is how much of it the GPU has room for."""
        self.notices: list[str] = []
        self._label = spec.label
        self._draft: DraftModel | None = None
        self._context, gpu_layers = self._open(spec, path, threads, states, slots, gpu_share)
        try:
            self._template = self._read_template(path)
            drafter = self._drafter(spec, draft_path, threads, gpu_layers)
        except BaseException:
            self._free()
            raise
        files = [(str(part), part.stat().st_size, part.stat().st_mtime_ns) for part in parts(path)]
        identity = (files, self._context.size, gpu_layers, llama_cpp.__version__)
        reader = Reader(self._context, StateCache(states, repr(identity), state_capacity))
        self._grammars = Grammars(self._context.vocabulary)
        self._batcher = Batcher(self._context, reader, drafter)

    def _open(
        self, spec: ModelSpec, path: Path, threads: int, scratch: Path, slots: int, share: float
    ) -> tuple[Context, int]:
        if spec.gpu_layers != 0 and native.has_gpu():
            metadata = read_metadata(path)
            layers = metadata.get(f"{metadata.get('general.architecture')}.block_count", 0)
            wanted = spec.gpu_layers or (_ALL_LAYERS if share == 1 else int(layers * share))
            most = min(wanted, layers) if wanted >= 0 else layers
            for count in dict.fromkeys((wanted, *(int(most * part) for part in _FEWER_LAYERS))):
                # If the file is at fault, the last load says so.
                with suppress(MootError) if count else nullcontext():
                    context = Context(path, spec.context, threads, count, scratch, slots)
                    if count != (spec.gpu_layers or _ALL_LAYERS):
                        self.notices.append(
                            f"The GPU has too little free memory for {spec.label}, so "
                            f"{layers - count} of its {layers} layers run on the CPU, which is "
                            "slower."
                        )
                    return context, count
        if spec.gpu_layers:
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

    def room(self, conversation: Conversation) -> int:
        frame = self._template.frame(True, conversation.today, len(conversation.messages))
        opening = opening_of(conversation, frame, self._context.vocabulary)
        return self._context.size - len(opening.tokens) - opening.room

    def complete(self, request: Request, watch: Watcher) -> Completion:
        started, conversation, budget = time.monotonic(), request.conversation, request.budget
        thinks, messages = budget.thinking_tokens > 0, len(conversation.messages)
        frame = self._template.frame(thinks, conversation.today, messages)
        opening = opening_of(conversation, frame, self._context.vocabulary)
        needed = opening.room + budget.max_tokens + budget.thinking_tokens * bool(frame.reasoning)
        if len(opening.tokens) + needed > self._context.size:
            raise PromptTooLong(f"The prompt leaves fewer than {needed} tokens of context.")
        grammar = self._grammars.of(request.json_schema) if request.json_schema else None
        commentary = Commentary(watch)
        with self._batcher.turn(replace(opening, room=needed), commentary.tick) as (slot, cached):
            decoder = Decoder(slot, budget, commentary.tell)
            if frame.reasoning:
                decoder.reason(frame.reasoning)
            text, stop_reason = decoder.reply(grammar)
            length = len(slot.tokens)
        usage = Usage(
            model=self._label,
            prompt_tokens=len(opening.tokens),
            evaluated_tokens=len(opening.tokens) - cached,
            cached_tokens=cached,
            completion_tokens=length - len(opening.tokens),
            seconds=round(time.monotonic() - started, 2),
            stop_reason=stop_reason,
            attempts=1,
        )
        return Completion(text=text.strip(), usage=usage)

    def close(self) -> None:
        self._batcher.close()
        self._free()

    def _free(self) -> None:
        if self._draft:
            self._draft.context.close()
        self._context.close()
        release_memory()
