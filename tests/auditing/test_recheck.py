import json
import shutil
from pathlib import Path

import pytest

from moot.auditing.schedule import is_due, recheck_and_tell
from moot.deliberation.review import revision
from moot.vault.filing import file_note
from tests.support.review import moot
from tests.support.rig import FACT, Rig, write_config
from tests.support.web import LOOPBACK, Page, article

REWORDED = "At Port Alder, the harbour is 14 metres deep today."
CHANGED = FACT.replace("14", "11")


@pytest.fixture
def rig(home, server):
    return Rig(home, checker={}, recheck_days=7)


@pytest.fixture
def filed(rig, server):
    thread = rig.ask(sources=[server.serve("/port", article("Port", FACT))], bench="quick")
    return file_note(rig.panel, thread.id, revision(thread), rig.panel.vault, None)


def rechecked(*options):
    outcome = moot("recheck", "--json", *options)
    return outcome.status, [(r["verdict"], r["was"], r["now"]) for r in json.loads(outcome.out)]


@pytest.mark.parametrize(
    ("page", "status", "verdict", "now"),
    [
        (article("Port", "New menu.", FACT.replace(" is ", "  <b>is</b> ")), 0, "holds", FACT),
        (article("Port", "Gulls nest here.", REWORDED), 0, "reworded", REWORDED),
        (article("Port", "Gulls nest here.", CHANGED), 3, "unsupported", CHANGED),
        (Page(status=403), 0, "unread", ""),
        (Page(status=404), 3, "unread", ""),
    ],
    ids=["same", "reworded", "changed figure", "refused", "gone"],
)
def test_each_kind_of_change_is_told_apart(filed, server, page, status, verdict, now):
    note = Path(filed.review.filing.path)
    before = note.read_bytes(), note.stat().st_mtime_ns
    server.serve("/port", page)

    assert rechecked() == (status, [(verdict, FACT, now)])
    assert (note.read_bytes(), note.stat().st_mtime_ns) == before


def test_the_old_and_the_new_words_are_printed(filed, server):
    server.serve("/port", article("Port", CHANGED))
    printed = moot("recheck", filed.id[:4]).out
    assert all(line in printed for line in (f"was: “{FACT}”", f"now: “{CHANGED}”", "11, not 14"))


def test_a_new_sign_before_a_figure_is_a_change(filed, server):
    server.serve("/port", article("Port", FACT.replace("14", "&lt;14")))
    _, [(verdict, _, now)] = rechecked()
    assert verdict != "holds" and "<14" in now


def test_a_damaged_note_is_named_and_the_others_are_rechecked(filed, rig):
    (rig.panel.vault / "z.md").write_bytes(b"---\nmoot_thread: abc\n---\n" + b"\0\1\2" * 900)
    whole, damaged = json.loads(moot("recheck", "--json").out)
    assert (whole["verdict"], damaged["verdict"]) == ("holds", "unread")
    assert "z.md" in damaged["reason"]


def test_a_note_is_found_after_it_was_moved(filed, rig):
    moved = rig.panel.vault / "Ports" / "Alder.md"
    moved.parent.mkdir()
    Path(filed.review.filing.path).rename(moved)
    (row,) = json.loads(moot("recheck", "--json").out)
    assert (row["thread"], row["note"], row["claim"]) == (filed.id, str(moved), FACT)


def test_a_note_outlives_its_thread(filed, rig, server, tmp_path, monkeypatch):
    vault = shutil.copytree(rig.panel.vault, tmp_path / "copy")
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "other"))
    write_config(tmp_path / "other", checker={})
    options = ("--vault", str(vault), "--allow-host", LOOPBACK)
    assert rechecked(*options) == (0, [("holds", FACT, FACT)])
    server.serve("/port", article("Port", CHANGED))
    assert rechecked(*options) == (3, [("unsupported", FACT, CHANGED)])


def test_another_vault_has_none_of_them(filed, tmp_path):
    (tmp_path / "empty").mkdir()
    assert rechecked("--vault", str(tmp_path / "empty")) == (0, [])
    assert moot("recheck", "--vault", str(tmp_path / "absent")).status == 2


def test_a_thread_that_is_not_filed_is_refused(rig):
    outcome = moot("recheck", rig.ask(bench="quick").id)
    assert outcome.status == 2 and "not filed" in outcome.err


def test_the_schedule_tells_of_each_change_once_and_of_nothing_else(filed, rig, server):
    def told(page):
        server.serve("/port", page)
        known = len(rig.feed())
        recheck_and_tell(rig.panel, rig.store, lambda: rig.now)
        return [(entry.channel, entry.mention, entry.body) for entry in rig.feed()[known:]]

    assert is_due(rig.panel, rig.store, rig.now)
    assert told(article("Port", FACT)) == told(Page(status=503)) == []
    ((channel, mentions, body),) = told(article("Port", CHANGED))
    assert (channel, mentions) == ("zulip", True) and FACT in body and CHANGED in body
    assert told(Page(status=403)) == told(article("Port", CHANGED)) == []
    assert "Holds again" in told(article("Port", FACT))[0][2]
    due = [is_due(rig.panel, rig.store, rig.now + days * 86400) for days in (6, 8)]
    assert due == [False, True]
