"""The waiting around the models, side by side with release 1. It needs a git checkout.

python -m benchmarks.startup [--runs 3]

Times the real command: one round on a server that answers at once, and a search of indexed notes.
Each release has its default ranking and checking models, and the scripted server of its own tests.
"""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.process_memory import cpu_seconds, tree_bytes

_RELEASE_1 = "742705ca"
CHECKOUT = Path(__file__).resolve().parents[1]
NOTES = CHECKOUT / "examples" / "notes"
QUESTION = "How much electricity did the greenhouse heater use?"
_SERVE = """
from tests.support.scripted import ScriptedServer
with ScriptedServer() as server:
    print(server.source, flush=True)
    input()
"""


@dataclass(frozen=True)
class Release:
    name: str
    tree: Path
    home: Path

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        self.home.mkdir(exist_ok=True)
        environment = os.environ | {"PYTHONPATH": str(self.tree), "MOOT_HOME": str(self.home)}
        # An installed moot has its bytecode.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        with (self.home / "out").open("w") as out, (self.home / "said").open("w") as said:
            return subprocess.Popen(
                [sys.executable, *arguments],
                cwd=self.home,
                env=environment,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE if arguments[0] == "-c" else out,
                stderr=said,
            )

    @contextmanager
    def server(self) -> Iterator[str]:
        with self.start("-c", _SERVE) as process:
            assert process.stdout is not None
            try:
                yield process.stdout.readline().strip()
            finally:
                process.kill()

    def seconds(self, command: list[str]) -> float:
        started = time.perf_counter()
        with self.start("-m", "moot", *command) as process:
            process.wait()
        took = time.perf_counter() - started
        self._require_all_was_done(process.returncode)
        return took

    def seconds_and_cpu(self, command: list[str]) -> tuple[float, float]:
        """Ray's processes are never waited for, so their CPU time has to be watched."""
        started, used = time.perf_counter(), dict[int, float]()
        with self.start("-m", "moot", *command) as process:
            while process.poll() is None:
                used |= cpu_seconds(process.pid)
                time.sleep(0.2)
        self._require_all_was_done(process.returncode)
        return time.perf_counter() - started, sum(used.values())

    def peak_bytes(self, command: list[str]) -> int:
        """In a run of its own, since measuring takes a good part of a core."""
        peak = 0
        with self.start("-m", "moot", *command) as process:
            while process.poll() is None:
                peak = max(peak, tree_bytes(process.pid))
                time.sleep(0.25)
        self._require_all_was_done(process.returncode)
        return peak

    def _require_all_was_done(self, status: int) -> None:
        """A run that failed, or did without a model, would look quick."""
        out, said = ((self.home / name).read_text() for name in ("out", "said"))
        if status or not json.loads(out) or "could not be loaded" in out + said:
            sys.exit(f"{self.name} did not do all the work (status {status}):\n{said}")


def check_out(commit: str, folder: Path) -> Path:
    command = ["git", "-C", str(CHECKOUT), "archive", commit, "moot", "tests/support"]
    archive = subprocess.run(command, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    (folder / "tests" / "__init__.py").touch()
    return folder


def _compare(task: str, commands: dict[Release, list[str]], runs: int) -> None:
    # These runs also download, index and fill the caches.
    peaks = [f"{release.peak_bytes(c) / 1e6:,.0f} MB" for release, c in commands.items()]
    times: dict[Release, list[float]] = {release: [] for release in commands}
    for _ in range(runs):
        for release, command in commands.items():
            times[release].append(release.seconds(command))
    old, new = (statistics.median(seconds) for seconds in times.values())
    spans = [f"{statistics.median(s):.1f} s ({min(s):.1f}–{max(s):.1f})" for s in times.values()]
    print(f"| {task} | {' | '.join(spans)} | {new / old:.2f} | {' | '.join(peaks)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        releases = (
            Release("release 1", check_out(_RELEASE_1, folder / "tree"), folder / "old"),
            Release("this one", CHECKOUT, folder / "new"),
        )
        notes = ["--notes", str(NOTES), "--json"]
        print("| | Release 1 | Now | Ratio | Release 1's peak | Peak now |\n" + "|---" * 6 + "|")
        search = ["notes", "search", QUESTION, *notes]
        _compare("`moot notes search`", dict.fromkeys(releases, search), runs)
        ask = ["ask", QUESTION, "--rounds", "1", "--no-web", *notes, "--model"]
        asks = {release: [*ask, stack.enter_context(release.server())] for release in releases}
        _compare("One round", asks, runs)


if __name__ == "__main__":
    main()
