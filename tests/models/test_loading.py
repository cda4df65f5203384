import json
import os

import gguf
import llama_cpp
import numpy as np
import psutil
import pytest

from moot.errors import MootError
from moot.models import capacity
from moot.models.capacity import cores, memory_budget
from moot.models.engine import EngineSettings
from moot.models.files.header import memory_need
from moot.models.llama import native
from moot.models.llama.context import reads_faster_unpacked
from moot.models.loader import ModelLoader, measurements_file
from moot.models.spec import ModelSpec
from tests.support.models import finish, request, write_tiny_model, written

SHAPE = {
    "block_count": 6,
    "context_length": 32768,
    "embedding_length": 1024,
    "attention.head_count": 16,
}
HEAD = 2 * (64 + 64)
"""Bytes of key and value for one head and one token."""
SLIDING = {"attention.head_count_kv": 4, "attention.sliding_window": 512}
RECURRENT = {"ssm.inner_size": 2048, "ssm.state_size": 124, "ssm.conv_kernel": 4}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path))


def measure(path, context=1024, draft=None, **settings):
    spec = ModelSpec(source=str(path), context=context, draft=draft)
    return ModelLoader(EngineSettings(**settings)).measure(spec, lambda *_: None)


def write_header(path, weights=0, **keys):
    writer = gguf.GGUFWriter(path, "any")
    for key, value in (SHAPE | keys).items():
        add = writer.add_array if isinstance(value, list) else writer.add_uint32
        add(f"any.{key}", value)
    writer.add_token_list(["a", "", "c"])
    writer.add_tensor("weights", np.zeros(weights + 8, "f4"))
    finish(writer)
    return path


