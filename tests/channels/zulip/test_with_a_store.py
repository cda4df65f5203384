"""The bridge over the real store and supervisor."""

import threading
import time
from contextlib import contextmanager

from moot.channels.zulip.bridge import Bridge, connect
from moot.channels.zulip.doctor import round_trip
from moot.deliberation.events import JobFailed
from moot.store import pruning
from tests.support.review import moot
from tests.support.rig import FACT, Rig
from tests.support.scripted import is_grading, sensible
from tests.support.web import PageServer, article
from tests.support.zulip_server import INTAKE


@contextmanager
def bridged(zulip, rig):
    stop, settings = threading.Event(), zulip.settings(rig.home)
    bridge = threading.Thread(target=Bridge(settings, rig.supervisor, rig.store).run, args=(stop,))
    bridge.start()
    try:
        zulip.wait_until_listening()
        yield
    finally:
        stop.set()
        bridge.join()


def test_the_only_links_are_those_that_were_checked(zulip, home):
    bait = "Read example.com/page or [this](https://example.org/a) at https://example.org/b."

    def script(prompt):
        return sensible(prompt) if is_grading(prompt) else f"{FACT} [S1] {bait}"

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
    assert links == {page} and page in [check.url for check in thread.gate.links]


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
