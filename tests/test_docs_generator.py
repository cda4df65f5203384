import re
import subprocess
import sys
from pathlib import Path

from moot.deliberation.states import TRANSITIONS

SCRIPT = Path(__file__).parents[1] / "docs" / "generate.py"


def generate(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True)


def test_the_references_and_the_diagram_are_written_and_a_stale_page_is_named(tmp_path):
    architecture = tmp_path / "architecture.md"
    architecture.write_text("Before.\n<!-- states -->\nstale\n<!-- /states -->\nAfter.\n")
    assert generate(tmp_path).returncode == 0
    text = architecture.read_text()
    assert text.startswith("Before.") and text.endswith("After.\n") and "stale" not in text
    for state, moves in TRANSITIONS.items():
        for trigger, target in moves.items():
            row = rf"\| {trigger} \|.*`{state}`.*\| {target} \|"
            assert f"{state} --> {target}: {trigger}" in text or re.search(row, text)
    assert "## moot models pull" in (tmp_path / "cli.md").read_text()
    assert "| `hold_hours` | `48` |" in (tmp_path / "configuration.md").read_text()

    (tmp_path / "cli.md").write_text("edited")
    check = generate("--check", tmp_path)
    assert check.returncode == 1
    assert [line.split()[0] for line in check.stderr.splitlines()] == [str(tmp_path / "cli.md")]
    assert (tmp_path / "cli.md").read_text() == "edited"
