import pytest

from tests.support.endless_thinker import write_endless_thinker
from tests.support.model_server import StandIn


@pytest.fixture
def server():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="session")
def thinker(tmp_path_factory):
    return write_endless_thinker(tmp_path_factory.mktemp("served") / "thinker.gguf")
