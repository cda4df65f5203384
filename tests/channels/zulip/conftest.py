import time

import pytest

from tests.support.zulip_rig import Office, Running
from tests.support.zulip_server import INTAKE, ZulipServer


@pytest.fixture
def zulip():
    with ZulipServer(heartbeat=0.2) as server:
        yield server


@pytest.fixture
def office():
    return Office()


@pytest.fixture
def start(zulip, office, tmp_path):
    """Starts a bridge and, unless told not to, waits until it has caught up."""
    started = []

    def start(wait=True, **settings):
        now = time.time()
        started.append(Running(zulip.settings(tmp_path, **settings), office))
        if wait:
            office.wait_until(lambda: office.heard_until >= now)
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture
def open_thread(zulip):
    """Asks for a thread, and returns its first message once the request is answered."""

    def open_thread(title="Tides", **how):
        asked = zulip.say(INTAKE, f"/research {title}", **how)
        zulip.wait_for("Got /research", after=asked)
        return zulip.wait_for("Opened.", after=asked)

    return open_thread


@pytest.fixture
def settle(zulip, office):
    """Returns once the bridge has dealt with everything that has been said and fed so far."""

    def settle():
        now = time.time()
        office.wait_until(lambda: office.heard_until >= now)
        marker = f"Settled at entry {len(office.entries)}."
        office.post(marker)
        zulip.wait_for(marker)

    return settle
