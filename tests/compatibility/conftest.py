import os
from pathlib import Path

import pytest

import moot
from tests.compatibility.harness import Server, environment, lay_down, stored


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home, and child processes that import the same moot as the tests."""
    for name, value in environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PYTHONPATH", str(Path(moot.__file__).parents[1]), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def address():
    with Server() as server:
        yield server.address


@pytest.fixture
def newest():
    """The title of the thread that chat acts on. Parametrise a test to choose another."""
    return "ready"


@pytest.fixture
def release():
    return 1


@pytest.fixture
def threads(tmp_path, address, newest, release):
    """Lays the release's home down, and gives what its `show --json` printed, by title."""
    shown = stored("threads.json", tmp_path, release)
    lay_down(tmp_path, address, shown[newest]["id"], release)
    return shown
