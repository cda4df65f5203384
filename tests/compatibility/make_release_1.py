"""Writes the generated files in `release-1/`, by running release 1 on a scripted model.

    git worktree add ../release-1 742705ca6ec0d08a011b50ecc2958dfb9aa5b6b3
    PYTHONPATH=../release-1 python tests/compatibility/make_release_1.py

Unlike the tests, this uses release 1's private modules, so it runs on no other checkout. Run it
only to add a case. If a test fails on a later release, that release has broken a promise.
"""

import inspect
import re
import time
from pathlib import Path
from unittest import mock

import harness
import typer
from harness import DATA, FACT, MODEL_SERVER, QUESTION, output, printed
from moot.actors.ray_config import RayConfig
from moot.roles import Library, RoleHeader
from moot.roster import built_in
from moot.settings_file import nested_model
from pinning import pin_home, running, save
from typer.core import TyperArgument, TyperGroup

import moot
from moot.cli.main import app
from moot.config import Settings
from tests.support.review import settle
from tests.support.rig import Rig, write_page
from tests.support.scripted import is_grading, sensible, speaker
from tests.support.zulip_rig import Running
from tests.support.zulip_server import ZulipServer

RELEASE = "742705ca6ec0d08a011b50ecc2958dfb9aa5b6b3"
ROOT = Path(harness.ROOT)
HOME = ROOT / "home"
SETTINGS = {
    "bench": "pair",
    "models": {"scripted": f"{MODEL_SERVER}/v1#scripted"},
    "benches": {
        "pair": {"seats": ["Analyst", "Explorer", "Skeptic", "Editor"], "models": ["scripted"]}
    },
    "rounds": 1,
}


def silent(*seats):
    return lambda prompt: (
        "" if not is_grading(prompt) and speaker(prompt) in seats else sensible(prompt)
    )


def asking(prompt):
    is_asked = not is_grading(prompt) and speaker(prompt) == "Explorer" and "\nASK:" in prompt
    return "ASK: What is your ship's draught?" if is_asked else sensible(prompt)


class ZulipDesk:
    """What the Zulip actor's remote desk is to the supervisor, without Ray."""

    def __init__(self, rig):
        self._rig = rig

    def __getattr__(self, name):
        is_feed = name in ("feed", "recall", "remember")
        return getattr(self._rig.store if is_feed else self._rig.supervisor, name)


def ask_in_zulip(rig):
    with ZulipServer() as zulip:
        bridge = Running(zulip.settings(ROOT), ZulipDesk(rig))
        zulip.wait_until_listening()
        asked = zulip.say("research", f"/research held in Zulip :: {QUESTION}")
        zulip.wait_for("is open", after=asked)
        rig.run()
        zulip.wait_for("Holding for you")
        time.sleep(1)  # for the receipt, which starts the hold's clock
        assert bridge.stop() is None
    (ROOT / "zuliprc").unlink()


