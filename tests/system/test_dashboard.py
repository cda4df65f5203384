"""What Ray's dashboard and metrics show of a thread in mid-turn."""

import re
from pathlib import Path

import pytest
import requests

from tests.support.processes import start_moot, wait_until
from tests.support.rig import QUESTION, write_config, write_page
from tests.support.scripted import ScriptedServer, stall_at
from tests.support.table import RESEARCHERS

pytestmark = pytest.mark.slow


def test_the_dashboard_names_each_seat_and_its_turn_and_metrics_count_them(
    home, tmp_path, monkeypatch
):
    write_config(home)
    monkeypatch.setenv("RAY_metrics_report_interval_ms", "500")
    with ScriptedServer() as server, requests.Session() as browser:
        reached, release = stall_at(server, "Explorer")
        asking = start_moot(
            *("ask", QUESTION, "--rounds", 1, "--no-web", "--model", server.source),
            *("--source", write_page(tmp_path)),
        )
        try:
            said = next(line for line in asking.stderr if "Ray dashboard" in line)
            address, token = re.search(r"(http://127\S+) .* token in (\S+)\)", said).groups()
            assert reached.wait(300)
            browser.trust_env = False
            assert browser.get(f"{address}/api/v0/actors").status_code == 401
            browser.headers["Authorization"] = f"Bearer {Path(token).read_text()}"

            def listed(kind):
                rows = browser.get(f"{address}/api/v0/{kind}").json()["data"]["result"]["result"]
                return {(row["name"], row["state"]) for row in rows}

            wanted = {("Analyst: round 1", "FINISHED"), ("Explorer: round 1", "RUNNING")}
            wait_until(lambda: wanted <= listed("tasks"), 60)
            seats = {(name, "ALIVE") for name in (*RESEARCHERS, "Skeptic", "Editor")}
            wait_until(lambda: seats <= listed("actors"), 60)
            assert sum(name.startswith("model:") for name, _ in listed("actors")) == 1

            def metrics():
                targets = browser.get(f"{address}/api/prometheus/sd").json()[0]["targets"]
                assert all(target.startswith("127.0.0.1:") for target in targets)
                return "".join(browser.get(f"http://{t}/metrics").text for t in targets)

            for expected in (
                r'ray_moot_turns_total\{.*seat="Pragmatist".*\} 2',
                r'ray_moot_tokens_total\{.*kind="written".*seat="Analyst".*\} 20',
                r"ray_moot_queue_length\{.*\} 1",
            ):
                wait_until(lambda pattern=expected: re.search(pattern, metrics()), 60)
        finally:
            release.set()
            asking.terminate()
            asking.communicate(timeout=60)
