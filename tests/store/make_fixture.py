"""Writes `formats/N.json`: a store of the present format, which every later moot must open.

Run it as `python -m tests.store.make_fixture` when a format is new. Never write the file of a
released format again: if its test fails, a migration is missing.
"""

import json
import os
import tempfile
from pathlib import Path
from unittest import mock

from tests.support.review import moot, settle
from tests.support.rig import Rig
from tests.support.scripted import is_grading, sensible, speaker
from tests.support.storage import contents

FORMATS = Path(__file__).with_name("formats")
ROOT = "/fixture-root"
"""Stands for the folder that holds the home and the pages."""

SETTINGS = {
    "bench": "pair",
    "benches": {"pair": {"seats": ["Analyst", "Explorer", "Skeptic", "Editor"]}},
    "rounds": 1,
}


def silent(*seats):
    return lambda prompt: (
        "" if not is_grading(prompt) and speaker(prompt) in seats else sensible(prompt)
    )


def fill(root):
    """Each thread's title says how it stands."""
    rig = Rig(root / "home", **SETTINGS)
    (root / "home" / "vault").mkdir()

    filed = rig.ask(title="filed").id
    rig.say(filed, "/claims")
    rig.say(filed, '/decide C1=n C2=y --reason "It silted up"')
    assert moot("approve", filed, "--yes").status == 0

    held = rig.ask(title="held", hold=True).id
    rig.say(held, "Mind the tides.")
    rig.say(held, "@Analyst When was it dredged?")
    rig.run()
    for entry in rig.feed():
        rig.dispatcher.delivered(entry.seq)

    rig.loader.script = silent("Explorer")
    rig.ask(title="ready, with a missing turn")
    rig.loader.script = silent("Analyst", "Explorer")
    rig.ask(title="failed")
    rig.loader.script = lambda prompt: "R1: no" if is_grading(prompt) else sensible(prompt)
    rig.ask(title="blocked", validate_requirements=True)

    rig.loader.script = sensible
    unfinished = rig.open(title="in the middle of a round", rounds=2)
    rig.run(until=lambda: len(rig.store.thread(unfinished).posts) >= 4)
    rig.store.remember({"zulip:accounts": '["moot-bot@example.org"]'})
    settle(rig)
    return rig.store.database


def export(root, database):
    """Records are written as the JSON that they are, and other values as strings."""
    tables = {
        name: {
            key: json.loads(value) if value.startswith(b"{") else value.decode()
            for key, value in rows.items()
        }
        for name, rows in contents(database).items()
    }
    patterns = ("pages/*", "home/vault/*", "home/runs/2*/snapshots/*")
    paths = [path for pattern in patterns for path in root.glob(pattern)]
    files = {str(path.relative_to(root)): path.read_text() for path in sorted(paths)}
    return laid_out({"files": files, "tables": tables}).replace(str(root), ROOT) + "\n"


def laid_out(value, path=()):
    """A line for each row, and for each field of a thread."""
    depth = 4 if "threads" in path else 3
    if not value or not isinstance(value, dict) or len(path) >= depth:
        return json.dumps(value, ensure_ascii=False)
    indent = " " * len(path)
    rows = (f'{indent} "{key}": {laid_out(item, (*path, key))}' for key, item in value.items())
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def main():
    machine = mock.patch("moot.grounding.gatherer.describe_machine", return_value="Cores: 2.")
    with tempfile.TemporaryDirectory() as folder, machine:
        root = Path(folder).resolve()
        os.environ["MOOT_HOME"] = str(root / "home")
        database = fill(root)
        path = FORMATS / f"{int(contents(database)['meta']['format'])}.json"
        FORMATS.mkdir(exist_ok=True)
        path.write_text(export(root, database))
    print(path)


if __name__ == "__main__":
    main()
