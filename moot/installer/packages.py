"""moot's dependencies that come ready-built, with a PyTorch that brings no CUDA libraries."""

import platform
import re
import subprocess
import sys
from importlib import invalidate_caches, metadata
from pathlib import Path

from moot.errors import MootError

PIP = (sys.executable, "-I", "-m", "pip")
LLAMA = "llama-cpp-python"
TORCH_VERSION = "2.13.0"
"""The release that moot is tested with."""


def installed_version(name: str) -> str | None:
    invalidate_caches()
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def requirements(dev: bool = False) -> dict[str, list[str]]:
    """By package. They go to pip one by one, since `moot` on an index is not this project."""
    found: dict[str, list[str]] = {}
    for line in metadata.requires("moot") or []:
        plain, for_dev = re.subn(r"(;| and) extra == .dev.$", "", line)
        if dev or not for_dev:
            found.setdefault(re.split(r"[^\w.-]", plain)[0], []).append(plain)
    return found


def is_satisfied(name: str, constraint: Path | None = None) -> bool:
    """Whether a release of this dependency is installed that moot can use."""
    version = installed_version(name)
    wanted = [f"{name}=={version}", *requirements()[name], *_limits(constraint)]
    return bool(version) and _try_install("--dry-run", "--no-index", "--no-deps", *wanted)


def install_packages(torch_index: str, dev: bool, constraint: Path | None) -> None:
    """All but llama.cpp."""
    if not is_satisfied("torch", constraint):
        _install_torch(torch_index)
    wanted = [line for name, lines in requirements(dev).items() if name != LLAMA for line in lines]
    # Named exactly, so that no other package can make pip exchange it for a CUDA build.
    torch = f"torch=={installed_version('torch')}"
    # pip would report the missing llama.cpp as a conflict.
    _install("--no-warn-conflicts", *_limits(constraint), torch, *wanted)


def _install_torch(index: str) -> None:
    """PyPI's build for Linux needs several GB of CUDA libraries, and moot uses it on the CPU."""
    release = f"torch=={TORCH_VERSION}"
    if platform.system() != "Linux":
        _install("--no-deps", release)
    # pip's own settings come first: they may name a mirror, or a folder of wheels.
    elif not _try_install("--no-deps", f"{release}+cpu"):
        try:
            _install("--no-deps", "--index-url", index, f"{release}+cpu")
        except MootError:
            raise MootError(
                f"PyTorch's CPU build could not be fetched from {index}. Check the network, or "
                "name a mirror with --torch-index. To take PyPI's build with several GB of CUDA "
                f"libraries instead, first run `{sys.executable} -m pip install {release}`."
            ) from None


def _limits(constraint: Path | None) -> list[str]:
    return ["--constraint", str(constraint)] if constraint else []


def _install(*arguments: str) -> None:
    if subprocess.call([*PIP, "install", "--quiet", *arguments], stdout=sys.stderr):
        raise MootError("The packages could not be installed. pip's reason is above.")


def _try_install(*arguments: str) -> bool:
    return subprocess.run([*PIP, "install", *arguments], capture_output=True).returncode == 0
