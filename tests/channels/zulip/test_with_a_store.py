"""The bridge over the real store and supervisor."""

import threading
import time
from contextlib import contextmanager

import pytest

from moot.channels.zulip.bridge import Bridge, connect
from moot.channels.zulip.doctor import round_trip
from moot.deliberation.events import JobFailed
from moot.render.announce import warnings
from moot.render.marks import LEGEND
from moot.store import pruning
from tests.support.pdf import pdf
from tests.support.rendering import as_zulip
from tests.support.review import moot
from tests.support.rig import FACT, QUESTION, QUICK_CONFIG, Rig
from tests.support.scripted import choosing, sensible, speaker
from tests.support.search_services import Catalogue, requests_to
from tests.support.web import PageServer, article
from tests.support.zulip_realm import BOT, OWNER
from tests.support.zulip_server import INTAKE


@contextmanager
def bridged(zulip, rig):
    stop, settings = threading.Event(), zulip.settings(rig.home)
    run = Bridge(settings, rig.supervisor, rig.store, rig.panel.places).run
    bridge = threading.Thread(target=run, args=(stop,))
    bridge.start()
    try:
        zulip.wait_until_listening()
        yield
    finally:
        stop.set()
        bridge.join()


def run_until(zulip, rig, text):
    """The bot's message that holds the text, with the panel at work meanwhile."""
    give_up = time.monotonic() + 60
    while not any(text in post for post in zulip.posts()) and time.monotonic() < give_up:
        rig.run()
        time.sleep(0.02)
    return zulip.wait_for(text, timeout=0)


def test_a_thread_about_an_attached_pdf_takes_one_message_and_a_tap(zulip, home):
    rig = Rig(home)
    with bridged(zulip, rig):
        zulip.say(INTAKE, f"/research {QUESTION}\n{zulip.attach('survey.pdf', pdf([FACT]))}")
        hold = run_until(zulip, rig, "Holding for you")
        zulip.say(hold.stream, "@Skeptic sure?", topic="aside")
        zulip.say(hold.stream, "/status")
        assert run_until(zulip, rig, "You asked").topic == "aside"
        zulip.tap(hold, "🏁")
        closing = run_until(zulip, rig, "Ready for your review")
        zulip.say(INTAKE, "/status")
        overview = zulip.wait_for(": ready")
    thread = rig.store.thread(rig.store.read(lambda transaction: transaction.latest()))
    assert (thread.discussion.round, thread.brief.question) == (2, QUESTION)
    assert [s.kind for s in thread.sources if s.locator.endswith("survey.pdf")] == ["file"]
    assert closing is zulip.messages(hold.stream)[-1] and f"@**|{OWNER}**" in closing.content
    shown, _, folded = closing.content.partition("spoiler")
    assert FACT in shown and "survey.pdf" in folded
    assert warnings(thread)
    assert all(line in as_zulip(shown).text_content() for line in warnings(thread))
    assert FACT.encode() in zulip.realm.uploads[closing.links[-1].removeprefix("/user_uploads/")]
    assert "".join(zulip.posts()[: zulip.posts().index(closing.content)]).count(LEGEND) == 1
    assert overview.readers == {BOT, OWNER}

    moot("delete", thread.id, "--yes")
    assert list(rig.panel.places.attachments.iterdir()) == []


@pytest.mark.parametrize(("emoji", "sent"), [("👍", 1), ("👎", 0)])
def test_a_query_that_follows_an_attachment_leaves_only_at_the_owner_s_tap(
    zulip, home, emoji, sent
):
    searching = choosing(
        [{"action": "search", "where": "notes", "query": "harbour"}],
        [{"action": "search", "where": "web", "query": "Zorvathine dredging"}],
    )

    def script(prompt):
        return searching(prompt) if speaker(prompt) == "chooser" else sensible(prompt)

    def queries():
        return sum("Zorvathine" in request.target for request in requests_to(web, "searxng"))

    with PageServer() as web:
        Catalogue(web, "searxng", 0)
        engine = {"searxng": {"address": web.url("/searxng")}}
        lone = {"seats": ["Editor"], "models": ["smollm2-1.7b"], "actions": 4}
        rig = Rig(home, script, web=QUICK_CONFIG["web"] | engine, benches={"lone": lone})
        with bridged(zulip, rig):
            link = zulip.attach("survey.pdf", pdf([FACT]))
            zulip.say(INTAKE, f"/research {QUESTION} --bench lone\n{link}")
            asking = run_until(zulip, rig, "Zorvathine dredging")
            assert queries() == 0
            zulip.tap(asking, emoji)
            run_until(zulip, rig, "Ready for your review")
    assert queries() == sent


