import json
import subprocess

import pytest

from tests.support.endless_thinker import write_endless_thinker
from tests.support.gguf_header import gguf_header
from tests.support.model_server import CHAT, YES, Answer, StandIn, chunk
from tests.support.rig import QUICK_CONFIG, write_config
from tests.support.web import Page, PageServer
from tests.support.zulip_server import ZulipServer

TRIO = ["Analyst", "Skeptic", "Editor"]
CHECKS = ["config", "models", "judge", "memory", "gpu", "vault", "git", "search", "zulip"]


@pytest.fixture
def gitconfig(owner, save, monkeypatch):
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.delenv(f"GIT_{who}_NAME", raising=False)
        monkeypatch.delenv(f"GIT_{who}_EMAIL", raising=False)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(owner / ".gitconfig"))
    return save(owner / ".gitconfig", "[user]\nname = Olga\nemail = olga@example.org\n")


@pytest.fixture
def doctor(moot, home, owner, save, gitconfig):
    """Examines a sound set-up with some changes. Returns, by check, the lines that it printed."""
    save(owner / "m.gguf", gguf_header(size=1000))

    def doctor(*flags, fails=False, quick=True, **changes):
        sound = {"bench": "x", "benches": {"x": {"seats": TRIO, "models": ["~/m.gguf"]}}}
        write_config(home, **sound | changes)
        result = moot("doctor", "--json", *flags, *["--quick"] * quick)
        lines = {}
        for finding in json.loads(result.stdout):
            said = lines.get(finding["check"], "")
            lines[finding["check"]] = f"{said}{finding['status']}: {finding['detail']}\n"
        assert result.exit_code == fails, lines
        return lines

    return doctor


def test_a_sound_set_up_passes_every_check_and_is_left_as_it_was(doctor, moot, home):
    assert list(doctor()) == CHECKS
    assert "ok       models  m is here." in moot("doctor", "--quick").stdout
    assert [path.name for path in home.iterdir()] == ["config.yaml"]


def test_a_config_that_cannot_be_read_stops_the_examination(doctor):
    lines = doctor(valut="x", fails=True)
    assert list(lines) == ["config"] and "Did you mean 'vault'?" in lines["config"]


def test_a_bad_bench_is_reported_once_and_the_other_checks_go_on(doctor):
    lines = doctor(benches={"x": {"seats": ["Analyst", "Editor"]}}, fails=True)
    assert "".join(lines.values()).count("no critic") == 1
    assert lines["models"].startswith("skipped") and lines["vault"].startswith("ok")


def test_a_bench_that_is_not_the_default_is_checked_too(doctor):
    lines = doctor("--model", "~/m.gguf", bench="small", benches={"y": {"seats": []}}, fails=True)
    assert "'benches.y.seats'" in lines["config"]


def test_a_model_that_is_not_downloaded_is_a_warning_with_its_size(doctor):
    lines = doctor("--model", "far", models={"far": {"source": "a/b", "size_gb": 0.002}})
    assert lines["models"].startswith("warning") and "far (about 2 MB)" in lines["models"]
    assert "`moot models pull far`" in lines["models"]


def test_a_model_too_large_for_the_disk_and_the_memory_fails_both(doctor):
    lines = doctor("--model", "far", models={"far": {"source": "a/b", "size_gb": 1e7}}, fails=True)
    assert "MOOT_CACHE" in lines["models"]
    assert "far needs" in lines["memory"] and "Use `bench: " in lines["memory"]


@pytest.mark.parametrize(("content", "remedy"), [(None, "Correct the path"), (b"<p>", "again")])
def test_a_missing_or_damaged_model_file_fails(doctor, owner, save, content, remedy):
    if content:
        save(owner / "bad.gguf", content)
    assert remedy in doctor("--model", "~/bad.gguf", fails=True)["models"]


WET = chunk("stop", content='{"is_wet": true}')


def test_a_model_that_gives_no_json_earns_a_warning(doctor):
    with StandIn() as server:
        assert "no usable JSON" in doctor("--model", server.source, quick=False)["models"]


def test_each_seats_model_on_a_server_gets_one_real_request(doctor):
    with StandIn() as server:
        server.will_send(WET)
        models = [f"{server.source}#first", f"{server.source}#second"]
        lines = doctor(benches={"x": {"seats": TRIO, "models": models}}, quick=False)["models"]
    assert [body["model"] for body in server.bodies()] == ["first", "second"]
    assert "ok: The server of first answers" in lines and "Seats: Analyst, Editor." in lines
    assert "reports no context, so moot assumes 16,384" in lines
    assert "Start it" in doctor("--model", server.source, fails=True, quick=False)["models"]


