import os

import pytest

from moot.grounding.machine.gpus import find_gpus
from moot.installer.toolchains import main_gpu, toolchain, toolchains_for, what_is_missing
from tests.support.computers import (
    AMD_APU,
    AMD_CARD,
    CUDA,
    INTEL,
    MAC,
    NVIDIA_CARD,
    NVIDIA_DRIVER,
    ROCM,
    VULKAN,
)


def chains(computer):
    return {c.back_end: c for c in toolchains_for(main_gpu(find_gpus(computer)), computer)}


@pytest.mark.parametrize(
    ("files", "ready"),
    [
        (AMD_APU | VULKAN | ROCM | CUDA, ["vulkan", "rocm"]),
        (AMD_CARD | AMD_APU | VULKAN | ROCM, ["rocm", "vulkan"]),
        (AMD_CARD | VULKAN, ["vulkan"]),
        (INTEL | VULKAN | CUDA | ROCM, ["vulkan"]),
        (INTEL | NVIDIA_CARD | NVIDIA_DRIVER | CUDA | VULKAN, ["cuda", "vulkan"]),
        (NVIDIA_DRIVER | CUDA, ["cuda"]),
        (NVIDIA_CARD | CUDA, []),
        (AMD_APU, []),
    ],
)
def test_the_builds_that_can_be_made_come_best_first(computer, files, ready):
    assert [name for name, chain in chains(computer(files)).items() if not chain.missing] == ready


@pytest.mark.parametrize(
    ("absent", "words"),
    [
        ("glslc", "needs glslc: `sudo apt install glslc`."),
        ("vulkan.hpp", "`sudo apt install libvulkan-dev`"),
        ("libvulkan.so", "`sudo apt install libvulkan-dev`"),
        ("spirv.hpp", "`sudo apt install spirv-headers`"),
        ("radeon_icd.x86_64.json", "AMD's Vulkan driver: `sudo apt install mesa-vulkan-drivers`"),
        ("renderD128", "the device /dev/dri/renderD*"),
    ],
)
def test_each_missing_part_is_named_alone(computer, absent, words):
    machine = computer(AMD_APU | VULKAN, without=[absent])
    chain = chains(machine)["vulkan"]
    assert len(chain.missing) == 1 and words in what_is_missing(chain, machine)


@pytest.mark.parametrize(
    ("release", "ending"),
    [
        ("ID=debian", "apt install glslc libvulkan-dev spirv-headers mesa-vulkan-drivers`."),
        ('ID="rocky"\nID_LIKE="rhel fedora"', "spirv-headers-devel mesa-vulkan-drivers`."),
        (
            "ID=arch",
            "pacman -S shaderc vulkan-headers vulkan-icd-loader spirv-headers vulkan-intel`.",
        ),
        ("ID=nixos", "SPIR-V's headers, Intel's Vulkan driver."),
    ],
)
def test_packages_have_the_names_of_the_owners_system(computer, release, ending):
    machine = computer(INTEL | {"etc/os-release": release, "dev/dri/renderD128": ""})
    assert what_is_missing(chains(machine)["vulkan"], machine).endswith(ending)


def test_headers_that_are_too_old_are_caught_before_the_build(computer, monkeypatch):
    old = {"usr/include/vulkan/vulkan_core.h": "#define VK_HEADER_VERSION 239"}
    sdk = {name.replace("usr", "sdk"): text for name, text in VULKAN.items() if "/vulkan/v" in name}
    machine = computer(AMD_APU | VULKAN | old | sdk)
    said = what_is_missing(chains(machine)["vulkan"], machine)
    assert "newer headers" in said and "apt" not in said
    monkeypatch.setenv("VULKAN_SDK", str(machine.root / "sdk"))
    chain = chains(machine)["vulkan"]
    assert not chain.missing and f"-DVulkan_INCLUDE_DIR={machine.root}/sdk/include" in chain.flags


def test_a_user_who_may_not_open_the_gpu_is_told_the_group(computer, monkeypatch):
    machine, access = computer(AMD_APU | VULKAN), os.access
    monkeypatch.setattr(os, "access", lambda p, mode: "renderD" not in str(p) and access(p, mode))
    (missing,) = chains(machine)["vulkan"].missing
    assert "usermod -aG render" in missing


def test_compilers_off_the_path_are_handed_to_the_build(computer):
    machine = computer(NVIDIA_DRIVER | CUDA | ROCM)
    cuda, rocm = (toolchain(name, None, machine).environment for name in ("cuda", "rocm"))
    assert cuda["CUDACXX"] == f"{machine.root}/usr/local/cuda/bin/nvcc"
    assert rocm["HIPCXX"] == f"{machine.root}/opt/rocm/llvm/bin/clang"


def test_a_rocm_too_old_for_llama_cpp_does_not_count(computer):
    old = {name: text.replace("6.4", "5.7") for name, text in ROCM.items()}
    assert chains(computer(AMD_CARD | old))["rocm"].missing == ("ROCm 6.3 or later",)


def test_a_mac_builds_for_metal_with_xcodes_tools(computer):
    machine = computer(MAC, "Darwin", without=["xcode-select"])
    assert list(chains(machine)) == ["metal"]
    assert "xcode-select --install" in what_is_missing(toolchain("cpu", None, machine), machine)
    assert not toolchain("cpu", None, computer(MAC, "Darwin")).missing
