"""Release 1's chat commands and flags, judged by their effects and not by a reply's wording.

A script that makes work ends with `/cancel`, so that chat has no reason to start Ray.
"""

import json
import re
from pathlib import Path

import pytest

from tests.compatibility.harness import FACT, QUESTION, output, printed

on_held = pytest.mark.parametrize("newest", ["held"])


def chat(*lines):
    return output("chat", "--no-web", stdin="".join(f"{line}\n" for line in lines))


def run_file(name):
    return Path(printed("show", "latest")["run_dir"], name).read_text()


def states():
    return [entry["state"] for entry in json.loads(run_file("state.json"))["history"]]


def test_help_lists_the_commands():
    names = "research all onemoreround context conclude claims decide approve status cancel retry"

    assert set(names.split()) <= set(re.findall(r"/(\w+)", chat("/help")))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", {"rounds": 1, "bench": "pair"}),
        ("--rounds 3", {"rounds": 3}),
        ("—ROUNDS=2", {"rounds": 2}),
        ("--bench starter", {"bench": "starter"}),
        ("--context --validate --format memo", {}),
        ("--nocontext --no-web --format answer", {}),
    ],
)
def test_research_takes_its_flags(flags, expected, threads):
    """A flag that chat did not know would stay in the question, or be refused."""
    chat(f"/research Depth :: {QUESTION} {flags}", "/cancel")

    expected = expected | {"title": "Depth", "question": QUESTION, "state": "cancelled"}
    assert printed("show", "latest").items() >= expected.items()


@on_held
@pytest.mark.parametrize("prefix", ["", "/all ", "@all "])
def test_a_remark_is_kept(prefix, threads):
    chat(f"{prefix}Think of the ferries.")

    assert "Think of the ferries." in run_file("brief.md")


@on_held
@pytest.mark.parametrize("mention", ["@Explorer", "@**Explorer**", "@Analyst @Explorer"])
def test_a_seat_can_be_asked_and_stopped(mention, threads):
    chat(f"{mention} Is it tidal?", "/cancel @Explorer", "/cancel")

    posts = printed("show", "latest")["posts"]
    assert [post["seat"] for post in posts if post["kind"] == "missing"] == ["Explorer"]


@on_held
@pytest.mark.parametrize(("word", "is_on"), [("on", True), ("off", False)])
def test_context_is_switched_and_reported(word, is_on, threads):
    chat("/context off" if is_on else "/context on", f"/context {word}")

    assert printed("show", "latest")["context"] is is_on
    assert re.search(rf"\b{word}\b", chat("/context").rpartition("## ")[2])


@pytest.mark.parametrize(
    ("newest", "command", "state"),
    [
        ("held", "/conclude", "concluding"),
        ("held", "/onemoreround Think of the ferries.", "discussing"),
        ("ready", "/onemoreround Think of the ferries.", "discussing"),
        ("blocked", "/retry", "gating"),
        ("failed", "/retry", "discussing"),
        ("missing turn", "/retry", "discussing"),
    ],
)
def test_a_command_moves_a_stored_thread_on(command, state, threads):
    before = states()

    chat(command, "/cancel")

    assert states() == [*before, state, "cancelled"]


@pytest.mark.parametrize("command", ["/claims", "/claims --rebuild"])
def test_claims_are_numbered(command, threads):
    assert re.search(rf"C1\W+{FACT}", chat(command))


@pytest.mark.parametrize(
    "verdicts", ['C1=n C2=y --reason "Too old"', "C1=no, C2=yes —reason “Too old”"]
)
def test_a_verdict_becomes_a_lesson(verdicts, threads):
    chat("/claims", f"/decide {verdicts}")

    lessons = [each for each in printed("lessons") if each["thread"] == threads["ready"]["id"]]
    assert {(lesson["claim"], lesson["reason"]) for lesson in lessons} == {(FACT, "Too old")}


def test_status_names_the_thread(threads):
    assert threads["ready"]["id"] in chat("/status")


def test_approve_only_gives_the_command(threads):
    assert f"moot approve {threads['ready']['id']}" in chat("/approve")
    assert printed("show", "latest")["state"] == "ready"
