"""A scripted model, behind the product's Protocols and as an OpenAI-compatible server."""

import json
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from moot.models.engine import Footprint
from moot.models.request import Completion, Usage
from moot.prompts import grading, hops, mending, planning

Script = Callable[[str], str]
"""From a whole prompt to the model's reply."""


def speaker(prompt):
    """The seat, or for the jobs that have no role: `planner`, `reader`, `mender`, `grader`."""
    jobs = {planning.CONTRACT: "planner", hops.CONTRACT: "reader", grading.CONTRACT: "grader"}
    jobs[mending.CONTRACT] = "mender"
    job = next((job for contract, job in jobs.items() if prompt.startswith(contract)), None)
    return job or re.findall(r"^You are ([\w -]+)\. ", prompt, re.M)[-1]


def is_grading(prompt):
    return speaker(prompt) == "grader"


def asked(prompt):
    """The question of a planner's or reader's prompt."""
    return re.findall(r"^(?:Question|Now the owner follows up): (.*)", prompt, re.M)[-1]


def first_passage(prompt):
    """The best one's handle and first sentence."""
    found = re.findall(r"^\[(S\d+)\] .*\n(.+?[.!?])(?:\s|$)", prompt, re.M)
    return found[0] if found else None


def sensible(prompt):
    """Repeats the first sentence of the first passage, cites it, and adds a view of its own."""
    if is_grading(prompt):
        return "\n".join(f"R{n}: yes" for n in re.findall(r"^R(\d+)\. ", prompt, re.M))
    seat, passage = speaker(prompt), first_passage(prompt)
    if seat == "planner":
        return f"Ask: {asked(prompt)}\n1. {asked(prompt)}"
    if seat == "reader":
        return f"Answer: {passage[1]} [{passage[0]}]" if passage else hops.NOT_FOUND
    if seat == "mender":
        return f"{mending.MENDED} {passage[1]}"
    if seat == "Skeptic":
        weakest = re.search(r"^\[K\d+\]", prompt, re.M)
        return f"{weakest[0] if weakest else ''} Nothing backs that."
    if passage is None:
        return f"{seat} believes so."
    return f"{passage[1]} [{passage[0]}]\n\n{seat} finds that worth knowing."


@dataclass
class ScriptedLoader:
    """Picklable if `script` is a module's function, so it also works inside Ray actors."""

    script: Script = sensible
    log: Path | None = None
    """Gets one line of JSON for each prompt, when its turn begins."""
    seconds: float = 0
    context_characters: int = 1_000_000
    batch: int = 1

    def measure(self, spec, report):
        return Footprint(need=1, budget=100, lane="", batch=self.batch)

    def load(self, spec, share):
        return ScriptedModel(self, spec.label)

    def prompts(self, seat=None):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [p for p in map(json.loads, lines) if seat in (None, speaker(p))]


class ScriptedModel:
    def __init__(self, loader, label):
        self.notices = []
        self._loader, self._label = loader, label

    def room(self, prompt):
        return (self._loader.context_characters - len(whole(prompt))) // 4

    def complete(self, request, watch):
        prompt = whole(request.prompt)
        if self._loader.log:
            with self._loader.log.open("a") as log:
                log.write(json.dumps(prompt) + "\n")
        end = time.monotonic() + self._loader.seconds
        while time.monotonic() < end:
            watch("writing", "Let me see")
            time.sleep(0.01)
        text = self._loader.script(prompt)
        usage = Usage(
            model=self._label,
            prompt_tokens=len(prompt) // 4,
            evaluated_tokens=len(prompt) // 4,
            completion_tokens=len(text) // 4,
            seconds=self._loader.seconds,
            stop_reason="stop",
            attempts=1,
        )
        return Completion(text=text, usage=usage)

    def close(self):
        pass


def whole(prompt):
    return "".join((prompt.system, "\n\n", *prompt.shared, prompt.tail))


class ScriptedServer:
    """For tests of the real command line: pass `--model server.source`."""

    def __init__(self, script: Script = sensible):
        self.script, self.prompts = script, []
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def handle(self):
                # A seat that was killed in mid-turn is part of some tests.
                with suppress(ConnectionError):
                    super().handle()

            def do_GET(self):
                known = self.path == "/v1/models"
                self._send(200 if known else 404, json.dumps({"data": [{"id": "scripted"}]}))

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if self.path != "/v1/chat/completions":
                    return self._send(404, "{}")
                prompt = "\n\n".join(message["content"] for message in body["messages"])
                owner.prompts.append(prompt)
                choice = {"delta": {"content": owner.script(prompt)}, "finish_reason": "stop"}
                usage = {"prompt_tokens": len(prompt) // 4, "completion_tokens": 10}
                chunk = json.dumps({"choices": [choice], "usage": usage})
                return self._send(200, f"data: {chunk}\n\ndata: [DONE]\n\n")

            def _send(self, status, text):
                self.send_response(status)
                self.send_header("Content-Length", str(len(text.encode())))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.source = f"http://127.0.0.1:{self._server.server_port}/v1#scripted"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def stall_at(server, seat):
    """Holds that seat's first turn. Returns the events that say so, and that let it go."""
    reached, release = threading.Event(), threading.Event()

    def script(prompt):
        if speaker(prompt) == seat and not reached.is_set():
            reached.set()
            release.wait(600)
        return sensible(prompt)

    server.script = script
    return reached, release
