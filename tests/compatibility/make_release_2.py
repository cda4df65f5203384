"""Writes the generated files in `release-2/`, by running release 2 on a scripted model.

    git worktree add ../release-2 57c625e2932aa48559453b1f1ae27da1d1aaf634
    PYTHONPATH=../release-2 python tests/compatibility/make_release_2.py

Unlike the tests, this uses release 2's private modules, so it runs on no other checkout. Run it
only to add a case. If a test fails on a later release, that release has broken a promise.
"""

import re
import time
from pathlib import Path
from unittest import mock

import pytest
from harness import FACT, MODEL_SERVER, data_of, output, root_of
from moot.cluster.ray_config import RayConfig
from pinning import pin_home, running

from moot.config.panel import Ask
from moot.config.role_files import RoleHeader
from moot.config.settings import Settings
from moot.config.settings_file import nested_model
from tests.support.entailment import judge_by_words
from tests.support.research import researching, with_searxng
from tests.support.review import settle
from tests.support.rig import Rig, write_config, write_page
from tests.support.scripted import first_passage, is_grading, sensible, speaker
from tests.support.web import PageServer, article

RELEASE = "57c625e2932aa48559453b1f1ae27da1d1aaf634"
ROOT = Path(root_of(2))
HOME = ROOT / "home"
SETTINGS = {
    "bench": "pair",
    "models": {"scripted": f"{MODEL_SERVER}/v1#scripted"},
    "benches": {
        "pair": {"seats": ["Analyst", "Explorer", "Skeptic", "Editor"], "models": ["scripted"]},
        "lone": {"seats": ["Editor"], "models": ["scripted"]},
    },
    "rounds": 1,
}
WRONG = FACT.replace("14", "41")
TIDES = "Spring tides at Port Alder make the harbour 3 metres more deep."
CHAIN = ("Which port has a north quay?", "How deep is the harbour at #1?")
CHAINED = {"question": "How deep is the harbour at the port that has a north quay?"}
ANSWERS = {"Which port": "Port Alder", "How deep": "14 metres"}
CHOICE = {"question": "Should we bake with gas or coal?", "format": "report", "bench": "lone"}
OVENS = {
    "gas.md": "Gas has a low cost. A gas flame leaves no smoke.",
    "coal.md": "Coal has a high cost. The smoke of coal blackens the chimney.",
}


def silent(*seats):
    return lambda prompt: "" if speaker(prompt) in seats else sensible(prompt)


def asking(prompt):
    is_asked = speaker(prompt) == "Explorer" and "ASK:" in prompt
    return "ASK: What is your ship's draught?" if is_asked else sensible(prompt)


def comparing(prompt):
    if speaker(prompt) == "planner":
        return "Options: gas; coal\nCriteria: cost; smoke"
    finding = re.search(r"\[(K\d+)\]", prompt)
    if speaker(prompt) == "Editor" and finding and not first_passage(prompt):
        return f"Gas has a low cost, so bake with gas. [{finding[1]}]"
    return sensible(prompt)


def following(prompt):
    meaning = "Meaning: When was the harbour at Port Alder dredged?\nTitle: Dredging"
    return meaning if speaker(prompt) == "planner" else sensible(prompt)


