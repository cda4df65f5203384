"""Private text is posted only where nobody but the owners can read it."""

import pytest

from moot.channels.zulip.api import SetupError
from moot.channels.zulip.bridge import connect
from moot.store.messages import Progress
from tests.support.zulip_realm import BOT, NOBODY, OWNER, SECOND_OWNER, STRANGER
from tests.support.zulip_server import INTAKE, Fault

SECRET = "My diagnosis"


def copies(zulip):
    return [message for message in zulip.messages() if SECRET in message.content]


def test_a_thread_with_no_private_place_is_refused_with_the_remedy(zulip, office, start, settle):
    zulip.realm.may_create_streams = False
    start()
    zulip.say(INTAKE, "/research Tides", topic="ideas")
    refusal = zulip.wait_for("Not run")
    office.post(SECRET, thread="t1")
    settle()
    assert refusal.topic == "ideas" and "`zulip.others_may_read`" in refusal.content
    assert [(m.text, m.thread) for m in office.received[1:]] == [("/cancel", "t1")]
    assert len(zulip.posts()) == 2 and copies(zulip) == []


def test_the_config_can_allow_a_shared_topic(zulip, office, start, open_thread):
    zulip.realm.may_create_streams = False
    start(others_may_read=True)
    open_thread()
    office.post(SECRET, thread="t1")
    assert zulip.wait_for(SECRET).stream.name == INTAKE


def test_topics_in_a_shared_intake_are_refused_at_the_start(zulip, office, tmp_path):
    with pytest.raises(SetupError, match="others_may_read"):
        connect(zulip.settings(tmp_path, stream_per_thread=False), office)


@pytest.mark.parametrize(
    "change",
    [
        {"private": False},
        {"subscribers": {BOT, OWNER, STRANGER}},
        {"may_subscribe": 7},
        {"may_subscribe": {"direct_members": [STRANGER], "direct_subgroups": [NOBODY]}},
    ],
)
def test_a_stream_that_is_opened_later_gets_nothing_more_until_it_is_closed(
    zulip, office, start, open_thread, change
):
    start(progress_seconds=0.01)
    stream = open_thread(sender=SECOND_OWNER).stream
    before = dict(vars(stream))
    vars(stream).update(change)
    office.running = [Progress(thread="t1", line=SECRET)]
    office.post(f"{SECRET} one.", thread="t1")
    office.post(f"{SECRET} two.", thread="t1")
    zulip.wait_for("two.")
    assert [(m.stream, m.readers) for m in copies(zulip)] == [(None, {BOT, SECOND_OWNER})] * 2
    assert sum("others_may_read" in post for post in zulip.posts()) == 1
    office.running = []
    vars(stream).update(before)
    office.post("Back.", thread="t1")
    assert zulip.wait_for("Back.").stream is stream


def test_a_post_that_waits_out_an_outage_is_checked_again(zulip, office, start, open_thread):
    start()
    stream = open_thread().stream
    zulip.inject(Fault.LOST_REQUEST, containing=SECRET)
    office.post(SECRET, thread="t1")
    zulip.wait_until(
        lambda: zulip.exchanges[-1][:2] == ("GET", "messages") and office.values.get("zulip:letter")
    )
    stream.private = False
    assert zulip.wait_for(SECRET).stream is None


def test_what_is_private_and_of_no_thread_stays_out_of_a_shared_intake(zulip, office, start):
    start()
    office.post(SECRET, is_private=True)
    assert zulip.wait_for(SECRET).readers == {BOT, OWNER, SECOND_OWNER}
