"""A stand-in for a model server, which answers each path as a test tells it to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from moot.models.server import ServerModel
from moot.models.spec import ModelSpec
from tests.support.models import request

CHAT = "/v1/chat/completions"


def chunk(finish=None, usage=None, **delta):
    event = {"choices": [{"delta": delta, "finish_reason": finish}], "usage": usage}
    return f"data: {json.dumps(event)}\n\n"


YES = chunk("stop", content="Yes.")


@dataclass
class Answer:
    body: object = YES
    """Text, or else what is sent as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)


class StandIn(ThreadingHTTPServer):
    """`answers` has, by path, an answer, its body alone, or a function of the request's body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.source = f"http://127.0.0.1:{self.server_port}/v1"
        self.answers = {"/v1/models": {"data": [{"id": "first"}, {"id": "second"}]}, CHAT: YES}
        self.otherwise = Answer("No such page", 404)
        self.received = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def will_send(self, *chunks, status=200, **headers):
        self.answers[CHAT] = Answer("".join(chunks), status, headers)

    def in_turn(self, *answers, path=CHAT):
        """The last one goes on for good."""
        left = list(answers)
        self.answers[path] = lambda _: left.pop(0) if len(left) > 1 else left[0]

    def bodies(self, path=CHAT):
        return [body for asked, _, body in self.received if asked == path]

    def model(self, suffix="", timeout=300, **spec):
        return ServerModel(ModelSpec(source=self.source + suffix, **spec), timeout)

    def complete(self, turn=None, watch=lambda *_: None, **spec):
        return self.model(**spec).complete(turn or request(), watch)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.received.append((self.path, self.headers, body))
        answer = self.server.answers.get(self.path, self.server.otherwise)
        answer = answer(body) if callable(answer) else answer
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        data = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in ({"Content-Length": len(data)} | answer.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass
