"""The real command and real Ray actors, with a scripted model behind a local server."""

import json
import signal
from collections import Counter

import pytest

from moot.paths import Places
from moot.store.store import Store
from tests.support.processes import moot, ray_processes, start_moot, wait_until
from tests.support.rig import FACT, QUESTION, spare_the_dashboard, write_config, write_page
from tests.support.scripted import ScriptedServer, speaker, stall_at


@pytest.fixture
def server(home):
    """Each seat is a process to start, so the bench is short."""
    seats = ["Analyst", "Explorer", "Skeptic", "Editor"]
    write_config(home, bench="short", benches={"short": {"seats": seats}})
    with ScriptedServer() as server:
        yield server


def ask(server, tmp_path):
    page = write_page(tmp_path)
    return ("ask", QUESTION, "--rounds", 1, "--no-web", "--model", server.source, "--source", page)


@pytest.mark.slow
def test_a_stopped_run_leaves_no_process_and_resumes_without_repeating(server, home, tmp_path):
    stops = [
        (ask(server, tmp_path), "Explorer", signal.SIGINT),
        (["resume"], "Editor", signal.SIGKILL),
    ]
    for command, seat, how in stops:
        reached, release = stall_at(server, seat)
        running = start_moot(*command)
        assert reached.wait(300)
        assert len(ray_processes(home)) > 5
        running.send_signal(how)
        _, said = running.communicate(timeout=60)
        if how == signal.SIGINT:
            assert (running.returncode, ray_processes(home)) == (130, [])
            assert "moot resume" in said and "Traceback" not in said
        wait_until(lambda: not ray_processes(home))
        release.set()
        spare_the_dashboard(home)

    resumed = moot("resume", "--json")
    assert json.loads(resumed.stdout)["state"] == "ready"
    repeated = [(speaker(prompt), n) for prompt, n in Counter(server.prompts).items() if n > 1]
    assert repeated == [("Explorer", 2), ("Editor", 2)]


@pytest.mark.slow
def test_a_held_thread_is_steered_on_standard_input_and_again_by_chat(server, home, tmp_path):
    spare_the_dashboard(home)
    script = "@Skeptic is that \\\nreally so?\n/conclude\n"
    asked = moot(*ask(server, tmp_path), "--hold", stdin=script)
    assert asked.returncode == 0, asked.stderr
    assert "Holding for you" in asked.stderr and "Dropped" not in asked.stderr
    assert any("is that \nreally so?" in prompt for prompt in server.prompts)
    assert FACT in asked.stdout and "moot approve" in asked.stdout

    chatted = moot("chat", stdin="/claims\n/decide C2=n --reason dull\n/approve\n")
    assert "**C1**" in chatted.stdout and "C2 rejected" in chatted.stdout
    assert {lesson["reason"] for lesson in json.loads(moot("lessons", "--json").stdout)} == {"dull"}


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["  "], 2, "The question is empty"),
        (["x" * 9000], 2, "the limit is 8,000"),
        ([QUESTION, "--rounds", 4], 2, "--rounds takes 1, 2 or 3"),
        ([QUESTION, "--source", "absent.pdf"], 2, "absent.pdf is neither a file"),
        ([QUESTION, "--source", "~draft.md"], 2, "~draft.md is neither a file"),
        ([QUESTION, "--notes", "absent"], 2, "does not exist"),
        ([QUESTION, "--bench", "startr"], 2, "Did you mean 'starter'?"),
        ([QUESTION, "--model", "absent.gguf"], 1, "absent.gguf does not exist"),
        ([QUESTION, "--model", __file__], 1, "is not a GGUF model"),
    ],
)
def test_bad_input_gets_one_line_and_opens_no_thread(home, arguments, status, cause):
    write_config(home)
    refused = moot("ask", *arguments, "--no-web")
    assert (refused.returncode, refused.stdout) == (status, "")
    assert cause in refused.stderr and len(refused.stderr.splitlines()) == 1
    assert Store(Places.from_environment()).feed(0) == []


def test_a_misspelt_ray_setting_is_named(home):
    write_config(home)
    (home / "ray_config.yaml").write_text("dashbord: false\n")
    refused = moot("ask", QUESTION, "--no-web", prefix=("env", "-C", home))
    assert refused.returncode == 2
    assert (
        "ray_config.yaml: 'dashbord' is not a setting. Did you mean 'dashboard'?" in refused.stderr
    )
