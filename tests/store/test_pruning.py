import pytest

from moot.client.session import Session
from moot.store import pruning
from moot.store.messages import delivered_key
from moot.store.presence import watching
from moot.store.pruning import prune_feed
from tests.support.review import settle
from tests.support.rig import Rig


@pytest.fixture
def later(monkeypatch):
    return lambda: monkeypatch.setattr(pruning, "KEPT_SECONDS", -1)


def test_the_supervisor_prunes_what_a_terminal_has_shown_and_no_number_comes_twice(home, later):
    rig = Rig(home)
    thread = rig.ask(bench="quick")
    entries = rig.feed()
    prune_feed(rig.store)
    assert rig.feed() == entries
    later()
    with watching(rig.store, thread.id):
        prune_feed(rig.store)
    assert rig.feed() == entries

    rig.restart()
    rig.supervisor._slow_at = 0
    rig.supervisor.tick()
    settle(rig)

    assert rig.feed() == []
    version = rig.store.database.version()
    prune_feed(rig.store)
    assert rig.store.database.version() == version
    rig.say(thread.id, "/status")
    assert [entry.seq for entry in rig.feed()] == [entries[-1].seq + 1]


def test_what_zulip_has_not_had_stays_however_old(home, later):
    rig = Rig(home)
    thread = rig.ask(bench="quick", channel="zulip")
    rig.say(thread.id, "/status", "zulip")
    first, second, *rest, reply = rig.feed()
    later()
    prune_feed(rig.store)
    assert rig.feed() == [first, second, *rest, reply]
    done = {delivered_key("zulip", False): first.seq, delivered_key("zulip", True): reply.seq}
    rig.store.remember({key: str(seq) for key, seq in done.items()})
    prune_feed(rig.store)
    assert rig.feed() == [second, *rest]


def test_what_an_open_thread_waits_for_stays_and_only_its_own_delivery_starts_the_clock(
    home, later
):
    rig = Rig(home)
    thread = rig.ask(rounds=1, hold=True)
    later()
    prune_feed(rig.store)
    (announcement,) = rig.feed()
    rig.dispatcher.delivered(announcement.seq - 1)
    assert rig.store.thread(thread.id).discussion.hold.quiet_since is None
    with Session(rig.panel, rig.loader) as session:
        assert list(session.catch_up(thread)) == [announcement]
    assert rig.store.thread(thread.id).discussion.hold.quiet_since is not None
