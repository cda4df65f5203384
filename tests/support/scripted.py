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

Script = Callable[[str], str | dict]
"""From a whole prompt to the model's reply. A dict is sent as JSON."""

_JOBS = {
    "steps": "planner",
    "passage": "reader",
    "passages": "citer",
    "actions": "chooser",
    "verdicts": "judge",
    "parts": "grader",
    "agreed": "comparer",
    "differences": "comparer",
    "answers": "reviser",
}
WRITE = {"actions": [{"action": "write"}]}


def as_prompt(messages, schema):
    """One text. Its first line names the keys that the reply must have. The messages follow."""
    keys = " ".join((schema or {}).get("properties", ()))
    return "\n\n".join([f"[reply: {keys}]", *(f"[{role}]\n{text}" for role, text in messages)])


def whole(request):
    conversation = request.conversation
    messages = [("system", conversation.system), *((m.role, m.text) for m in conversation.messages)]
    return as_prompt(messages, json.loads(request.json_schema or "{}"))


def speaker(prompt):
    """The seat that writes or objects, or else the job: one of the values of `_JOBS`."""
    keys = prompt.partition("]")[0].split()
    return next((job for key, job in _JOBS.items() if key in keys), None) or seat_of(prompt)


def seat_of(prompt):
    """Whose conversation it is. None for a request that stands alone."""
    return next(iter(re.findall(r"^You are ([\w -]+)\. ", prompt, re.M)), None)


def last_message(prompt):
    return prompt.rpartition("\n\n[user]\n")[2]


def asked(prompt):
    """The question of a planner's or reader's prompt."""
    return re.findall(r"^(?:The question: |Plan this:\n<owner>\n)(.*)", prompt, re.M)[-1]


def passages(prompt):
    """The text of each, by its handle."""
    return dict(re.findall(r"^<passage> \[(S\d+)\].*\n((?s:.*?))\n</passage>", prompt, re.M))


def first_passage(prompt):
    """The best one's handle and first sentence."""
    found = [
        (h, re.match(r".+?(?:[.!?](?=\s|$)|$)", t, re.M)[0]) for h, t in passages(prompt).items()
    ]
    return found[0] if found else None


def plan(*steps, asks=("All of it",), **fields):
    """A planner's reply. A step is its question, or its fields."""
    steps = [{"personal": False} | (s if isinstance(s, dict) else {"question": s}) for s in steps]
    usual = {"title": "", "concerns": "world", "computer": "no", "meaning": steps[0]["question"]}
    return usual | {"asks": list(asks), "steps": steps} | fields


def to_judge(prompt):
    """Each sentence by its id."""
    return dict(re.findall(r"^(K\d+): (.*)", prompt.rpartition("Judge these")[2], re.M))


def judging(rule):
    """A judge that gives each sentence `rule(sentence)`: a verdict, or one with its lines."""

    def script(prompt):
        rulings = {name: rule(text) for name, text in to_judge(prompt).items()}
        pairs = {n: (r, []) if isinstance(r, str) else r for n, r in rulings.items()}
        return {
            "verdicts": [
                {"id": name, "reason": f"It is {verdict}.", "verdict": verdict, "lines": lines}
                for name, (verdict, lines) in pairs.items()
            ]
        }

    return script


def grading(*grades):
    """A grader that gives these grades in turn, and `answered` after them."""

    def script(prompt):
        claims = re.findall(r"\((K\d+)\)", prompt)[:1]
        names = re.findall(r"^(R\d+): ", prompt, re.M)
        given = zip(names, [*grades, *["answered"] * len(names)], strict=False)
        return {"parts": [{"ask": name, "claims": claims, "grade": grade} for name, grade in given]}

    return script


def choosing(*batches):
    """A chooser that makes one batch of actions after another in each seat's turn, then writes."""

    def script(prompt):
        since_the_last_text = re.split(r"\[assistant\]\n(?!\{\"actions)", prompt)[-1]
        made = since_the_last_text.count("[assistant]")
        return {"actions": batches[made]} if made < len(batches) else WRITE

    return script


def sensible(prompt):
    """Repeats the first sentence of the first passage, cites it, and adds a view of its own."""
    seat, passage = speaker(prompt), first_passage(prompt)
    if seat == "planner":
        return plan(asked(prompt))
    if seat == "reader":
        return {"passage": passage[0], "quote": passage[1], "answer": passage[1]}
    if seat == "citer":
        return {"passages": ["none"] * len(re.findall(r"^\d+\. ", last_message(prompt), re.M))}
    if '"objections"' in last_message(prompt):
        claim = re.findall(r"\((K\d+)\)", prompt)[0]
        return {"objections": [{"claim": claim, "objection": "Nothing backs that."}]}
    usual = {
        "chooser": WRITE,
        "judge": judging(lambda _: "stated")(prompt),
        "grader": grading()(prompt),
        "comparer": {"agreed": "They agree.", "clashes": [], "differences": []},
        "reviser": {"answers": []},
    }
    if seat in usual:
        return usual[seat]
    if passage is None:
        return f"{seat} believes so."
    return f"{passage[1]} [{passage[0]}]\n\n{seat} finds that worth knowing."


def scripted(**replies):
    """A script with other replies for some speakers: each a reply, or a function of the prompt."""

    def script(prompt):
        reply = replies.get(speaker(prompt), sensible)
        return reply(prompt) if callable(reply) else reply

    return script


def as_text(reply):
    return reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)


@dataclass
class ScriptedLoader:
    """Picklable if `script` is a module's function, so it also works inside Ray actors."""

    script: Script = sensible
    log: Path | None = None
    """Gets one line of JSON for each prompt, when its turn begins."""
    seconds: float = 0
    context_characters: int = 1_000_000
    batch: int = 1
    stop_reason: str = "stop"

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

    def room(self, conversation):
        length = len(conversation.system) + sum(len(m.text) for m in conversation.messages)
        return (self._loader.context_characters - length) // 4

    def complete(self, request, watch):
        prompt = whole(request)
        if self._loader.log:
            with self._loader.log.open("a") as log:
                log.write(json.dumps(prompt) + "\n")
        end = time.monotonic() + self._loader.seconds
        while time.monotonic() < end:
            watch("writing", "Let me see")
            time.sleep(0.01)
        text = as_text(self._loader.script(prompt))
        usage = Usage(
            model=self._label,
            prompt_tokens=len(prompt) // 4,
            evaluated_tokens=len(prompt) // 4,
            completion_tokens=len(text) // 4,
            seconds=self._loader.seconds,
            stop_reason=self._loader.stop_reason,
            attempts=1,
        )
        return Completion(text=text, usage=usage)

    def close(self):
        pass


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
                schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
                prompt = as_prompt(((m["role"], m["content"]) for m in body["messages"]), schema)
                owner.prompts.append(prompt)
                choice = {
                    "delta": {"content": as_text(owner.script(prompt))},
                    "finish_reason": "stop",
                }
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
