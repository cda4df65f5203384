"""Whether the installed llama.cpp uses this machine's GPU, and if not, what would make it."""

from collections.abc import Iterator

from moot.config.panel import Panel
from moot.grounding.machine.computer import Computer
from moot.grounding.machine.gpus import find_gpus
from moot.installer.toolchains import INSTALLER, main_gpu, toolchains_for, what_is_missing
from moot.models.devices import Offload, probe
from moot.setup.diagnosis import Diagnosis


def check_gpu(_: Panel) -> Iterator[Diagnosis]:
    yield judge_offload(probe(thorough=True), Computer())


def judge_offload(offload: Offload, computer: Computer) -> Diagnosis:
    if offload.failure:
        detail = f"llama.cpp does not load ({offload.failure}). Run `{INSTALLER} --rebuild`."
        return Diagnosis(check="gpu", status="failed", detail=detail)
    gpu = main_gpu(find_gpus(computer) or [])
    place = offload.summary or "the CPU"
    uses_card = any(not device.integrated for device in offload.devices)
    if gpu is None or uses_card or (offload.devices and gpu.integrated is not False):
        none = "" if offload.devices else "No GPU was found. "
        return Diagnosis(check="gpu", status="ok", detail=f"{none}Models run on {place}.")
    chains = toolchains_for(gpu, computer)
    ready = [chain for chain in chains if not chain.missing]
    if untried := [chain for chain in ready if chain.name not in offload.back_ends]:
        remedy = f"To build it for that, run `{INSTALLER} --gpu {untried[0].back_end}`."
    elif ready:
        remedy = f"It is built for {ready[0].name}, so check that GPU's driver."
    else:
        missing = " ".join(what_is_missing(chain, computer) for chain in chains)
        remedy = f"{missing} Then run `{INSTALLER}`."
    detail = f"llama.cpp does not use the {gpu.name}, so models run on {place}. {remedy}"
    return Diagnosis(check="gpu", status="warning", detail=detail)
