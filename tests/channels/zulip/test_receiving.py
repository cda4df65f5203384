import time

import pytest

from tests.support.zulip_realm import BOT, OTHER_BOT, OWNER, SECOND_OWNER, STRANGER
from tests.support.zulip_server import INTAKE, Fault


def texts(office):
    return [message.text for message in office.received]


def count(zulip, text):
    return sum(text in post for post in zulip.posts())


def test_a_message_reaches_the_supervisor_with_its_thread(zulip, office, start, open_thread):
    start()
    stream = open_thread().stream
    said = zulip.say(stream, "/conclude", topic="aside", sender=SECOND_OWNER)
    reply = zulip.wait_for("Got /conclude")
    assert [(m.thread, m.channel) for m in office.received] == [(None, "zulip"), ("t1", "zulip")]
    assert office.received[1].id == f"zulip:{said.id}"
    assert (reply.stream, reply.topic) == (stream, "aside")
    assert "#narrow" not in reply.content


def test_what_was_said_before_the_first_start_is_not_obeyed(zulip, office, start, settle):
    zulip.stream(INTAKE).subscribers.add(BOT)
    zulip.say(INTAKE, "/research Old")
    start()
    settle()
    assert office.received == []


@pytest.mark.parametrize("mention", ["@**Panel Bot** ", f"@**Old Name|{BOT}**: "])
def test_a_leading_mention_of_the_bot_is_dropped(zulip, office, start, mention):
    start()
    zulip.say(INTAKE, f"{mention}@Skeptic why?")
    zulip.wait_for("Got")
    assert texts(office) == ["@Skeptic why?"]


def test_a_stranger_s_command_is_answered_and_small_talk_is_not(zulip, office, start, settle):
    start()
    zulip.say(INTAKE, "/research Mine", sender=STRANGER)
    for small_talk in ("Nice bot", "/me waves", "@**Olga Owner** lunch?"):
        zulip.say(INTAKE, small_talk, sender=STRANGER)
    zulip.say(INTAKE, "/help", sender=OTHER_BOT)
    settle()
    assert office.received == []
    assert count(zulip, "Not run") == count(zulip, "Only moot's owners") == 1


def test_a_command_in_the_wrong_place_is_told_where_to_go(zulip, office, start, settle):
    start()
    lunch = zulip.create_stream("lunch", subscribers=(OWNER, BOT))
    zulip.say(lunch, "Soup again")
    zulip.say(lunch, "/status")
    zulip.say_directly("hello")
    settle()
    answers = [m for m in zulip.messages() if "[the intake](" in m.content]
    assert [(m.stream, m.readers) for m in answers] == [(lunch, {OWNER, BOT}), (None, {OWNER, BOT})]
    assert office.received == []


@pytest.mark.parametrize("while_down", [False, True])
def test_an_edited_command_is_answered_once_and_not_rerun(zulip, office, start, settle, while_down):
    bridge = start()
    said = zulip.say(INTAKE, "/staus")
    settle()
    if while_down:
        bridge.stop()
    zulip.edit(said, "/status")
    if while_down:
        bridge = start()
    zulip.wait_for("Edit not run")
    settle()
    bridge.stop()
    start()
    settle()
    assert texts(office) == ["/staus"]
    assert count(zulip, "Edit not run") == 1


def test_commands_sent_while_the_queue_is_dead_are_caught_up(zulip, office, start, settle):
    start()
    zulip.cut()
    zulip.expire_queues()
    for number in range(60):
        zulip.say(INTAKE, f"note {number}")
    zulip.restore()
    settle()
    assert texts(office) == [f"note {number}" for number in range(60)]


def test_the_supervisor_is_not_told_of_catching_up_before_it_is_true(zulip, office, start):
    start().stop()
    zulip.say(INTAKE, "Wait, one more thing")
    said_at = time.time()
    zulip.inject(Fault.ERROR_PAGE, "GET messages", containing="1000", times=3)
    start(wait=False)
    with office.changed:
        office.wait_until(lambda: office.heard_until >= said_at)
        assert texts(office) == ["Wait, one more thing"]


@pytest.mark.parametrize(
    "fault", [Fault.LOST_REPLY, Fault.ERROR_PAGE, Fault.RATE_LIMIT, Fault.REFUSAL]
)
def test_a_spoilt_poll_loses_nothing(zulip, office, start, settle, fault):
    start()
    zulip.inject(fault, "GET events", times=2)
    zulip.say(INTAKE, "one")
    zulip.wait_for("Got one")
    zulip.say(INTAKE, "two")
    settle()
    assert texts(office) == ["one", "two"]


def test_a_message_waits_for_a_supervisor_that_is_away(zulip, office, start, caplog):
    start()
    office.away = True
    zulip.say(INTAKE, "/status")
    # The supervisor is not needed for sending.
    office.post("Still here.")
    zulip.wait_for("Still here.")
    zulip.wait_until(lambda: "restarting" in caplog.text)
    office.away = False
    zulip.wait_for("Got /status")
    assert texts(office) == ["/status"]


def test_a_message_that_the_supervisor_cannot_take_blocks_no_other(
    zulip, office, start, monkeypatch
):
    monkeypatch.setattr("moot.channels.zulip.bridge._LONGEST_RETRY_SECONDS", 0.01)
    start()
    office.poison = "thirteen"
    zulip.say(INTAKE, "thirteen")
    zulip.say(INTAKE, "fourteen")
    zulip.wait_for("Got fourteen")
    zulip.wait_for("unlucky text")
    assert texts(office) == ["fourteen"]
