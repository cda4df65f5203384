"""What happens before moot is in its environment. `.ci/check-wheel` runs the whole."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from moot.installer import __main__ as bootstrap

CHECKOUT = Path(__file__).parents[2]


def test_the_installer_needs_no_library():
    command = [sys.executable, "-S", "-E", "-m", "moot.installer", "--check", "--gpu", "cpu"]
    run = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "llama.cpp will be built for the CPU.\n")


def test_the_installer_and_the_package_accept_the_same_pythons():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    oldest, newest = bootstrap.OLDEST_PYTHON[1], bootstrap.NEWEST_PYTHON[1]
    assert project["requires-python"] == f">=3.{oldest},<3.{newest + 1}"


@pytest.mark.parametrize(
    ("version", "system", "machine", "words"),
    [
        ((3, 10), "Linux", "x86_64", "needs Python 3.11 to"),
        ((3, bootstrap.NEWEST_PYTHON[1] + 1), "Linux", "x86_64", "needs Python 3.11 to"),
        ((3, 12), "Darwin", "x86_64", "arm64 Python"),
        ((3, 12), "Windows", "AMD64", "WSL"),
    ],
)
def test_a_python_without_wheels_is_refused_before_anything_is_made(
    monkeypatch, tmp_path, version, system, machine, words
):
    monkeypatch.setattr(bootstrap.platform, "system", lambda: system)
    monkeypatch.setattr(bootstrap.platform, "machine", lambda: machine)
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=words):
        patch.setattr(sys, "version_info", version)
        bootstrap.main([str(CHECKOUT), "--venv", str(tmp_path / "venv")])
    assert not (tmp_path / "venv").exists()


@pytest.mark.parametrize(
    ("source", "requirement"),
    [
        ("git+https://example.org/moot@v2", "git+https://example.org/moot@v2"),
        ("https://example.org/moot.git", "git+https://example.org/moot.git"),
        ("git@example.org:olga/moot.git", "git+ssh://git@example.org/olga/moot.git"),
        (
            "https://example.org/moot-1-py3-none-any.whl",
            "https://example.org/moot-1-py3-none-any.whl",
        ),
        ("notes", "{here}/notes"),
    ],
)
def test_a_source_is_put_as_pip_wants_it(tmp_path, monkeypatch, source, requirement):
    (tmp_path / "notes").mkdir()
    monkeypatch.chdir(tmp_path)
    assert bootstrap.pip_requirement(source) == requirement.format(here=tmp_path.resolve())


def test_a_bare_name_is_never_looked_up_on_an_index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="moot does not exist"):
        bootstrap.pip_requirement("moot")


def test_a_folder_of_other_files_is_not_made_an_environment(tmp_path):
    (tmp_path / "thesis.md").touch()
    with pytest.raises(SystemExit, match="holds something else"):
        bootstrap.make_environment(tmp_path)


def test_the_command_is_linked_and_another_of_its_name_is_left(tmp_path, monkeypatch, capsys):
    link, first, second = tmp_path / ".local/bin/moot", tmp_path / "first", tmp_path / "second"
    for folder in (first, second):
        (folder / "bin").mkdir(parents=True)
        (folder / "bin/moot").touch(0o755)
    monkeypatch.setenv("HOME", str(tmp_path))
    bootstrap.link_command(first)
    assert f"export PATH={link.parent}:" in capsys.readouterr().err
    monkeypatch.setenv("PATH", str(link.parent))
    bootstrap.link_command(first)
    assert capsys.readouterr().err == ""
    bootstrap.link_command(second)
    assert link.readlink() == first / "bin/moot"
    assert f"export PATH={second}/bin:" in capsys.readouterr().err
