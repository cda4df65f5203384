import subprocess
import sys

import pytest

import moot
from tests.support.rig import FACT, QUESTION, write_config, write_page
from tests.support.scripted import ScriptedServer

HEAVY = {"ray", "torch", "llama_cpp"}


def modules_after(statement):
    code = f"import sys; {statement}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_importing_moot_and_its_names_loads_neither_ray_torch_nor_llama_cpp():
    loaded = modules_after("from moot import *")
    assert "moot.api" in loaded and not loaded & HEAVY


def test_the_command_line_loads_nothing_that_help_does_not_need():
    assert not modules_after("import moot.cli.main") & {*HEAVY, "pydantic", "yaml", "mcp"}


def test_the_supervisor_and_an_idle_seat_load_no_library_of_the_models():
    loaded = modules_after("import moot.actors.supervisor, moot.actors.seat")
    assert not loaded & {"numpy", "llama_cpp", "lxml", "torch"}


@pytest.mark.slow
def test_research_returns_the_thread_and_prints_and_files_nothing(
    home, tmp_path, monkeypatch, capfd
):
    write_config(home, benches={"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}})
    (home / "ray_config.yaml").write_text("dashboard: false")
    monkeypatch.chdir(tmp_path)
    with ScriptedServer() as server:
        options = {"rounds": 1, "bench": "trio", "model": server.source, "web": False}
        thread = moot.research(QUESTION, sources=write_page(tmp_path / "pages"), **options)
    assert isinstance(thread, moot.ThreadResult) and thread.state == "ready"
    assert FACT in thread.conclusion.citations[0].quote
    assert capfd.readouterr() == ("", "")
    assert not (home / "vault").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": ""}, "question is empty"),
        ({"rounds": 4}, "1, 2 or 3"),
        ({"format": "essay"}, "`format` cannot be 'essay'"),
        ({"sources": ["absent.md"]}, "neither a file"),
        ({"model": "absent.gguf"}, "does not exist"),
    ],
)
def test_a_question_that_cannot_work_raises_before_anything_starts(home, arguments, message):
    write_config(home)
    with pytest.raises(moot.MootError, match=message):
        moot.research(**{"question": QUESTION, "web": False} | arguments)
