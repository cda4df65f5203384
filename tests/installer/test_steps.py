"""Which builds are tried, and what the owner is told. Compiling and pip are stand-ins here."""

from types import SimpleNamespace

import pytest

from moot.errors import MootError
from moot.installer import packages, steps
from moot.installer.__main__ import parse
from moot.models.devices import Device, Offload
from tests.support.computers import AMD_APU, CUDA, NO_GPU, NVIDIA_DRIVER, VULKAN

ON_CPU = Offload()
ON_VULKAN = Offload(("Vulkan",), (Device("Vulkan", "Radeon 8060S", 112 * 10**9, True),))
ON_CUDA = Offload(("CUDA",), (Device("CUDA", "Tesla T4", 16 * 10**9, False),))
BLIND, BROKEN = Offload(("Vulkan",)), Offload(("CUDA",), failure="libcudart.so.13 is absent")
WORKING = {"cpu": ON_CPU, "vulkan": ON_VULKAN, "cuda": ON_CUDA}


@pytest.fixture
def install(computer, monkeypatch, capsys, tmp_path):
    """`outcomes` is what each build gives once installed. With None, it does not compile."""
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(steps, "_record", lambda: tmp_path / "built-for")

    def run(files, *arguments, installed=None, without=(), **outcomes):
        state = SimpleNamespace(installed=installed, compiled=[], has_packages=False)
        outcomes = WORKING | outcomes

        class Build:
            wheel = None

            def __init__(self, requirement, chain, cache):
                self.name = chain.back_end

            def discard(self):
                state.compiled.append("discarded")

            def compile(self):
                state.compiled.append(self.name)
                if outcomes[self.name] is None:
                    raise MootError("error: no such instruction")

            def install(self):
                state.installed = outcomes[self.name]

        monkeypatch.setattr(steps, "LlamaBuild", Build)
        monkeypatch.setattr(steps, "probe", lambda thorough: state.installed)
        monkeypatch.setattr(packages, "is_satisfied", lambda _: state.installed is not None)
        monkeypatch.setattr(
            packages, "install_packages", lambda *_: setattr(state, "has_packages", True)
        )
        state.status = steps.complete(parse(list(arguments)), computer(files, without=without))
        state.said = capsys.readouterr().err
        state.verdict = state.said.partition("moot is installed")[2]
        return state

    return run


def test_the_build_is_for_the_gpu_that_is_found(install):
    run = install(AMD_APU | VULKAN)
    assert (run.status, run.compiled, run.has_packages) == (0, ["vulkan"], True)
    assert "Radeon 8060S (Vulkan, 112.0 GB shared with the system)" in run.verdict


@pytest.mark.parametrize(
    ("change", "compiled"),
    [
        ({}, []),
        ({"bin/nvidia-smi": "echo 'NVIDIA H100, 81559'"}, ["cuda"]),
        ({"usr/local/cuda/bin/nvcc": "echo 'release 14.0'"}, ["cuda"]),
    ],
)
def test_a_new_card_or_toolkit_gets_a_new_build(install, change, compiled):
    install(NVIDIA_DRIVER | CUDA)
    assert install(NVIDIA_DRIVER | CUDA | change, installed=ON_CUDA).compiled == compiled


def test_a_toolkit_without_a_gpu_is_left_unused(install):
    run = install(NO_GPU | CUDA | VULKAN)
    assert run.compiled == ["cpu"] and "no GPU was found" in run.verdict


def test_a_missing_package_is_named_before_the_build_and_again_at_the_end(install):
    run = install(AMD_APU | VULKAN, without=["glslc"])
    assert (run.status, run.compiled) == (0, ["cpu"])
    assert run.said.index("apt install glslc") < run.said.index("Installing the packages")
    assert "on the CPU, not on the AMD Strix Halo" in run.verdict
    assert "apt install glslc" in run.verdict and run.verdict.endswith("-m moot.installer\n")


@pytest.mark.parametrize("cuda", [None, BROKEN, Offload(("CUDA",))])
def test_a_build_that_fails_in_any_way_gives_way_to_the_next(install, cuda):
    run = install(NVIDIA_DRIVER | CUDA | VULKAN, cuda=cuda)
    assert (run.status, run.compiled, run.installed) == (0, ["cuda", "vulkan"], ON_VULKAN)
    assert "The build for CUDA" in run.said


def test_when_every_gpu_build_fails_the_cpu_is_used_aloud(install):
    run = install(NVIDIA_DRIVER | CUDA | VULKAN, cuda=BROKEN, vulkan=None)
    assert (run.status, run.compiled, run.installed) == (0, ["cuda", "vulkan", "cpu"], ON_CPU)
    assert "libcudart.so.13 is absent" in run.verdict and "no such instruction" in run.verdict


def test_a_build_that_finds_no_gpu_is_kept_for_the_cpu(install):
    run = install(AMD_APU | VULKAN, vulkan=BLIND)
    assert run.compiled == ["vulkan"] and "Check the driver" in run.verdict


def test_a_working_llama_cpp_outlives_a_failed_build_and_is_restored_after_a_broken_one(install):
    run = install(NVIDIA_DRIVER | CUDA, installed=ON_CPU, cuda=None)
    assert (run.compiled, run.installed) == (["cuda"], ON_CPU)
    run = install(NVIDIA_DRIVER | CUDA, installed=ON_CPU, cuda=BROKEN)
    assert (run.compiled, run.installed) == (["cuda", "cpu"], ON_CPU)


@pytest.mark.parametrize(
    ("installed", "arguments", "compiled"),
    [
        (ON_VULKAN, [], []),
        (ON_CPU, [], ["cuda"]),
        (BROKEN, [], ["cuda"]),
        (ON_VULKAN, ["--gpu", "cuda"], ["cuda"]),
        (ON_CUDA, ["--gpu", "cuda"], []),
        (ON_CUDA, ["--gpu", "cpu"], ["cpu"]),
        (ON_CUDA, ["--rebuild"], ["discarded", "cuda"]),
        (None, ["--dev"], ["cpu"]),
        (ON_CPU, ["--dev"], []),
        (ON_CUDA, ["--dev"], []),
    ],
)
def test_only_what_is_wanted_and_absent_is_compiled(install, installed, arguments, compiled):
    run = install(NVIDIA_DRIVER | CUDA | VULKAN, *arguments, installed=installed)
    assert (run.status, run.compiled) == (0, compiled)


def test_a_back_end_that_was_asked_for_and_cannot_be_had_is_an_error(install):
    run = install(AMD_APU | VULKAN, "--gpu", "cuda")
    assert (run.status, run.has_packages) == (1, False) and "nvcc" in run.said
    run = install(AMD_APU | VULKAN, "--gpu", "vulkan", vulkan=None)
    assert (run.status, run.installed) == (1, ON_CPU) and "--gpu vulkan" in run.verdict


def test_without_a_compiler_nothing_is_downloaded(install):
    run = install(NO_GPU, without=["c++"])
    assert (run.status, run.has_packages) == (1, False) and "build-essential" in run.said


def test_no_build_at_all_is_a_failure(install):
    run = install(NO_GPU, cpu=None)
    assert run.status == 1 and "no such instruction" in run.said and not run.verdict


def test_a_check_changes_nothing(install):
    run = install(AMD_APU | VULKAN, "--check")
    assert (run.compiled, run.has_packages) == ([], False) and "built for Vulkan" in run.said
