"""A note goes nowhere that would lose it, and one that is lost can be filed again."""

import shutil
from pathlib import Path
from unittest import mock

import pytest

from tests.support.review import git, moot, ready_thread, store, stored
from tests.support.rig import write_config
from tests.support.vaults import assert_filed_once


def approve(*options):
    return moot("approve", "latest", "--yes", *options)


@pytest.fixture
def note(vault, thread):
    git(vault, "switch", "--create", "side")
    approve()
    return Path(store().thread(thread.id).review.filing.path)


def test_a_note_that_a_checkout_took_is_filed_again_after_a_yes(vault, thread, note):
    text = note.read_text()
    git(vault, "switch", "main")
    assert "no longer there" in moot("show", "latest").out

    declined = moot("approve", "latest", stdin="n\n")
    assert "is gone" in declined.err and not note.exists()
    again = moot("approve", "latest", stdin="y\n")

    assert again.out.startswith(f"Filed: {note}") and note.read_text() == text
    assert_filed_once(vault, thread.id)


def test_a_deleted_note_comes_back_under_its_name(vault, thread, note):
    note.unlink()
    assert approve().out.startswith("Filed:") and assert_filed_once(vault, thread.id) == note


def test_it_is_not_filed_again_on_a_detached_head(vault, note):
    git(vault, "switch", "--detach", "main")
    assert "git switch" in approve().err and not note.exists()


def test_filing_again_is_finished_after_an_interruption(vault, thread, note):
    git(vault, "switch", "main")
    with mock.patch("moot.vault.git.Repository.commit_only", side_effect=KeyboardInterrupt):
        assert approve().status == 130
    assert approve().status == 0 and assert_filed_once(vault, thread.id) == note


def test_another_threads_note_of_the_same_name_is_not_taken_for_it(vault, thread, note):
    git(vault, "switch", "main")
    stored(ready_thread(vault=vault, id="bbb222"))
    approve()
    theirs = note.read_text()

    said = moot("approve", thread.id, "--yes").out

    assert said.startswith(f"Filed: {note.with_stem(note.stem + ' (2)')}")
    assert note.read_text() == theirs


def test_a_note_that_was_moved_is_found_and_not_doubled(home, vault):
    write_config(home, vault_folder="Research/Panel")
    stored(ready_thread())
    approve("--vault", vault)
    (note,) = vault.glob("Research/Panel/*.md")
    moved = note.rename(vault / "Depth.md")

    assert approve().out.startswith(f"Already filed: {moved}") and not note.exists()


def test_a_vault_without_a_parent_is_not_made(home, thread, tmp_path):
    typo = tmp_path / "Docments/vault"
    write_config(home, vault=str(typo))

    outcome = approve("--vault", typo)

    assert outcome.status == 1 and f"{typo.parent} does not exist" in outcome.err
    assert not typo.parent.exists() and store().thread(thread.id).state == "ready"
    assert f"{typo.parent} does not exist" in moot("doctor", "--no-web", "--json").out


@pytest.mark.parametrize("which", ["the same thread", "a new one"])
def test_a_vault_that_has_vanished_is_not_made_anew(vault, note, which):
    shutil.rmtree(vault)
    if which == "a new one":
        stored(ready_thread(vault=vault, id="bbb222"))

    assert "Mount its disk" in approve().err and not vault.exists()


def test_an_interrupted_approval_does_not_make_its_folder_anew(vault, thread):
    with mock.patch("moot.vault.filing._write_new", side_effect=KeyboardInterrupt):
        approve()
    shutil.rmtree(vault)

    assert "mounted" in approve().err and not vault.exists()
