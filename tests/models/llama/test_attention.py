"""Reading with flash attention, and writing with plain attention."""

import errno
import io
from contextlib import closing
from types import SimpleNamespace

import llama_cpp
import numpy as np
import pytest

from moot.errors import MootError
from moot.models.llama.batcher import SWITCH_AFTER, SWITCH_DEPTH
from moot.models.llama.context import Context
from moot.models.llama.slot import Slot
from moot.models.llama.state_layout import UnknownLayout, transpose_values
from tests.support import models as support
from tests.support.models import EVIDENCE, open_model, together, written

PROMPT = [int(token) for token in np.random.default_rng(0).integers(256, size=SWITCH_DEPTH + 7)]
OUTPUT = PROMPT[: 2 * SWITCH_AFTER]
STORY = "Tell a long story."
LONG = support.request(EVIDENCE * 16, tokens=3 * SWITCH_AFTER)


@pytest.fixture
def opened(monkeypatch):
    """For each llama.cpp context that is made, whether it has flash attention."""
    kinds, init = [], llama_cpp.llama_init_from_model

    def recording(model, params):
        kinds.append(params.flash_attn_type != llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED)
        return init(model, params)

    monkeypatch.setattr(llama_cpp, "llama_init_from_model", recording)
    return kinds


@pytest.fixture
def context(tiny, states, opened):
    with closing(Context(tiny, 2048, 1, 0, states)) as context:
        yield context


@pytest.fixture(scope="module")
def flash_scores(tiny):
    with closing(Context(tiny, 2048, 1, 0)) as context:
        return scores(context)


@pytest.fixture
def saved(context, tmp_path):
    slot = Slot(context)
    slot.read(PROMPT[:300], lambda: None)
    assert slot.save(tmp_path / "saved")
    return (tmp_path / "saved").read_bytes()


def scores(context, prompt=PROMPT, output=OUTPUT):
    """With a change of attention half way, if the context makes it."""
    context.clear()
    slot, rows = Slot(context), []
    slot.read(prompt, lambda: None)
    for token in output:
        if len(rows) == len(output) // 2:
            context.change_attention(flash=False)
        slot.push([token])
        rows.append(slot.logits())
    return np.array(rows)


def test_a_change_of_attention_computes_nothing_twice(
    context, flash_scores, opened, batches, states
):
    np.testing.assert_allclose(scores(context), flash_scores, atol=0.1)
    assert opened == [True, False]
    assert sum(batches) == len(PROMPT) + len(OUTPUT)
    assert list(states.iterdir()) == []


def test_a_long_turn_changes_attention_and_the_next_reads_with_flash_again(tiny, load, opened):
    model = load(tiny, context=2048)
    assert written(model, LONG)[0] == written(model, LONG)[0]
    assert opened == [True, False, True, False]


@pytest.mark.parametrize(
    "turn",
    [
        support.request(tokens=3 * SWITCH_AFTER),
        support.with_budget(LONG, max_tokens=SWITCH_AFTER - 1),
    ],
)
def test_a_short_prompt_or_answer_is_not_worth_the_change(tiny, load, opened, turn):
    written(load(tiny, context=2048), turn)
    assert opened == [True]


@pytest.mark.parametrize("has_disk", [True, False])
def test_a_turn_that_joins_a_batch_after_the_change_is_read_with_flash_attention(
    tiny, load, opened, monkeypatch, has_disk
):
    turns = [
        support.request(EVIDENCE * 16, tail=f"Why, {name}?", tokens=tokens)
        for name, tokens in (("Ann", 30), ("Bert", 90), ("Cy", 40))
    ]
    alone = [written(load(tiny, context=2048, capacity=0), turn)[0] for turn in turns]
    opened.clear()
    monkeypatch.setattr("moot.models.llama.context.has_room", lambda *_: has_disk or opened[-1])
    texts, usages = together(load(tiny, context=2048, capacity=0, slots=2), turns)
    assert (texts, opened) == (alone, [True, False, True, False])
    # Without the disk to change back, it waited until the batch had ended.
    assert (usages[2].cached_tokens > 0) == has_disk


