"""Does a panel beat one seat that has its whole budget of actions? Six hard questions.

    python -m benchmarks.panel panel --models ADDRESS... (one for each of six seats)
    python -m benchmarks.panel one --models ADDRESS
    python -m benchmarks.panel sheet

Threads run as `moot ask` does, through Ray, three at a time, and each is saved as it ends. `sheet`
writes both answers to each question in a drawn order, with its points, for a scorer who is not told
which is which. The key and the tokens go to standard output.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import yaml

from benchmarks.everyday import FAST, copy_manuals

CASES = Path(__file__).parents[1] / "tests" / "cases"
SEATS = ("Analyst", "Pragmatist", "Explorer", "Investigator", "Skeptic", "Editor")
_ACTIONS = 10 * len(SEATS)


def questions() -> list[dict[str, Any]]:
    return list(yaml.safe_load((Path(__file__).parent / "data" / "panel.yaml").read_bytes()))


def write_config(home: Path, panel: list[str]) -> None:
    names = SEATS[-len(panel) :]
    models = {
        f"large-{name.lower()}": {"source": source, "context": 32768, "slots": 4}
        for name, source in zip(names, panel, strict=True)
    }
    seats = [{"role": name, "model": f"large-{name.lower()}"} for name in names]
    bench = {"seats": seats, "judge": "model", "actions": _ACTIONS // len(names), **FAST}
    engine = {"stall_seconds": 3600, "max_parallel": 12}
    settings = {"bench": "large", "models": models, "benches": {"large": bench}, "engine": engine}
    home.mkdir(parents=True, exist_ok=True)
    (home / "config.yaml").write_text(yaml.safe_dump(settings))


def ask(arm: str, work: Path, port: int, number: int) -> None:
    case, saved = questions()[number], work / f"{number}.{arm}.json"
    folders = {"household": CASES / "household", "manuals": work / "manuals"}
    command = [sys.executable, "-m", "moot", "ask", case["question"], "--json", "--no-web"]
    command += ["--format", case.get("format", "answer")]
    for name in case["notes"]:
        command += ["--notes", str(folders[name])]
    for page in sorted((CASES / case["sources"]).iterdir()) if "sources" in case else ():
        command += ["--source", f"http://127.0.0.1:{port}/{case['sources']}/{page.name}"]
    if not saved.exists():
        with saved.with_suffix(".log").open("w") as log:
            done = subprocess.run(command, stdout=subprocess.PIPE, stderr=log, check=False)
        if done.returncode in (0, 3):
            saved.write_bytes(done.stdout)


def write_sheet(work: Path) -> None:
    chance, parts = random.Random(1), []
    for number, case in enumerate(questions()):
        parts += [f"# Question {number}\n\n{case['question']}", "## Points"]
        parts.append("\n".join(f"{n}. {point}" for n, point in enumerate(case["points"], 1)))
        for letter, arm in zip("AB", chance.sample(("panel", "one"), 2), strict=True):
            thread = json.loads((work / f"{number}.{arm}.json").read_bytes())
            # What stands below the rule would give the panel away.
            text = thread["conclusion"]["text"].partition("\n\n---\n\n")[0]
            quotations = enumerate(thread["conclusion"]["citations"], 1)
            quoted = "\n".join(f"[{n}] {' '.join(c['quote'].split())}" for n, c in quotations)
            parts += [f"## Answer {number}{letter}", text, quoted]
            usage = thread["usage"]
            print(
                number, letter, arm, usage["prompt_tokens"] + usage["completion_tokens"], "tokens"
            )
    (work / "sheet.md").write_text("\n\n".join(parts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arm", choices=("panel", "one", "sheet"))
    parser.add_argument("--models", nargs="+", default=[])
    parser.add_argument("--cases", type=int, nargs="*", help="their numbers, from 0")
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--work", type=Path, default=Path("build/panel"))
    options = parser.parse_args()
    work = options.work.resolve()
    if options.arm == "sheet":
        return write_sheet(work)
    os.environ["MOOT_HOME"] = str(work / "home")
    write_config(work / "home", options.models)
    copy_manuals(options.docs, work / "manuals")
    pages = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=CASES)
    )
    threading.Thread(target=pages.serve_forever, daemon=True).start()
    with ThreadPoolExecutor(3) as pool:
        numbers = options.cases or range(len(questions()))
        list(pool.map(partial(ask, options.arm, work, pages.server_port), numbers))
    return None


if __name__ == "__main__":
    main()
