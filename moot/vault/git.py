"""Committing one file, and leaving the owner's other work as it is."""

import os
import subprocess
import time
from pathlib import Path

from moot.errors import MootError

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "BISECT_LOG": "bisection",
}
# Inside a git hook these point at some other repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_STAND_IN = ("-c", "user.name=moot", "-c", "user.email=moot@localhost")
_LOCK_WAIT_SECONDS = 2


class Repository:
    """The repository, if any, around a folder. Files are named within it, without wildcards."""

    def __init__(self, folder: Path, needs_identity: bool = True) -> None:
        """Without `needs_identity`, moot is the author where git knows no other."""
        self._folder, self._needs_identity = folder, needs_identity

    def exists(self) -> bool:
        result = self._run("rev-parse", "--is-inside-work-tree")
        if result.returncode and "not a git repository" not in result.stderr:
            raise MootError(f"git cannot use {self._folder}: {result.stderr.strip()}")
        return result.stdout.strip() == "true"

    def create(self) -> None:
        self._must("init", "--quiet")

    def would_track(self, name: str) -> bool:
        return self.exists() and self._run("check-ignore", "--quiet", "--", name).returncode != 0

    def knows(self, name: str) -> bool:
        """Whether HEAD or the index has the file, though the working tree may not."""
        return bool(self._run("ls-files", "--", name).stdout or self.commit_of(name))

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
                    f"A {operation} is in progress in {self._folder}. Finish or abort it."
                )
        if self._run("symbolic-ref", "--quiet", "HEAD").returncode:
            raise MootError(
                f"The repository at {self._folder} is on no branch (a detached HEAD), so the next "
                "checkout would lose the note. Run `git switch BRANCH` there."
            )
        # Editors and sync plugins take this lock for a moment all the time.
        lock, deadline = directory / "index.lock", time.monotonic() + _LOCK_WAIT_SECONDS
        while lock.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        if lock.exists():
            raise MootError(
                f"The git index is locked by {lock}. If no other git command is running, delete "
                "that file."
            )
        if self._needs_identity and not self.has_identity():
            raise MootError(
                "git does not know who you are. Run `git config --global user.name NAME` and "
                "`git config --global user.email ADDRESS`."
            )

    def commit_of(self, name: str) -> str | None:
        """The commit that last touched a file, if HEAD has the file."""
        if not self._run("ls-tree", "HEAD", "--", name).stdout:
            return None
        return self._must("rev-list", "-1", "HEAD", "--", name)

    def commit_only(self, name: str, message: str) -> None:
        author = () if self._needs_identity or self.has_identity() else _STAND_IN
        self._must("add", "--", name)
        self._must("commit", "--quiet", "--only", "--message", message, "--", name, config=author)

    def unstage(self, name: str) -> bool:
        arguments = ("rm", "--cached", "--force", "--quiet", "--ignore-unmatch", "--", name)
        # What stopped `git add` stops this too, but then there is nothing to take back.
        return self._run(*arguments).returncode == 0 or not self.knows(name)

    def _must(self, *arguments: str, config: tuple[str, ...] = ()) -> str:
        result = self._run(*config, *arguments)
        if result.returncode:
            said = (result.stderr + result.stdout).strip() or "a hook may have refused it"
            raise MootError(f"`git {arguments[0]}` failed in {self._folder}: {said}")
        return result.stdout.strip()

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        environment = {k: v for k, v in os.environ.items() if k not in _REDIRECTS}
        try:
            git = subprocess.Popen(
                ["git", "-C", str(self._folder), *arguments],
                env=environment | {"LANGUAGE": "en"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
        except FileNotFoundError as error:
            raise MootError("git is not installed, and moot needs it to file a note.") from error
        with git:
            try:
                output, errors = git.communicate()
            except BaseException:
                # subprocess.run would kill it, and a killed git leaves the index locked.
                git.terminate()
                git.wait()
                raise
        return subprocess.CompletedProcess(arguments, git.returncode, output, errors)
