import math

import pytest

from moot.store.messages import Progress
from tests.support.zulip_realm import BOT, OWNER, SECOND_OWNER, STRANGER
from tests.support.zulip_server import INTAKE, Fault


def bodies(zulip, stream=None):
    return [post.partition("\n\n")[2] for post in zulip.posts(stream)]


def test_a_thread_gets_a_private_stream_and_the_reply_links_to_it(zulip, start, open_thread):
    start()
    stream = open_thread(topic="ideas").stream
    assert (stream.name, stream.private) == ("Tides · t1", True)
    assert stream.subscribers == {BOT, OWNER, SECOND_OWNER}
    reply = zulip.wait_for("Got /research")
    assert (reply.stream.name, reply.topic) == (INTAKE, "ideas")
    assert f"({zulip.url}/#narrow/stream/{stream.id}/topic/discussion)" in reply.content


@pytest.mark.parametrize("use_streams", [True, False])
def test_awkward_and_repeated_titles_get_destinations_of_their_own(
    zulip, start, open_thread, use_streams
):
    zulip.close_intake()
    start(stream_per_thread=use_streams)
    titles = ["🌊 Tides", "🌊 Tides", "x" * 200, "2024", "a\tb\x07 @**all** [c]", "**"]
    firsts = [open_thread(title) for title in titles]
    assert [first.stream.name if use_streams else first.topic for first in firsts] == [
        "🌊 Tides · t1",
        "🌊 Tides · t2",
        "x" * 54 + "… · t3",
        "2024 · t4",
        "a b @ all c · t5",
        "Thread · t6",
    ]


@pytest.mark.parametrize("private", [False, True])
def test_someone_else_s_stream_of_the_same_name_is_left_alone(zulip, start, open_thread, private):
    theirs = zulip.create_stream("TIDES · t1", private=private, subscribers=[STRANGER])
    start()
    assert open_thread().stream.name == "Tides · t1 (2)"
    assert theirs.subscribers == {STRANGER}


def test_a_bot_that_may_not_create_streams_uses_a_topic(zulip, office, start, open_thread):
    zulip.realm.may_create_streams = False
    zulip.close_intake()
    start()
    first = open_thread()
    assert (first.stream.name, first.topic) == (INTAKE, "Tides · t1")
    assert "/topic/Tides.20.C2.B7.20t1)" in zulip.wait_for("Got /research").content
    zulip.say(INTAKE, "/claims", topic=f"✔ {first.topic}")
    assert zulip.wait_for("Got /claims").topic == f"✔ {first.topic}"
    assert office.received[-1].thread == "t1"


def test_renamed_streams_keep_working(zulip, office, start, open_thread):
    bridge = start()
    stream = open_thread().stream
    bridge.stop()
    stream.name, zulip.stream(INTAKE).name = "Moon", "questions"
    start()
    zulip.say("Moon", "/status")
    zulip.say("questions", "/help")
    zulip.wait_for("Got /help")
    assert [message.thread for message in office.received] == [None, "t1", None]
    assert len(zulip.realm.streams) == 2


def test_a_lost_reply_to_creating_a_stream_makes_no_second_one(zulip, start, open_thread):
    start()
    zulip.inject(Fault.LOST_REPLY, "POST users/me/subscriptions")
    open_thread()
    assert [stream.name for stream in zulip.realm.streams] == [INTAKE, "Tides · t1"]


@pytest.mark.parametrize("fault", [fault for fault in Fault if fault is not Fault.REFUSAL])
def test_a_spoilt_post_lands_once_and_in_order(zulip, office, start, fault):
    start()
    office.post("same")
    zulip.wait_for("same")
    zulip.inject(fault)
    office.post("same")
    office.post("for the terminal", channel="terminal")
    office.post("last")
    zulip.wait_for("last")
    assert bodies(zulip) == ["same", "same", "last"]


def test_a_long_post_is_split_and_never_cut(zulip, office, start):
    zulip.realm.message_length = 600
    start()
    sentences = [f"Sentence number {number} is here." for number in range(100)]
    zulip.inject(Fault.LOST_REPLY, containing="(2/")
    office.post(" ".join(sentences), heading="Analyst · round 1")
    zulip.wait_for(sentences[-1])
    assert " ".join(bodies(zulip)) == " ".join(sentences)
    assert all(post.startswith("**Analyst · round 1** (") for post in zulip.posts())


