"""Release 1's commands, flags, exit statuses and JSON fields."""

import re
from importlib.metadata import entry_points

import pytest
import yaml

from tests.compatibility.harness import fields, output, printed, reports, run, stored

COMMANDS = stored("commands.json")
NAMES = [name for name in COMMANDS if name]
FIELDS = stored("fields.json")


def manual(*command):
    return re.sub(r"\x1b\[[\d;]*m", "", output(*command, "--help"))


def test_the_command_is_installed_as_moot():
    assert entry_points(group="console_scripts", name="moot")


def test_the_options_of_moot_itself_remain():
    assert set(COMMANDS[""]["switches"]) <= set(re.findall(r"--[\w-]+", manual()))
    assert re.fullmatch(r"moot \d\S+\n", output("--version"))
    assert output("-h") == output("--help")


@pytest.mark.parametrize("name", NAMES)
def test_a_command_takes_its_flags(name):
    """With `--help` first, the rest is parsed and nothing is run. A hidden alias will do."""
    promised, command = COMMANDS[name], [*name.split(), "--help"]

    output(*command, *(f"{option}=1" for option in promised["options"]))
    for switch in promised["switches"]:
        output(*command, switch)
    assert run(*command, "--no-such-flag").status == 2


@pytest.mark.parametrize("name", NAMES)
def test_a_command_takes_its_arguments_and_choices(name):
    promised, text = COMMANDS[name], manual(*name.split())

    usage = re.search(rf"Usage: moot {name} \[OPTIONS\](.*)", text)[1]
    arguments = usage.replace("COMMAND [ARGS]...", "").split()
    assert len(arguments) >= len(promised["arguments"])
    for now, then in zip(arguments, promised["arguments"], strict=False):
        assert then["required"] or now.startswith("[")
        assert not then["repeats"] or "..." in now
    assert all(added.startswith("[") for added in arguments[len(promised["arguments"]) :])
    for choices in promised["options"].values():
        assert set(choices) <= set(re.findall(r"\w+", text))


@pytest.mark.parametrize("name", FIELDS)
def test_json_keeps_its_fields(name, threads, tmp_path, address):
    assert set(FIELDS[name]) - fields(printed(*reports(tmp_path, address)[name])) == set()


def test_encoders_are_listed_with_the_fields_of_models():
    """They are off in the stored config, and on without one."""
    encoder = printed("models")["encoders"][0]

    assert encoder.keys() >= {"name", "source", "status", "size", "path"}


@pytest.mark.parametrize(
    ("command", "title", "status"),
    [
        ("resume", "ready", 0),
        ("resume", "cancelled", 1),
        ("resume", "blocked", 3),
        ("show", "blocked", 0),
        ("reject", "ready", 0),
        ("reject", "held", 1),
        ("approve --yes", "held", 1),
        ("approve --yes --revision 00000000", "ready", 1),
        ("approve --yes", "blocked", 3),
    ],
)
def test_the_exit_status_says_how_a_thread_stands(command, title, status, threads):
    output(*command.split(), threads[title]["id"], status=status)


@pytest.mark.parametrize(
    "command",
    [
        "no-such-command",
        "show",
        "show zzz",
        "ask Why --rounds 4 --no-web",
        "ask Why --bench none-such --no-web",
        "check absent.md",
        "lessons forget zzz",
        "restore config.yaml",
    ],
)
def test_wrong_usage_exits_with_2(command, tmp_path):
    (tmp_path / "config.yaml").write_text("This is no backup.")

    assert output(*command.split(), status=2) == ""


def test_declining_an_approval_exits_with_1(threads):
    output("approve", "latest", stdin="n\n", status=1)


def test_a_failed_check_of_the_doctor_exits_with_1(home):
    home.mkdir()
    (home / "config.yaml").write_text("no_such_key: 1")

    assert "failed" in {each["status"] for each in printed("doctor", "--no-web", status=1)}


def test_a_missing_link_exits_with_3(tmp_path, address):
    (tmp_path / "links.md").write_text(f"{address}/harbour and {address}/gone")
    hosts = ("--allow-host", "127.0.0.1", "--allow-host", "other.invalid")

    assert [link["verdict"] for link in printed("check", "links.md")] == ["skipped", "skipped"]
    links = printed("check", "links.md", *hosts, status=3)
    assert [link["verdict"] for link in links] == ["ok", "missing"]


def test_an_id_may_be_a_prefix_or_latest(threads):
    ready = threads["ready"]["id"]

    assert printed("show", ready[:5])["id"] == printed("show", "latest")["id"] == ready


def test_init_takes_several_folders(home, tmp_path):
    folders = [tmp_path / "first", tmp_path / "second"]
    for folder in folders:
        folder.mkdir()

    output("init", "-y", "--bench", "starter", "--notes", folders[0], "--notes", folders[1])

    config = yaml.safe_load((home / "config.yaml").read_text())
    assert (config["bench"], len(config["notes"]["folders"])) == ("starter", 2)