def fill(address):
    """Each thread's title says how it stands."""
    rig = Rig(HOME, options={"web": False}, **SETTINGS)
    rig.now = time.time()
    (HOME / "ray_config.yaml").write_text("dashboard: false\n")
    write_page(HOME / "roles", (DATA / "harbour-pilot.md").read_text(), "harbour-pilot.md")
    write_page(HOME / "skills", "Write short sentences.\n", "brief.md")

    def stop_when(title, condition, **options):
        """The jobs of earlier threads are hidden, so that those stay as they were left."""
        thread_id = rig.open(title=title, **options)
        rig.restart()
        rig.supervisor._serving = False
        with mock.patch("moot.supervisor.watched_threads", return_value={thread_id}):
            rig.run(until=lambda: condition(rig.store.thread(thread_id)))
        settle(rig)

    sources = [f"{address}/harbour", write_page(ROOT / "pages")]
    filed = rig.ask(title="filed", sources=sources, rounds=2, context=True).id
    rig.say(filed, "/claims")
    rig.say(filed, '/decide C1=n C2=y --reason "It silted up"')
    output("approve", filed, "--yes")

    rig.ask(title="ready")
    rig.ask(title="memo", format="memo")
    output("reject", rig.ask(title="rejected").id, "--reason", "Not what I asked — “draught”")
    unwritten, uncommitted = (rig.ask(title=f"approval, {s}").id for s in ("begun", "written"))
    rig.say(rig.ask(title="cancelled", hold=True).id, "/cancel")

    held = rig.ask(title="held", hold=True).id
    rig.say(held, "Mind the tides.")
    rig.say(held, "@Analyst When was it dredged?")
    rig.run()
    rig.loader.script = asking
    rig.ask(title="waiting for an answer", hold=True)
    for entry in rig.feed():
        rig.desk.delivered(entry.seq)

    rig.loader.script = silent("Explorer")
    rig.ask(title="missing turn")
    rig.loader.script = silent("Analyst", "Explorer")
    rig.ask(title="failed")
    rig.loader.script = lambda prompt: "R1: no" if is_grading(prompt) else sensible(prompt)
    rig.ask(title="blocked", validate_requirements=True)
    rig.loader.script = sensible
    ask_in_zulip(rig)
    settle(rig)

    stop_when("gating", lambda thread: thread.state == "gating")
    stop_when("in a round", lambda thread: len(thread.posts) >= 4, rounds=2)
    rig.open(title="grounding")

    for thread_id, step in ((unwritten, "_write_new"), (uncommitted, "Repository.commit_only")):
        with mock.patch(f"moot.vault.filing.{step}", side_effect=KeyboardInterrupt):
            output("approve", thread_id, "--yes", status=130)
    return rig


def commands(command, path=()):
    """Each command's arguments, switches, and options with the values that they are held to."""
    options = [p for p in command.params if not isinstance(p, TyperArgument)]
    found = {
        " ".join(path): {
            "arguments": [
                {"required": p.required, "repeats": p.nargs == -1}
                for p in command.params
                if isinstance(p, TyperArgument)
            ],
            "switches": [name for p in options if p.is_flag for name in p.opts + p.secondary_opts],
            "options": {
                name: re.findall(r"\w+(?=\|)|(?<=\|)\w+", p.display_type(typer.Context(command)))
                for p in options
                if not p.is_flag
                for name in p.opts
            },
        }
    }
    for name, inner in command.commands.items() if isinstance(command, TyperGroup) else ():
        found |= commands(inner, (*path, name))
    return found


def python_names():
    return {
        "names": moot.__all__,
        "parameters": {
            function.__name__: [
                [p.name, p.kind.name, "required" if p.default is p.empty else repr(p.default)]
                for p in inspect.signature(function).parameters.values()
            ]
            for function in (moot.research, moot.check_claim)
        },
        "check_claim": list(type(moot.check_claim(FACT, FACT)).model_fields),
        "ThreadResult": sorted(harness.schema_fields(moot.ThreadResult.model_json_schema())),
    }


def mcp_tools():
    with harness.mcp() as request:
        tools = request("tools/list")["tools"]
    return {
        tool["name"]: {
            "arguments": sorted(harness.schema_fields(tool["inputSchema"])),
            "required": tool["inputSchema"]["required"],
            "defaults": {
                name: argument["default"]
                for name, argument in tool["inputSchema"]["properties"].items()
                if "default" in argument
            },
            "result": sorted(harness.schema_fields(tool["outputSchema"])),
        }
        for tool in tools
    }


def record(address):
    rig = fill(address)
    pin_home(rig, 1)

    save(DATA / "commands.json", commands(typer.main.get_command(app)))
    save(DATA / "python.json", python_names())
    save(DATA / "mcp.json", mcp_tools())
    roles = [role.name for role in Library(rig.panel.places, ROOT).roles.values()]
    roles.remove("Harbour Pilot")
    save(DATA / "built-in.json", {"benches": list(built_in().benches), "roles": roles})

    config = HOME / "config.yaml"
    config.write_text(config.read_text().replace(MODEL_SERVER, address))
    reports = harness.reports(ROOT, address).items()
    save(
        DATA / "fields.json",
        {n: sorted(harness.fields(printed(*command))) for n, command in reports},
    )


def main():
    with running(1, RELEASE, Settings, RayConfig, RoleHeader, nested_model), harness.Server() as s:
        record(s.address)


if __name__ == "__main__":
    main()
