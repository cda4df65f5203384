from dataclasses import replace

import pytest

from moot.errors import MootError
from moot.installer.llama_build import LlamaBuild
from moot.installer.toolchains import Toolchain

VULKAN = Toolchain("vulkan", flags=("-DGGML_VULKAN=on", "-DVulkan_INCLUDE_DIR=/my sdk/include"))
PIP = """
import tarfile
after = lambda option: pathlib.Path(sys.argv[sys.argv.index(option) + 1])
if sys.argv[1] == "download":
    after("--dest").mkdir()
    with tarfile.open(after("--dest") / "llama.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("llama-1/CMakeLists.txt"))
    sys.exit()
assert pathlib.Path(sys.argv[-1], "CMakeLists.txt").exists()
objects = pathlib.Path(os.environ["SKBUILD_BUILD_DIR"])
if os.environ.get("FAILS"):
    objects.mkdir()
    sys.exit("[1/9] Building\\nggml.cpp:7: error: unknown type\\nERROR: Failed to build")
(after("--wheel-dir") / "llama.whl").write_text(
    f"{os.environ['SKBUILD_CMAKE_ARGS']};resumed={objects.exists()}"
)
"""


def test_a_failed_build_names_its_first_error_and_later_carries_on(pip, tmp_path, monkeypatch):
    calls, build = pip(PIP), LlamaBuild("llama", VULKAN, tmp_path)
    monkeypatch.setenv("FAILS", "1")
    with pytest.raises(MootError, match=r"^ggml.cpp:7: error: unknown type .*build.log"):
        build.compile()
    assert build.wheel is None and "Failed to build" in build.log.read_text()
    monkeypatch.delenv("FAILS")
    build.compile()
    assert {*VULKAN.flags, "resumed=True"} <= set(build.wheel.read_text().split(";"))
    assert [call.split()[0] for call in calls()] == ["download", "wheel", "wheel"]
    assert sorted(file.name for file in build.log.parent.iterdir()) == ["build.log", "llama.whl"]


def test_a_wheel_is_reused_only_for_the_same_build(pip, tmp_path, monkeypatch):
    pip(PIP)
    LlamaBuild("llama", VULKAN, tmp_path).compile()
    assert LlamaBuild("llama", VULKAN, tmp_path).wheel
    assert not LlamaBuild("llama", Toolchain("cpu"), tmp_path).wheel
    assert not LlamaBuild("llama", replace(VULKAN, built_for="another card"), tmp_path).wheel
    assert not LlamaBuild("llama>2", VULKAN, tmp_path).wheel
    with monkeypatch.context() as changed:
        changed.setenv("CMAKE_ARGS", "-DGGML_BLAS=on")
        assert not LlamaBuild("llama", VULKAN, tmp_path).wheel
    LlamaBuild("llama", VULKAN, tmp_path).discard()
    assert not LlamaBuild("llama", VULKAN, tmp_path).wheel
