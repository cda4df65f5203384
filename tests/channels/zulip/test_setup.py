import logging

import pytest

from moot.channels.zulip.api import SetupError, UnavailableError
from moot.channels.zulip.bridge import connect
from moot.channels.zulip.doctor import round_trip
from moot.errors import MootError
from tests.support import zulip_schema
from tests.support.zulip_realm import BOT, OWNER, SECOND_OWNER
from tests.support.zulip_server import INTAKE, Fault


@pytest.fixture(params=["connect", "doctor"])
def check(request, office):
    if request.param == "doctor":
        return round_trip
    return lambda settings: connect(settings, office)


def test_the_doctor_posts_reads_back_and_tidies_up(zulip, tmp_path):
    assert "read it back" in round_trip(zulip.settings(tmp_path))
    assert ("POST", "messages") in [exchange[:2] for exchange in zulip.exchanges]
    assert zulip.posts() == []
    assert not zulip.realm.queues


def test_the_doctor_says_when_the_bot_may_not_post(zulip, tmp_path):
    zulip.inject(Fault.REFUSAL)
    with pytest.raises(MootError, match="may post in the stream “research”"):
        round_trip(zulip.settings(tmp_path))


def test_a_missing_intake_is_created_for_the_owners_alone(zulip, check, tmp_path):
    check(zulip.settings(tmp_path, intake="2024"))
    assert zulip.stream("2024").private
    assert zulip.stream("2024").subscribers == {BOT, OWNER, SECOND_OWNER}


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"zuliprc": None}, "zulip: zuliprc:"),
        ({"owners": ()}, "zulip: owners:"),
        ({"owners": (999,)}, "owner 999"),
        ({"owners": ("olga@example.org",)}, "put the user id"),
        ({"owners": (OWNER,), "intake": "absent"}, "Create that stream"),
    ],
)
def test_a_wrong_setting_is_named_with_its_remedy(zulip, check, tmp_path, changes, remedy):
    zulip.realm.emails_visible = zulip.realm.may_create_streams = False
    with pytest.raises(SetupError, match=remedy):
        check(zulip.settings(tmp_path, **changes))


@pytest.mark.parametrize("content", ["key={key}", "[api]\n{key}", "[api]\nkey={key}%", None])
def test_a_broken_zuliprc_is_reported_without_its_key(zulip, check, tmp_path, content):
    settings = zulip.settings(tmp_path)
    settings.zuliprc.unlink()
    if content:
        settings.zuliprc.write_text(content.format(key=zulip.key))
    with pytest.raises(SetupError, match="Download the bot's zuliprc") as raised:
        check(settings)
    assert zulip.key not in str(raised.value)


def test_a_server_that_is_down_or_is_not_zulip_is_named(zulip, check, tmp_path):
    zulip.inject(Fault.ERROR_PAGE, "GET server_settings")
    with pytest.raises(UnavailableError, match="does not answer as a Zulip server"):
        check(zulip.settings(tmp_path))
    zulip.cut()
    with pytest.raises(UnavailableError, match=f"{zulip.url} cannot be reached"):
        check(zulip.settings(tmp_path))


def test_the_bridge_waits_for_a_server_that_is_down_at_the_start(zulip, start):
    zulip.inject(Fault.LOST_REQUEST, "GET", times=3)
    bridge = start()
    zulip.say(INTAKE, "/help")
    zulip.wait_for("Got /help")
    assert bridge.stop() is None
    assert not zulip.realm.queues


def test_a_revoked_key_ends_the_bridge_and_is_never_logged(zulip, start, caplog):
    caplog.set_level(logging.DEBUG)
    bridge = start()
    revoked, zulip.key = zulip.key, "another"
    error = bridge.outcome.exception(20)
    assert isinstance(error, SetupError)
    assert "does not accept the account" in str(error)
    assert revoked not in caplog.text + str(error)


def test_the_api_description_catches_a_wrong_exchange(reference_data):
    success = {"result": "success", "msg": ""}
    wrong = zulip_schema.violations("POST", "messages", {"to": "1", "text": "x"}, 200, success)
    assert len(wrong) == 4
    event = {"id": 0, "type": "message", "message": {"id": "one"}}
    assert zulip_schema.violations(
        "GET", "events", {"queue_id": "q"}, 200, success | {"events": [event]}
    )
