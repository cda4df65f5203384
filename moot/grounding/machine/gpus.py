"""Finding the GPUs of a Linux or macOS computer."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from moot.grounding.machine.computer import Computer

# Other makers' display devices are a server's console or a virtual machine's screen.
_VENDORS = {"0x1002": "AMD", "0x10de": "NVIDIA", "0x8086": "Intel"}
_PCI_NAMES = ("usr/share/misc/pci.ids", "usr/share/hwdata/pci.ids")
_AMD_APU = re.compile(
    r"Strix|Krackan|Phoenix|Hawk ?Point|Rembrandt|Raphael|Granite Ridge|Mendocino|Barcelo|Cezanne"
    r"|Lucienne|Renoir|Picasso|Raven|Van ?Gogh"
)
_INTEL_INTEGRATED_SLOT = "0000:00:02.0"


@dataclass(frozen=True)
class Gpu:
    name: str
    integrated: bool | None
    memory: int | None = None
    """In bytes. For an integrated GPU, the part of main memory that is set aside for it."""
    borrowable: int | None = None
    """How much more main memory the driver lets it use."""

    @property
    def maker(self) -> str:
        # Only nvidia-smi gives names without one, such as "Tesla T4".
        return next((name for name in ("AMD", "Apple", "Intel") if name in self.name), "NVIDIA")


def find_gpus(computer: Computer) -> list[Gpu] | None:
    """None if there was no way to look."""
    return _on_macos(computer) if computer.system == "Darwin" else _on_linux(computer)


def _on_linux(computer: Computer) -> list[Gpu] | None:
    bus = computer.root / "sys/bus/pci/devices"
    # Under WSL and in some containers, only NVIDIA's own tool sees the card.
    gpus = _from_nvidia_smi(computer)
    if not bus.is_dir():
        return gpus or None
    skipped = ("NVIDIA", None) if gpus else (None,)
    for device in sorted(bus.glob("*")):
        vendor = _VENDORS.get(computer.read(device / "vendor"))
        kind = computer.read(device / "class")
        # Laptop NPUs are in the class of accelerators too, but have no video memory.
        has_vram = (device / "mem_info_vram_total").exists()
        if vendor not in skipped and (kind.startswith("0x03") or has_vram):
            gpus.append(_from_pci(computer, device, str(vendor)))
    return gpus


def _from_nvidia_smi(computer: Computer) -> list[Gpu]:
    query = ["nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader,nounits"]
    cards = re.findall(r"^(.+), (\S+)$", computer.run(query), re.MULTILINE)
    # A chip that shares main memory reports "[N/A]".
    return [
        Gpu(name, False, int(mebibytes) * 2**20) if mebibytes.isdecimal() else Gpu(name, None)
        for name, mebibytes in cards
    ]


def _from_pci(computer: Computer, device: Path, vendor: str) -> Gpu:
    name = f"{vendor} {_pci_name(computer, device)}"
    if vendor == "Intel":
        return Gpu(name, integrated=device.name == _INTEL_INTEGRATED_SLOT)
    if vendor == "NVIDIA":
        return Gpu(name, integrated=False)
    return Gpu(
        name,
        _is_amd_apu(computer, device, name),
        memory=computer.number(device / "mem_info_vram_total"),
        borrowable=computer.number(device / "mem_info_gtt_total"),
    )


def _is_amd_apu(computer: Computer, device: Path, name: str) -> bool | None:
    """The amount of VRAM says nothing: firmware can set 96 GiB aside for an integrated GPU."""
    try:
        # The driver's metrics table is in format 1 for cards, and 2 or 3 for APUs.
        with (device / "gpu_metrics").open("rb") as metrics:
            return metrics.read(4)[2] >= 2
    except (OSError, IndexError):
        pass
    # Only an APU reports a northbridge voltage, and only a card the maker of its memory chips.
    if _AMD_APU.search(name) or "vddnb" in map(computer.read, device.glob("hwmon/*/in1_label")):
        return True
    return False if computer.read(device / "mem_info_vram_vendor") else None


def _pci_name(computer: Computer, device: Path) -> str:
    vendor, model = (
        computer.read(device / part).removeprefix("0x") for part in ("vendor", "device")
    )
    for path in _PCI_NAMES:
        entry = rf"^{vendor}  .*\n(?:[\t#].*\n)*?\t{model}  (.+)"
        if listed := re.search(entry, computer.read(path), re.MULTILINE):
            # Square brackets would look like a citation.
            return listed[1].replace("[", "(").replace("]", ")")
    return computer.read(device / "product_name") or f"GPU with PCI id {vendor}:{model}"


def _on_macos(computer: Computer) -> list[Gpu] | None:
    try:
        report = json.loads(computer.run(["system_profiler", "-json", "SPDisplaysDataType"]))
        return [_from_profiler(entry) for entry in report["SPDisplaysDataType"]]
    except (ValueError, KeyError):
        return None


def _from_profiler(entry: dict[str, str]) -> Gpu:
    name = entry["sppci_model"]
    if cores := entry.get("sppci_cores"):
        name = f"{name} {cores}-core GPU"
    integrated = entry.get("sppci_bus") == "spdisplays_builtin" or name.startswith("Apple")
    vram = re.fullmatch(r"(\d+) ([GM])B", entry.get("spdisplays_vram", ""))
    if integrated or not vram:
        return Gpu(name, integrated)
    return Gpu(name, False, int(vram[1]) * (2**30 if vram[2] == "G" else 2**20))
