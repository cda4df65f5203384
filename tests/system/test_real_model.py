"""One whole thread through the real command, real Ray actors and a real model.

Two researchers sit on it. The other seats are scripted, since a model this small cannot conclude.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import moot, ray_processes
from tests.support.rig import FACT, PAGE, QUESTION, spare_the_dashboard, write_config
from tests.support.scripted import ScriptedServer
from tests.support.web import PageServer, article

pytestmark = pytest.mark.slow

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SEATS = dict.fromkeys(("Analyst", "Pragmatist"), "real")
SEATS |= dict.fromkeys(("Explorer", "Skeptic", "Editor"), "scripted")


def git(vault, *arguments):
    command = ["git", "-C", vault, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_a_question_becomes_exactly_one_file_in_one_commit(home, tmp_path):
    vault = tmp_path / "vault"
    vault.mkdir()
    git(vault, "init")
    git(vault, "config", "user.name", "Owner")
    git(vault, "config", "user.email", "owner@example.org")
    (vault / "draft.txt").write_text("Staged, and not to be committed.")
    git(vault, "add", "draft.txt")
    with PageServer() as server, ScriptedServer() as others:
        models = {"real": {"source": REAL}, "scripted": {"source": others.source}}
        seats = [{"role": role, "model": model} for role, model in SEATS.items()]
        bench = {"seats": seats, "judge": "encoder", "actions": 0, "post_tokens": 60}
        write_config(home, notes={}, checker={}, models=models, benches={"mixed": bench})
        spare_the_dashboard(home)
        server.serve("/harbour", article("Port Alder", PAGE))
        asked = moot(
            *("ask", QUESTION, "--bench", "mixed", "--rounds", 1, "--json", "--no-web"),
            *("--vault", vault, "--source", server.url("/harbour")),
            timeout=1800,
        )
    assert asked.returncode == 0, asked.stderr
    assert ray_processes(home) == []
    thread = json.loads(asked.stdout)
    assert (thread["state"], thread["gate"]["links"][0]["verdict"]) == ("ready", "ok")
    assert "14" in thread["conclusion"]["text"]
    assert FACT in [citation["quote"] for citation in thread["conclusion"]["citations"]]
    snapshots = {source["id"]: Path(source["snapshot"]).read_text() for source in thread["sources"]}
    for post in thread["posts"]:
        assert all(c["quote"] in snapshots[c["source"]] for c in post["citations"])
    usages = [post["usage"] for post in thread["posts"] if SEATS[post["seat"]] == "real"]
    assert [usage["completion_tokens"] > 0 for usage in usages] == [True, True]
    # Either may be the one that reads what they share.
    assert any(usage["evaluated_tokens"] < usage["prompt_tokens"] for usage in usages)

    assert moot("approve", thread["id"], "--yes").returncode == 0
    (filed,) = git(vault, "show", "--name-only", "--format=", "HEAD").splitlines()
    assert FACT in (vault / filed).read_text()
    assert git(vault, "status", "--porcelain") == "A  draft.txt\n"


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_ray_listens_on_and_connects_to_loopback_only(home, tmp_path):
    write_config(home)
    trace = tmp_path / "trace"
    tracer = ("strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind", "-o", trace)
    with ScriptedServer() as server:
        asked = moot(
            "ask", QUESTION, "--bench", "quick", "--no-web", "--model", server.source, prefix=tracer
        )
    assert asked.returncode == 0, asked.stderr
    assert "Ray dashboard: http://127.0.0.1:" in asked.stderr
    addresses = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', trace.read_text()))
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