def test_only_the_asker_is_mentioned_and_only_when_needed(zulip, office, start, open_thread):
    start()
    open_thread(sender=SECOND_OWNER)
    office.post("Hello @**all** and @**Olga Owner**", thread="t1")
    held = office.post("The panel waits.", thread="t1", mention=True)
    office.wait_until(lambda: office.deliveries)
    assert office.deliveries == [held.seq]
    assert [post for post in zulip.posts() if "@**" in post] == [
        f"**moot** @**|{SECOND_OWNER}**\n\nThe panel waits."
    ]


def test_a_delivery_is_reported_when_the_supervisor_is_back(zulip, office, start):
    bridge = start()
    office.away = True
    held = [office.post("Held.", mention=True).seq, office.post("Asked.", receipt="clock").seq]
    office.post("Later.")
    zulip.wait_for("Later.")
    bridge.stop()
    office.away = False
    start()
    office.wait_until(lambda: office.deliveries == held)


def test_a_post_that_cannot_be_rendered_is_sent_as_code(zulip, office, start):
    start()
    zulip.inject(Fault.REFUSAL)
    office.post("*knotty*")
    assert zulip.wait_for("knotty").content == "**moot**\n\n~~~~text\n*knotty*\n~~~~"


def test_posts_refused_for_good_are_reported_and_block_nothing(zulip, office, start, open_thread):
    start()
    open_thread()
    zulip.inject(Fault.REFUSAL, containing="Lost", times=math.inf)
    office.post("Lost one.", thread="t1")
    office.post("Lost two.", thread="t1")
    held = office.post("Lost hold.", thread="t1", mention=True)
    open_thread("Next")
    office.wait_until(lambda: office.deliveries == [held.seq])
    reports = [post for post in zulip.posts(INTAKE) if "moot show t1" in post]
    assert [f"@**|{OWNER}**" in report for report in reports] == [False, True]
    assert not any("Lost" in post for post in zulip.posts())


def test_a_post_that_always_breaks_the_server_blocks_nothing(zulip, office, start, monkeypatch):
    monkeypatch.setattr("moot.channels.zulip.delivery._SETTLING_SECONDS", 0)
    monkeypatch.setattr("moot.channels.zulip.bridge._LONGEST_RETRY_SECONDS", 0.01)
    start()
    zulip.inject(Fault.SERVER_ERROR, containing="cursed", times=math.inf)
    zulip.inject(Fault.ERROR_PAGE, containing="patient", times=20)
    office.post("cursed")
    office.post("patient")
    zulip.wait_for("patient")
    assert bodies(zulip) == ["patient"]


def test_a_backlog_leaves_room_in_the_rate_limit_for_a_reply(zulip, office, start):
    start()
    zulip.realm.heartbeat, zulip.rate_limit = 60, (60, 3600)
    for number in range(100):
        office.post(f"post {number}.")
    zulip.wait_for("post 15.")
    zulip.say(INTAKE, "/research Tides")
    zulip.wait_for("Got /research")
    backlog = [body for body in bodies(zulip) if body.startswith("post")]
    assert backlog == [f"post {number}." for number in range(len(backlog))]
    assert len(backlog) < 60
    assert 429 not in [status for *_, status, _ in zulip.exchanges]


def test_a_reply_overtakes_a_post_that_is_rate_limited(zulip, office, start):
    start()
    zulip.inject(Fault.RATE_LIMIT, containing="slow", times=math.inf)
    office.post("slow")
    zulip.wait_until(lambda: 429 in [status for *_, status, _ in zulip.exchanges])
    zulip.say(INTAKE, "/status")
    zulip.wait_for("Got /status")
    assert bodies(zulip) == ["Got /status."]


def test_progress_is_one_message_edited_in_place(zulip, office, start, open_thread):
    bridge = start(progress_seconds=0.01)
    open_thread()
    office.running = [Progress(thread="t1", line="Analyst is writing")]
    shown = zulip.wait_for("Analyst is writing")
    bridge.stop()
    office.running = [Progress(thread="t1", line="Skeptic"), Progress(thread="t9", line="Terminal")]
    start(progress_seconds=0.01)
    assert zulip.wait_for("Skeptic") is shown
    office.running = []
    zulip.wait_until(lambda: not any("Progress" in post for post in zulip.posts()))
    assert shown.edits == 1


def test_progress_is_taken_down_in_time_even_while_the_supervisor_is_away(
    zulip, office, start, open_thread
):
    start(progress_seconds=0.01)
    open_thread()
    office.running = [Progress(thread="t1", line="Analyst is writing")]
    shown = zulip.wait_for("Analyst is writing")
    office.wait_until(lambda: office.values.get("zulip:progress-at:t1"))
    office.away = True
    office.remember({"zulip:progress-at:t1": str(int(shown.time) - 500)})
    zulip.wait_until(lambda: shown not in zulip.messages())
