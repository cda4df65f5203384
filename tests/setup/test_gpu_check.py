import pytest

from moot.models.devices import Device, Offload
from moot.setup.gpu_check import judge_offload
from tests.support.computers import (
    AMD_APU,
    CUDA,
    INTEL,
    NO_GPU,
    NVIDIA_DRIVER,
    VULKAN,
    make_computer,
)

CARD = Offload(("CUDA",), (Device("CUDA", "Tesla T4", 16 * 10**9, False),))
INTEGRATED = Offload(("Vulkan",), (Device("Vulkan", "Xe", 8 * 10**9, True),))


@pytest.mark.parametrize(
    ("offload", "files", "status", "words"),
    [
        (Offload(), NO_GPU | CUDA, "ok", "No GPU was found. Models run on the CPU."),
        (CARD, INTEL | NVIDIA_DRIVER, "ok", "Models run on Tesla T4 (CUDA, 16.0 GB)."),
        (INTEGRATED, INTEL, "ok", "(Vulkan, 8.0 GB shared with the system)"),
        (Offload(), AMD_APU | VULKAN, "warning", "-m moot.installer --gpu vulkan`"),
        (Offload(), AMD_APU, "warning", "`sudo apt install glslc libvulkan-dev"),
        (Offload(("Vulkan",)), AMD_APU | VULKAN, "warning", "check that GPU's driver"),
        (Offload(("CUDA",)), AMD_APU | VULKAN, "warning", "--gpu vulkan`"),
        (
            INTEGRATED,
            INTEL | NVIDIA_DRIVER | CUDA,
            "warning",
            "not use the Tesla T4, so models run",
        ),
        (Offload(failure="no libcuda"), NO_GPU, "failed", "(no libcuda). Run `"),
    ],
)
def test_an_unused_gpu_gets_the_step_that_enables_it(
    tmp_path, monkeypatch, offload, files, status, words
):
    finding = judge_offload(offload, make_computer(tmp_path, monkeypatch, files))
    assert finding.status == status and words in finding.detail
