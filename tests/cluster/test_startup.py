"""Joining a cluster of two nodes on loopback, and losing one."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from moot.cluster.launch import kill_descendants
from moot.cluster.startup import ray_environment, token_file
from moot.config.ray_config import RayConfig
from moot.paths import Places
from tests.support.processes import start_moot, wait_until
from tests.support.rig import QUESTION, write_config, write_page
from tests.support.scripted import ScriptedServer, sensible, speaker

pytestmark = pytest.mark.slow


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


TWO_NODES = """
import sys
from ray.cluster_utils import Cluster

small = dict(num_cpus=0, num_gpus=0, object_store_memory=100 * 2**20, include_dashboard=False)
cluster = Cluster()
cluster.add_node(gcs_server_port=int(sys.argv[1]), temp_dir=sys.argv[2], **small)
far = cluster.add_node(resources={"far": 1}, temp_dir=sys.argv[2], **small)
print("up", flush=True)
input()
cluster.remove_node(far, allow_graceful=False)
input()
"""


def start_cluster(stack, port, scratch):
    """In the environment that keeps moot's own Ray on loopback. A line of input stops a node."""
    Path(scratch, "ray").mkdir()
    cluster = subprocess.Popen(
        [sys.executable, "-c", TWO_NODES, str(port), scratch],
        env=ray_environment(Places.from_environment(), RayConfig()) | {"RAY_TMPDIR": scratch},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    stack.enter_context(cluster)
    stack.callback(cluster.kill)
    stack.callback(kill_descendants, cluster.pid)
    assert "up\n" in cluster.stdout
    return cluster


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
        if speaker(prompt) == "Explorer" and "This is round 2." in prompt:
            reached.set()
            release.wait(600)
        return sensible(prompt)

    with ExitStack() as stack, ScriptedServer(script) as server:
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        stack.callback(release.set)
        cluster = start_cluster(stack, port, scratch)
        asking = start_moot(
            *("ask", QUESTION, "--no-web", "--json", "--model", server.source),
            *("--source", write_page(tmp_path)),
        )
        stack.callback(asking.kill)
        wait_until(lambda: reached.is_set() or asking.poll() is not None, 300)
        print(file=cluster.stdin, flush=True)
        out, said = asking.communicate(timeout=300)

    assert asking.returncode == 0, said
    posts = [post for post in json.loads(out)["posts"] if post["seat"] == "Explorer"]
    assert [post["kind"] for post in posts] == ["turn", "missing"]
    assert "label far" in posts[1]["text"]
