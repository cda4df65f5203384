"""Which builds of llama.cpp suit this machine's GPUs, and what each still lacks."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from moot.grounding.machine.computer import Computer
from moot.grounding.machine.gpus import Gpu

INSTALLER = f"{shlex.quote(sys.executable)} -m moot.installer"
NAMES = {"cpu": "the CPU", "cuda": "CUDA", "metal": "Metal", "rocm": "ROCm", "vulkan": "Vulkan"}
_OLDEST_ROCM = (6, 3)
_RECENT_VULKAN = "VK_EXT_layer_settings"
"""llama.cpp does not compile without this extension, which Debian 12's headers lack."""
_NEWER_HEADERS = (
    "newer headers for Vulkan (set VULKAN_SDK to a folder with the Vulkan SDK, or with "
    "conda-forge's libvulkan-headers)"
)

_MANAGERS = {"debian": "apt install", "fedora": "dnf install", "arch": "pacman -S"}
_PACKAGES = {
    # What is missing: its package under each of those managers.
    "a C++ compiler": ("build-essential", "gcc-c++", "base-devel"),
    "glslc": ("glslc", "glslc", "shaderc"),
    "Vulkan's headers": ("libvulkan-dev", "vulkan-headers", "vulkan-headers"),
    "Vulkan's library": ("libvulkan-dev", "vulkan-loader-devel", "vulkan-icd-loader"),
    "SPIR-V's headers": ("spirv-headers", "spirv-headers-devel", "spirv-headers"),
    "AMD's Vulkan driver": ("mesa-vulkan-drivers", "mesa-vulkan-drivers", "vulkan-radeon"),
    "Intel's Vulkan driver": ("mesa-vulkan-drivers", "mesa-vulkan-drivers", "vulkan-intel"),
    "the CUDA toolkit (nvcc)": ("nvidia-cuda-toolkit", None, "cuda"),
}
_DRIVER_FILES = {"AMD": "radeon|amd", "Intel": "intel", "NVIDIA": "nvidia|nouveau"}


@dataclass(frozen=True)
class Toolchain:
    back_end: str
    missing: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    """For CMake."""
    environment: Mapping[str, str] = field(default_factory=dict)
    built_for: str = ""
    """The cards and the toolkit's release, where a build suits only those."""

    @property
    def name(self) -> str:
        return NAMES[self.back_end]


def main_gpu(gpus: list[Gpu]) -> Gpu | None:
    """A card before an integrated GPU, as llama.cpp chooses."""
    return min(
        gpus, key=lambda gpu: (gpu.integrated is not False, -(gpu.memory or 0)), default=None
    )


def toolchains_for(gpu: Gpu, computer: Computer) -> list[Toolchain]:
    """The best first."""
    if computer.system == "Darwin":
        order = ["metal"]
    elif gpu.maker == "NVIDIA":
        order = ["cuda", "vulkan"]
    elif gpu.maker == "AMD":
        # ROCm supports few integrated GPUs.
        order = ["rocm", "vulkan"] if gpu.integrated is False else ["vulkan", "rocm"]
    else:
        order = ["vulkan"]
    return [toolchain(back_end, gpu, computer) for back_end in order]


def toolchain(back_end: str, gpu: Gpu | None, computer: Computer) -> Toolchain:
    return _INSPECTIONS[back_end](gpu, computer)


def what_is_missing(chain: Toolchain, computer: Computer) -> str:
    """A sentence, with the command that installs it where the system is a known one."""
    sentence = f"A build for {chain.name} needs {', '.join(chain.missing)}."
    if computer.system == "Darwin":
        return sentence
    release = computer.read("etc/os-release")
    families = " ".join(re.findall(r"^ID(?:_LIKE)?=\"?([^\"\n]*)", release, re.MULTILINE)).split()
    for column, (family, command) in enumerate(_MANAGERS.items()):
        known = (_PACKAGES[part][column] for part in chain.missing if part in _PACKAGES)
        if family in families and (packages := dict.fromkeys(filter(None, known))):
            return f"{sentence[:-1]}: `sudo {command} {' '.join(packages)}`."
    return sentence


def _cpu(_: Gpu | None, computer: Computer) -> Toolchain:
    if computer.system == "Darwin":
        # Without Xcode's tools, c++ is there, and only offers to install them.
        has_tools = computer.run(["xcode-select", "--print-path"])
        tools = "Xcode's command line tools (`xcode-select --install`)"
        return Toolchain("cpu", () if has_tools else (tools,))
    has_compiler = os.environ.get("CXX") or any(map(shutil.which, ("c++", "g++", "clang++")))
    return Toolchain("cpu", () if has_compiler else ("a C++ compiler",))


def _metal(_: Gpu | None, computer: Computer) -> Toolchain:
    return Toolchain(
        "metal", () if computer.system == "Darwin" else ("macOS",), ("-DGGML_METAL=on",)
    )


