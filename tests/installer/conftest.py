import json
import sys
from functools import partial

import pytest

from moot.installer import llama_build, packages
from tests.support.computers import make_computer


@pytest.fixture
def computer(tmp_path, monkeypatch):
    return partial(make_computer, tmp_path / "root", monkeypatch)


@pytest.fixture
def pip(tmp_path, monkeypatch):
    """Puts a script in pip's place. Returns a function that gives each call so far, as one line."""
    calls = tmp_path / "calls"
    calls.touch()

    def replace(script):
        head = "import json, os, pathlib, sys\nline = ' '.join(sys.argv[1:])\n"
        head += f"with open({str(calls)!r}, 'a') as log: print(json.dumps(line), file=log)\n"
        for module in (packages, llama_build):
            monkeypatch.setattr(module, "PIP", (sys.executable, "-S", "-c", head + script))
        return lambda: list(map(json.loads, calls.read_text().splitlines()))

    return replace
