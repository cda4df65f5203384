"""A scripted plan and readings, and a search service on loopback."""

import random
import re
from urllib.parse import unquote_plus

from tests.support.rig import QUICK_CONFIG
from tests.support.scripted import WRITE, asked, passages, seat_of, sensible, speaker
from tests.support.scripted import plan as planned
from tests.support.web import Page


def handle_of(prompt, words):
    """Of the first passage that holds the words, or None."""
    return next((handle for handle, text in passages(prompt).items() if words in text), None)


def act(name, **arguments):
    return {"action": name, **arguments}


def search_web(query):
    return act("search", query=query, where="web")


def researching(plan=(), answers=None, **lines):
    """A script that plans these steps, and has each named seat or job say its `lines` first.

    `plan` may be a whole reply. `answers` maps words of a step to its answer, which is given if a
    passage holds it. A seat's line is an action, a list of them, or what it writes. In a line,
    `{words}` stands for the handle of the passage that holds those words.
    """

    def script(prompt):
        who = speaker(prompt)
        if who == "chooser":
            own = lines.get(seat_of(prompt)) or [""]
            batch = [own[0]] if isinstance(own[0], dict) and "action" in own[0] else own[0]
            if not isinstance(batch, list):
                return WRITE
            own.pop(0)
            return {"actions": _with_handles(batch, prompt)}
        if lines.get(who):
            return _with_handles(lines[who].pop(0), prompt)
        if who == "planner" and plan:
            return plan if isinstance(plan, dict) else planned(*plan)
        if who == "reader" and answers is not None:
            answer = next((a for words, a in answers.items() if words in asked(prompt)), None)
            if handle := answer and handle_of(prompt, answer):
                return {"passage": handle, "quote": passages(prompt)[handle], "answer": answer}
            return {"passage": "none"}
        return sensible(prompt)

    return script


def _with_handles(line, prompt):
    if isinstance(line, dict):
        return {key: _with_handles(value, prompt) for key, value in line.items()}
    if isinstance(line, list):
        return [_with_handles(value, prompt) for value in line]
    if isinstance(line, str):
        return re.sub(r"\{(.+?)\}", lambda words: handle_of(prompt, words[1]), line)
    return line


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
