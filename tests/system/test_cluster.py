"""Joining a cluster of two nodes on loopback, and losing one."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
import yaml

from moot.actors.cluster import ray_environment, token_file
from moot.actors.launch import kill_descendants
from moot.actors.ray_config import RayConfig
from moot.paths import Places
from tests.support.processes import start_moot, wait_until
from tests.support.rig import QUESTION, write_config, write_page
from tests.support.scripted import ScriptedServer, sensible, speaker

pytestmark = pytest.mark.slow


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def stop(node):
    kill_descendants(node.pid)
    with suppress(psutil.Error):
        node.kill()
    node.wait()


def start_node(stack, log, *arguments):
    """In the environment that keeps moot's own Ray on loopback."""
    environment = ray_environment(Places.from_environment(), RayConfig())
    command = [Path(sys.executable).with_name("ray"), "start", "--block", "--disable-usage-stats"]
    command += ["--node-ip-address=127.0.0.1", "--num-cpus=0", "--num-gpus=0"]
    command += [
        f"--object-store-memory={100 * 2**20}",
        "--dashboard-agent-listen-port=0",
        *arguments,
    ]
    with log.open("w") as output:
        environment["PYTHONUNBUFFERED"] = "1"
        node = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    stack.callback(stop, node)
    wait_until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
    assert node.poll() is None, log.read_text()
    return node


def test_a_turn_on_a_node_that_is_lost_is_reported_and_the_thread_goes_on(
    home, tmp_path, monkeypatch
):
    write_config(home)
    monkeypatch.chdir(tmp_path)
    # Ray would take about half a minute to give a node up.
    monkeypatch.setenv("RAY_health_check_period_ms", "1000")
    port, scratch = free_port(), tempfile.mkdtemp(prefix="moot-test-", dir="/tmp")
    config = {
        "address": f"127.0.0.1:{port}",
        "token_file": str(token_file(Places.from_environment(), RayConfig())),
        "placement": {"Explorer": "far"},
    }
    (home / "ray_config.yaml").write_text(yaml.safe_dump(config))
    reached, release = threading.Event(), threading.Event()

    def script(prompt):
        if speaker(prompt) == "Explorer" and "Engage with the discussion" in prompt:
            reached.set()
            release.wait(600)
        return sensible(prompt)

    with ExitStack() as stack, ScriptedServer(script) as server:
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        stack.callback(release.set)
        head = ("--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={scratch}")
        start_node(stack, tmp_path / "head.log", *head)
        far = start_node(
            stack, tmp_path / "far.log", f"--address={config['address']}", '--resources={"far": 1}'
        )
        asking = start_moot(
            *("ask", QUESTION, "--no-web", "--json", "--model", server.source),
            *("--source", write_page(tmp_path)),
        )
        stack.callback(asking.kill)
        wait_until(lambda: reached.is_set() or asking.poll() is not None, 300)
        stop(far)
        out, said = asking.communicate(timeout=300)

    assert asking.returncode == 0, said
    posts = [post for post in json.loads(out)["posts"] if post["seat"] == "Explorer"]
    assert [post["kind"] for post in posts] == ["turn", "missing"]
    assert "label far" in posts[1]["text"]
