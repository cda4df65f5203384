from datetime import date
from pathlib import Path

import pytest

from moot.deliberation.closing import Review, Verdict
from moot.deliberation.review import revision
from tests.support.review import blocked, git, moot, ready_thread, store, stored
from tests.support.rig import FACT, write_config
from tests.support.vaults import assert_filed_once, owners_work, write_hook

NO_IDENTITY = "[user]\nuseConfigOnly = true\n"


def approve(*options):
    return moot("approve", "latest", "--yes", *options)


def note_name(suffix=""):
    return f"{date.today()} Harbour depth{suffix}.md"


def test_approval_commits_one_file_and_leaves_the_owners_work_alone(vault, thread, tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    git(vault, "remote", "add", "origin", str(tmp_path / "remote.git"))
    before = owners_work(vault)

    outcome = approve()

    note = assert_filed_once(vault, thread.id)
    assert (outcome.status, note.name) == (0, note_name())
    assert str(note) in outcome.out
    assert FACT in note.read_text()
    assert owners_work(vault) == before
    assert git(tmp_path / "remote.git", "for-each-ref") == ""


def test_approving_twice_files_once_and_keeps_the_owners_edit(vault, thread):
    approve()
    (vault / note_name()).write_text("my own words")

    again = approve()

    assert (again.status, again.out.split(":")[0]) == (0, "Already filed")
    assert [path.read_text() for path in vault.glob("20*")] == ["my own words"]
    assert git(vault, "rev-list", "--count", "HEAD") == "2"


def test_an_unborn_branch_gets_its_first_commit_without_what_is_staged(tmp_path):
    vault = tmp_path / "fresh"
    git(tmp_path, "init", "fresh")
    (vault / "staged.md").write_text("mine")
    git(vault, "add", ".")
    thread = stored(ready_thread(vault=vault))

    approve()

    assert_filed_once(vault, thread.id, commits=1)
    assert git(vault, "status", "--porcelain") == "A  staged.md"


@pytest.mark.parametrize("exists", [True, False])
def test_a_folder_inside_a_repository_is_committed_to_that_repository(vault, thread, exists):
    (vault / ("notes/work" if exists else "notes")).mkdir(parents=True)

    approve("--vault", vault / "notes" / "work")

    assert assert_filed_once(vault, thread.id).parent == vault / "notes" / "work"
    assert not list((vault / "notes").rglob(".git"))


def test_the_configured_folder_takes_the_note(home, vault, thread):
    write_config(home, vault_folder="Research/Panel")
    approve()
    assert assert_filed_once(vault, thread.id).parent == vault / "Research" / "Panel"


def test_a_plain_folder_gets_the_file_and_a_notice(tmp_path, thread):
    (folder := tmp_path / "plain").mkdir()

    outcome = approve("--vault", folder)

    assert outcome.status == 0
    assert "not a git repository" in outcome.out
    assert [path.name for path in folder.iterdir()] == [note_name()]
    assert store().thread(thread.id).state == "filed"


def test_an_ignored_note_is_written_and_not_committed(vault, thread, git_config):
    (vault / ".gitignore").write_text("private/\n")
    git_config.write_text(NO_IDENTITY)
    before = owners_work(vault)

    outcome = approve("--vault", vault / "private")

    assert (outcome.status, owners_work(vault)) == (0, before)
    assert "git ignores it" in outcome.out
    assert (vault / "private" / note_name()).is_file()
    assert git(vault, "rev-list", "--count", "HEAD") == "1"


def test_the_default_vault_is_made_on_first_use_even_without_a_git_identity(home, git_config):
    git_config.write_text(NO_IDENTITY)
    thread = stored(ready_thread(vault=home / "vault"))

    assert approve().status == 0

    assert_filed_once(home / "vault", thread.id, commits=1)
    assert git(home / "vault", "log", "--format=%an") == "moot"


def test_no_name_is_reused_that_the_folder_the_index_or_the_last_commit_has(vault, thread):
    (vault / note_name().upper()).write_text("mine")
    (vault / note_name(" (2)")).symlink_to(vault / "nowhere")
    for suffix in (" (3)", " (4)"):
        (vault / note_name(suffix)).write_text("only in git")
        git(vault, "add", note_name(suffix))
    git(vault, "commit", "-m", "Mine", note_name(" (4)"))
    git(vault, "rm", note_name(" (4)"))
    (vault / note_name(" (3)")).unlink()
    before = owners_work(vault)

    approve()

    assert git(vault, "show", "--name-only", "--format=") == note_name(" (5)")
    assert owners_work(vault) == before
    assert (vault / note_name().upper()).read_text() == "mine"


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("../x", "x"),
        ("*", "Untitled"),
        ("CON", "CON"),
        ("🚢🚢", "Untitled"),
        ("x" * 300, "x" * 120),
        ("港" * 300, "港" * 40),
        ("बंदरगाह कितना गहरा है?", "बंदरगाह कितना गहरा है"),
        (':(glob)[[a|b]] #c \\ "d".', "(glob) a b c d"),
        ("--amend", "--amend"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_any_title_gives_one_portable_file_in_the_vault(vault, title, name):
    thread = stored(ready_thread(title, vault))
    before = owners_work(vault)

    approve()

    assert assert_filed_once(vault, thread.id) == vault / f"{date.today()} {name}.md"
    assert owners_work(vault) == before


def test_a_blocked_draft_needs_an_override_whose_reason_is_in_the_note(vault, thread):
    stored(blocked(thread))

    assert [approve().status, approve("--override", "  ").status] == [3, 3]
    assert "is missing (404)" in approve().err
    assert not list(vault.glob("20*"))
    assert approve("--override", "I saved a copy \udcff").status == 0

    text = assert_filed_once(vault, thread.id).read_text()
    assert "I saved a copy" in text
    assert "is missing (404)" in text
    assert 'gate: "overridden"' in text


def test_an_override_that_was_not_needed_is_not_written(vault, thread):
    approve("--override", "just in case")
    assert "just in case" not in assert_filed_once(vault, thread.id).read_text()


def test_a_draft_that_changes_while_the_owner_reads_it_is_not_filed(vault, thread, monkeypatch):
    def answer_after_a_verdict_in_chat(question, otherwise):
        verdict = Verdict(claim=FACT, accepted=False, reason="", seats=("Analyst",))
        stored(thread.model_copy(update={"review": Review(verdicts=(verdict,))}))

    monkeypatch.setattr("moot.cli.options.confirm", answer_after_a_verdict_in_chat)

    outcome = moot("approve", "latest")

    assert outcome.status == 1
    assert "changed after it was shown" in outcome.err
    assert not list(vault.glob("20*"))


def test_a_script_can_name_the_revision_that_it_was_shown(vault, thread):
    assert approve("--revision", "00000000").status == 1
    assert revision(thread) in moot("show", "latest").out
    assert approve("--revision", revision(thread)).status == 0


def lock_the_index(vault, git_config):
    (vault / ".git" / "index.lock").touch()
    return (vault / ".git" / "index.lock").unlink


def begin_a_merge(vault, git_config):
    tree = git(vault, "rev-parse", "HEAD^{tree}")
    other = git(vault, "commit-tree", "-p", "HEAD", "-m", "Other", tree)
    git(vault, "stash")
    git(vault, "merge", "--no-ff", "--no-commit", other)
    return lambda: git(vault, "merge", "--abort")


def detach_the_head(vault, git_config):
    git(vault, "checkout", "--detach")
    return lambda: git(vault, "switch", "main")


def add_a_failing_hook(vault, git_config):
    return write_hook(vault, "pre-commit", "echo lines are too long >&2; exit 1").unlink


def forget_the_identity(vault, git_config):
    identity = git_config.read_text()
    git_config.write_text(NO_IDENTITY)
    return lambda: git_config.write_text(identity)


@pytest.mark.parametrize(
    ("obstruct", "message"),
    [
        (lock_the_index, "index is locked"),
        (begin_a_merge, "A merge is in progress"),
        (detach_the_head, "git switch"),
        (add_a_failing_hook, "lines are too long"),
        (forget_the_identity, "user.email"),
    ],
)
def test_what_stops_a_commit_is_named_and_leaves_no_trace(
    vault, thread, git_config, obstruct, message
):
    mend = obstruct(vault, git_config)
    before = owners_work(vault)

    outcome = approve()

    assert (outcome.status, owners_work(vault)) == (1, before)
    assert message in outcome.err
    assert store().thread(thread.id).review.filing is None
    mend()
    assert approve().status == 0
    assert_filed_once(vault, thread.id)


def test_a_hook_can_use_wildcards_and_reformat_the_note(vault, thread):
    write_hook(
        vault,
        "pre-commit",
        'note=$(git diff --cached --name-only -- "*.md") && [ -n "$note" ] || exit 1\n'
        '[ "$(tail -n 1 "$note")" = formatted ] || { echo formatted >> "$note"; exit 1; }',
    )

    assert [approve().status, approve().status] == [1, 0]

    assert git(vault, "show", f"HEAD:{note_name()}").endswith("formatted")
    assert git(vault, "show", "--name-only", "--format=") == note_name()


def test_a_vault_that_is_a_file_or_a_machine_without_git_gets_one_message(
    vault, thread, monkeypatch
):
    assert "is a file" in approve("--vault", vault / "diary.md").err
    monkeypatch.setenv("PATH", str(Path(vault, "no programs")))
    outcome = approve()
    assert outcome.status == 1
    assert "git is not installed" in outcome.err


def test_rejection_writes_nothing_and_is_final(vault, thread):
    before = owners_work(vault)

    outcomes = [moot("reject", "latest", "--reason", "Off topic \udcff"), moot("reject", "latest")]

    assert [outcome.status for outcome in outcomes] == [0, 0]
    assert store().thread(thread.id).reason.startswith("Off topic")
    assert approve().status == 1
    assert owners_work(vault) == before
    assert git(vault, "rev-list", "--count", "HEAD") == "1"


def test_a_filed_thread_cannot_be_rejected(vault, thread):
    approve()
    assert moot("reject", "latest").status == 1
    assert_filed_once(vault, thread.id)
