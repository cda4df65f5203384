import pytest

from moot.actors.seat import SeatActor
from moot.models.engine import EngineSettings
from moot.models.loader import ModelLoader
from moot.models.spec import ModelSpec
from moot.prompts.briefing import assign
from tests.support.endless_thinker import write_endless_thinker
from tests.support.model_server import StandIn
from tests.support.rig import Rig


@pytest.fixture
def server():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="session")
def thinker(tmp_path_factory):
    return write_endless_thinker(tmp_path_factory.mktemp("served") / "thinker.gguf")


@pytest.fixture
def assignment(home):
    """The first researcher's turn in a real thread."""
    rig = Rig(home)
    thread_id = rig.open()
    rig.run(until=lambda: rig.store.thread(thread_id).state == "discussing")
    thread = rig.store.thread(thread_id)
    return assign(thread, thread.turns[0]).but(max_tokens=40)


@pytest.fixture
def take_turn(assignment):
    """That turn, taken by a real seat on a server."""
    seat = SeatActor("Analyst", ModelLoader(EngineSettings()))

    def take(source, **changes):
        return seat.take_turn("turn", assignment.but(model=ModelSpec(source=source), **changes), 1)

    yield take
    seat.unload()


@pytest.fixture
def thread_on(home):
    """A rig whose seats all sit on this model."""

    def rig(source, **settings):
        loader = ModelLoader(EngineSettings())
        return Rig(home, loader=loader, options={"model": source}, **settings)

    return rig
