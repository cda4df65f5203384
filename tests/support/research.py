"""A scripted plan and readings, and a search service on loopback."""

import random
import re
from urllib.parse import unquote_plus

from moot.prompts.hops import NOT_FOUND

from tests.support.rig import QUICK_CONFIG
from tests.support.scripted import asked, sensible, speaker
from tests.support.web import Page


def handle_of(prompt, words):
    """Of the first passage that holds the words, or None."""
    passages = re.findall(r"^\[(S\d+)\] .*\n((?:.+\n)+)", prompt, re.M)
    return next((handle for handle, text in passages if words in text), None)


def researching(plan=(), answers=None, **lines):
    """A script that plans these steps, and has each named seat say its `lines` first.

    `answers` maps words of a step to its answer, which is given if a passage holds it. In a line,
    `{words}` stands for the handle of the passage that holds those words.
    """

    def script(prompt):
        who = speaker(prompt)
        if lines.get(who):
            line = lines[who].pop(0)
            return re.sub(r"\{(.+?)\}", lambda words: handle_of(prompt, words[1]), line)
        if who == "planner" and plan:
            steps = (f"{number}. {step}" for number, step in enumerate(plan, 1))
            return "\n".join([f"Ask: {asked(prompt)}", *steps])
        if who == "reader" and answers is not None:
            answer = next((a for words, a in answers.items() if words in asked(prompt)), None)
            handle = answer and handle_of(prompt, answer)
            return f"Answer: {answer} [{handle}]" if handle else NOT_FOUND
        return sensible(prompt)

    return script


def with_searxng(server, **results):
    """Web settings for a service that gives each path for the queries that hold its word."""

    def search(request):
        paths = [path for word, path in results.items() if word in request.query["q"].lower()]
        return Page({"results": [{"url": server.url(path)} for path in paths]})

    server.serve("/search", search)
    return QUICK_CONFIG["web"] | {"searxng": {"address": server.url()}}


def essay(seed):
    """Three hundred words on one subject, in an order that no other seed gives."""
    subject = "tide quay ferry silt pilot buoy anchor cargo crane storm wharf hull gull net"
    pick = random.Random(seed).choices
    return " ".join(f"{' '.join(pick(subject.split(), k=10)).capitalize()}." for _ in range(30))


def sent_to(server):
    """Everything in its requests, in lower case."""
    sent = (f"{r.target} {r.headers} {r.body.decode()}" for r in server.requests)
    return " ".join(map(unquote_plus, sent)).lower()


def write_notes(folder, **notes):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in notes.items():
        (folder / f"{name}.md").write_text(text)
    return folder
