"""Made-up computers: a tree of system files, and tools on a PATH of their own."""

from moot.grounding.machine.computer import Computer

GIB = 2**30
DEBIAN = {"etc/os-release": 'NAME="Linux Mint"\nID=linuxmint\nID_LIKE="ubuntu debian"'}
PCI_IDS = "1002  AMD\n\t1586  Strix Halo\n\t744c  Navi 31\n8086  Intel\n\t46a6  Xe\n"


def _device(slot, vendor, model, **files):
    files = {"vendor": f"0x{vendor}", "device": f"0x{model}", "class": "0x030000", **files}
    return {f"sys/bus/pci/devices/0000:{slot}/{name}": text for name, text in files.items()}


NO_GPU = _device("00:01.0", "1234", "1111")
AMD_APU = _device("c5:00.0", "1002", "1586", mem_info_vram_total=96 * GIB)
AMD_CARD = _device("03:00.0", "1002", "744c", gpu_metrics="AB\x01\x03")
INTEL = _device("00:02.0", "8086", "46a6")
NVIDIA_CARD = _device("01:00.0", "10de", "2684")

VULKAN = {
    "bin/glslc": "",
    "usr/include/vulkan/vulkan.hpp": "",
    "usr/include/vulkan/vulkan_core.h": "#define VK_EXT_layer_settings 1",
    "usr/include/spirv/unified1/spirv.hpp": "",
    "usr/lib/x86_64-linux-gnu/libvulkan.so": "",
    "usr/share/vulkan/icd.d/radeon_icd.x86_64.json": "",
    "usr/share/vulkan/icd.d/intel_icd.x86_64.json": "",
    "usr/share/vulkan/icd.d/nvidia_icd.json": "",
    "dev/dri/renderD128": "",
}
NVIDIA_DRIVER = {"bin/nvidia-smi": "echo 'Tesla T4, 15360'"}
CUDA = {"usr/local/cuda/bin/nvcc": ""}
ROCM = {
    "opt/rocm/bin/hipconfig": "case $1 in --version) echo 6.4.43482-0f2d;; "
    '--rocmpath) echo "${0%/bin/*}";; *) echo "${0%/bin/*}/llvm/bin";; esac',
    "opt/rocm/include/hipblas/hipblas.h": "",
    "dev/kfd": "",
}
MAC = {
    "bin/xcode-select": "echo /Library/Developer/CommandLineTools",
    "bin/system_profiler": """echo '{"SPDisplaysDataType": [{"sppci_model": "Apple M2"}]}'""",
}


def make_computer(root, monkeypatch, files, system="Linux", without=()):
    """A file in a folder called bin becomes a shell script. The top one is all of PATH."""
    usual = {"usr/share/misc/pci.ids": PCI_IDS, "bin/c++": "", **DEBIAN}
    for name, text in (usual | files).items():
        if not name.endswith(tuple(without)):
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#!/bin/sh\n{text}\n" if path.parent.name == "bin" else f"{text}\n")
            path.chmod(0o755)
    monkeypatch.setenv("PATH", str(root / "bin"))
    for name in ("CXX", "CUDACXX", "CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "VULKAN_SDK"):
        monkeypatch.delenv(name, raising=False)
    return Computer(system, "x86_64", root)
