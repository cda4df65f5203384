import pytest

from tests.support.web import PageServer


@pytest.fixture
def server():
    with PageServer() as server:
        yield server
