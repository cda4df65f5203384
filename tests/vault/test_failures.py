"""An approval that the disk refuses says what to do and what is left, and can be repeated."""

import errno
import os
from pathlib import Path

import pytest

from moot.deliberation import events
from moot.dispatch.dispatcher import Dispatcher
from moot.store.database import StoreError
from tests.support.review import moot, store
from tests.support.rig import write_config
from tests.support.vaults import assert_filed_once, owners_work, write_hook


def approve(*flags):
    return moot("approve", "latest", "--yes", *flags)


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


def fill_the_store(patch, *kinds):
    apply = Dispatcher.apply

    def refuse(dispatcher, thread_id, event):
        if isinstance(event, kinds):
            raise StoreError("The disk is full, or failing.")
        return apply(dispatcher, thread_id, event)

    patch.setattr(Dispatcher, "apply", refuse)


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        (errno.EROFS, "Make it writable"),
        (errno.EACCES, "--vault"),
        (errno.ENOSPC, "Free some space"),
    ],
)
def test_a_note_that_cannot_be_written_leaves_nothing(home, vault, thread, code, remedy):
    write_config(home, vault_folder="Research/2027")
    before = owners_work(vault), sorted(vault.iterdir())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", failing(code))
        outcome = approve()

    assert (outcome.status, (owners_work(vault), sorted(vault.iterdir()))) == (1, before)
    assert remedy in outcome.err and str(vault) in outcome.err and ".partial" not in outcome.err
    assert "Nothing was left in the vault. The thread is still ready." in outcome.err
    assert f"moot approve {thread.id}" in outcome.err
    assert approve().status == 0


def test_a_vault_that_was_made_for_the_note_is_named(tmp_path, thread, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    said = approve("--vault", tmp_path / "new").err
    assert f"Nothing but the new folder {tmp_path / 'new'} was left" in said


def test_a_store_that_is_full_from_the_start_leaves_nothing(vault, thread, monkeypatch):
    fill_the_store(monkeypatch, events.ApprovalBegan)
    assert "Nothing was left in the vault. The thread is still ready." in approve().err


def test_one_full_disk_under_both_leaves_an_approval_that_can_be_finished(vault, thread):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", failing(errno.ENOSPC))
        fill_the_store(patch, events.ApprovalAbandoned)
        said = approve().err
    assert "no room for the note" in said and "Its approval is unfinished" in said
    assert approve().status == 0
    assert_filed_once(vault, thread.id)


def test_a_commit_that_the_store_could_not_record_is_named(vault, thread):
    with pytest.MonkeyPatch.context() as patch:
        fill_the_store(patch, events.Filed)
        said = approve().err
    assert f"{store().thread(thread.id).review.filing.path} is committed as" in said
    outcome = approve("--vault", vault.parent / "other")
    assert outcome.status == 0 and "--vault does not apply" in outcome.err
    assert_filed_once(vault, thread.id)


def test_a_note_that_a_failing_hook_changed_is_named(vault, thread):
    write_hook(vault, "pre-commit", 'for f in 2*.md; do echo more >> "$f"; done; exit 1')
    said = approve().err
    note = Path(store().thread(thread.id).review.filing.path)
    assert note.is_file() and f"{note} is written, but not committed. To finish" in said
