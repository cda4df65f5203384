"""`moot ask --bench starter` on three questions about real manuals: time, memory and quality.

    python -m benchmarks.starter /usr/share/doc

The folder must hold Debian's sqlite3-doc, postgresql-doc-15 and python3.11-doc, which are served
on loopback. Each thread starts with no saved model state. The models must be downloaded already.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks.process_memory import tree_bytes
from moot.paths import Places

MOOT = [sys.executable, "-m", "moot"]
QUESTIONS = {
    "sqlite": (
        "What is the default page size of a new SQLite database, and how can it be changed?",
        ("sqlite3/pgszchng2016.html", "sqlite3/pragma.html"),
        r"(?is)4096.*(page_size|pragma)",
    ),
    "postgresql": (
        "What is the default transaction isolation level in PostgreSQL?",
        ("postgresql-doc-15/html/transaction-iso.html",),
        r"(?i)read committed",
    ),
    "python": (
        "What does functools.lru_cache do if maxsize is set to None?",
        ("python3.11/html/library/functools.html",),
        r"(?i)without bound|unbounded|disable",
    ),
}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def _ask(question: str, urls: list[str], log: Path) -> tuple[dict[str, Any], float, float]:
    command = [*MOOT, "ask", question, "--bench", "starter", "--no-web", "--json"]
    command += [argument for url in urls for argument in ("--source", url)]
    shutil.rmtree(Places.from_environment().model_states, ignore_errors=True)
    started, peak = time.monotonic(), 0.0
    with log.open("w") as progress, tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=progress)
        while True:
            try:
                process.wait(2)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, tree_bytes(process.pid) / 1e9)
        output.seek(0)
        return json.load(output), time.monotonic() - started, peak


def _describe(thread: dict[str, Any], answer: str) -> str:
    posts = thread["posts"]
    accepted = sum(post["kind"] == "turn" and not post["abstains"] for post in posts)
    snapshots = {s["id"]: Path(s["snapshot"]).read_text() for s in thread["sources"]}
    citations = [citation for post in posts for citation in post["citations"]]
    real = sum(citation["quote"] in snapshots[citation["source"]] for citation in citations)
    has_answer = thread["conclusion"] and re.search(answer, thread["conclusion"]["text"])
    return (
        f"{thread['state']}, answer {'given' if has_answer else 'NOT given'}, "
        f"{accepted} of {len(posts)} turns accepted, {real} of {len(citations)} quotations real"
    )


def _slowest_of_five(*arguments: str) -> float:
    times = []
    for _ in range(5):
        started = time.monotonic()
        subprocess.run([*MOOT, *arguments], check=True, capture_output=True)
        times.append(time.monotonic() - started)
    return max(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path)
    parser.add_argument("--only", nargs="*", choices=QUESTIONS, default=list(QUESTIONS))
    parser.add_argument("--work", type=Path, default=Path("build/starter"))
    options = parser.parse_args()
    work = options.work.resolve()
    (work / "cache").mkdir(parents=True, exist_ok=True)
    if not (work / "cache" / "models").exists():
        (work / "cache" / "models").symlink_to(Places.from_environment().models)
    os.environ.update(MOOT_HOME=str(work / "home"), MOOT_CACHE=str(work / "cache"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=options.manuals))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name in options.only:
        question, pages, answer = QUESTIONS[name]
        urls = [f"http://127.0.0.1:{server.server_port}/{page}" for page in pages]
        thread, seconds, peak = _ask(question, urls, work / f"{name}.md")
        print(
            f"{name}: {seconds / 60:.1f} min, {peak:.1f} GB, {_describe(thread, answer)}",
            flush=True,
        )
    for command in ("--help", "list"):
        print(f"moot {command}: {_slowest_of_five(command):.2f} s")


if __name__ == "__main__":
    main()
