import time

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


class Clock:
    """Sleeping takes no time, but moves the clock on."""

    def __init__(self):
        self.slept = 0.0

    def monotonic(self):
        return time.monotonic() + self.slept

    def sleep(self, seconds):
        self.slept += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The one by which services are paced."""
    monkeypatch.setattr(pace, "time", clock := Clock())
    return clock