@pytest.mark.parametrize(
    ("gpu_layers", "family"), [(1, "llama"), (0, "gemma3"), (0, "qwen35"), (0, "mamba2")]
)
def test_gpus_and_other_kinds_of_memory_keep_flash_attention(
    tmp_path, states, opened, gpu_layers, family
):
    path = support.write_tiny_model(tmp_path / "tiny.gguf", family=family)
    with closing(Context(path, 2048, 1, gpu_layers, states)) as context:
        scores(context)
    assert opened == [True]


def _fail_with(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("shutil.disk_usage", lambda _: SimpleNamespace(free=10**6)),
        ("tempfile.TemporaryFile", _fail_with(PermissionError())),
        ("llama_cpp.llama_state_seq_save_file", lambda *_: 0),
        ("moot.models.llama.context.transpose_values", _fail_with(OSError(errno.ENOSPC, "full"))),
        ("moot.models.llama.context.transpose_values", _fail_with(UnknownLayout())),
    ],
)
def test_a_change_that_cannot_be_made_alters_nothing(
    context, flash_scores, opened, monkeypatch, name, fault
):
    monkeypatch.setattr(name, fault)
    assert scores(context).tobytes() == flash_scores.tobytes()
    assert opened == [True]


def test_state_that_llama_cpp_refuses_is_taken_back_and_never_offered_again(
    context, flash_scores, opened, monkeypatch
):
    monkeypatch.setattr("moot.models.llama.context.transpose_values", lambda _: None)
    np.testing.assert_allclose(scores(context), flash_scores, atol=0.1)
    scores(context)
    assert opened == [True, False, True]


def test_a_turn_that_runs_out_of_memory_in_the_change_says_so_and_the_next_one_runs(
    context, flash_scores, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(llama_cpp, "llama_init_from_model", lambda *_: None)
        with pytest.raises(MootError, match=r"not enough memory for tiny\.gguf"):
            scores(context)
    np.testing.assert_allclose(scores(context), flash_scores, atol=0.1)


@pytest.mark.slow
def test_a_real_model_scores_alike_after_the_change(real, states, opened):
    """This fails if an upgrade changes the layout, which would otherwise only cost speed."""

    def chances(scratch):
        with closing(Context(real, 2048, 1, 0, scratch)) as context:
            tokens = context.vocabulary.tokens(EVIDENCE * 60)
            rows = scores(context, tokens[:SWITCH_DEPTH], tokens[SWITCH_DEPTH:][: len(OUTPUT)])
        weights = np.exp(rows - rows.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    np.testing.assert_allclose(chances(states), chances(None), atol=0.1)
    assert opened == [True, False, True]


@pytest.mark.parametrize("which", ["tiny", pytest.param("real", marks=pytest.mark.slow)])
def test_restored_and_cold_runs_write_the_same_across_the_change(which, states, opened, request):
    path = request.getfixturevalue(which)
    evidence = EVIDENCE * (16 if which == "tiny" else 50)

    def turn():
        with closing(open_model(path, states, context=2048)) as model:
            return written(model, support.request(evidence, tail=STORY, tokens=3 * SWITCH_AFTER))

    cold, _ = turn()
    restored, usage = turn()
    assert usage.cached_tokens > 0
    assert opened == [True, False] * 2
    assert restored == cold


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data + b"\0",
        lambda data: data[:4] + b"\x63" + data[5:],
        lambda data: data[:8] + b"\xff" * 4 + data[12:],
    ],
    ids=["empty", "cut", "longer", "other version", "other length"],
)
def test_a_file_that_is_not_accounted_for_is_left_as_it_is(saved, damage):
    file = io.BytesIO(damage(saved))
    with pytest.raises(UnknownLayout):
        transpose_values(file)
    assert file.getvalue() == damage(saved)


def test_transposing_twice_gives_the_first_bytes_again(saved):
    file = io.BytesIO(saved)
    transpose_values(file)
    assert file.getvalue() != saved
    transpose_values(file)
    assert file.getvalue() == saved
