import json
import sys

import psutil
import pytest

from moot.models import devices
from moot.models.devices import Device, probe


@pytest.fixture
def llama(tmp_path, monkeypatch):
    """Puts a llama_cpp with these libraries and this code in the real one's place."""

    def install(code, *libraries):
        (tmp_path / "llama_cpp/lib").mkdir(parents=True)
        (tmp_path / "llama_cpp/__init__.py").write_text(code)
        for name in ("base.so.0", "cpu-haswell.so", *libraries):
            (tmp_path / f"llama_cpp/lib/libggml-{name}").touch()
        monkeypatch.delitem(sys.modules, "llama_cpp", raising=False)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return install


def test_the_real_librarys_record_of_a_device_is_read_rightly(monkeypatch):
    monkeypatch.setattr(devices, "_GPU", 0)  # the processor's type
    (processor,) = [d for d in devices._list_devices() if d["back_end"] == "CPU"]
    assert processor["memory"] == psutil.virtual_memory().total and processor["name"]
    assert Device(**processor).address == ""


def test_a_build_for_the_cpu_is_loaded_only_to_examine_it(llama):
    llama("raise OSError('wrong ELF class')")
    assert probe() == devices.Offload()
    assert probe(thorough=True).failure == "OSError: wrong ELF class"


def test_a_driver_that_crashes_is_reported_and_harms_no_one(llama):
    llama("import os; os.kill(os.getpid(), 9)", "hip.so.0.9", "hip.so")
    assert probe() == devices.Offload(("ROCm",), failure="it ended with status -9")


def test_an_integrated_gpu_beside_a_card_is_not_counted(llama):
    found = [vars(Device("Vulkan", name, 8, name == "Xe")) for name in ("Xe", "Arc", "Navi")]
    llama(f"print('driver chatter'); print({json.dumps(found)!r}); exit()", "vulkan.so")
    assert [device.name for device in probe().devices] == ["Arc", "Navi"]


def test_a_build_of_the_owners_own_is_seen(llama, tmp_path, monkeypatch):
    llama("print('[]'); exit()")
    (tmp_path / "libggml-sycl.so").touch()
    monkeypatch.setenv("LLAMA_CPP_LIB_PATH", str(tmp_path))
    assert probe() == devices.Offload(("SYCL",))