def test_an_attachment_that_cannot_be_read_is_said_and_an_unused_one_is_not_kept(zulip, home):
    rig = Rig(home)
    with bridged(zulip, rig):
        zulip.say(INTAKE, zulip.attach("alone.pdf", b"%PDF-1.4"))
        zulip.say(
            INTAKE, f"/research {QUESTION} --bench quick {zulip.attach('torn.pdf', b'%PDF-')}"
        )
        said = run_until(zulip, rig, "Could not read")
    assert "torn.pdf" in said.content.partition("spoiler")[0]
    assert [file.name for file in rig.panel.places.attachments.glob("*/*")] == ["torn.pdf"]


def test_the_only_links_are_those_that_were_checked(zulip, home):
    bait = "Read example.com/page or [this](https://example.org/a) at https://example.org/b."

    def script(prompt):
        reply = sensible(prompt)
        return f"{reply} {bait}" if isinstance(reply, str) else reply

    with PageServer() as web:
        rig = Rig(home, script)
        page = web.serve("/harbour", article("From example.net", f"{FACT} {bait}"))
        thread = rig.ask(
            f"How deep is it? {bait[:21]}", [page], channel="zulip", rounds=1, web=False
        )
    failing = rig.open(channel="zulip")
    (job,) = rig.store.read(lambda transaction: transaction.jobs())
    rig.dispatcher.apply(failing, JobFailed(at=rig.now, key=job.key, reason=bait))
    with bridged(zulip, rig):
        zulip.wait_for("No finished turn is lost")
    links = {link for message in zulip.messages() if message.from_bot for link in message.links}
    (report,) = zulip.realm.uploads
    assert links == {page, f"/user_uploads/{report}"}
    assert page in [check.url for check in thread.gate.links]


def test_delivered_posts_are_pruned_and_a_deleted_thread_says_so(zulip, home, monkeypatch):
    monkeypatch.setattr(pruning, "KEPT_SECONDS", -1)
    rig = Rig(home)
    thread = rig.ask(title="Zorvathine", channel="zulip", bench="quick")
    with bridged(zulip, rig):
        zulip.wait_for("Ready for your review")
        for _ in range(200):
            pruning.prune_feed(rig.store)
            if not rig.feed():
                break
            time.sleep(0.05)
        assert rig.feed() == []
        assert "stays on the Zulip server" in moot("delete", thread.id, "--yes").out
        zulip.say("Zorvathine", "/status")
        assert zulip.wait_for("has been deleted").stream is zulip.stream("Zorvathine")
    assert "Zorvathine" not in str(rig.store.recall_all(""))


def test_a_thread_that_is_deleted_during_an_outage_is_not_posted_afterwards(zulip, home):
    rig = Rig(home)
    with bridged(zulip, rig):
        zulip.cut()
        moot("delete", rig.ask(title="Zorvathine", channel="zulip", bench="quick").id, "--yes")
        zulip.restore()
        zulip.say(INTAKE, "/help")
        rig.open(title="Tides", channel="zulip")
        zulip.wait_for("Tides")
    assert "Zorvathine" not in f"{zulip.posts()} {zulip.realm.streams}"


def test_doctor_finds_a_renamed_intake(zulip, home):
    rig = Rig(home)
    connect(zulip.settings(home), rig.store)
    zulip.stream(INTAKE).name = "questions"
    assert "posted in “questions”" in round_trip(zulip.settings(home), rig.store)
    assert len(zulip.realm.streams) == 1
