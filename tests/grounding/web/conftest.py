import time
from types import SimpleNamespace

import pytest

from moot.grounding.web.services import pace
from tests.support.search_services import KEY, KEY_VARIABLE
from tests.support.web import PageServer


@pytest.fixture
def server():
    with PageServer() as server:
        yield server


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)


@pytest.fixture
def no_pauses(monkeypatch):
    """A service's pace still refuses what would be too late, but nothing waits for it."""
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=time.monotonic, sleep=id))
