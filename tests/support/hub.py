"""A Hugging Face hub on loopback. Point a new process at it with `environment`."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "c" * 40


class Hub:
    def __init__(self):
        self.repositories: dict[str, dict[str, bytes]] = {}
        self.claimed_sizes: dict[str, int | None] = {}
        """What the listing says of a file, where that is not its size."""
        self.gated: set[str] = set()
        """Listed, but their files are refused."""
        self.downloads: list[str] = []
        self.may_send = threading.Event()
        self.may_send.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_send.set()
        self._server.shutdown()
        self._server.server_close()

    def environment(self):
        return {k: v for k, v in os.environ.items() if k != "HF_HUB_OFFLINE"} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{self._server.server_port}",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server.hub, unquote(urlsplit(self.path).path)
        name, _, rest = path.removeprefix("/api/models").lstrip("/").partition("/resolve/")
        files, file = hub.repositories.get(name), rest.partition("/")[2]
        if files is None or (file and file not in files):
            return self._send(404, b"{}")
        if not file:
            siblings = [
                {"rfilename": each, "size": hub.claimed_sizes.get(each, len(content))}
                for each, content in files.items()
            ]
            listing = {"id": name, "sha": COMMIT, "siblings": siblings}
            return self._send(200, json.dumps(listing).encode())
        if name in hub.gated:
            return self._send(403, b"{}")
        if self.command == "GET":
            hub.may_send.wait()
            hub.downloads.append(file)
        return self._send(200, files[file])

    do_HEAD = do_GET

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        """Keep the test output clean."""
