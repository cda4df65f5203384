import pytest

from moot.config.settings import load_settings
from moot.errors import UsageError
from moot.paths import Places

CONFIG = """\
bench: fast
vault: ~/Café notes
notes:
  folders:
    - ~/more
benches:
  mine:
    seats: [Analyst, Skeptic, Editor]
"""


@pytest.fixture
def load(home, save):
    def load(content):
        save(home / "config.yaml", content)
        return load_settings(Places.from_environment())

    return load


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.encode("utf-8-sig"),
        CONFIG.encode("utf-16"),
        CONFIG.encode("cp1252"),
        CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("\n", "\r"),
        CONFIG.replace("  ", "\t"),
        CONFIG.replace(": ", ":\t").replace(", ", ",\t"),
        CONFIG.replace(" ", "\xa0"),
        CONFIG.replace("~/Café notes", "“~/Café notes”"),
        CONFIG.replace("~", "$HOME"),
        CONFIG.replace("    ", "\t\t"),
        f"---\n{CONFIG}---\n",
        f"```yaml\n{CONFIG}```\n",
        f"{CONFIG}zulip:\n  # zuliprc: x\n",
    ],
)
def test_a_config_reads_the_same_however_it_was_saved(load, owner, saved):
    settings = load(saved)
    assert settings == load(CONFIG)
    assert (settings.vault, settings.notes.folders) == (owner / "Café notes", (owner / "more",))


@pytest.mark.parametrize(
    ("saved", "warning"),
    [
        (CONFIG.replace("  ", "\t"), ", line 4: tabs were read as spaces."),
        (CONFIG.replace("vault: ", "vault:\xa0"), ", line 2: no-break spaces were read as spaces."),
        (CONFIG.replace("~/more", "‘~/more’"), ", line 5: curly quotes were read as straight"),
        (f"```yaml\n{CONFIG}```\n", ", line 1: lines of ``` were skipped."),
        (CONFIG.encode("cp1252"), ": its encoding was guessed to be cp1252. Save it as UTF-8."),
    ],
)
def test_a_slip_that_release_1_passed_over_is_reported_once(load, home, caplog, saved, warning):
    assert load(saved) == load(saved) == load(CONFIG)
    (said,) = caplog.messages
    assert said.startswith(f"{home / 'config.yaml'}{warning}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_proper_yaml_is_read_as_it_stands_without_a_warning(load, caplog, encoding):
    saved = 'vault_folder: "“Café”"\r\n# “so” it is\r\n'.encode(encoding)
    assert (load(saved).vault_folder, caplog.messages) == ("“Café”", [])


@pytest.mark.parametrize("name", ["Thèse", "naïve", "Università", "Niccolò", "Søren"])
def test_a_single_accent_in_windows_1252_is_read_as_release_1_read_it(load, owner, name):
    assert load(f"bench: fast\nvault: ~/{name} notes\n".encode("cp1252")).vault == (
        owner / f"{name} notes"
    )


def test_a_tab_among_spaces_is_one_step_of_indentation(load):
    assert load("zulip:\n  intake: ask\n\towners: [8]").zulip.owners == (8,)


@pytest.mark.parametrize("content", ["", "\n\n", "# nothing yet\n"])
def test_an_empty_config_gives_the_defaults(load, content):
    assert load(content).bench == "small"


def test_relative_paths_are_taken_from_the_files_folder(load, home, owner):
    settings = load(
        "vault: v\nzulip: {zuliprc: rc}\nchecker: {model: ~/nli}\n"
        "notes: {folders: [n], reranker: ./ranker, embedding_model: a/b}"
    )
    assert (settings.vault, settings.zulip.zuliprc) == (home / "v", home / "rc")
    assert (settings.notes.folders, settings.notes.reranker) == ((home / "n",), f"{home}/ranker")
    assert (settings.checker.model, settings.notes.embedding_model) == (f"{owner}/nli", "a/b")


def test_a_value_that_looks_like_a_date_is_a_name(load):
    assert load("vault_folder: 2026-13-01").vault_folder == "2026-13-01"


@pytest.mark.parametrize(
    ("content", "key", "fix"),
    [
        ("valut: x", "'valut'", "Did you mean 'vault'?"),
        ("Bench: fast", "'Bench'", "Did you mean 'bench'?"),
        ("engine: {thread: 2}", "'engine.thread'", "Did you mean 'threads'?"),
        ("benches: {a: {seat: [X]}}", "'benches.a.seat'", "Did you mean 'seats'?"),
        ("benches: {a: {seats: [{role: X, modle: y}]}}", "seats.0.modle", "'model'?"),
        ("benches: {a: {actions: 1}}", "'benches.a.seats'", "Add a line `seats: ...`"),
        ("zulip:\nzuliprc: x", "'zuliprc'", "belongs under 'zulip'"),
        ("1: x", "'1'", "Choose from"),
        ("rounds: 5", "'rounds'", "less than or equal to 3"),
        ("notes: {folders: ~/notes}", "'notes.folders'", "[~/notes]"),
        ("web: {arxiv: off}", "'web.arxiv'", "indented lines"),
        ("web: {arxiv: {enabled: nope}}", "'web.arxiv.enabled'", "true or false"),
        ("checker: {languages: [no]}", "'checker.languages.0'", "in quotes"),
        ("vault_folder: ../out", "'vault_folder'", "inside the vault"),
        ("vault: ~no-such-user/x", "vault:", "Write ~/no-such-user/x"),
        ("zulip:\n  zuliprc: ~no-such-user", "zuliprc:", "Write ~/no-such-user"),
        ("bench: a\nrounds: 1\nbench: b", "line 3", "'bench' is given twice"),
        ("bench: a\n  rounds: 1", "line 2 (`rounds: 1`)", "Check the indentation"),
        ("bench: a\nrounds:1\n", "line ", "a space after"),
        ("bench: a\n---\nrounds: 1", "`---`", "Remove it"),
        ("bench = fast", "", "`key: value`"),
        (bytes(range(256)), "", "binary"),
    ],
)
def test_a_fault_is_reported_with_the_file_the_key_and_the_fix(load, home, content, key, fix):
    with pytest.raises(UsageError) as raised:
        load(content)
    assert str(raised.value).startswith(str(home / "config.yaml"))
    assert key in str(raised.value) and fix in str(raised.value)


def test_a_misnamed_config_file_is_not_passed_over(home, save):
    save(home / "config.yml", "bench: fast")
    with pytest.raises(UsageError, match=r"Rename it to config\.yaml"):
        load_settings(Places.from_environment())