@pytest.mark.parametrize(
    ("name", "reply", "words"),
    [
        ("frist", YES, "no model 'frist'. After the `#` in `source`, name one of: first, second."),
        ("first", Answer("No memory", 500), "answered 500: No memory."),
        ("first", Answer("Loading", 503, {"Retry-After": 60}), "Try again in 60 s"),
        ("first", chunk("stop"), "reply was empty"),
    ],
)
def test_a_server_that_runs_but_cannot_seat_the_model_fails(doctor, name, reply, words):
    with StandIn() as server:
        server.answers[CHAT] = reply
        lines = doctor("--model", f"{server.source}#{name}", fails=True, quick=False)
    assert words in lines["models"]


def test_a_context_too_small_for_the_bench_is_a_warning(doctor):
    with StandIn() as server:
        server.answers["/v1/models"] = {"data": [{"id": "m", "context_length": 4096}]}
        server.will_send(WET)
        lines = doctor("--model", server.source, quick=False)["models"]
    assert lines.startswith("warning") and "prompts will be trimmed" in lines


@pytest.mark.slow
def test_a_file_is_loaded_and_asked_since_a_sound_header_proves_nothing(doctor, owner, save):
    write_endless_thinker(owner / "sound.gguf")
    save(owner / "sha256-ab", gguf_header(size=1000))
    bench = {"seats": TRIO, "models": ["~/sound.gguf", "~/sha256-ab"]}
    sound, strange, *_ = doctor(benches={"x": bench}, fails=True, quick=False)["models"].split("\n")
    assert sound.startswith("ok: sound is here, loads and answers")
    assert strange.startswith("failed") and "run only in Ollama" in strange


def test_absent_ranking_and_checking_models_are_reported(doctor):
    lines = doctor(notes={"embedding_model": "a/b", "reranker": "~/gone"}, fails=True)["models"]
    assert "a/b (`notes.embedding_model`) is not downloaded. Run `moot models pull`" in lines
    assert "Correct `notes.reranker`" in lines


def test_the_vault_is_judged_by_what_an_approval_would_do_there(doctor, owner):
    assert "will be made" in doctor(vault="~/new")["vault"]
    assert "is a file" in doctor(vault="~/m.gguf", fails=True)["vault"]
    assert "Run `git init`" in doctor(vault="~/")["vault"]
    subprocess.run(["git", "init", "--quiet", owner], check=True)
    assert doctor(vault="~/")["vault"].startswith("ok")
    (owner / ".git" / "MERGE_HEAD").touch()
    assert "merge is in progress" in doctor(vault="~/", fails=True)["git"]


def test_a_notes_folder_that_is_gone_fails(doctor):
    notes = QUICK_CONFIG["notes"] | {"folders": ["~/gone"]}
    assert "Correct `notes.folders`" in doctor(notes=notes, fails=True)["vault"]


def test_a_missing_git_identity_fails_only_where_notes_are_committed(doctor, gitconfig):
    gitconfig.write_text("[user]\nuseConfigOnly = true\n")
    assert "git config --global user.name" in doctor(fails=True)["git"]
    assert doctor(vault="~/")["git"].startswith("skipped")


def test_search_services_are_probed_unless_the_web_is_off(doctor):
    with PageServer() as server:
        broken = {"europepmc": {"address": server.serve("/pmc", Page(status=500))}}
        sound = {"crossref": {"address": server.serve("/works", Page({"message": {"items": []}}))}}
        web = QUICK_CONFIG["web"] | broken
        assert doctor("--no-web", web=web)["search"].startswith("skipped")
        assert server.requests == []
        assert "`web.europepmc.enabled`" in doctor(web=web, fails=True)["search"]
        lines = doctor(web=web | sound)["search"]
    assert "warning: Europe PMC" in lines and "ok: Crossref answers" in lines


def test_zulip_gets_a_round_trip(doctor, tmp_path):
    with ZulipServer() as zulip:
        settings = zulip.settings(tmp_path).model_dump(mode="json")
        assert "read it back" in doctor(zulip=settings)["zulip"]
        assert "owners" in doctor(zulip=settings | {"owners": []}, fails=True)["zulip"]
