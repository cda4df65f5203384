import json
import re

import pytest

from moot.config.panel import Panel
from moot.config.settings import load_settings
from moot.errors import UsageError
from moot.paths import Places
from moot.setup.discovery import find_models
from moot.setup.search_setup import Engine
from moot.setup.suggestion import own_bench_models, suggest_bench
from tests.support import search_services
from tests.support.gguf_header import gguf_header
from tests.support.model_server import Answer, StandIn
from tests.support.search_services import Catalogue
from tests.support.web import PageServer


def settings():
    return load_settings(Places.from_environment())


@pytest.fixture
def collection(owner, save):
    """Models as three programs keep them, among files that are no chat models."""
    studio, ollama = owner / ".lmstudio/models/maker", owner / ".ollama/models"
    snapshot = owner / ".cache/huggingface/hub/models--a--b/snapshots/1"
    save(snapshot / "Qwen3-8B-Q4_K_M.gguf", gguf_header(size=5000))
    save(snapshot / "Qwen3-4B-Q4_K_M.gguf", gguf_header(size=1000))
    for part in (1, 2):
        save(studio / f"it's #1/Llama-70B-0000{part}-of-00002.gguf", gguf_header(size=4000))
    save(studio / "half-00001-of-00002.gguf", gguf_header())
    save(studio / "mmproj-F16.gguf", gguf_header())
    save(studio / "embedder.gguf", gguf_header(chat=False))
    save(studio / "damaged.gguf", b"<html>")
    save(ollama / "blobs/sha256-ab", gguf_header(size=3000))
    layers = [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:ab"}]
    for tag in ("26b", "latest"):
        save(ollama / "manifests/registry/library/gemma" / tag, json.dumps({"layers": layers}))
    save(ollama / "manifests/.DS_Store", b"\xff\0")


@pytest.mark.parametrize(
    ("memory", "bench"), [(8, "starter"), (16, "small"), (32, "small"), (48, "fast"), (96, "deep")]
)
def test_the_suggested_bench_follows_the_memory(memory, bench):
    assert suggest_bench(memory * 2**30 - 3 * 10**9) == bench


@pytest.mark.parametrize("flags", [["--yes"], []])
def test_with_nobody_to_answer_it_writes_a_private_config_that_works(moot, home, flags):
    assert moot("init", *flags).exit_code == 0
    assert settings().vault == home / "vault"
    assert Panel.from_options().roster.bench(None).critic.name == "Skeptic"
    assert (home / "config.yaml").stat().st_mode & 0o077 == 0


def test_the_examples_in_the_comments_work_once_the_signs_are_removed(moot, home):
    moot("init", "--yes")
    path = home / "config.yaml"
    path.write_text(re.sub(r"(?m)^( *)# ( *[a-z_-]+:)", r"\1\2", path.read_text()))
    assert settings().notes.excluded_tags == ("private",)
    assert Panel.from_options().roster.bench("mine").editor.model.label == "my-model"


def test_flags_answer_the_questions(moot, owner, save):
    zuliprc = save(owner / "bot: #1" / "zuliprc", "[api]")
    flags = ["--bench", "Fast", "--vault", "~/My notes", "--zuliprc", zuliprc, "--notes", owner]
    result = moot("init", *flags, "--owner", "8", "--owner", "o@example.org")
    assert "Default bench" not in result.stderr
    assert (settings().bench, settings().vault) == ("fast", owner / "My notes")
    assert (settings().zulip.zuliprc, settings().zulip.owners) == (zuliprc, (8, "o@example.org"))
    assert settings().notes.folders == (owner,)


def test_a_wrong_answer_is_explained_and_asked_for_again(moot, owner, save):
    save(owner / "zuliprc", "[api]")
    answers = ["startr", "starter", "~/zuliprc", "~/Docments/A", "'~/A B'"]
    answers += ["~/absent", "~/zuliprc", "Olga", "8, 9"]
    said = moot("init", typed="\n".join(answers) + "\n").stderr
    for complaint in ("mean 'starter'?", "is a file", "There is no file", "neither a Zulip user"):
        assert complaint in said
    assert "Docments does not exist" in said
    assert (settings().bench, settings().vault) == ("starter", owner / "A B")
    assert settings().zulip.owners == (8, 9)


def test_a_wrong_flag_writes_nothing(moot, home):
    with pytest.raises(UsageError, match="no bench 'mine'"):
        moot("init", "--yes", "--bench", "mine")
    assert not (home / "config.yaml").exists()


@pytest.mark.parametrize(("flags", "typed"), [(["--yes"], "y\n"), ([], "\n"), ([], "")])
def test_a_config_is_not_replaced_without_consent(moot, home, save, flags, typed):
    path = save(home / "config.yaml", "rounds: 1")
    with pytest.raises(UsageError, match="--force"):
        moot("init", *flags, typed=typed)
    assert path.read_text() == "rounds: 1"


def test_each_replaced_config_is_kept_even_a_broken_one(moot, home, save):
    for content, flags in (("[broken", ["--force"]), ("rounds: 1", [])):
        save(home / "config.yaml", content)
        assert "is kept as" in moot("init", *flags, typed="" if flags else "y\n").stdout
    assert [path.read_text() for path in sorted(home.glob("*.bak"))] == ["[broken", "rounds: 1"]


def test_chat_models_are_found_where_other_programs_keep_them(collection):
    assert [(m.spec.name, m.keeper, m.size) for m in find_models({"gemma-26b"})] == [
        ("llama-70b", "LM Studio", 8000),
        ("qwen3-8b-q4_k_m", "the hub cache", 5000),
        ("gemma-26b-own", "Ollama", 3000),
        ("qwen3-4b-q4_k_m", "the hub cache", 1000),
    ]


def test_the_owners_bench_takes_the_largest_model_of_each_family_that_fits(collection):
    found = find_models(set())
    chosen = own_bench_models(found, budget=found[0].need - 1)
    assert [spec.name for spec in chosen] == ["qwen3-8b-q4_k_m", "gemma-26b"]


def test_found_models_make_a_bench_that_needs_no_download(moot, collection):
    moot("init", "--yes", "--bench", "mine")
    benches = {
        bench["name"]: bench for bench in json.loads(moot("models", "--json").stdout)["benches"]
    }
    assert benches["mine"]["models"] == ["llama-70b", "qwen3-8b-q4_k_m", "gemma-26b-own"]
    assert (benches["mine"]["to_download"], benches["mine"]["problem"]) == ([], "")
    assert "gemma-26b" in benches["fast"]["to_download"]


@pytest.mark.parametrize(
    "keys", [{"general.architecture": "gptoss"}, {"llama.vision.block_count": "27"}]
)
def test_a_file_that_only_ollama_can_run_is_not_adopted(collection, owner, save, keys):
    save(owner / ".ollama/models/blobs/sha256-ab", gguf_header(size=3000, **keys))
    assert "Ollama" not in [model.keeper for model in find_models(set())]


@pytest.fixture
def running(monkeypatch):
    """A stand-in for Ollama, for models that are too large to give a real one."""
    gigabytes = {"qwen3:4b": 2.5, "qwen3:8b": 5, "hf.co/a/Gemma-4:Q4": 4, "smollm2:latest": 0.1}
    gigabytes |= {"llama9:9000b": 5000, "nomic:latest": 2}
    tags = [{"name": name, "size": int(size * 1e9)} for name, size in gigabytes.items()]
    tags.append({"name": "glm:cloud", "remote_host": "https://cloud.example"})
    monkeypatch.setattr("moot.setup.interview.memory_budget", lambda _: 10**10)
    with StandIn() as server:
        server.answers["/"], server.answers["/api/tags"] = "Ollama is running", {"models": tags}
        server.answers["/api/show"] = lambda body: {
            "capabilities": ["embedding" if "nomic" in body["model"] else "completion"]
        }
        monkeypatch.setenv("MOOT_SERVERS", server.source)
        yield server


def test_a_running_servers_models_become_the_default_bench_one_of_each_family(
    moot, collection, running
):
    said = moot("init", "--yes").stderr
    assert "qwen3-8b (5.0 GB, on Ollama)" in said and "from Ollama" not in said
    assert [spec.source for spec in Panel.from_options().roster.models_of(None)] == [
        f"{running.source}#qwen3:8b",
        f"{running.source}#hf.co/a/Gemma-4:Q4",
    ]
    assert {"smollm2", "nomic", "glm-cloud"} & set(settings().models) == {"smollm2"}


def test_a_server_that_cannot_be_asked_is_mentioned_or_if_it_was_named_is_an_error(
    moot, home, running
):
    running.answers["/v1/models"] = Answer("Who are you?", 401)
    with pytest.raises(UsageError, match="answered 401"):
        moot("init", "--yes", "--server", running.source)
    with pytest.raises(UsageError, match="is no address"):
        moot("init", "--yes", "--server", "ollama")
    assert not (home / "config.yaml").exists()
    assert "Passed over" in moot("init", "--yes").stderr


def test_a_contact_and_a_searxng_are_set_up_and_tried(moot):
    with PageServer() as server:
        Catalogue(server, "searxng", 1)
        flags = ["--contact", "me@example.org", "--searxng", server.url("/searxng")]
        assert "A search with it worked" in moot("init", "--yes", *flags).stderr
    assert (settings().web.contact, settings().web.engines()) == ("me@example.org", ["SearXNG"])


def test_a_key_is_tried_asked_for_again_and_kept_out_of_the_config(moot, home, monkeypatch):
    with PageServer() as server:
        monkeypatch.setattr(search_services, "KEY", "tvly-right")
        Catalogue(server, "tavily", 0)
        keyed = Engine.settings
        stand_in = {"address": server.url("/tavily")}
        monkeypatch.setattr(Engine, "settings", lambda *given: keyed(*given) | stand_in)
        answers = ["", "", "", "me", "me@example.org", "sesame", "tvly-wrong", "n", "“tvly-right”"]
        said = moot("init", typed="\n".join(answers) + "\n").stderr
    for told in ("neither an email", "neither a key", "Tavily failed: Unauthorized", "it worked"):
        assert told in said
    key = settings().web.tavily.api_key_file
    assert (key.read_text().strip(), key.stat().st_mode & 0o077) == ("tvly-right", 0)
    assert not re.search("tvly-(right|wrong)|sesame", said + (home / "config.yaml").read_text())
