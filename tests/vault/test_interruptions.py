from pathlib import Path
from signal import SIGINT, SIGKILL

import pytest

from tests.support.review import PROCESSES, Child, git, moot, ready_thread, store, stored
from tests.support.vaults import (
    approve_as_a_terminal_would,
    approve_together,
    approve_until,
    assert_filed_once,
    owners_work,
    write_hook,
)

STEPS = {
    "storing the intent": ("subprocess.Popen", "GIT_COMMITTER_IDENT"),
    "writing the text": ("open", ".partial"),
    "naming the file": ("os.link", ".partial"),
    "tidying up": ("os.remove", ".partial"),
    "staging": ("subprocess.Popen", "'add'"),
    "committing": ("subprocess.Popen", "'commit'"),
    "storing the commit": ("subprocess.Popen", "'rev-list'"),
    "writing the run directory": ("open", "runs/.lock"),
}


def approve_again():
    return moot("approve", "latest", "--yes")


@pytest.mark.parametrize("signal", [SIGKILL, SIGINT], ids=["killed", "Ctrl-C"])
@pytest.mark.parametrize("step", STEPS)
def test_an_approval_stopped_before_any_step_ends_as_one_file_and_one_commit(
    vault, thread, step, signal
):
    before = owners_work(vault)

    stopped = Child(approve_until, *STEPS[step], signal).result()

    if signal == SIGKILL:
        assert stopped is None
    else:
        assert stopped.status == 130
        assert f"To finish, run: moot approve {thread.id}" in stopped.err
    assert approve_again().status == 0
    assert_filed_once(vault, thread.id)
    assert owners_work(vault) == before


@pytest.mark.parametrize("hook", ["pre-commit", "post-commit"])
@pytest.mark.parametrize("victim", ["-$APPROVING_PROCESS", "$APPROVING_PROCESS"])
def test_ctrl_c_while_git_runs_leaves_no_lock(vault, thread, hook, victim):
    before = owners_work(vault)
    until_git_ends = "while kill -0 $PPID 2>/dev/null; do sleep 0.05; done"
    path = write_hook(vault, hook, f"kill -INT {victim}; {until_git_ends}")

    assert Child(approve_as_a_terminal_would).result().status == 130

    path.unlink()
    assert approve_again().status == 0
    assert_filed_once(vault, thread.id)
    assert owners_work(vault) == before


def test_when_git_itself_is_killed_its_lock_is_named_and_the_approval_goes_on(vault, thread):
    before = owners_work(vault)
    hook = write_hook(vault, "pre-commit", "kill -KILL -$APPROVING_PROCESS")
    assert Child(approve_as_a_terminal_would).result() is None
    hook.unlink()

    assert str(vault / ".git" / "index.lock") in approve_again().err
    (vault / ".git" / "index.lock").unlink()

    assert approve_again().status == 0
    assert_filed_once(vault, thread.id)
    assert owners_work(vault) == before


def test_a_kill_while_the_vault_is_made_still_gives_a_repository(home):
    thread = stored(ready_thread(vault=home / "vault"))
    assert Child(approve_until, "subprocess.Popen", "'init'", SIGKILL).result() is None

    approve_again()

    assert_filed_once(home / "vault", thread.id, commits=1)


def test_an_unfinished_approval_is_shown_and_cannot_be_rejected(vault, thread):
    Child(approve_until, *STEPS["staging"], SIGKILL).result()

    assert "unfinished" in moot("show", "latest").out
    assert moot("reject", "latest").status == 1


def test_a_file_that_took_the_name_meanwhile_is_kept(vault, thread):
    Child(approve_until, *STEPS["naming the file"], SIGKILL).result()
    taken = Path(store().thread(thread.id).review.filing.path)
    taken.write_text("mine")

    assert "never overwrites" in approve_again().err
    assert approve_again().status == 0

    assert taken.read_text() == "mine"
    assert git(vault, "show", "--name-only", "--format=") == f"{taken.stem} (2).md"


def at_once(*thread_ids):
    barrier = PROCESSES.Barrier(len(thread_ids))
    children = [Child(approve_together, barrier, thread_id) for thread_id in thread_ids]
    return [child.result().status for child in children]


def test_two_approvals_of_one_thread_at_once_file_it_once(vault, thread):
    assert at_once(thread.id, thread.id) == [0, 0]
    assert_filed_once(vault, thread.id)


def test_two_threads_with_one_title_approved_at_once_get_a_file_and_a_commit_each(vault, thread):
    twin = stored(ready_thread(vault=vault, id="7w1n00"))

    assert at_once(thread.id, twin.id) == [0, 0]

    for filing in (store().thread(each.id).review.filing for each in (thread, twin)):
        assert Path(filing.path).read_text() == filing.text
        changed = git(vault, "show", "--name-only", "--format=", filing.commit)
        assert changed == Path(filing.path).name
