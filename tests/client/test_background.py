import threading

import pytest

from moot.client.background import Background
from moot.client.session import Session
from moot.errors import MootError
from tests.support.rig import Rig


class Unhosted(Session):
    """A session whose host never starts, and says so when it is asked for or let go."""

    def __init__(self, panel):
        super().__init__(panel)
        self.tries, self.released = threading.Semaphore(0), threading.Event()

    def keep_going(self):
        self.tries.release()
        raise MootError("Ray did not start.")

    def stop_hosting(self):
        self.released.set()


def test_a_panel_that_stops_is_reported_to_the_next_poll_and_only_then_tried_again(home):
    rig = Rig(home)
    thread_id = rig.open()
    with Unhosted(rig.panel) as session, Background(session) as background:
        background.attend(thread_id)
        assert session.tries.acquire(timeout=120)
        session.released.clear()
        assert session.released.wait(120)
        assert not session.tries.acquire(blocking=False)
        with pytest.raises(MootError, match="Ray did not start"):
            background.attend(thread_id)
        assert session.tries.acquire(timeout=120)


def test_a_thread_that_its_owner_steers_is_not_woken_and_an_idle_host_is_let_go(home):
    rig = Rig(home)
    thread_id = rig.open(hold=True)
    with Unhosted(rig.panel) as session, Background(session) as background:
        assert background.attend(thread_id).state == "grounding"
        assert not session.has_work()
        assert session.released.wait(120)
