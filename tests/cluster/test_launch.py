"""A Ray that does not come up, played by a stand-in."""

import os
import socket

import pytest

from moot.cluster import launch
from moot.config.panel import Panel
from tests.support.processes import CHECKOUT, wait_until
from tests.support.scripted import ScriptedLoader

RAY = """
import os, time
from pathlib import Path

def init(include_dashboard, **_):
    tries = Path(__file__).with_name("tries")
    with tries.open("a") as file:
        print(include_dashboard, file=file)
    fate = {fates}[len(tries.read_text().split()) - 1]
    if fate == "times out":
        raise Exception("The current node timed out during startup.")
    if fate == "aborts":
        os._exit(1)
    if fate == "hangs":
        time.sleep(600)
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{CHECKOUT}")
    monkeypatch.setattr(launch, "_TRIES", 3)
    hosts = []

    def start(*fates):
        (tmp_path / "ray.py").write_text(RAY.format(fates=fates))
        hosts.append(launch.Host.start(Panel.from_options(), ScriptedLoader()))
        return hosts[0]

    yield start
    hosts[0].stop()


def test_it_is_tried_again_aloud_and_without_the_dashboard(start, tmp_path, caplog):
    host = start("times out", "aborts", "starts")

    # The stand-in has nothing but `init`, so the host ends once it is up.
    assert "ended unexpectedly" in wait_until(host.failure)
    assert (tmp_path / "tries").read_text().split() == ["True", "False", "False"]
    assert caplog.text.count("Trying again") == 2


def test_the_last_failure_is_reported_with_its_cause(start, monkeypatch):
    monkeypatch.setattr(launch, "_TRIES", 2)
    failure = wait_until(start("aborts", "times out").failure)
    assert "in 2 tries" in failure and "timed out during startup" in failure


def test_a_slow_start_is_mentioned_once(start, monkeypatch, caplog):
    monkeypatch.setattr(launch, "_SLOW_SECONDS", -1)
    host = start("hangs")
    assert (host.failure(), host.failure(), caplog.text.count("slow to start")) == (None, None, 1)


def test_a_cluster_that_does_not_answer_is_not_tried_again(start, home, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        home.mkdir()
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        (home / "ray_config.yaml").write_text(f"address: {address}\ntoken_file: ray_config.yaml")
        assert "No Ray cluster answers" in wait_until(start().failure)
    assert "Trying again" not in caplog.text
