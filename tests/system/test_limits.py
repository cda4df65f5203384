"""Input far past each stated limit, given to a process that has little memory and time."""

import itertools
import shutil
import subprocess
import sys
import zlib

import pytest

from tests.support.pdf import pdf, swelling_pdf
from tests.support.processes import CHECKOUT, MOOT
from tests.support.rig import write_config, write_page
from tests.support.web import Page, PageServer

pytestmark = pytest.mark.skipif(not shutil.which("prlimit"), reason="prlimit is not installed")

CAPPED = ("prlimit", "--data=500000000", "--cpu=20", "env", "OPENBLAS_NUM_THREADS=1")
GIGABYTE = 10**9
THREAD = """
import sys
from pathlib import Path
from tests.support.rig import Rig

home, notes, *sources = sys.argv[1:]
thread = Rig(Path(home), options={"notes": (Path(notes),)}).ask(sources=sources, rounds=1)
print(thread.state, thread.conclusion.words, *thread.notices, sep="\\n")
"""
FLOOD = """
import sys
from pathlib import Path
from tests.support.rig import Rig

rig = Rig(Path(sys.argv[1]))
first = rig.open()
print([rig.say(first, "@Analyst why?") for _ in range(60)][-1])
print([rig.say(None, "/research again :: Why?") for _ in range(110)][-1])
"""


def capped(*command, **options):
    whole = [*CAPPED, *map(str, command)]
    return subprocess.run(whole, capture_output=True, text=True, cwd=CHECKOUT, **options)


def hollow(path, start=b"Words "):
    """A file of a gigabyte that takes no room on the disk."""
    with path.open("wb") as file:
        file.write(start)
        file.truncate(GIGABYTE)
    return path


def swelling_page():
    packer = zlib.compressobj(wbits=31)
    first, next_one = (
        packer.compress(b"a" * 10**6) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12"
    )
    return Page(first + next_one * 2000, headers={"Content-Encoding": "gzip"})


def test_each_oversized_source_is_named_and_the_thread_goes_on_with_the_rest(home, tmp_path):
    notes = write_page(tmp_path / "notes").parent
    hollow(notes / "diary.md")
    (tmp_path / "long.pdf").write_bytes(pdf(*[["A line"]] * 3001))
    (tmp_path / "swelling.pdf").write_bytes(swelling_pdf(2000))
    with PageServer() as web:
        causes = {
            hollow(tmp_path / "log.txt"): "larger than 200 MB",
            hollow(tmp_path / "scan.pdf", b"%PDF-1.4\n%"): "larger than 200 MB",
            tmp_path / "long.pdf": "more than 3000 pages",
            tmp_path / "swelling.pdf": "unpacks to more than moot reads",
            web.serve("/endless", Page(itertools.repeat(b"a" * 10**6))): "larger than 20 MB",
            web.serve("/swelling", swelling_page()): "larger than 20 MB",
        }
        done = capped(sys.executable, "-c", THREAD, home, notes, *causes)
    assert done.returncode == 0, done.stderr
    state, conclusion, *notices = done.stdout.splitlines()
    assert state == "ready" and "14 metres" in conclusion
    for source, cause in (causes | {"diary.md": "notes.largest_note_mb"}).items():
        assert any(str(source) in notice and cause in notice for notice in notices), source


def test_a_chat_line_of_a_gigabyte_is_refused_and_the_next_is_answered(home, tmp_path):
    write_config(home)
    with hollow(tmp_path / "typed", b"/onemoreround ").open("ab") as file:
        file.write(b"\n/status\n")
    with (tmp_path / "typed").open() as typed:
        done = capped(*MOOT, "chat", "--no-web", stdin=typed)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("over 10,000 characters") == 1 and "No thread is open" in done.stdout


def test_full_queues_refuse_more(home):
    done = capped(sys.executable, "-c", FLOOD, home)
    assert done.returncode == 0, done.stderr
    assert "50 questions are waiting" in done.stdout and "100 threads are open" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "why " * 30_000, "--no-web"], "the limit is 8,000"),
        (["check", "{huge}"], "larger than"),
        (["restore", "{huge}"], "huge.md"),
    ],
)
def test_a_command_refuses_an_oversized_argument_in_one_line(home, tmp_path, arguments, cause):
    huge = hollow(tmp_path / "huge.md")
    done = capped(*MOOT, *(argument.format(huge=huge) for argument in arguments))
    assert done.returncode in (1, 2)
    assert cause in done.stderr and len(done.stderr.splitlines()) == 1


def test_an_oversized_config_is_refused(home):
    home.mkdir()
    hollow(home / "config.yaml")
    done = capped(*MOOT, "ask", "Why?", "--no-web")
    assert done.returncode == 2 and "config.yaml" in done.stderr
