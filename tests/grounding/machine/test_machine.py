"""The system files and tool outputs here are synthetic."""

import json

import psutil
import pytest

from moot.grounding.machine.computer import Computer, run_tool
from moot.grounding.machine.facts import describe_machine, describe_state

GIB = 2**30
PCI_IDS = "1002  AMD\n\t1586  Strix Halo [Radeon 8060S]\n\t744c  Navi 31\n8086  Intel\n\t46a6  Xe\n"


def device(slot, vendor, model, **files):
    files = {"vendor": f"0x{vendor}", "device": f"0x{model}", "class": "0x030000", **files}
    return {f"sys/bus/pci/devices/0000:{slot}/{name}": text for name, text in files.items()}


def described(root, files, system="Linux", tools=None):
    for name, text in {"usr/share/misc/pci.ids": PCI_IDS, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    computer = Computer(system, "x86_64", root, lambda command: (tools or {}).get(command[0], ""))
    return describe_machine([], "CPU", computer)


def test_this_machine_is_measured_in_whole_sentences(tmp_path):
    block = describe_machine(["small-1", "large-2"], "Vulkan")
    state = describe_state(tmp_path / "not" / "made" / "yet")
    assert f"has {psutil.virtual_memory().total / GIB:.1f}".removesuffix(".0") in block
    assert "small-1, large-2" in block and "Vulkan back end" in block
    assert all(words in state and words not in block for words in ("free of", "was available"))
    assert all(line.endswith(".") for line in f"{block}\n{state}".split("\n"))


@pytest.mark.parametrize(
    ("model", "sign"),
    [
        ("1586", {}),
        ("ffff", {"gpu_metrics": "AB\x03\x00"}),
        ("ffff", {"hwmon/h/in1_label": "vddnb"}),
    ],
    ids=["by name", "by metrics format", "by northbridge voltage"],
)
def test_an_amd_apu_is_integrated_however_much_vram_it_reports(tmp_path, model, sign):
    memory = {"mem_info_vram_total": 96 * GIB, "mem_info_gtt_total": 16 * GIB}
    block = described(tmp_path, device("c5:00.0", "1002", model, **memory, **sign))
    assert "an integrated GPU, the AMD" in block and "no discrete graphics card" in block
    assert "reserves 96 GiB" in block and "up to 16 GiB of the RAM" in block


def test_cards_are_told_from_integrated_gpus(tmp_path):
    files = {
        **device("00:02.0", "8086", "46a6"),
        **device("01:00.0", "10de", "2684"),
        **device("03:00.0", "1002", "744c", gpu_metrics="AB\x01\x03", mem_info_vram_total=20 * GIB),
    }
    block = described(tmp_path, files, tools={"nvidia-smi": "NVIDIA RTX 4090, 24576"})
    assert "an integrated GPU, the Intel Xe." in block
    assert "The AMD Navi 31 has 20 GiB of video memory" in block
    assert "The NVIDIA RTX 4090 has 24 GiB of video memory" in block
    assert block.count("a discrete GPU") == 2


def test_a_virtual_screen_is_no_gpu_and_container_limits_are_stated(tmp_path):
    limits = {"sys/fs/cgroup/memory.max": GIB // 2, "sys/fs/cgroup/cpu.max": "50000 100000"}
    block = described(tmp_path, device("00:01.0", "1234", "1111") | limits)
    assert "has no GPU" in block
    assert "limits moot to 512 MiB" in block and "limits moot to 0.5 of" in block


def test_a_mac_is_described(tmp_path):
    gpu = {"sppci_model": "Apple M2", "sppci_cores": "10", "sppci_bus": "spdisplays_builtin"}
    report = json.dumps({"SPDisplaysDataType": [gpu]})
    tools = {"sysctl": "Apple M2", "sw_vers": "15.1", "system_profiler": report}
    block = described(tmp_path, {}, "Darwin", tools)
    assert "(CPU) is the Apple M2." in block and "macOS 15.1" in block
    assert "an integrated GPU, the Apple M2 10-core GPU." in block


@pytest.mark.parametrize("system", ["Linux", "Darwin"])
def test_what_cannot_be_measured_is_not_denied(tmp_path, system):
    assert "has a GPU could not be measured" in described(tmp_path, {}, system)


def test_an_absent_tool_gives_no_output(tmp_path):
    assert run_tool([str(tmp_path / "absent")]) == ""