def _cuda(_: Gpu | None, computer: Computer) -> Toolchain:
    # NVIDIA's own packages leave nvcc off the path.
    homes = _folders(computer, ("CUDA_HOME", "CUDA_PATH"), "usr/local/cuda", "opt/cuda")
    nvcc = os.environ.get("CUDACXX") or _tool("nvcc", homes)
    cards = computer.run(["nvidia-smi", "--list-gpus"])
    present = {"NVIDIA's driver": cards, "the CUDA toolkit (nvcc)": nvcc}
    # Each card's line ends in its serial number, which a build does not depend on.
    built_for = re.sub(r"\(UUID.*", "", cards) + (computer.run([nvcc, "--version"]) if nvcc else "")
    environment = {"CUDACXX": nvcc or ""}
    return Toolchain("cuda", _absent(present), ("-DGGML_CUDA=on",), environment, built_for)


def _rocm(gpu: Gpu | None, computer: Computer) -> Toolchain:
    hipconfig = _tool("hipconfig", _folders(computer, ("ROCM_PATH",), "opt/rocm"))
    version, compilers, home = (
        computer.run([hipconfig, option]) if hipconfig else ""
        for option in ("--version", "--hipclangpath", "--rocmpath")
    )
    release = tuple(map(int, re.findall(r"\d+", version)[:2]))
    present = {
        "ROCm {}.{} or later".format(*_OLDEST_ROCM): release >= _OLDEST_ROCM,
        "hipBLAS": not home or _exists([Path(home)], "include/hipblas/hipblas.h"),
        **_access(computer, "kfd"),
    }
    environment = {"HIPCXX": f"{compilers}/clang", "HIP_PATH": home, "ROCM_PATH": home}
    built_for = f"{gpu and gpu.name} {version}"
    return Toolchain("rocm", _absent(present), ("-DGGML_HIP=on",), environment, built_for)


def _vulkan(gpu: Gpu | None, computer: Computer) -> Toolchain:
    homes = _folders(computer, ("VULKAN_SDK",), "usr", "usr/local")
    glslc = _tool("glslc", homes)
    headers = next((home for home in homes if _exists([home], "include/vulkan/vulkan.hpp")), None)
    is_recent = headers and _RECENT_VULKAN in computer.read(
        headers / "include/vulkan/vulkan_core.h"
    )
    present: dict[str, object] = {
        "glslc": glslc,
        _NEWER_HEADERS if headers else "Vulkan's headers": is_recent,
        "Vulkan's library": _exists(homes, "lib*/libvulkan.so", "lib/*/libvulkan.so"),
        "SPIR-V's headers": _exists(homes, "include/spirv/unified1/spirv.hpp"),
    }
    if gpu and gpu.maker in _DRIVER_FILES:
        folders = _folders(computer, (), "usr/share", "usr/local/share", "etc")
        drivers = [file.name for folder in folders for file in folder.glob("vulkan/icd.d/*.json")]
        drivers += [os.environ.get(name, "") for name in ("VK_DRIVER_FILES", "VK_ICD_FILENAMES")]
        present[f"{gpu.maker}'s Vulkan driver"] = re.search(_DRIVER_FILES[gpu.maker], str(drivers))
        if gpu.maker != "NVIDIA":
            present |= _access(computer, "dri/renderD*")
    found = (f"-DVulkan_INCLUDE_DIR={headers}/include", f"-DVulkan_GLSLC_EXECUTABLE={glslc}")
    return Toolchain("vulkan", _absent(present), ("-DGGML_VULKAN=on", *found))


_INSPECTIONS: dict[str, Callable[[Gpu | None, Computer], Toolchain]] = {
    "cpu": _cpu,
    "cuda": _cuda,
    "metal": _metal,
    "rocm": _rocm,
    "vulkan": _vulkan,
}


def _access(computer: Computer, pattern: str) -> dict[str, bool]:
    """A desktop's user is given the GPU on logging in. One who comes by ssh is not."""
    nodes = list((computer.root / "dev").glob(pattern))
    if not nodes:
        return {f"the device /dev/{pattern}, from the kernel or the container's host": False}
    allowed = any(os.access(node, os.R_OK | os.W_OK) for node in nodes)
    return {"access to the GPU (`sudo usermod -aG render $USER`, then log in again)": allowed}


def _folders(computer: Computer, variables: tuple[str, ...], *usual: str) -> list[Path]:
    named = [Path(value) for name in variables if (value := os.environ.get(name))]
    return named + [computer.root / folder for folder in usual]


def _tool(name: str, homes: list[Path]) -> str | None:
    beyond_path = os.pathsep.join(str(home / "bin") for home in homes)
    return shutil.which(name) or shutil.which(name, path=beyond_path)


def _exists(homes: list[Path], *patterns: str) -> bool:
    return any(any(home.glob(pattern)) for home in homes for pattern in patterns)


def _absent(present: Mapping[str, object]) -> tuple[str, ...]:
    return tuple(part for part, found in present.items() if not found)
