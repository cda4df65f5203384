import os

import pytest

from tests.support.review import git, ready_thread, stored


@pytest.fixture(autouse=True)
def git_config(tmp_path, monkeypatch):
    """git sees this file alone, and none of the developer's identity, hooks or signing."""
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    path = tmp_path / "gitconfig"
    path.write_text("[user]\nname = Owner\nemail = owner@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    return path


@pytest.fixture
def vault(tmp_path):
    """A repository with one commit, and work of the owner's in every state."""
    folder = tmp_path / "my vault"
    folder.mkdir()
    git(folder, "init", "--initial-branch=main")
    (folder / "diary.md").write_text("committed\n")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Begin")
    (folder / "diary.md").write_text("staged\n")
    (folder / "plans.md").write_text("staged and new\n")
    git(folder, "add", ".")
    (folder / "diary.md").write_text("unstaged\n")
    (folder / "loose.md").write_text("untracked\n")
    return folder


@pytest.fixture
def thread(vault):
    return stored(ready_thread(vault=vault))
