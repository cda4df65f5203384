"""The hub's library reads HF_ENDPOINT on import, so each download runs in a new process."""

import json
import subprocess
import sys

import pytest

from moot.config.roster import built_in
from moot.errors import MootError, UsageError
from moot.models.files.cache import choose_files
from tests.support.gguf_header import gguf_header
from tests.support.hub import COMMIT, Hub
from tests.support.rig import write_config

WEIGHTS = gguf_header(size=2_000_000)
PARTS = [f"Q4_K_M/big-0000{n}-of-00002.gguf" for n in (1, 2)]
PUBLISHED = {
    "gemma-e2b": "gemma-4-E2B-it-Q4_K_M.gguf",
    "qwen3.5-4b": "Qwen3.5-4B-Q4_K_M.gguf",
    "granite-micro": "granite-4.0-micro-Q4_K_M.gguf",
    "phi-4-mini": "Phi-4-mini-instruct-Q4_K_M.gguf",
    "ministral-3b": "Ministral-3-3B-Instruct-2512-Q4_K_M.gguf",
    "gemma-26b": "gemma-4-26B-A4B-it-UD-Q4_K_M.gguf",
    "gemma-31b": "gemma-4-31B-it-Q4_K_M.gguf",
    "nemotron-omni": "NVIDIA-Nemotron-3-Nano-Omni-30B-A3B-Reasoning-UD-Q4_K_M.gguf",
    "glm-flash": "GLM-4.7-Flash-UD-Q4_K_XL.gguf",
    "qwen3.6": "Qwen3.6-35B-A3B-UD-Q4_K_XL.gguf",
    "qwen3.8": "Qwen3.8-27B-UD-Q4_K_XL.gguf",
    "muse-glimmer": "Muse-Glimmer-30B-KQuant-17GB-Q4_K_M.gguf",
    "gpt-oss-120b": "gpt-oss-120b-mxfp4-00001-of-00003.gguf",
}
DECOYS = ["README.md", "x-Q8_0.gguf"] + [
    f"{kind}-{quant}.gguf"
    for kind in ("mmproj", "mtp", "dflash")
    for quant in ("Q4_K_M", "Q4_K_XL")
]


@pytest.fixture
def hub(home):
    write_config(home)
    with Hub() as hub:
        yield hub


def start(hub, *arguments):
    command = [sys.executable, "-m", "moot", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=hub.environment() | {"COLUMNS": "200"}, **pipes)


def run(hub, *arguments):
    with start(hub, *arguments) as process:
        output, said = process.communicate(timeout=300)
    return subprocess.CompletedProcess(arguments, process.returncode, output, said)


def statuses(moot, kind="models"):
    return {m["name"]: m["status"] for m in json.loads(moot("models", "--json").stdout)[kind]}


def published(name):
    return sorted({PUBLISHED[name].replace("00001", f"0000{n}") for n in (1, 2, 3)})


@pytest.mark.parametrize("name", PUBLISHED)
def test_each_built_in_pattern_finds_the_file_that_its_publisher_lists(name):
    repository, _, pattern = built_in().models[name].source.partition(":")
    assert choose_files(DECOYS + published(name), pattern, repository) == published(name)


@pytest.mark.parametrize(
    ("pattern", "available", "chosen"),
    [
        ("F16", ["m-BF16.gguf", "long.f16.gguf"], ["long.f16.gguf"]),
        ("Q4_0", ["m-IQ4_0.gguf", "m-Q4_0_4_4.gguf", "model-q4_0.gguf"], ["model-q4_0.gguf"]),
        ("", ["m-Q8_0.gguf", "m-Q4_K_M.gguf"], ["m-Q4_K_M.gguf"]),
        ("", ["m-Q8_0.gguf", "mmproj-F16.gguf"], ["m-Q8_0.gguf"]),
        ("Q4_K_M", ["m-MTP-Q4_K_M.gguf", "mtp-Q4_K_M.gguf"], ["m-MTP-Q4_K_M.gguf"]),
        ("dflash*", ["m-Q4_K_M.gguf", "dflash-m-Q4_K_M.gguf"], ["dflash-m-Q4_K_M.gguf"]),
        ("b.gguf", ["a.gguf", "b.gguf"], ["b.gguf"]),
        ("Q4_K_M", PARTS[::-1], PARTS),
    ],
)
def test_a_pattern_means_one_whole_model(pattern, available, chosen):
    assert choose_files(available, pattern, "a/b") == chosen


def test_a_split_model_that_lacks_a_part_is_not_begun():
    with pytest.raises(MootError, match=f"lacks {PARTS[1]}"):
        choose_files(PARTS[:1], "Q4_K_M", "a/b")


def test_a_split_model_is_announced_by_size_then_fetched_once_and_removed(hub, moot):
    hub.repositories["a/big"] = dict.fromkeys([*PARTS, *DECOYS], WEIGHTS)
    hub.claimed_sizes[PARTS[1]] = None
    hub.may_send.clear()
    with start(hub, "models", "pull", "a/big") as process:
        first_line = process.stderr.readline()
        hub.may_send.set()
        process.communicate(timeout=300)
    assert (first_line, process.returncode) == ("Downloading big (4 MB)\n", 0)
    assert hub.downloads == PARTS

    hub.repositories.clear()
    assert run(hub, "models", "pull", "a/big").returncode == 0
    assert statuses(moot)["a/big"] == "here"
    assert "frees 4 MB" in moot("models", "remove", "a/big").stdout
    assert "a/big" not in statuses(moot)


