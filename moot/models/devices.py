"""The GPUs that the installed llama.cpp can use, as it sees them.

It is asked in a process of its own: a driver that has been asked keeps some of the card's memory,
and a broken one crashes whoever asks. The installer uses this too, so it imports no library.
"""

import ctypes
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_GPU, _INTEGRATED_GPU = 1, 2
_LIBRARIES = {"cuda": "CUDA", "hip": "ROCm", "metal": "Metal", "sycl": "SYCL", "vulkan": "Vulkan"}
_NO_GPU_LIBRARIES = {"base", "blas", "cpu"}
_SECONDS = 120
"""Metal compiles its kernels on first use."""


@dataclass(frozen=True)
class Device:
    back_end: str
    name: str
    memory: int
    """The bytes that its driver lets it use. Under Metal, the working set's limit."""
    integrated: bool
    """Whether that is the machine's main memory."""
    address: str = ""
    """On the PCI bus."""
    used: int = 0
    """Of its memory, by any program, when it was asked."""


@dataclass(frozen=True)
class Offload:
    back_ends: tuple[str, ...] = ()
    """Those for GPUs that llama.cpp was built with."""
    devices: tuple[Device, ...] = ()
    """Those that a model is spread over."""
    failure: str = ""
    """Why llama.cpp could not be asked."""

    @property
    def summary(self) -> str:
        return " and ".join(
            f"{device.name} ({device.back_end}, {device.memory / 1e9:.1f} GB"
            f"{' shared with the system' if device.integrated else ''})"
            for device in self.devices
        )


def probe(thorough: bool = False) -> Offload:
    """A build for the CPU alone has no devices, so it is loaded only if `thorough`."""
    libraries = _libraries()
    back_ends = tuple(_LIBRARIES.get(name, name) for name in sorted(libraries - _NO_GPU_LIBRARIES))
    if libraries and not back_ends and not thorough:
        return Offload()
    try:
        child = subprocess.run(
            [sys.executable, "-P", __file__],
            capture_output=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Offload(back_ends, failure="the GPU's driver does not answer")
    if child.returncode:
        last_words = child.stderr.strip().rpartition("\n")[2]
        return Offload(back_ends, failure=last_words or f"it ended with status {child.returncode}")
    devices = [Device(**device) for device in json.loads(child.stdout.splitlines()[-1])]
    # llama.cpp leaves integrated GPUs idle where there is a card.
    cards = [device for device in devices if not device.integrated]
    return Offload(back_ends, tuple(cards or devices))


def backend_name() -> str:
    return next((device.back_end for device in probe().devices), "CPU")


def _libraries() -> set[str]:
    invalidate_caches()
    package = find_spec("llama_cpp")
    if not (package and package.origin):
        return set()
    # The variable is the bindings' own way to name another build.
    folder = Path(os.environ.get("LLAMA_CPP_LIB_PATH") or Path(package.origin).with_name("lib"))
    return {file.name.split(".")[0].split("-")[1] for file in folder.glob("libggml-*")}


class _Properties(ctypes.Structure):
    """The start of `ggml_backend_dev_props`, with room for the rest."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("description", ctypes.c_char_p),
        ("memory_free", ctypes.c_size_t),
        ("memory_total", ctypes.c_size_t),
        ("type", ctypes.c_int),
        ("device_id", ctypes.c_char_p),
        ("rest", ctypes.c_char * 256),
    )


def _list_devices() -> list[dict[str, Any]]:
    import llama_cpp

    llama_cpp.llama_backend_init()
    ggml = llama_cpp.llama_cpp._lib  # The bindings leave these functions out.
    ggml.ggml_backend_dev_count.restype = ctypes.c_size_t
    ggml.ggml_backend_dev_get.restype = ctypes.c_void_p
    found = []
    for index in range(ggml.ggml_backend_dev_count()):
        device, properties = ggml.ggml_backend_dev_get(ctypes.c_size_t(index)), _Properties()
        ggml.ggml_backend_dev_get_props(ctypes.c_void_p(device), ctypes.byref(properties))
        if properties.type not in (_GPU, _INTEGRATED_GPU):
            continue
        back_end = properties.name.decode().rstrip("0123456789").replace("MTL", "Metal")
        name = properties.description.decode(errors="replace")
        # Apple's chips and Mesa's software device pass for cards.
        shares = back_end == "Metal" or name.startswith("llvmpipe")
        found.append(
            {
                "back_end": back_end,
                "name": name,
                "memory": properties.memory_total,
                "used": max(0, properties.memory_total - properties.memory_free),
                "integrated": shares or properties.type == _INTEGRATED_GPU,
                "address": (properties.device_id or b"").decode(),
            }
        )
    return found


if __name__ == "__main__":
    print(json.dumps(_list_devices()))
