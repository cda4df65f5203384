"""The GPUs here are made up, with the figures that llama.cpp would report for them."""

from contextlib import closing
from types import SimpleNamespace

import llama_cpp
import pytest

from moot.errors import MootError
from moot.models import capacity
from moot.models.capacity import budget_beside, claim_gpu, gpu_budget, memory_budget
from moot.models.devices import Device, Offload
from moot.models.engine import EngineSettings
from moot.models.files.header import memory_need, read_metadata
from moot.models.llama import native
from moot.models.loader import ModelLoader
from moot.models.spec import ModelSpec
from moot.scheduling.leases import Leases, Want
from tests.models.test_loading import write_header

GB = 10**9
DEFAULTS = EngineSettings()


def card(memory, used=0):
    return Device("CUDA", "card", int(memory * GB), False, used=int(used * GB))


def integrated(memory, address="0000:c5:00.0"):
    return Device("Vulkan", "chip", int(memory * GB), True, address)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def make(memory, *devices, set_aside=None):
        total = SimpleNamespace(total=int(memory * GB))
        monkeypatch.setattr(capacity.psutil, "virtual_memory", lambda: total)
        monkeypatch.setattr(capacity, "probe", lambda: Offload(devices=devices))
        monkeypatch.setenv("MOOT_CACHE", str(tmp_path))
        capacity._gpus.cache_clear()
        monkeypatch.setattr(capacity, "_CONTROL_GROUP", tmp_path)
        monkeypatch.setattr(capacity, "_PCI_DEVICES", tmp_path)
        if set_aside:
            (tmp_path / "0000:c5:00.0").mkdir()
            (tmp_path / "0000:c5:00.0/mem_info_vram_total").write_text(f"{set_aside * GB}\n")

    yield make
    capacity._gpus.cache_clear()


@pytest.mark.parametrize(
    ("memory", "devices", "set_aside", "in_all", "on_gpu"),
    [
        (32, [], 96, 29, 0),
        (16, [card(24)], None, 36, 23),
        (64, [card(8), card(12)], None, 79, 18),
        (16, [card(24, used=10)], None, 26, 13),
        (32, [integrated(112)], 96, 124, 111),
        (124, [integrated(66)], 4, 124, 65),
        (124, [integrated(128)], 4, 124, 124),
        (16, [integrated(8)], None, 13, 7),
        (64, [integrated(48, address="")], None, 61, 47),
    ],
    ids=[
        "unused",
        "card",
        "two",
        "in use",
        "set aside",
        "borrowed",
        "all borrowed",
        "Intel",
        "Metal",
    ],
)
def test_no_memory_is_missed_or_counted_twice(machine, memory, devices, set_aside, in_all, on_gpu):
    machine(memory, *devices, set_aside=set_aside)
    assert (memory_budget(DEFAULTS), gpu_budget(DEFAULTS)) == (in_all * GB, on_gpu * GB)


def test_the_owners_figure_bounds_both_and_does_not_enlarge_the_card(machine):
    machine(64, card(24))
    for figure, on_gpu in ((10, 10), (100, 23)):
        settings = EngineSettings(memory_gb=figure)
        assert (memory_budget(settings), gpu_budget(settings)) == (figure * GB, on_gpu * GB)


def test_idle_models_make_way_on_the_card_though_main_memory_would_hold_them(machine, tiny):
    machine(64, card(12))
    leases = Leases(DEFAULTS)
    footprint = ModelLoader(DEFAULTS).measure(ModelSpec(source=str(tiny)), lambda *_: None)
    assert footprint.budget == 11 * GB

    def unloaded_for(seat, need, **fields):
        spec = ModelSpec(source=f"/{seat}.gguf", **fields)
        own = footprint.but(need=need * GB, budget=budget_beside(spec, need * GB, DEFAULTS))
        grant = leases.grant([Want(seat, "thread", seat, spec, own)])
        leases.release(seat)
        return set(grant.unload)

    assert unloaded_for("a", 5) == unloaded_for("b", 5) == set()
    assert unloaded_for("c", 5) == {"b"}
    assert unloaded_for("larger than the card", 40) == {"a", "c"}
    assert unloaded_for("on the cpu", 10, gpu_layers=0) == set()


def test_a_model_too_large_for_the_gpu_puts_there_what_fits_and_says_so(machine, tiny, monkeypatch):
    spec, asked, load = ModelSpec(source=str(tiny)), [], llama_cpp.llama_model_load_from_file
    layers, need = read_metadata(tiny)["llama.block_count"], memory_need(tiny, spec.context)
    monkeypatch.setattr(native, "has_gpu", lambda: True)
    monkeypatch.setattr(
        llama_cpp,
        "llama_model_load_from_file",
        lambda path, params: asked.append(params.n_gpu_layers) or load(path, params),
    )
    machine(16, card(8))
    assert gpu_budget(DEFAULTS) > need
    # Another program then fills the card. Of so little, half is kept free.
    monkeypatch.setattr(capacity, "probe", lambda: Offload(devices=(card(8, 8 - 1.1 * need / GB),)))
    with closing(ModelLoader(DEFAULTS).load(spec, 1)) as model:
        (notice,) = model.notices
    assert asked == [layers // 2] and f"of its {layers} layers run on the CPU" in notice
    with closing(ModelLoader(DEFAULTS).load(spec.but(gpu_layers=layers), 1)) as model:
        assert (asked[-1], model.notices) == (layers, [])


def test_what_moots_own_models_hold_counts_as_free_while_their_processes_live(machine, tmp_path):
    machine(16, card(24, used=15))
    claim_gpu(10 * GB)
    (ended := tmp_path / "gpu-claims" / "1-1").write_text(str(4 * GB))
    assert gpu_budget(DEFAULTS) == 18 * GB
    assert not ended.exists()


def test_a_model_whose_slots_take_memory_gets_as_many_as_the_card_has_free(machine, tmp_path):
    shape = {"block_count": 60, "attention.key_length": 256, "attention.sliding_window": 1024}
    path = write_header(tmp_path / "gemma.gguf", **shape, **{"attention.sliding_window_pattern": 6})

    def slots(used):
        machine(16, card(80, used))
        return ModelLoader(DEFAULTS).measure(ModelSpec(source=str(path)), lambda *_: None).batch

    assert [slots(used) for used in (0, 73, 75)] == [4, 2, 1]


def test_a_model_larger_than_main_memory_is_refused_only_without_the_card(machine, tiny):
    def measure():
        return ModelLoader(DEFAULTS).measure(ModelSpec(source=str(tiny)), lambda *_: None)

    machine(0.1)
    with pytest.raises(MootError, match="too large"):
        measure()
    machine(0.1, card(8))
    assert measure().budget == 7 * GB
