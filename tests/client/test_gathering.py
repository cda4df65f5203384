"""Gathering alone, from Python and the command line, with the model on a server."""

import json
import os
import threading
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

import moot
from moot.cli.main import app
from moot.client.gathering import gather_thread
from moot.client.result import gather_result
from moot.config.panel import Ask, Panel
from moot.deliberation.passages import most_useful
from moot.store.snapshots import digest
from moot.tasks.table import perform
from tests.support.research import researching, write_notes
from tests.support.rig import write_config
from tests.support.scripted import (
    ScriptedLoader,
    ScriptedModel,
    ScriptedServer,
    plan,
    scripted,
    sensible,
    speaker,
    whole,
)

QUESTION = "Where does the painter of Harbour at Dusk live?"
PAINTER = "Harbour at Dusk was painted by Ysolde Kvarnby."
HOME = "Ysolde Kvarnby keeps a cottage beside Tarnwick lighthouse."
PLAN = ("Who painted Harbour at Dusk?", "Where does #1 live?")
ANSWERS = {"Who painted": "Ysolde Kvarnby", "Kvarnby": "Tarnwick lighthouse"}


@pytest.fixture
def notes(home, tmp_path):
    write_config(home)
    return write_notes(tmp_path / "notes", one=PAINTER, two=HOME)


@pytest.fixture
def server():
    with ScriptedServer(researching(PLAN, ANSWERS)) as server:
        yield server


def command(server, notes, *flags):
    options = ["--model", server.source, "--notes", str(notes), "--no-web", *flags]
    return CliRunner().invoke(app, ["gather", QUESTION, *options])


def gathered(notes, script=sensible, question=QUESTION):
    panel = Panel.from_options(notes=(notes,), web=False)
    return gather_thread(panel, Ask(question=question), print, loader=ScriptedLoader(script))


@pytest.mark.parametrize("way", ["command", "Python"])
def test_the_json_has_the_plan_and_the_passages_of_each_step(server, notes, way):
    if way == "command":
        result = json.loads(command(server, notes, "--json").stdout)
    else:
        result = moot.gather(QUESTION, model=server.source, notes=notes, web=False).model_dump()
    first, second = result["plan"]
    assert (first["id"], first["after"], first["outcome"]) == ("Q1", [], "answered")
    assert (second["question"], second["after"]) == ("Where does Ysolde Kvarnby live?", ["Q1"])
    assert "Tarnwick lighthouse" in second["answer"]
    assert [(p["text"], p["for"][0]) for p in result["passages"]] == [(PAINTER, "Q1"), (HOME, "Q2")]
    for passage, source in zip(result["passages"], result["sources"], strict=True):
        snapshot = Path(source["snapshot"]).read_text()
        assert (source["id"], source["sha256"]) == (passage["source"], digest(snapshot))
        assert passage["text"] in snapshot
    assert {search["service"] for search in result["searches"]} == {"notes"}
    assert list(map(speaker, server.prompts)) == ["planner", "reader", "reader"]


def test_passages_go_to_standard_output_and_each_stage_once_to_standard_error(server, notes):
    result = command(server, notes)
    assert result.exit_code == 0 and "cottage" in result.stdout
    assert result.stderr.count("… reading for Q2") == 1 and "…" not in result.stdout


def test_notices_are_about_the_search_and_not_about_a_discussion(notes):
    (notes / "scan.pdf").write_bytes(b"%PDF-1.4 torn off")
    told = " ".join(gathered(notes, question="Why do cats purr?").notices)
    assert "No passage was found." in told and "1 file among your notes" in told
    assert "citation rule" not in told and "machine block" not in told


def test_a_model_that_keeps_hanging_up_costs_the_plan_and_no_evidence(notes):
    def hanging_up(prompt):
        raise ConnectionError("The model server hung up in mid-reply")

    thread = gathered(notes, hanging_up)
    assert [
        thread.passage(handle).text for handle in most_useful(thread, thread.steps, 10_000)
    ] == [PAINTER]
    assert any("without a plan" in notice for notice in thread.notices)


def test_a_model_that_cannot_run_is_named_and_leaves_nothing(home, tmp_path, notes):
    with ScriptedServer() as gone:
        pass
    (tmp_path / "torn.gguf").write_bytes(b"not a model")
    for model, cause in ((gone.source, "does not answer"), (tmp_path / "torn.gguf", "torn.gguf")):
        with pytest.raises(moot.MootError, match=cause):
            moot.gather(QUESTION, model=model, notes=notes, web=False)
    assert not list(home.glob("runs/*"))


def test_ctrl_c_leaves_no_copy_of_a_note(home, server, notes, monkeypatch):
    def interrupted(desk):
        if desk.turn.task == "plan":
            return perform(desk)
        assert list(home.glob("runs/*/snapshots/*.txt"))
        raise KeyboardInterrupt

    monkeypatch.setattr("moot.client.gathering.perform", interrupted)
    result = command(server, notes, "--json")
    assert (result.exit_code, result.stdout) == (130, "")
    assert "Stopped" in result.stderr and not list(home.glob("runs/*"))


def test_snapshots_expire_but_a_threads_run_directory_never_does(home, notes):
    old, recent = gathered(notes), gathered(notes)
    (home / "runs" / "20200101-000000-abcdef").mkdir()
    for path in (*home.glob(f"runs/*{old.id}/*"), home / "runs" / "20200101-000000-abcdef"):
        os.utime(path, (0, 0))
    latest = gathered(notes)
    assert {run.name[-6:] for run in home.glob("runs/*")} == {"abcdef", recent.id, latest.id}
    assert json.loads(CliRunner().invoke(app, ["list", "--json"]).stdout) == []


def two_asks(notes, reader, say=print):
    asks = ("Who painted Harbour at Dusk?", "Where does Ysolde Kvarnby keep a cottage?")
    panel = Panel.from_options(notes=(notes,), web=False)
    scripts = ScriptedLoader(scripted(planner=plan(*asks), reader=reader), batch=4)
    return gather_thread(panel, Ask(question=" ".join(asks)), print, say, scripts)


def test_independent_steps_are_read_at_once(notes):
    both = threading.Barrier(2, timeout=60)
    thread = two_asks(notes, lambda prompt: (both.wait(), sensible(prompt))[1])
    assert [step.findings[0].text for step in thread.steps] == [PAINTER, HOME]


def test_steps_that_are_read_at_once_are_stopped_from_the_callers_thread(notes, monkeypatch):
    threads, complete = set(), ScriptedModel.complete

    def say(doing):
        threads.add(threading.get_ident())
        if doing.startswith("reading for"):
            raise KeyboardInterrupt

    def endless(model, request, watch):
        while speaker(whole(request)) == "reader":
            watch("writing", "")
            time.sleep(0.01)
        return complete(model, request, watch)

    monkeypatch.setattr(ScriptedModel, "complete", endless)
    with pytest.raises(KeyboardInterrupt):
        two_asks(notes, sensible, say)
    assert threads == {threading.get_ident()}


def test_gathering_gives_all_that_fits_and_not_only_what_a_lone_seat_would_read(home, tmp_path):
    write_config(home)
    pages = {f"n{n}": f"Berth {n} of the harbour is deep. " + "It is so. " * 55 for n in range(12)}
    panel = Panel.from_options(notes=(write_notes(tmp_path / "notes", **pages),), web=False)
    ask = Ask(question="Which berth of the harbour is deep?", bench="quick")
    thread = gather_thread(panel, ask, lambda *_: None, loader=ScriptedLoader(sensible))
    assert len(gather_result(panel.places, thread).passages) == 12
