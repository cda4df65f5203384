"""Threads in which a real model's replies are played back, each to the very request that it got.

Any change to a prompt, a schema or what is retrieved makes a request that has no reply. To record
anew, with the model that is named below or another:

    python -m tests.recorded.threads NAME --model REF

Replies whose requests are unchanged are kept. Notes are matched by keywords alone, since an
embedding's last digits differ between processors.
"""

import argparse
import hashlib
import json
import os
import shutil
import tempfile
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from moot.models.engine import EngineSettings, Footprint
from moot.models.loader import ModelLoader
from moot.models.request import Completion, Usage
from moot.models.spec import ModelSpec
from moot.render.announce import decision
from tests.support.rig import Rig
from tests.support.scripted import speaker, whole

ROOT = Path(__file__).parents[2]
HOUSEHOLD = ROOT / "tests" / "cases" / "household"
TODAY = datetime(2026, 12, 31, 12).timestamp()
LARGE = {"post_tokens": 1200, "thinking_tokens": 0, "evidence_characters": 20000, "judge": "model"}
SMALL = {"post_tokens": 120, "thinking_tokens": 0, "actions": 0, "judge": "encoder"}


class Recorded(NamedTuple):
    written_by: str
    question: str
    notes: Path
    tuning: dict


THREADS = {
    "electricity": Recorded(
        "a large hosted model",
        "How much did I pay for electricity in 2026, and which month was highest?",
        HOUSEHOLD,
        LARGE,
    ),
    "groceries": Recorded(
        "a large hosted model",
        "How much did I spend on groceries in the third quarter?",
        HOUSEHOLD,
        LARGE,
    ),
    "notice": Recorded(
        "a large hosted model",
        "If I want to be out of my flat by 30 June next year, by when must I write?",
        HOUSEHOLD,
        LARGE,
    ),
    "seedlings": Recorded(
        "SmolLM3-3B",
        "Why did the tomato seedlings die in April, and what fixed the problem?",
        ROOT / "examples" / "notes",
        SMALL,
    ),
}


class Tape:
    """A loader and its model. A request that it lacks goes to `live`, or else fails."""

    def __init__(self, file, live=None):
        lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
        self.replies = {entry["request"]: entry for entry in map(json.loads, lines)}
        self.used, self.unanswered, self.notices, self._live = {}, [], [], live

    def measure(self, spec, report):
        return Footprint(need=1, budget=100, lane="")

    def load(self, spec, share):
        return self

    def room(self, conversation):
        return 1_000_000

    def complete(self, request, watch):
        prompt = whole(request)
        key = hashlib.sha256(f"{prompt}{request.json_schema}".encode()).hexdigest()[:16]
        if key not in self.replies and self._live:
            reply = self._live.complete(request, watch)
            entry = {"request": key, "speaker": speaker(prompt), "stop": reply.usage.stop_reason}
            self.replies[key] = entry | {"reply": reply.text}
        if key not in self.replies:
            self.unanswered.append(prompt)
            return Completion(text="", usage=Usage(model="recorded", attempts=1))
        entry = self.used[key] = self.replies[key]
        usage = Usage(model="recorded", stop_reason=entry["stop"], attempts=1)
        return Completion(text=entry["reply"], usage=usage)

    def close(self):
        pass


def file_of(name):
    return Path(__file__).with_name(f"{name}.jsonl")


def play(name, home, tape):
    case = THREADS[name]
    notes = shutil.copytree(case.notes, home.parent / "notes")
    for file in notes.rglob("*"):
        os.utime(file, (TODAY - 40 * 86400,) * 2)  # a note with no date of its own has its file's
    bench = {"seats": ["Editor"], "models": ["recorded/model"], **case.tuning}
    options = {"notes": (notes,), "web": False, "bench": "one"}
    rig = Rig(home, loader=tape, options=options, benches={"one": bench})
    rig.now = TODAY
    return rig, rig.ask(case.question, [], context=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=THREADS)
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    loader, spec = ModelLoader(EngineSettings(stall_seconds=3600)), ModelSpec(source=options.model)
    loader.measure(spec, lambda *_: None)
    live = loader.load(spec, 1)
    for name in options.names:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            os.environ["MOOT_HOME"] = str(home := Path(folder) / "home")
            _, thread = play(name, home, tape := Tape(file_of(name), live))
        lines = (json.dumps(entry, ensure_ascii=False) + "\n" for entry in tape.used.values())
        file_of(name).write_text("".join(lines), encoding="utf-8")
        print(decision(thread))


if __name__ == "__main__":
    main()
