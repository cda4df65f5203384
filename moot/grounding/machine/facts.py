"""The machine block: facts measured on this computer, as sentences that a model can cite."""

import os
import platform
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil

from moot.grounding.machine.computer import Computer
from moot.grounding.machine.gpus import Gpu, find_gpus
from moot.text.words import counted

_VECTOR_EXTENSIONS = {"avx2": "AVX2", "avx512f": "AVX-512", "amx_tile": "AMX", "asimd": "NEON"}


def describe_machine(models: Sequence[str], backend: str, computer: Computer | None = None) -> str:
    """One fact a line, each complete by itself. What cannot be measured is said to be unknown."""
    computer = computer or Computer()
    installed = (
        f"The language models installed on this computer are {', '.join(models)}."
        if models
        else "No language model is installed on this computer."
    )
    return "\n".join(
        [
            *_processor(computer),
            *_memory(computer),
            *_graphics(find_gpus(computer)),
            f"This computer's operating system is {_system(computer)}, on {computer.architecture}.",
            f"On this computer llama.cpp uses the {backend} back end.",
            installed,
        ]
    )


def describe_state(disk: Path) -> str:
    """What changes by the minute, and would make each thread's prompt another."""
    free = _size(psutil.virtual_memory().available)
    return f"{free} of this computer's memory was available when measured.\n{_disk(disk)}"


def _processor(computer: Computer) -> Iterator[str]:
    cpuinfo = computer.read("proc/cpuinfo")
    if computer.system == "Darwin":
        name = computer.run(["sysctl", "-n", "machdep.cpu.brand_string"])
    else:
        # ARM kernels give no model name, but lscpu knows the part numbers.
        name = _field(cpuinfo, "model name") or _field(computer.run(["lscpu"]), "Model name")
    name = " ".join(re.sub(r"\((?:R|TM)\)", "", name).split())
    yield f"This computer's processor (CPU) is {f'the {name}' if name else 'of an unknown make'}."
    threads = os.cpu_count() or 1
    cores = counted(psutil.cpu_count(logical=False) or threads, "physical core")
    yield f"This computer has {cores} and {counted(threads, 'thread')}."
    quota = re.fullmatch(r"(\d+) (\d+)", computer.read("sys/fs/cgroup/cpu.max"))
    if quota and (share := int(quota[1]) / int(quota[2])) < threads:
        yield f"A container limits moot to {share:g} of this computer's threads."
    flags = (_field(cpuinfo, "flags") or _field(cpuinfo, "Features")).split()
    if extensions := [label for flag, label in _VECTOR_EXTENSIONS.items() if flag in flags]:
        yield f"This computer's processor supports {' and '.join(extensions)}."


def _memory(computer: Computer) -> Iterator[str]:
    memory = psutil.virtual_memory()
    yield f"This computer has {_size(memory.total)} of memory (RAM)."
    limit = computer.number("sys/fs/cgroup/memory.max") or computer.number(
        "sys/fs/cgroup/memory/memory.limit_in_bytes"
    )
    if limit and limit < memory.total:
        yield f"A container limits moot to {_size(limit)} of this computer's memory."


def _graphics(gpus: list[Gpu] | None) -> Iterator[str]:
    if gpus is None:
        yield "Whether this computer has a GPU could not be measured."
        return
    if not gpus:
        yield "This computer has no GPU (graphics card), and so no video memory (VRAM)."
    for gpu in gpus:
        kind = {True: "an integrated", False: "a discrete", None: "a"}[gpu.integrated]
        yield f"This computer has {kind} GPU, the {gpu.name}."
        if gpu.integrated is None:
            yield f"Whether the {gpu.name} is integrated could not be measured."
        if gpu.integrated:
            yield f"The {gpu.name} has no video memory of its own and shares the computer's memory."
        if gpu.memory and gpu.integrated:
            yield f"The firmware reserves {_size(gpu.memory)} for it as VRAM, apart from the RAM."
        elif gpu.memory:
            yield f"The {gpu.name} has {_size(gpu.memory)} of video memory (VRAM)."
        if gpu.borrowable and gpu.integrated:
            yield f"The {gpu.name} can also use up to {_size(gpu.borrowable)} of the RAM (GTT)."
    if gpus and all(gpu.integrated for gpu in gpus):
        yield "This computer has no discrete graphics card."


def _system(computer: Computer) -> str:
    if computer.system == "Darwin":
        return f"macOS {computer.run(['sw_vers', '-productVersion'])}".strip()
    name = re.search(r'^PRETTY_NAME="?([^"\n]+)', computer.read("etc/os-release"), re.MULTILINE)
    kernel = f"{computer.system} {platform.release()}"
    return f"{name[1]} with {kernel}" if name else kernel


def _disk(path: Path) -> str:
    try:
        # The folder for models does not exist before the first download.
        usage = shutil.disk_usage(next(p for p in (path, *path.absolute().parents) if p.exists()))
    except OSError:
        return "This computer's disk space could not be measured."
    return f"This computer's disk has {_size(usage.free)} free of {_size(usage.total)}."


def _field(table: str, name: str) -> str:
    match = re.search(rf"^\s*{name}[ \t]*:(.*)", table, re.MULTILINE)
    return match[1].strip() if match else ""


def _size(size: int) -> str:
    if size < 2**30:
        return f"{size / 2**20:.0f} MiB"
    return f"{size / 2**30:.1f}".removesuffix(".0") + " GiB"
