"""Tiny models with random weights, which are built in a moment, and the smallest real one."""

import functools
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import count
from threading import Event
from unittest.mock import patch

import gguf
import numpy as np
from gguf.vocab import bytes_to_unicode

from moot.models.files.cache import ModelFiles
from moot.models.llama.local import LocalModel
from moot.models.request import Budget, Cancelled, Conversation, Message, Request
from moot.models.spec import ModelSpec
from moot.paths import Places
from tests.support.families import WIDTH, add_layers

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)
CONTROL = ("<|im_end|>", "<|im_start|>")
USER_DEFINED = ("<think>", "</think>", "/nothink")
EVIDENCE = "The harbour at Port Alder is 14 metres deep. It was dredged in 1987.\n\n"
POST = "Analyst (round 1): Ferries leave from the north quay twice a day.\n\n"


@functools.cache
def smallest_real_model():
    spec = ModelSpec(source="HuggingFaceTB/SmolLM2-135M-Instruct")
    return ModelFiles(Places.from_environment().models).fetch(spec, lambda *_: None)


def finish(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_tiny_model(
    path, template=CHATML, control=CONTROL, sentencepiece=False, seed=0, size=0, family="llama"
):
    """A model of byte tokens that never stops by itself. `size` pads its vocabulary."""
    writer = gguf.GGUFWriter(path, family)
    if sentencepiece:
        tokens = {f"<0x{byte:02X}>": gguf.TokenType.BYTE for byte in range(256)}
        tokens |= dict.fromkeys(("▁", "a", "▁a"), gguf.TokenType.NORMAL)
    else:
        tokens = dict.fromkeys([*bytes_to_unicode().values(), "th"], gguf.TokenType.NORMAL)
        writer.add_tokenizer_pre("gpt-2")
        writer.add_token_merges(["t h"])
    tokens |= dict.fromkeys(USER_DEFINED, gguf.TokenType.USER_DEFINED)
    tokens |= dict.fromkeys((*control, "<s>"), gguf.TokenType.CONTROL)
    tokens |= {f"[PAD{number}]": gguf.TokenType.UNUSED for number in range(len(tokens), size)}
    writer.add_tokenizer_model("llama" if sentencepiece else "gpt2")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_bos_token_id(list(tokens).index("<s>"))
    writer.add_eos_token_id(list(tokens).index(control[0]))
    if template:
        writer.add_chat_template(template)
    writer.add_context_length(32768)
    writer.add_embedding_length(WIDTH)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    random = np.random.default_rng(seed)
    embedding, output = random.standard_normal((2, len(tokens), WIDTH), "f4")
    output[list(tokens).index(control[0])] = 0
    writer.add_tensor("token_embd.weight", embedding)
    writer.add_tensor("output.weight", output)
    writer.add_tensor("output_norm.weight", np.ones(WIDTH, "f4"))
    add_layers(writer, family, random)
    finish(writer)
    return path


def open_model(path, states, draft_path=None, capacity=10**9, slots=1, **spec):
    spec = ModelSpec(source=str(path), **{"context": 1024, **spec})
    return LocalModel(spec, path, 1, states, capacity, draft_path, slots)


def request(*shared, tail="How deep is the harbour?", tokens=24, keep=False, **budget):
    common = "".join(shared or (EVIDENCE,))
    conversation = Conversation(
        system="Answer from the passage.",
        messages=(Message(role="user", text=common + tail),),
        today=date(2026, 1, 2),
        shared=len(common),
        keep=keep,
    )
    return Request(conversation=conversation, budget=Budget(max_tokens=tokens, **budget))


def with_budget(turn, **changes):
    return turn.but(budget=turn.budget.but(**changes))


def going_on(turn, reply, text):
    return turn.but(conversation=turn.conversation.continued(reply, text))


def written(model, turn):
    """The reply as it stood after each token, and its usage."""
    seen = []
    usage = model.complete(turn, lambda doing, text: seen.append((doing, text))).usage
    return [text for doing, text in seen if doing == "writing"], usage


def together(model, turns, watchers=None):
    """The texts and usages of `written`, for turns that arrive in order while the first reads.

    The error of a turn that fails stands for its text.
    """
    batcher, all_came = model._batcher, Event()
    read = batcher._reader.read

    def take(number):
        texts = []

        def watch(doing, text):
            texts.extend([text] * (doing == "writing"))
            (watchers or {}).get(number, lambda *_: None)(doing, text)

        try:
            return texts, model.complete(turns[number], watch).usage
        except Exception as error:
            return error, None

    with (
        patch.object(batcher._reader, "read", lambda *a: all_came.wait() and read(*a)),
        ThreadPoolExecutor(len(turns)) as pool,
    ):
        futures = []
        for number in range(len(turns)):
            futures.append(pool.submit(take, number))
            while not (batcher._reading and len(batcher._queue) == number):
                time.sleep(0.001)
        all_came.set()
        texts, usages = zip(*(future.result() for future in futures), strict=True)
    return list(texts), list(usages)


def slow_reading(model, monkeypatch, operation, number=0):
    """That turn's reading goes no further than this operation until the event is set.

    Returns the event, and one that says that it has come that far.
    """
    monkeypatch.setattr("moot.models.llama.batcher._LOOK_SECONDS", 0.001)
    reader, turns, reached, go_on = model._batcher._reader, count(), Event(), Event()
    read = reader.read

    def held(slot, opening, watch):
        operations = count(1)

        def slowly():
            if next(operations) == operation:
                reached.set()
                while not go_on.wait(0.001):
                    watch()
            watch()

        return read(slot, opening, slowly if next(turns) == number else watch)

    monkeypatch.setattr(reader, "read", held)
    return go_on, reached


def cancel_once(event):
    def watch(*_):
        if event.is_set():
            raise Cancelled

    return watch
