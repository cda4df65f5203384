import pytest

from moot.checking.support import _checker
from tests.support.entailment import judge_by_words
from tests.support.web import PageServer


@pytest.fixture
def server(monkeypatch):
    judge_by_words(monkeypatch)
    with PageServer() as server:
        yield server
    _checker.cache_clear()
