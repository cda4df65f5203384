from pathlib import Path

import pytest

from moot.errors import MootError
from moot.installer import packages

INDEX = "https://mirror.example/cpu"
CPU_BUILD = f"torch=={packages.TORCH_VERSION}+cpu"


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setattr(packages.platform, "system", lambda: "Linux")
    monkeypatch.setattr(packages, "is_satisfied", lambda *_: False)
    monkeypatch.setattr(packages, "installed_version", lambda _: CPU_BUILD.removeprefix("torch=="))


def test_the_cpu_build_comes_from_its_own_index_and_nothing_else_does(pip, without_torch):
    calls = pip("sys.exit(line.endswith('+cpu') and '--index-url' not in line)")
    packages.install_packages(INDEX, dev=False, constraint=None)
    _, torch, others = calls()
    assert torch.endswith(f"--no-deps --index-url {INDEX} {CPU_BUILD}")
    assert CPU_BUILD in others and "ray[default]" in others
    assert not any(word in others for word in (INDEX, "llama", "pytest"))


def test_no_other_index_is_asked_where_pip_already_finds_the_cpu_build(pip, without_torch):
    calls = pip("")
    packages.install_packages(INDEX, dev=True, constraint=Path("pins.txt"))
    assert INDEX not in str(calls()) and "--constraint pins.txt" in calls()[-1]
    assert " pytest " in calls()[-1] and "extra" not in calls()[-1]


def test_without_the_cpu_build_the_install_stops_short_of_cuda(pip, without_torch):
    calls = pip("sys.exit(1)")
    with pytest.raises(MootError, match=r"--torch-index.*several GB"):
        packages.install_packages(INDEX, dev=False, constraint=None)
    assert all(call.endswith(CPU_BUILD) for call in calls())


def test_a_mac_takes_the_plain_release(pip, without_torch, monkeypatch):
    monkeypatch.setattr(packages.platform, "system", lambda: "Darwin")
    calls = pip("")
    packages.install_packages(INDEX, dev=False, constraint=None)
    assert calls()[0].endswith(CPU_BUILD.removesuffix("+cpu"))


def test_a_torch_that_is_there_and_suits_is_kept(pip, monkeypatch):
    monkeypatch.setattr(packages, "installed_version", lambda _: "2.12.0+rocm7.1")
    calls = pip("")
    packages.install_packages(INDEX, dev=False, constraint=None)
    assert "+cpu" not in str(calls()) and "torch==2.12.0+rocm7.1" in calls()[-1]


def test_the_installer_and_the_constraints_name_one_torch():
    pins = (Path(__file__).parents[2] / "constraints.txt").read_text().splitlines()
    assert f"torch=={packages.TORCH_VERSION}" in pins
