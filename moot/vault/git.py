"""Committing one file, and leaving the owner's other work as it is."""

import os
import subprocess
from pathlib import Path

from moot.errors import MootError

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
# Inside a git hook these point at some other repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Repository:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def exists(self) -> bool:
        result = self._run("rev-parse", "--is-inside-work-tree")
        if result.returncode and "not a git repository" not in result.stderr:
            raise MootError(f"git cannot use {self._folder}: {result.stderr.strip()}")
        return result.stdout.strip() == "true"

    def create(self) -> None:
        self._must("init", "--quiet")

    def ignores(self, path: Path) -> bool:
        return self._run("check-ignore", "--quiet", "--", str(path), literal=False).returncode == 0

    def has_identity(self) -> bool:
        return all(
            self._run("var", f"GIT_{who}_IDENT").returncode == 0 for who in ("AUTHOR", "COMMITTER")
        )

    def require_ready(self) -> None:
        """Raises, before anything is written, for what would stop a commit."""
        directory = Path(self._must("rev-parse", "--absolute-git-dir"))
        for marker, operation in _UNDER_WAY.items():
            if (directory / marker).exists():
                raise MootError(
                    f"A {operation} is in progress in {self._folder}. Finish or abort it, and "
                    "approve again."
                )
        if (lock := directory / "index.lock").exists():
            raise MootError(
                f"The git index is locked by {lock}. If no other git command is running, delete "
                "that file. Then approve again."
            )
        if not self.has_identity():
            raise MootError(
                "git does not know who you are. Run `git config --global user.name NAME` and "
                "`git config --global user.email ADDRESS`, and approve again."
            )

    def commit_of(self, path: Path) -> str | None:
        """The commit that last touched a file, if HEAD has the file."""
        if not self._run("ls-tree", "HEAD", "--", str(path)).stdout:
            return None
        return self._must("log", "-1", "--format=%H", "--", str(path))

    def commit_only(self, path: Path, message: str) -> None:
        self._must("add", "--", str(path))
        self._must("commit", "--quiet", "--only", "--message", message, "--", str(path))

    def unstage(self, path: Path) -> None:
        self._run("rm", "--cached", "--force", "--quiet", "--ignore-unmatch", "--", str(path))

    def _must(self, *arguments: str) -> str:
        result = self._run(*arguments)
        if result.returncode:
            said = (result.stderr + result.stdout).strip() or "a hook may have refused it"
            raise MootError(f"`git {arguments[0]}` failed in {self._folder}: {said}")
        return result.stdout.strip()

    def _run(self, *arguments: str, literal: bool = True) -> subprocess.CompletedProcess[str]:
        environment = {k: v for k, v in os.environ.items() if k not in _REDIRECTS}
        environment |= {"LANGUAGE": "en", "GIT_LITERAL_PATHSPECS": str(int(literal))}
        try:
            return subprocess.run(
                ["git", "-C", str(self._folder), *arguments],
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except FileNotFoundError as error:
            raise MootError("git is not installed, and moot needs it to file a note.") from error
