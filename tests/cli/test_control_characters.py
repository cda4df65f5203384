"""What a note or a server says is shown, and never obeyed, by a terminal."""

import json
import logging
import sys

import pytest
import typer

from moot.channels.terminal import print_markdown
from moot.channels.terminal_console import TerminalConsole, download_progress, spinner
from moot.cli import main
from moot.cli.tables import print_table
from moot.errors import MootError
from moot.text.controls import escape_controls, escaped_output
from tests.support.rig import write_config

HOSTILE = "a\x1b]0;title\x07b\x1b[2Jc\x9b8md\re\x7ff\u202eg"
SHOWN = r"a\u001b]0;title\u0007b\u001b[2Jc\u009b8md\u000de\u007ff\u202eg"
OBEYED = ("\x1b]", "\x1b[2J", "\x07", "\x9b", "d\re", "\x7f", "\u202e")


@pytest.fixture(params=["terminal", "pipe"])
def written(request, monkeypatch, capsys):
    """All that has been written, which must hold nothing to obey."""
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(request.param == "terminal")))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")

    def read():
        both = capsys.readouterr()
        assert not [sequence for sequence in OBEYED if sequence in both.out + both.err]
        return both

    return read


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("sys.excepthook", sys.excepthook)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["moot", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main.main()
        return ended.value.code

    return run


def test_ordinary_text_is_left_alone():
    text = "Tabs\tand lines,\nпривет, 你好, می\u200cخواهم, 👩\u200d🔬"
    assert escape_controls(text) == text
    assert escape_controls("Windows\r\nlines") == "Windows\nlines"


def test_a_notes_name_and_text_are_shown_and_json_keeps_them_whole(home, tmp_path, run, written):
    write_config(home)
    (notes := tmp_path / "notes").mkdir()
    (notes / f"{HOSTILE}.md").write_text("The boiler is grey.")
    (notes / f"{HOSTILE}.txt").write_bytes(bytes(range(256)))
    assert run("notes", "search", "boiler", "--notes", notes) == 0
    out, err = written()
    assert f"{SHOWN}.md" in out and f"{SHOWN}.txt" in err
    run("notes", "unread", "--notes", notes)
    assert f"{SHOWN}.txt" in written().out
    run("notes", "search", "boiler", "--notes", notes, "--json")
    assert json.loads(written().out)[0]["path"] == f"{HOSTILE}.md"


@pytest.mark.parametrize("kind", [MootError, ValueError])
def test_an_error_or_a_crash_shows_them(kind, run, written, monkeypatch):
    def fail(_):
        raise kind(HOSTILE)

    monkeypatch.setattr("moot.store.database.Database.at", fail)
    assert run("list") == 1
    assert SHOWN in written().err


def test_every_command_is_covered():
    def callbacks(command):
        yield command.callback
        for inner in getattr(command, "commands", {}).values():
            yield from callbacks(inner)

    wrapper = escaped_output()(print).__code__
    found = [
        callback.__wrapped__ for callback in callbacks(typer.main.get_command(main.app)) if callback
    ]
    assert len(found) > 20
    assert [callback.__name__ for callback in found if callback.__code__ is not wrapper] == []


@pytest.mark.parametrize(
    "write",
    [
        lambda: print(HOSTILE),
        lambda: sys.stderr.writelines([HOSTILE]),
        lambda: logging.lastResort.handle(logging.makeLogRecord({"msg": HOSTILE})),
        lambda: print_table(["Model"], [[HOSTILE]]),
        lambda: print_markdown(TerminalConsole(), HOSTILE, ""),
        lambda: print_markdown(TerminalConsole(), "", f"{HOSTILE}\n\n```\n{HOSTILE}\n```"),
    ],
)
def test_each_way_of_writing_shows_them(write, written):
    with escaped_output():
        write()
    assert SHOWN in "".join(written())


def test_so_does_what_is_written_beside_a_progress_bar(written):
    with escaped_output(), download_progress() as report:
        report(HOSTILE, 1, 2)
        print(HOSTILE, file=sys.stderr)
    assert written().err.count(SHOWN) == 2


def test_and_beside_a_spinner_whose_words_are_no_markup(written):
    with escaped_output(), spinner(HOSTILE) as say:
        say(f"[/bold]{HOSTILE}")
        print(HOSTILE, file=sys.stderr)
    assert SHOWN in written().err


def test_moots_own_styles_get_through(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    with escaped_output():
        TerminalConsole().print("own\x1b[8m", style="bold", highlight=False, markup=False)
    assert capsys.readouterr().out == "\x1b[1mown\\u001b[8m\x1b[0m\n"
