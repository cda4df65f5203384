"""Fixtures for a new owner: a home folder with nothing in it, and the command."""

import pytest
from huggingface_hub import constants
from typer.testing import CliRunner

from moot.cli.main import app


@pytest.fixture(autouse=True)
def owner(tmp_path, monkeypatch):
    """A new user's home folder, with no models in it, and an empty working directory."""
    folder = tmp_path / "owner"
    folder.mkdir()
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / ".cache/huggingface/hub"))
    for variable in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "OLLAMA_MODELS"):
        monkeypatch.delenv(variable, raising=False)
    return folder


@pytest.fixture
def moot():
    """Runs a command in this process. What `main` would print and exit with is raised."""

    def run(*arguments, typed=""):
        return CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)

    return run


@pytest.fixture
def save():
    def save(path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
