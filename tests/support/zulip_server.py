"""A Zulip server on loopback that misbehaves as the real one does.

    with ZulipServer() as zulip:
        settings = zulip.settings(tmp_path)
        ...  # start the bridge
        zulip.wait_until_listening()
        asked = zulip.say("research", "/research Tides :: Why two a day?")
        zulip.wait_for(lambda message: message.from_bot, after=asked)

Leaving the block checks every exchange against Zulip's API description, where that is present.
"""

import base64
import email
import json
import secrets
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from moot.config.zulip import ZulipSettings
from tests.support import zulip_schema
from tests.support.zulip_realm import BOT, OWNER, SECOND_OWNER, STRANGER, USERS, ApiError, Realm

INTAKE = "research"
_TEMPORARY = "/user_uploads/temporary/"


class Fault(Enum):
    RATE_LIMIT = auto()
    """HTTP 429, with a fractional wait."""
    ERROR_PAGE = auto()
    """A proxy's HTML page, with status 502. The request has no effect."""
    SERVER_ERROR = auto()
    REFUSAL = auto()
    LOST_REQUEST = auto()
    """The connection closes, and the request has no effect."""
    LOST_REPLY = auto()
    """The request takes effect, and the connection closes."""
    LATE_EFFECT = auto()
    """The connection closes, and the request takes effect a moment later."""


@dataclass
class _Injected:
    fault: Fault
    request: str
    containing: str
    times: float


