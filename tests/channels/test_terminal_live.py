import io

import pytest
from rich.console import Console

from moot.channels.terminal_live import LiveView
from moot.store.messages import RunningTurn
from moot.store.presence import read_progress
from tests.support.rig import Rig

SEATS = ("Analyst", "Pragmatist", "Explorer", "Investigator")


@pytest.fixture
def shown(home):
    rig = Rig(home)
    thread = rig.open()

    def shown(texts, doing="writing", width=60, height=40):
        console = Console(file=io.StringIO(), width=width, height=height)
        turns = [RunningTurn(key=s, seat=s, doing=doing, text=text) for s, text in texts.items()]
        console.print(LiveView(console, rig.store).of(thread, "Round 1 of 2", turns))
        return [line.rstrip() for line in console.file.getvalue().splitlines()[1:]]

    return shown


def test_each_seats_words_stand_under_its_name_as_an_unchecked_draft(shown):
    assert shown(
        {"Analyst": "It is deep. [S1]\n\n## Passed\x1b[2J", "Explorer": "It is [bold]"}
    ) == [
        "  Analyst · draft, not checked",
        "  ┊ It is deep. [S1]",
        r"  ┊ ## Passed\u001b[2J",
        "  Explorer · draft, not checked",
        "  ┊ It is [bold]",
    ]


def test_a_seat_that_has_no_words_yet_gets_no_draft(shown):
    assert shown({"Analyst": ""}, "reading") == []


@pytest.mark.parametrize(("width", "height"), [(80, 24), (20, 12), (30, 5), (200, 60)])
def test_the_latest_words_fit_the_screen(shown, width, height):
    lines = shown(dict.fromkeys(SEATS, "港口 word " * 400 + "end"), width=width, height=height)
    assert len(lines) < height
    assert sum(line.endswith("end") for line in lines) == (len(SEATS) if height > 5 else 0)


def test_running_turns_reach_a_watcher_through_the_progress_file(home):
    rig = Rig(home)
    thread = rig.open(rounds=1)

    def turns():
        progress = read_progress(rig.panel.places, thread)
        return progress.turns if progress else ()

    rig.run(lambda: any(turn.most_tokens for turn in turns()))
    assert [turn.seat for turn in turns()] == ["Editor"]