@pytest.mark.parametrize(
    ("keys", "cache"),
    [
        pytest.param({}, 6 * 16 * HEAD * 4096, id="full attention"),
        pytest.param({"attention.head_count_kv": 4}, 6 * 4 * HEAD * 4096, id="grouped queries"),
        pytest.param({"context_length": 1000}, 6 * 16 * HEAD * 1000, id="trained on less"),
        pytest.param(SLIDING, 6 * 4 * HEAD * 4096, id="sliding, but not saying where"),
        pytest.param(
            SLIDING | {"attention.sliding_window_pattern": 3},
            4 * HEAD * (2 * 4096 + 4 * 1024),
            id="every third layer full",
        ),
        pytest.param(
            SLIDING
            | {
                "attention.sliding_window_pattern": [True, True, False] * 2,
                "attention.key_length_swa": 32,
                "attention.value_length_swa": 32,
                "attention.shared_kv_layers": 3,
            },
            4 * HEAD * (4096 + 2 * 1024 // 2),
            id="narrow sliding layers, half of them shared",
        ),
        pytest.param(
            RECURRENT | {"attention.head_count_kv": [0, 0, 2, 0, 0, 2]},
            2 * 2 * HEAD * 4096 + 4 * 2**20,
            id="hybrid by layer",
        ),
        pytest.param(
            RECURRENT | {"full_attention_interval": 3},
            2 * 16 * HEAD * 4096 + 4 * 2**20,
            id="hybrid by interval",
        ),
        pytest.param(RECURRENT | {"attention.head_count": 0}, 6 * 2**20, id="recurrent"),
    ],
)
def test_the_estimate_follows_the_models_attention(tmp_path, keys, cache):
    def beyond_weights(path):
        return memory_need(path, 4096) - path.stat().st_size

    working_space = beyond_weights(write_header(tmp_path / "none.gguf", block_count=0))
    assert beyond_weights(write_header(tmp_path / "model.gguf", **keys)) == working_space + cache


@pytest.mark.parametrize(
    ("keys", "settings", "slots"),
    [
        ({}, {}, 4),
        ({}, {"max_parallel": 1}, 1),
        ({**SLIDING, "attention.sliding_window_pattern": 6}, {}, 4),
        ({**SLIDING, "attention.sliding_window_pattern": 6}, {"memory_gb": 0.229}, 2),
        ({**RECURRENT, "full_attention_interval": 6}, {}, 4),
    ],
)
def test_a_model_gets_the_slots_that_the_memory_holds(tmp_path, keys, settings, slots):
    path = write_header(tmp_path / "model.gguf", **keys)
    footprint, alone = measure(path, 8192, **settings), memory_need(path, 8192)
    assert footprint.batch == slots
    assert footprint.need <= footprint.budget
    assert (footprint.need > alone) == bool(keys)


def test_a_split_model_needs_all_of_its_parts(tmp_path):
    first = write_header(tmp_path / "big-00001-of-00002.gguf")
    with pytest.raises(MootError, match=r"big-00002-of-00002\.gguf does not exist"):
        measure(first)
    second = write_header(tmp_path / "big-00002-of-00002.gguf", weights=1000)
    alone = measure(write_header(tmp_path / "small.gguf")).need
    assert measure(first).need == alone + second.stat().st_size


@pytest.mark.slow
def test_a_real_model_takes_no_more_than_its_estimate(real, load):
    before = psutil.Process().memory_info().rss
    written(load(real, context=4096), request(tokens=2))
    assert psutil.Process().memory_info().rss - before < memory_need(real, 4096)


def test_a_draft_model_counts_towards_the_need(tiny):
    assert measure(tiny, draft=str(tiny)).need == 2 * measure(tiny, draft="lookup").need


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(MootError, match=r"absent\.gguf does not exist"):
        measure(tmp_path / "absent.gguf")


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", b"GGUF" + b"\xff" * 100])
def test_a_file_that_is_no_model_is_refused_before_it_is_loaded(tmp_path, content):
    (tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(MootError, match="is not a GGUF model, or is damaged"):
        measure(tmp_path / "model.gguf")


def test_a_file_cut_short_anywhere_gives_one_message(tiny, tmp_path, load, capfd):
    data, path = tiny.read_bytes(), tmp_path / "cut.gguf"
    for length in (*range(1, 6000, 97), len(data) // 2):
        path.write_bytes(data[:length])
        with pytest.raises(MootError, match=r"cut\.gguf .*ownload it again"):
            measure(path)
    path.write_bytes(data[:-10])
    with pytest.raises(
        MootError, match=r"cut\.gguf could not be loaded: .*corrupted or incomplete"
    ):
        load(path)
    assert capfd.readouterr().err == ""


def test_an_architecture_that_llama_cpp_lacks_is_named(tmp_path, load):
    with pytest.raises(MootError, match="unknown model architecture: 'any'"):
        load(write_header(tmp_path / "model.gguf"))


def test_a_model_without_a_chat_template_is_refused(tmp_path, load):
    with pytest.raises(MootError, match="has no chat template"):
        load(write_tiny_model(tmp_path / "base.gguf", template=None))


def test_a_model_too_large_for_memory_is_refused_with_both_figures(tmp_path):
    path = write_header(tmp_path / "large.gguf", block_count=80)
    with pytest.raises(MootError, match=r"large is too large .* needs 10\.9 GB .* may use 4\.0 GB"):
        measure(path, context=32768, memory_gb=4)
    assert measure(path, context=4096, memory_gb=4).budget == 4e9


def test_a_containers_limits_bound_memory_and_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "_CONTROL_GROUP", tmp_path)
    unlimited = cores(), memory_budget(EngineSettings())
    (tmp_path / "cpu.max").write_text("max 100000\n")
    (tmp_path / "memory.max").write_text("max\n")
    assert (cores(), memory_budget(EngineSettings())) == unlimited
    assert 1 <= cores() <= os.cpu_count()
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("2000000000\n")
    assert (cores(), memory_budget(EngineSettings())) == (1, 1e9)


@pytest.mark.parametrize(
    ("saved", "width"), [({"parallel_turns": 2}, 2), ({"parallel_turns": 0}, 1), ([], 1), ({}, 1)]
)
def test_turns_run_together_only_where_that_was_measured(tiny, saved, width):
    assert measure(tiny).width == 1
    measurements_file().write_text(json.dumps(saved))
    assert measure(tiny).width == width


@pytest.fixture
def gpu(monkeypatch):
    """Returns the layers asked for in each load. This GPU holds one layer."""
    asked, load_model = [], llama_cpp.llama_model_load_from_file

    def load_if_it_fits(path, params):
        asked.append(params.n_gpu_layers)
        return load_model(path, params) if params.n_gpu_layers in (0, 1) else None

    monkeypatch.setattr(native, "has_gpu", lambda: True)
    monkeypatch.setattr(llama_cpp, "llama_model_load_from_file", load_if_it_fits)
    return asked


@pytest.mark.parametrize("layers", [None, 2])
def test_a_model_that_the_gpu_refuses_is_tried_with_fewer_layers_and_says_so(
    tiny, gpu, load, layers
):
    model = load(tiny, gpu_layers=layers)
    assert written(model, request())[0]
    assert gpu == [layers or -1, 1]
    (notice,) = model.notices
    assert "1 of its 2 layers run on the CPU" in notice


def test_a_model_of_which_the_gpu_takes_nothing_runs_on_the_cpu(tiny, gpu, load, monkeypatch):
    make = llama_cpp.llama_init_from_model
    monkeypatch.setattr(
        llama_cpp, "llama_init_from_model", lambda m, p: None if p.offload_kqv else make(m, p)
    )
    assert "2 of its 2 layers run on the CPU" in load(tiny).notices[0]
    assert gpu == [-1, 1, 0]


@pytest.mark.parametrize("layers", [0, 1])
def test_the_layers_that_the_owner_sets_are_offloaded_without_a_word(tiny, gpu, load, layers):
    assert load(tiny, gpu_layers=layers).notices == []
    assert gpu == [layers]


def test_a_build_without_a_gpu_says_so_only_if_layers_were_asked_for(tiny, load, monkeypatch):
    monkeypatch.setattr(native, "has_gpu", lambda: False)
    assert load(tiny).notices == []
    assert "finds no GPU back end" in load(tiny, gpu_layers=8).notices[0]


@pytest.mark.parametrize(
    ("features", "kind", "experts", "is_unpacked"),
    [
        (b"AVX2 = 1", "Q4_K_M", 0, True),
        (b"AVX2 = 1", "Q4_0", 0, False),
        (b"AVX2 = 1", "Q4_K_M", 8, False),
        (b"AVX2 = 1 | AMX_INT8 = 1", "Q4_K_M", 0, False),
        (b"NEON = 1", "Q4_K_M", 0, False),
    ],
)
def test_weights_are_repacked_unless_a_faster_kernel_needs_them_as_they_are(
    tmp_path, monkeypatch, features, kind, experts, is_unpacked
):
    monkeypatch.setattr(llama_cpp, "llama_print_system_info", lambda: features)
    writer = gguf.GGUFWriter(tmp_path / "m.gguf", "any")
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{kind}"])
    writer.add_expert_count(experts)
    finish(writer)
    assert reads_faster_unpacked(tmp_path / "m.gguf") == is_unpacked