class ZulipServer:
    """An organisation with a bot, two owners, a stranger and a public stream, `research`.

    `realm` has the switches `may_create_streams`, `may_edit`, `may_delete` and `emails_visible`,
    and Zulip's default `edit_seconds` and `delete_seconds`, which pass by its `clock`.
    `rate_limit` is (requests, seconds), over a sliding window.
    """

    def __init__(self, *, heartbeat=1.0, message_length=10_000, rate_limit=None):
        self.realm = Realm(heartbeat, message_length)
        self.key = secrets.token_hex(16)
        self.rate_limit = rate_limit
        self.exchanges = []
        """(method, path, parameters, status, reply) for each request that got a JSON reply."""
        self._injected = []
        self._recent = deque()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.zulip = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.create_stream(INTAKE, subscribers=(OWNER, SECOND_OWNER, STRANGER))

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, error_type, *_):
        self.cut()
        self._http.shutdown()
        self._http.server_close()
        if error_type is None and zulip_schema.DESCRIPTION.is_file():
            found = [bad for each in list(self.exchanges) for bad in zulip_schema.violations(*each)]
            assert not found, "\n".join(dict.fromkeys(found))

    def write_zuliprc(self, directory):
        path = directory / "zuliprc"
        path.write_text(f"[api]\nemail={USERS[BOT][1]}\nkey={self.key}\nsite={self.url}\n")
        return path

    def settings(self, directory, **changes):
        values = {
            "zuliprc": self.write_zuliprc(directory),
            "owners": (USERS[OWNER][1], SECOND_OWNER),
        }
        return ZulipSettings(**values | changes)

    # What people do. A stream is given by its name or as a Stream.

    def say(self, stream, text, *, topic="discussion", sender=OWNER):
        with self.realm.changed:
            return self.realm.add_message(sender, self.stream(stream), topic, text)

    def say_directly(self, text, *, sender=OWNER):
        with self.realm.changed:
            return self.realm.add_message(sender, None, "", text, [BOT])

    def edit(self, message, text):
        with self.realm.changed:
            self.realm.change_message(message, text)

    def attach(self, name, content):
        """Upload a file, and return the link that Zulip puts in the message."""
        with self.realm.changed:
            return f"[{name}]({self.realm.add_upload(name, content)})"

    def tap(self, message, emoji, *, sender=OWNER):
        with self.realm.changed:
            self.realm.add_reaction(message, sender, "any_of_its_names", f"{ord(emoji):x}")

    def rename_topic(self, stream, old, new):
        for message in self.messages(stream):
            message.topic = new if message.topic == old else message.topic

    def remove_bot(self, stream):
        with self.realm.changed:
            self.realm.remove_bot(self.stream(stream))

    def close_intake(self):
        """Leave it to the owners."""
        intake = self.stream(INTAKE)
        intake.private, intake.subscribers = True, {BOT, OWNER, SECOND_OWNER}

    def create_stream(self, name, *, private=False, subscribers=(OWNER,)):
        with self.realm.changed:
            return self.realm.add_stream(name, "", private, subscribers)

    # What they see.

    def stream(self, name):
        """The stream of that name, or else the only one whose name starts so."""
        if not isinstance(name, str):
            return name
        if found := self.realm.stream(name):
            return found
        (found,) = [each for each in self.realm.streams if each.name.startswith(name)]
        return found

    def messages(self, stream=None):
        with self.realm.changed:
            wanted = stream and self.stream(stream)
            return [m for m in self.realm.history.values() if not wanted or m.stream is wanted]

    def posts(self, stream=None):
        """The text of the bot's messages, oldest first."""
        return [message.content for message in self.messages(stream) if message.from_bot]

    def wait_for(self, wanted, *, after=None, timeout=20):
        """The first message that satisfies a predicate, or the bot's first that holds a text."""

        def matches(message):
            if after and message.id <= after.id:
                return False
            if isinstance(wanted, str):
                return message.from_bot and wanted in message.content
            return wanted(message)

        return self.wait_until(lambda: next(filter(matches, self.messages()), None), timeout)

    def wait_until_listening(self, timeout=20):
        """Until the bot has a queue for messages. From then on it misses none."""
        queues = self.realm.queues.values()
        self.wait_until(lambda: any("message" in each.event_types for each in queues), timeout)

    def wait_until(self, condition, timeout=20):
        """`condition` is tried again after every request and every message."""
        with self.realm.changed:
            found = self.realm.changed.wait_for(condition, timeout)
        assert found, f"Not within {timeout} s. The bot's last posts: {self.posts()[-5:]}"
        return found

    # What goes wrong.

    def cut(self):
        """Close every connection unanswered, until `restore`. People can still post."""
        self._set_reachable(False)

    def restore(self):
        self._set_reachable(True)

    def expire_queues(self):
        with self.realm.changed:
            self.realm.queues.clear()
            self.realm.changed.notify_all()

    def inject(self, fault, request="POST messages", *, containing="", times=1):
        """Spoil the next requests whose method and path start with `request`."""
        with self.realm.changed:
            self._injected.append(_Injected(fault, request, containing, times))

    def _set_reachable(self, reachable):
        with self.realm.changed:
            self.realm.reachable = reachable
            self.realm.changed.notify_all()

    def _serve(self, method, path, parameters, authorization):
        """(status, headers, body), or None to close the connection."""
        with self.realm.changed:
            if not self.realm.reachable:
                return None
            if path.startswith(_TEMPORARY):
                # As S3 does, it refuses a second login.
                content = self.realm.uploads.get(unquote(path.removeprefix(_TEMPORARY)))
                return (403, {}, b"") if authorization or content is None else (200, {}, content)
            fault = self._take_fault(f"{method} {path}", parameters)
            if fault is Fault.LOST_REQUEST:
                return None
            if fault is Fault.LATE_EFFECT:
                threading.Timer(0.3, self._serve, (method, path, parameters, authorization)).start()
                return None
            if fault is Fault.ERROR_PAGE:
                return 502, {"Content-Type": "text/html"}, "<html><h1>Bad Gateway</h1></html>"
            headers = {"Content-Type": "application/json"}
            try:
                if path != "server_settings":
                    self._authenticate(authorization)
                    self._count_request(headers)
                _raise_for(fault)
                status, reply = 200, self.realm.answer(method, path, parameters)
            except ApiError as error:
                status, reply = error.status, error.reply
            self.exchanges.append((method, path, parameters, status, reply))
            self.realm.changed.notify_all()
            if fault is Fault.LOST_REPLY or not self.realm.reachable:
                return None
            return status, headers, json.dumps(reply)

    def _take_fault(self, request, parameters):
        sent = " ".join(map(str, parameters.values()))
        for each in self._injected:
            if each.times > 0 and request.startswith(each.request) and each.containing in sent:
                each.times -= 1
                return each.fault
        return None

    def _authenticate(self, authorization):
        expected = base64.b64encode(f"{USERS[BOT][1]}:{self.key}".encode()).decode()
        if authorization != f"Basic {expected}":
            raise ApiError("Invalid API key", "INVALID_API_KEY", 401)

    def _count_request(self, headers):
        if self.rate_limit is None:
            return
        (limit, window), now = self.rate_limit, time.monotonic()
        while self._recent and self._recent[0] <= now - window:
            self._recent.popleft()
        left = max(limit - len(self._recent) - 1, 0)
        headers.update({"X-RateLimit-Limit": str(limit), "X-RateLimit-Remaining": str(left)})
        if len(self._recent) >= limit:
            raise _rate_limited(self._recent[0] + window - now)
        self._recent.append(now)


def _rate_limited(seconds):
    return ApiError(
        "API usage exceeded rate limit", "RATE_LIMIT_HIT", 429, **{"retry-after": seconds}
    )


def _raise_for(fault):
    if fault is Fault.RATE_LIMIT:
        raise _rate_limited(0.25)
    if fault is Fault.SERVER_ERROR:
        raise ApiError("Internal server error", status=500)
    if fault is Fault.REFUSAL:
        raise ApiError("Unable to render message")


class _Http(ThreadingHTTPServer):
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A client that was killed is part of the test.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        form = self.rfile.read(length)
        answer = len(form) == length and self.server.zulip._serve(
            self.command,
            url.path.removeprefix("/api/v1/"),
            self._parameters(url.query, form),
            self.headers.get("Authorization"),
        )
        if not answer:
            self.close_connection = True
            return
        status, headers, body = answer
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _parameters(self, query, form):
        if self.headers.get_content_maintype() != "multipart":
            return dict(parse_qsl(query or form.decode(), keep_blank_values=True))
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        (file,) = email.message_from_bytes(head + form).get_payload()
        return {"filename": file.get_filename(), "content": file.get_payload(decode=True)}

    do_POST = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        """Requests are in `exchanges`."""
