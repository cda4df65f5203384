import json

import pytest
import typer
from typer.testing import CliRunner

from moot.cli.notes import list_notes, query, search, unread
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


def test_notes_are_listed_and_searched_by_folder_tag_and_date(notes):
    (notes / "Home" / "2020-03-04.md").write_text("The boiler was #new.")
    options = ("--notes", notes, "--under", "home", "--tag", "new", "--until", "2020-03-04")
    assert json.loads(run(*options, "--json", command=list_notes).stdout) == [
        {"path": "Home/2020-03-04.md", "title": "2020-03-04", "date": "2020-03-04"}
    ]
    assert run(*options, command=list_notes).stdout == "2020-03-04  Home/2020-03-04.md\n"
    assert len(json.loads(run("boiler", *options, "--json").stdout)) == 1
    for dates in (("--since", "last week"), ("--since", "2020-03-05")):
        assert isinstance(run(*options, *dates, command=list_notes).exception, UsageError)


def test_a_query_prints_all_its_rows_and_warns_of_unreadable_cells(notes):
    (notes / "a.csv").write_text("Item;Cost\n" + "Tea;0,10\n" * 60 + "Cake;ask\n")
    result = run('SELECT Item, Cost FROM "a.csv"', "--notes", notes, "--json", command=query)
    printed = json.loads(result.stdout)
    assert printed["columns"] == ["Item", "Cost"]
    assert printed["rows"] == [["Tea", 0.1]] * 60 + [["Cake", None]]
    assert "1 of 61 cells could not be read" in result.stderr
    total = run('SELECT SUM(Cost) AS sum FROM "a.csv"', "--notes", notes, command=query)
    assert total.stdout.split() == ["sum", "6"]
