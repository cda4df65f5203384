"""Progress messages over hours of the stand-in's clock, under each rule that Zulip may have."""

import pytest

from moot.channels.zulip.api import ZulipApi
from moot.channels.zulip.bridge import connect
from moot.channels.zulip.delivery import Delivery
from moot.channels.zulip.destinations import Destinations, Opening
from moot.channels.zulip.progress import ProgressBoard
from moot.store.messages import Progress
from tests.support.zulip_server import Fault


class Watch:
    def __init__(self, zulip, office, folder, rules):
        self.zulip, self.now, self.seen = zulip, 1.8e9, set()
        vars(zulip.realm).update(rules, clock=lambda: self.now)
        settings = zulip.settings(folder)
        organisation, journal = connect(settings, office)
        api, places = ZulipApi(settings.zuliprc), Destinations(journal, organisation, settings)
        places.open(api, Opening(thread="t1", title="Tides", asker=None))
        self._delivery = Delivery(api, journal, organisation.bot.id, *[lambda letter: None] * 2)
        self._new = lambda: ProgressBoard(api, journal, organisation, places, 10, zulip.realm.clock)
        self.restart()

    def restart(self):
        self._board = self._new()

    def wait(self, minutes, line=None):
        """Returns the progress messages that then stand."""
        for _ in range(minutes):
            self.now += 60
            self._board.take_down_aged()
            if letter := self._board.update([Progress(thread="t1", line=line)] if line else []):
                self._delivery.accept(letter)
                self._delivery.advance(letter)
            self.seen |= {message.id for message in self.zulip.messages() if message.from_bot}
        return [post for post in self.zulip.posts() if " · " in post]


@pytest.fixture
def watch(zulip, office, tmp_path):
    return lambda **rules: Watch(zulip, office, tmp_path, rules)


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"may_delete": False},
        {"delete_seconds": 120},
        {"edit_seconds": None},
        {"may_edit": False},
        {"edit_seconds": 300, "delete_seconds": 300},
    ],
    ids=str,
)
def test_a_long_turn_leaves_no_stale_message(watch, rules):
    watch = watch(**rules)
    (standing,) = watch.wait(28, "Analyst is reading")
    assert standing.endswith("Analyst is reading")
    (standing,) = watch.wait(6, "Skeptic is writing")
    assert standing.endswith("Skeptic is writing")
    assert watch.wait(1) == []
    assert len(watch.seen) <= 7


def test_by_default_nothing_at_all_is_left(watch, zulip):
    watch = watch()
    watch.wait(6, "Analyst is reading")
    watch.restart()
    watch.wait(20, "Analyst is reading")
    watch.wait(1)
    assert zulip.posts() == []


def test_a_message_that_an_outage_left_says_when_it_was_true_and_another_follows(watch):
    watch = watch()
    watch.wait(1, "Analyst is reading")
    watch.now += 3600
    left, new = watch.wait(1, "Skeptic is writing")
    assert left == "**Progress** at <time:2027-01-15T08:01:00+00:00> · Analyst is reading"
    assert "Skeptic" in new and watch.wait(1) == [left]


def test_a_deletion_that_the_server_fails_at_is_tried_again_and_holds_nothing_up(watch, zulip):
    watch = watch()
    (first,) = watch.wait(8, "Analyst is reading")
    zulip.inject(Fault.SERVER_ERROR, "DELETE messages")
    assert watch.wait(1, "Analyst is reading") == [first]
    (second,) = watch.wait(1, "Analyst is reading")
    assert second != first


def test_where_nothing_can_be_taken_back_no_second_message_is_posted(watch):
    assert len(watch(may_edit=False, may_delete=False).wait(30, "Analyst is reading")) == 1


def test_a_rule_that_changes_under_the_service_costs_no_flood(watch, zulip):
    watch = watch()
    zulip.realm.may_edit = False
    for minute in range(20):
        watch.wait(1, f"Minute {minute}")
    assert watch.wait(1) == [] and len(watch.seen) <= 4
