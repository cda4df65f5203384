import pytest

from tests.support.zulip_realm import STRANGER
from tests.support.zulip_rig import Killed, Running
from tests.support.zulip_server import INTAKE, Fault, ZulipServer

COMMITS = 20


@pytest.mark.parametrize("commit", range(1, COMMITS + 1))
def test_a_kill_before_any_commit_loses_and_doubles_nothing(
    zulip, office, start, settle, monkeypatch, commit
):
    monkeypatch.setattr("moot.channels.zulip.delivery._SETTLING_SECONDS", 0)
    zulip.realm.message_length, zulip.realm.heartbeat = 400, 0.05
    doomed = start()
    with office.changed:
        office.kill_at = office.commits + commit
    zulip.say(INTAKE, "/help", sender=STRANGER)
    zulip.say(INTAKE, "/research Tides")
    office.wait_until(lambda: office.received or office.dead)
    if office.dead:
        doomed = revive(doomed, office, start)
    office.post("Same. " * 100, thread="t1", heading="Analyst")
    held = office.post("Held.", thread="t1", mention=True)
    if office.kill_at:
        revive(doomed, office, start)
    settle()
    office.wait_until(lambda: held.seq in office.deliveries)

    assert len(office.received) == 1
    assert [stream.name for stream in zulip.realm.streams] == [INTAKE, "Tides · t1"]
    assert [post.split("\n")[0] for post in zulip.posts("Tides")] == [
        "**moot**",
        "**Analyst** (1/2)",
        "**Analyst** (2/2)",
        "**moot** @**|11**",
    ]
    answers = sorted(post.split()[-1 if "owners" in post else 1] for post in zulip.posts(INTAKE))
    assert answers == ["Got", "Settled", "commands."]


def revive(doomed, office, start):
    assert isinstance(doomed.outcome.exception(20), Killed)
    office.dead, office.kill_at = False, None
    return start()


def test_a_command_in_a_stream_not_yet_on_record_is_not_lost(zulip, office, start):
    bridge = start()
    zulip.inject(Fault.ERROR_PAGE, "GET users/me/subscriptions", times=4)
    zulip.say(INTAKE, "/research Tides")
    zulip.wait_until(lambda: len(zulip.realm.streams) == 2)
    zulip.say("Tides", "/cancel")
    bridge.stop()
    zulip.realm.may_create_streams = False
    start(wait=False)
    assert zulip.wait_for("Got /cancel").stream.name == "Tides · t1"
    assert office.received[-1].thread == "t1"


def test_a_home_can_move_to_another_server(office, start, open_thread, settle, tmp_path):
    bridge = start()
    open_thread()
    settle()
    bridge.stop()
    with ZulipServer() as other:
        other.realm.joined = "2026-06-01T00:00+00:00"
        moved = Running(other.settings(tmp_path), office)
        try:
            other.wait_until_listening()
            other.say(INTAKE, "/status")
            other.wait_for("Got /status")
            office.post("Carried on.", thread="t1", title="Tides")
            assert other.wait_for("Carried on.").stream.name == "Tides · t1"
            assert len(other.posts()) == 2
        finally:
            moved.stop()
