"""A whole thread through the Zulip stand-in, the real client and real Ray actors."""

import json
import re
from pathlib import Path

import pytest

from tests.support.processes import moot, service
from tests.support.rig import FACT, QUESTION, spare_the_dashboard, write_config, write_page
from tests.support.scripted import ScriptedLoader, seat_of, sensible, speaker
from tests.support.zulip_server import ZulipServer

pytestmark = pytest.mark.slow

GUESS = "Tankers can berth there at night."


def script(prompt):
    seat = speaker(prompt)
    if seat == "chooser" and seat_of(prompt) == "Pragmatist" and "[assistant]" not in prompt:
        return {"actions": [{"action": "ask", "question": "What kind of ship do you have?"}]}
    answer = f"{seat} is fairly sure."
    if seat in ("Skeptic", "Analyst") and "how sure are you?" in prompt and answer not in prompt:
        return answer
    if seat == "Editor":
        return f"{FACT} [S3] {GUESS}"
    return sensible(prompt)


def files_that_hold(secret, *folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    assert any(file.name == "host.log" for file in files)
    return [file for file in files if secret.encode() in file.read_bytes()]


def open_to_others(folder, but=""):
    """What another user could reach. The config is the owner's own file."""
    if not folder.stat().st_mode & 0o077:
        return []
    mine = [path for path in folder.iterdir() if path.name not in (but, "config.yaml")]
    return [path for path in mine if path.stat().st_mode & 0o077]


def test_the_owner_steers_a_thread_from_research_to_a_lesson(home, tmp_path):
    loader = ScriptedLoader(script, log=tmp_path / "prompts")
    notes = write_page(tmp_path / "notes").parent
    with ZulipServer() as zulip:
        write_config(home, zulip=zulip.settings(tmp_path).model_dump(mode="json"))
        spare_the_dashboard(home)

        def reply_to(text, expected, stream="Harbour"):
            return zulip.wait_for(expected, after=zulip.say(stream, text), timeout=180)

        with service(loader, notes=(notes,), web=False):
            zulip.wait_until_listening(timeout=180)
            opened = reply_to(f"/research Harbour —rounds 1 :: {QUESTION}", "is open", "research")
            thread_id = re.search(r"Thread (\w+) is open", opened.content)[1]
            question = zulip.wait_for("What kind of ship do you have?", timeout=180)
            assert "@**" in question.content
            reply_to("Cargo, 9 metres of draught.", "It answers Pragmatist")
            assert "@**" in zulip.wait_for("Holding for you", timeout=180).content

            asked = zulip.say("Harbour", "@Skeptic @Analyst how sure are you?")
            for seat in ("Skeptic", "Analyst"):
                zulip.wait_for(f"{seat} is fairly sure.", after=asked, timeout=180)
            reply_to("/context on", "machine block is on")
            reply_to("/onemoreround Think of the tides.", "Holding for you")
            reply_to("/conclude", f"moot approve {thread_id}")
            assert f"**C2** {GUESS}" in reply_to("/claims", "**C1**").content
            reply_to("/decide C1=y C2=n --reason “No lights on the quay.”", "lesson for Editor.")
            reply_to("/approve", "run this in a terminal")

            assert moot("approve", thread_id, "--yes").returncode == 0
            zulip.wait_for("The note is in your vault", timeout=180)
            first_prompts = loader.prompts()

            second = moot("serve", "--no-web")
            assert (second.returncode, "running already" in second.stderr) == (1, True)
            server_of_nothing = "http://127.0.0.1:1/v1"
            joined = moot(
                *("ask", "Can tankers use the harbour at Port Alder?", "--rounds", 1, "--json"),
                *("--no-web", "--notes", notes, "--model", server_of_nothing),
            )
            rays_folder = Path((home / "supervisor.lock").read_text())
            assert files_that_hold(zulip.key, home, rays_folder) == []
            assert open_to_others(rays_folder) + open_to_others(home, but="vault") == []

    headings = [post.partition("\n")[0] for post in zulip.posts("Harbour")]
    spoken = [re.match(r"\W*(\w+) · .* · round (\d)", heading) for heading in headings]
    order = ["Analyst", "Pragmatist", "Explorer", "Investigator", "Skeptic"]
    assert [m.groups() for m in spoken if m] == [(seat, n) for n in "12" for seat in order]
    assert sum("@**" in heading for heading in headings) == 4

    extra = [p for p in first_prompts if "Think of the tides." in p and seat_of(p)]
    assert all("This computer has" in prompt for prompt in extra)
    assert set(map(seat_of, extra)) == {*order, "Editor"}
    (editor,) = [prompt for prompt in first_prompts if speaker(prompt) == "Editor"]
    assert "Skeptic is fairly sure." in editor and "Cargo, 9 metres" in editor

    note = Path(json.loads(moot("show", thread_id, "--json").stdout)["note"]).read_text()
    assert f"~~{GUESS}~~" in note and "No lights on the quay." in note

    # The command's own model is unreachable, so only the service's seats can have answered.
    assert json.loads(joined.stdout)["state"] == "ready"
    taught = [p for p in loader.prompts()[len(first_prompts) :] if "No lights on the quay." in p]
    assert "Editor" in set(map(seat_of, taught))
