import json

import pytest
import typer
from typer.testing import CliRunner

from moot.cli.notes import search, unread
from moot.errors import UsageError


@pytest.fixture
def notes(tmp_path, home):
    home.mkdir()
    (home / "config.yaml").write_text("notes:\n  embedding_model: ''\n")
    folder = tmp_path / "notes"
    (folder / "Home").mkdir(parents=True)
    (folder / "Home" / "a.md").write_text("# Service\nThe boiler is serviced in March.")
    (folder / "b.md").write_text("The boiler is grey.")
    (folder / "binary.md").write_bytes(bytes(range(256)))
    return folder


def run(*arguments, command=search):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_results_go_to_standard_output_and_progress_and_warnings_to_standard_error(notes):
    result = run("boiler service", "--notes", notes, "--json")
    best, second = json.loads(result.stdout)
    assert (best["path"], best["heading"]) == ("Home/a.md", "Service")
    assert best["text"] == "The boiler is serviced in March."
    assert best["score"] > second["score"]
    assert "3 of 3" in result.stderr
    assert "binary.md" in result.stderr


def test_a_search_counts_the_unread_files_and_a_command_lists_them(notes):
    assert "missed all or part of 1 file" in run("zebra", "--notes", notes).stderr
    listed = json.loads(run("--notes", notes, "--json", command=unread).stdout)
    assert listed == [
        {"path": str(notes / "binary.md"), "reason": "It holds binary data, not text."}
    ]


def test_a_terminal_gets_a_progress_bar(notes, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "━" in run("boiler", "--notes", notes).stderr


def test_top_limits_the_passages_shown(notes):
    shown = run("boiler service", "--notes", notes, "--top", 1).stdout
    assert shown.startswith("Home/a.md · Service")
    assert "grey" not in shown


def test_no_match_is_an_empty_array_and_no_failure(notes):
    result = run("zebra", "--notes", notes, "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (0, [])


def test_without_a_folder_the_vault_is_searched(notes, home):
    notes.rename(home / "vault")
    assert "grey" in run("boiler").stdout


@pytest.mark.parametrize(
    ("query", "folder", "message"), [("boiler", "absent", "not a folder"), (" ", "", "is empty")]
)
def test_a_missing_folder_or_query_is_wrong_usage(notes, query, folder, message):
    error = run(query, "--notes", notes / folder).exception
    assert isinstance(error, UsageError)
    assert message in str(error)