def fill(site):
    """Each thread's title says how it stands."""
    site.serve("/harbour", article("Port Alder", FACT, "Pilots board ships at the outer buoy."))
    site.serve("/tides", article("Tides", TIDES))
    rig = Rig(HOME, checker={}, web=with_searxng(site, tides="/tides"), **SETTINGS)
    rig.now = time.time()
    write_config(HOME, **SETTINGS)  # whoever opens this home loads no checker and searches nowhere
    (HOME / "ray_config.yaml").write_text("dashboard: false\n")
    write_page(HOME / "roles", (data_of(2) / "harbour-pilot.md").read_text(), "harbour-pilot.md")
    write_page(HOME / "skills", "Write short sentences.\n", "brief.md")
    page = write_page(ROOT / "pages")
    ovens = [write_page(ROOT / "pages", text, name) for name, text in OVENS.items()]

    def ask(title, script=sensible, web=False, **options):
        rig.loader.script = script
        return rig.ask(title=title, web=web, **options).id

    def stop_when(title, condition, script=sensible, **options):
        """The jobs of earlier threads are hidden, so that those stay as they were left."""
        rig.loader.script = script
        thread_id = rig.open(title=title, web=False, **options)
        settle(rig)
        rig.restart()
        rig.supervisor._serving = False
        with mock.patch("moot.supervisor.watched_threads", return_value={thread_id}):
            rig.run(until=lambda: condition(rig.store.thread(thread_id)))

    filed = ask("filed", sources=[site.url("/harbour"), page], rounds=2, context=True)
    rig.say(filed, "/claims")
    rig.say(filed, '/decide C1=y C2=n --reason "Nobody asked"')
    output("approve", filed, "--yes")
    rig.loader.script = following
    follow_up = Ask(question="And when was it dredged?", title="follow-up", bench="lone")
    rig.dispatcher.open(*rig.panel.prepare(follow_up, "terminal", rig.store.thread(filed)))
    rig.run()

    ask("ready", researching(CHAIN, ANSWERS), **CHAINED)
    ask("memo", format="memo", bench="lone")
    ask("report", comparing, sources=ovens, **CHOICE)
    doubtful = [f"{WRONG} [{{14 metres}}] So the harbour suits large tankers. [{{14 metres}}]"]
    ask("mended", researching(Analyst=[f"{WRONG} [{{14 metres}}]"], Editor=doubtful))
    secret = write_page(ROOT / "pages", f"{FACT} The deal is code-named Zorvathine.", "deal.md")
    searches = researching(Analyst=["SEARCH: zorvathine harbour", "SEARCH: harbour tides"])
    ask("withheld query", searches, web=True, sources=[secret], since="2020")

    output("reject", ask("rejected", bench="lone"), "--reason", "Not what I asked — “draught”")
    uncommitted = ask("approval, written", bench="lone")
    rig.say(ask("cancelled", hold=True), "/cancel")
    ask("missing turn", silent("Explorer"))
    ask("failed", silent("Analyst", "Explorer"))
    strict = {"validate_requirements": True, "bench": "lone"}
    ask("blocked", lambda prompt: "R1: no" if is_grading(prompt) else sensible(prompt), **strict)
    held = ask("held", hold=True)
    rig.say(held, "Mind the tides.")
    rig.say(held, "@Analyst When was it dredged?")
    rig.run()
    ask("waiting for an answer", asking, hold=True)
    for entry in rig.feed():
        rig.dispatcher.delivered(entry.seq)

    def is_mid_report(thread):
        return {s.prose is None for s in thread.outline if s.kind == "topic"} == {True, False}

    def is_mid_research(thread):
        return [step.status for step in thread.plan] == ["done", "reading"]

    def is_mid_mending(thread):
        return any(turn.purpose == "mend" for turn in thread.turns)

    stop_when("gating", lambda thread: thread.state == "gating", bench="lone")
    wrong = researching(Editor=[f"{WRONG} [{{14 metres}}]"])
    stop_when("mid-mending", is_mid_mending, wrong, bench="lone")
    stop_when("mid-report", is_mid_report, comparing, sources=ovens, **CHOICE)
    stop_when("mid-round", lambda thread: len(thread.posts) >= 4, rounds=2)
    stop_when("mid-research", is_mid_research, researching(CHAIN, ANSWERS), **CHAINED)
    rig.open(title="unplanned", web=False, bench="lone")
    settle(rig)

    with mock.patch("moot.vault.filing.Repository.commit_only", side_effect=KeyboardInterrupt):
        output("approve", uncommitted, "--yes", status=130)
    return rig


def main():
    with (
        running(2, RELEASE, Settings, RayConfig, RoleHeader, nested_model),
        pytest.MonkeyPatch.context() as patch,
        PageServer() as site,
    ):
        judge_by_words(patch)
        pin_home(fill(site), 2)


if __name__ == "__main__":
    main()