def test_pulling_a_bench_also_fetches_the_ranking_and_checking_models(hub, moot, home):
    write_config(
        home,
        notes={"embedding_model": "a/embed", "reranker": ""},
        checker={"model": "a/c"},
    )
    small = ("gemma-e2b", "granite-micro", "phi-4-mini", "ministral-3b", "qwen3.5-4b")
    for name in small:
        repository = built_in().models[name].source.partition(":")[0]
        hub.repositories[repository] = dict.fromkeys([PUBLISHED[name], *DECOYS], WEIGHTS)
    needed = ["config.json", "1_Pooling/config.json", "vocab.txt", "model.safetensors"]
    spare = ["README.md", "pytorch_model.bin", "onnx/model.onnx", "onnx/config.json"]
    for name in ("a/embed", "a/c"):
        hub.repositories[name] = {file: file.encode() for file in spare + needed}
    assert set(statuses(moot, "encoders").values()) == {"not downloaded"}

    assert run(hub, "models", "pull").returncode == 0
    assert hub.downloads == [PUBLISHED[name] for name in small] + needed * 2
    assert statuses(moot, "encoders") == {"notes.embedding_model": "here", "checker.model": "here"}
    assert {name for name, status in statuses(moot).items() if status == "here"} == set(small)
    rows = {line.split()[0]: line for line in moot("models").stdout.splitlines() if line}
    assert "(default)  nothing" in rows["small"] and "5 models, ~101.6 GB" in rows["fast"]


def test_a_file_in_the_owners_hub_cache_is_linked_and_outlives_removal(hub, moot, owner, save):
    snapshot = owner / ".cache/huggingface/hub/models--a--b/snapshots" / COMMIT
    theirs = save(snapshot / "b-Q4_K_M.gguf", WEIGHTS)
    hub.repositories["a/b"] = {theirs.name: WEIGHTS}
    assert run(hub, "models", "pull", "a/b").returncode == 0
    assert (hub.downloads, statuses(moot)["a/b"]) == ([], "here")
    moot("models", "remove", "a/b")
    assert theirs.read_bytes() == WEIGHTS


def test_a_renamed_file_is_reported_with_the_files_that_there_are(hub):
    hub.repositories["a/b"] = dict.fromkeys(["new-Q5_K_M.gguf", "mmproj-F16.gguf"], WEIGHTS)
    result = run(hub, "models", "pull", "a/b:old-Q5_K_M.gguf")
    assert (result.returncode, hub.downloads) == (1, [])
    assert "It holds: new-Q5_K_M.gguf. Name one" in result.stderr


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_names_the_model_offers_the_starter_and_opens_no_thread(hub, moot, status):
    name = "unsloth/gemma-4-E2B-it-GGUF"
    if status == 403:
        hub.repositories[name] = {PUBLISHED["gemma-e2b"]: WEIGHTS}
        hub.gated.add(name)
    result = run(hub, "ask", "Why is the sky blue?", "--no-web")
    assert result.returncode == 1
    assert f"refused gemma-e2b ({name}) with HTTP {status}" in result.stderr
    assert "--bench starter" in result.stderr and "Traceback" not in result.stderr
    assert json.loads(moot("list", "--json").stdout) == []


def test_a_download_that_the_disk_cannot_hold_is_not_begun(hub):
    hub.repositories["a/b"] = {"b-Q4_K_M.gguf": WEIGHTS}
    hub.claimed_sizes["b-Q4_K_M.gguf"] = 10**16
    result = run(hub, "models", "pull", "a/b")
    assert (result.returncode, hub.downloads) == (1, [])
    assert "The disk is too full for b" in result.stderr and "MOOT_CACHE" in result.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("own", "only what it downloaded"),
        ("small", "is a bench"),
        ("gemma-26b", "has no download"),
        ("notes.reranker", "hf cache rm"),
    ],
)
def test_nothing_is_removed_but_what_moot_downloaded(moot, home, owner, save, name, message):
    own = save(owner / "own.gguf", WEIGHTS)
    save(home / "config.yaml", "models: {own: ~/own.gguf}")
    with pytest.raises(UsageError, match=message):
        moot("models", "remove", name)
    assert own.is_file()


def test_one_broken_bench_does_not_hide_the_others(moot, home):
    write_config(home, benches={"x": {"seats": ["Analyst", "Editor"]}})
    result = moot("models")
    assert "starter" in result.stdout and "cannot be seated" in result.stdout
    assert "no critic" in result.stderr


def test_a_model_whose_record_was_cut_short_counts_as_absent(hub, moot, tmp_path):
    hub.repositories["a/b"] = {"b-Q4_K_M.gguf": WEIGHTS}
    run(hub, "models", "pull", "a/b")
    (record,) = tmp_path.glob("cache/models/*/model")
    record.write_bytes(record.read_bytes()[:10])

    assert "a/b" not in statuses(moot)
    assert (run(hub, "models", "pull", "a/b").returncode, statuses(moot)["a/b"]) == (0, "here")
