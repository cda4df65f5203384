"""A page server on loopback, and a fetcher that can reach nothing else."""

import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from moot.config.web import WebSettings
from moot.grounding.web.fetch import Fetcher, Reach

LOOPBACK = "127.0.0.1"
SERVICES = (
    *("wikipedia", "arxiv", "crossref", "europepmc", "stackexchange", "kiwix"),
    *("searxng", "brave", "tavily", "duckduckgo"),
)


@dataclass
class Request:
    target: str
    headers: Message
    body: bytes = b""

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        """The fields of its address, its form or its JSON."""
        if self.body.startswith(b"{"):
            return json.loads(self.body)
        return dict(parse_qsl(self.body.decode() or urlsplit(self.target).query))


class Page:
    """A reply. A dict is sent as JSON, and an iterator of bytes piece by piece with no length."""

    def __init__(self, body="", status=200, headers=None):
        kind = "application/json" if isinstance(body, dict) else "text/html"
        body = json.dumps(body) if isinstance(body, dict) else body
        self.body = body.encode() if isinstance(body, str) else body
        self.status = status
        self.headers = {"Content-Type": kind, **(headers or {})}


def article(title, *paragraphs):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return Page(f"<!doctype html><title>{title}</title><main><h1>{title}</h1>{body}</main>")


def redirect(location, status=302):
    return Page(status=status, headers={"Location": location})


class PageServer:
    """Serves `pages` by path and records `requests`. Any other path is 404. Use with `with`."""

    def __init__(self, tls=None):
        self.pages: dict[str, Page | Callable[[Request], Page]] = {}
        self.requests: list[Request] = []
        self.closing = threading.Event()
        self._scheme = "https" if tls else "http"
        self._server = _Server((LOOPBACK, 0), _Handler)
        self._server.owner = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.reach = Reach(named_hosts=(LOOPBACK,))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="", host=LOOPBACK):
        return f"{self._scheme}://{host}:{self.port}{path}"

    def serve(self, path, page):
        """Answer `path` with a Page, or with a function from Request to Page. Returns its URL."""
        self.pages[path] = page
        return self.url(path)

    def never_answer(self, request):
        self.closing.wait()
        return Page(status=503)


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        owner, request = self.server.owner, Request(self.path, self.headers, body)
        owner.requests.append(request)
        page = owner.pages.get(request.path, Page("No such page", 404))
        page = page(request) if callable(page) else page
        whole = isinstance(page.body, bytes)
        headers = {"Content-Length": len(page.body), **page.headers} if whole else page.headers
        with suppress(OSError):  # The client hangs up on what is too large or too slow.
            self.send_response(page.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [page.body] if whole else page.body:
                self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        """Keep the test output clean."""


def loopback_resolver(host):
    """Names under .test are on loopback, and no other name exists."""
    if host == LOOPBACK or host.endswith(".test"):
        return [LOOPBACK]
    raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")


def web_settings(**changes):
    """Settings with every service off, but for those given."""
    return WebSettings.model_validate({name: {"enabled": False} for name in SERVICES} | changes)


def loopback_fetcher(**changes):
    return Fetcher(web_settings(**changes), loopback_resolver)
