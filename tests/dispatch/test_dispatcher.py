"""The commands that change a plan, add a source or follow up, from the message to the store."""

import uuid

import pytest

from moot.config.panel import Panel
from moot.dispatch.dispatcher import Dispatcher
from moot.store.messages import Incoming
from tests.support.table import Table


@pytest.fixture
def dispatcher(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Dispatcher(Panel.from_options())


def stored(dispatcher, table):
    dispatcher.store.write(lambda transaction: transaction.put_thread(table.thread))
    return table.thread


def say(dispatcher, thread, text, attachments=()):
    """The reply, and the thread that was opened."""
    message = Incoming(
        id=str(uuid.uuid4()),
        channel="zulip",
        text=text,
        thread=thread and thread.id,
        attachments=tuple(map(str, attachments)),
    )
    opened = dispatcher.receive(message)
    (reply,) = [entry for entry in dispatcher.store.feed(0) if entry.reply_to == message.id]
    return reply.body, opened


def test_the_plan_is_shown_added_to_and_dropped_from(dispatcher):
    thread = stored(dispatcher, Table())
    say(dispatcher, thread, "/plan add How high are the tides?")
    assert "**Q1**" in say(dispatcher, thread, "/plan")[0]

    say(dispatcher, thread, "/plan drop q1")

    shown, _ = say(dispatcher, thread, "/plan")
    assert "How high are the tides?" in shown and "**Q1**" not in shown


def test_a_file_is_added_by_its_absolute_path(dispatcher, tmp_path):
    thread = stored(dispatcher, Table())
    (tmp_path / "tide table.md").write_text("Tides.")
    say(dispatcher, thread, "/source “tide table.md”")
    assert dispatcher.store.thread(thread.id).evidence.unread_sources == (
        str(tmp_path / "tide table.md"),
    )


@pytest.mark.parametrize(
    ("typed", "told"),
    [("absent.md", "neither a file"), (".", "a folder"), ("some prose " * 40, "cannot be read")],
)
def test_what_is_no_source_is_refused_with_the_reason(dispatcher, typed, told):
    thread = stored(dispatcher, Table())
    assert told in say(dispatcher, thread, f"/source {typed}")[0]
    assert dispatcher.store.thread(thread.id).evidence.unread_sources == ()


@pytest.mark.parametrize("typed", ["/source absent.md", "/plan", "/followup and then?"])
def test_in_the_intake_they_are_told_where_to_go(dispatcher, typed):
    reply, opened = say(dispatcher, None, typed)
    assert "own stream" in reply and opened is None


@pytest.mark.parametrize(("flag", "bench"), [("", "test"), (" —bench quick", "quick")])
def test_a_follow_up_keeps_the_seats_unless_a_bench_is_named(dispatcher, flag, bench):
    earlier = stored(dispatcher, Table(tuning={"solo": True}).run())
    _, opened = say(dispatcher, earlier, f"/followup and at low tide?{flag}")
    assert (opened.brief.parent.id, opened.bench.name) == (earlier.id, bench)
    assert opened.brief.question == "and at low tide?"
    assert dispatcher.store.thread(earlier.id) == earlier


def test_a_thread_without_a_conclusion_is_not_followed_up(dispatcher):
    reply, opened = say(dispatcher, stored(dispatcher, Table()), "/followup and then?")
    assert "no finished conclusion" in reply and opened is None


def test_a_thread_needs_no_title_and_no_hold_and_takes_an_attachment(dispatcher, tmp_path):
    (lease := tmp_path / "lease.md").write_text("Two months.")
    _, opened = say(dispatcher, None, "/research How much notice? --no-hold", [lease])
    brief = opened.brief
    assert (brief.title, brief.hold, brief.sources) == ("How much notice?", False, (str(lease),))


def test_an_attachment_in_a_thread_is_a_source_unless_its_command_is_mistyped(dispatcher, tmp_path):
    thread, lease = stored(dispatcher, Table()), tmp_path / "lease.md"
    assert "file was not added" in say(dispatcher, thread, "/sorce", [lease])[0]
    assert "was not read" in say(dispatcher, None, "", [lease])[0]
    assert dispatcher.store.thread(thread.id).evidence.unread_sources == ()
    assert "being read" in say(dispatcher, thread, "", [lease])[0]
    assert dispatcher.store.thread(thread.id).evidence.unread_sources == (str(lease),)


def test_a_plain_question_on_a_concluded_thread_is_pointed_to_a_follow_up(dispatcher):
    thread = stored(dispatcher, Table().run())
    assert "`/followup And at low tide?`" in say(dispatcher, thread, "And at low tide?")[0]


def test_in_the_intake_only_the_list_of_threads_is_private(dispatcher):
    for typed in ("/help", "/research Why?", "/status"):
        say(dispatcher, None, typed)
    replies = [entry.is_private for entry in dispatcher.store.feed(0) if entry.reply_to]
    assert replies == [False, False, True]
