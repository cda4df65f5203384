"""moot from the outside: its command, its MCP server, and the files that releases left.

Nothing here may import a module below `moot` or `tests.support`: it must run on every release.
"""

import io
import json
import os
import re
import runpy
import subprocess
import sys
import tarfile
import tempfile
import threading
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import lmdb
import yaml


def data_of(release):
    return Path(__file__).with_name(f"release-{release}")


def root_of(release):
    """Where the stored home was made."""
    return f"/tmp/moot-release-{release}"


DATA, ROOT = data_of(1), root_of(1)
MODEL_SERVER = "http://model.invalid"
"""Where the stored threads look for their model."""
QUESTION = "How deep is the harbour at Port Alder?"
FACT = "The harbour at Port Alder is 14 metres deep."
COMMAND = (sys.executable, "-m", "moot")


def stored(name, root=None, release=1):
    """A data file, as it would read had the release run in `root`."""
    text, made_in = (data_of(release) / name).read_text(encoding="utf-8"), root_of(release)
    return json.loads(text.replace(made_in, str(root or made_in)))


def environment(root):
    return {
        "MOOT_HOME": str(root / "home"),
        "MOOT_CACHE": str(root / "cache"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_SYSTEM": os.devnull,
        "GIT_AUTHOR_NAME": "Owner",
        "GIT_AUTHOR_EMAIL": "owner@example.org",
        "GIT_COMMITTER_NAME": "Owner",
        "GIT_COMMITTER_EMAIL": "owner@example.org",
    }


def lay_down(root, model_server, newest, release=1):
    """Unpack a release's home into `root`, with `newest` as the thread that chat acts on.

    A store holds absolute paths, so they are moved, with LMDB alone. It keeps its format.
    """

    def moved(data):
        data = data.replace(root_of(release).encode(), str(root).encode())
        return data.replace(MODEL_SERVER.encode(), model_server.encode())

    with tarfile.open(data_of(release) / "home.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(root)
    for path in (root / "home/config.yaml", *root.glob("home/runs/2*/*.json")):
        path.write_bytes(moved(path.read_bytes()))
    with closing(lmdb.open(str(root / "home/store"), max_dbs=32, sync=False)) as store:
        threads, meta = store.open_db(b"threads"), store.open_db(b"meta")
        with store.begin(write=True) as transaction:
            for key, value in list(transaction.cursor(threads)):
                transaction.put(key, moved(value), db=threads)
            transaction.put(b"latest", newest.encode(), db=meta)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


def run(*arguments, stdin=""):
    """`python -m moot`, in this process. Chat reads file descriptor 0, so that is replaced too."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with tempfile.TemporaryFile("w+", encoding="utf-8") as typed:
        typed.write(stdin)
        typed.seek(0)
        own_input = os.dup(0)
        os.dup2(typed.fileno(), 0)
        try:
            with (
                mock.patch.multiple(sys, argv=["moot", *map(str, arguments)], stdin=typed),
                mock.patch("signal.signal"),
                redirect_stdout(out),
                redirect_stderr(err),
            ):
                runpy.run_module("moot", run_name="__main__")
        except SystemExit as ending:
            status = ending.code or 0
        finally:
            os.dup2(own_input, 0)
            os.close(own_input)
    return Outcome(status, out.getvalue(), err.getvalue())


def output(*arguments, stdin="", status=0):
    outcome = run(*arguments, stdin=stdin)
    assert outcome.status == status, outcome
    return outcome.out


def printed(*arguments, status=0):
    return json.loads(output(*arguments, "--json", status=status))


def git(folder, *arguments):
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def front_matter(note):
    return yaml.safe_load(note.split("---\n")[1])


def differences(old, new, path=""):
    """Where `new` lacks or has changed a value of `old`. Fields that it adds do not count."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}.{key} is gone" for key in old if key not in new]
        kept = (differences(old[key], new[key], f"{path}.{key}") for key in old if key in new)
        return gone + [line for lines in kept for line in lines]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = enumerate(zip(old, new, strict=True))
        return [line for n, pair in pairs for line in differences(*pair, f"{path}[{n}]")]
    return [] if old == new else [f"{path} was {old!r}, and is {new!r}"]


def fields(value, path=""):
    """The path of each field in a JSON value, and again with its type unless it is null."""
    if isinstance(value, dict):
        paths = {f"{path}.{key}": item for key, item in value.items()}
        return set(paths).union(*(fields(item, inner) for inner, item in paths.items()))
    if isinstance(value, list):
        return {f"{path}: array"}.union(*(fields(item, f"{path}[]") for item in value))
    kinds = {bool: "boolean", int: "number", float: "number", str: "string"}
    return set() if value is None else {f"{path}: {kinds[type(value)]}"}


def schema_fields(schema, path="", whole=None):
    """The path of each field in a JSON Schema, and again with each type that it allows."""
    whole = whole or schema
    if "$ref" in schema:
        return schema_fields(whole["$defs"][schema["$ref"].rpartition("/")[2]], path, whole)
    parts = [(part, path) for part in schema.get("anyOf", ())]
    parts += [(part, f"{path}.{key}") for key, part in schema.get("properties", {}).items()]
    parts += [(schema[key], f"{path}[]") for key in ("items",) if key in schema]
    found = {f"{path}: {schema['type']}"} if path and "type" in schema else set()
    return found.union(*(schema_fields(part, inner, whole) for part, inner in parts))


class Server(ThreadingHTTPServer):
    """On loopback: one web page, and a model that has no objection and otherwise one reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        if self.path == "/v1/models":
            self._send(200, "application/json", json.dumps({"data": [{"id": "scripted"}]}))
        elif self.path == "/harbour":
            self._send(200, "text/plain", f"{FACT} Pilots board ships at the outer buoy. " * 5)
        else:
            self._send(404, "text/plain", "Not found")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path != "/v1/chat/completions":
            return self._send(404, "application/json", "{}")
        prompt = [message["content"] for message in json.loads(body)["messages"]]
        handle = next(iter(re.findall(r"<passage> (\[S\d+\])", "".join(prompt))), "[S1]")
        reply = '{"objections": []}' if '"objections"' in prompt[-1] else f"{FACT} {handle}"
        choice = {"delta": {"content": reply}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        chunk = json.dumps({"choices": [choice], "usage": usage})
        return self._send(200, "text/event-stream", f"data: {chunk}\n\ndata: [DONE]\n\n")

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def process(*arguments, stdout=subprocess.PIPE):
    """`python -m moot`, which is stopped on leaving, or sooner if it hangs."""
    with subprocess.Popen(
        [*COMMAND, *arguments], stdin=subprocess.PIPE, stdout=stdout, text=True, bufsize=1
    ) as child:
        watchdog = threading.Timer(600, child.terminate)
        watchdog.start()
        try:
            yield child
        finally:
            watchdog.cancel()
            child.terminate()


@contextmanager
def mcp():
    """Gives a function that sends `moot mcp` one request, and returns the result."""
    with process("mcp", "--no-web") as child:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=child.stdin, flush=True)

        def request(method, **params):
            identity = os.urandom(4).hex()
            send(id=identity, method=method, params=params)
            replies = map(json.loads, child.stdout)
            return next(reply for reply in replies if reply.get("id") == identity)["result"]

        client = {"name": "test", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        yield request


def reports(root, address):
    """The commands whose JSON depends on the machine, so that only its fields are promised."""
    (root / "links.md").write_text(f"[A page]({address}/harbour)\n")
    return {
        "check": ("check", root / "links.md", "--allow-host", "127.0.0.1"),
        "doctor": ("doctor", "--no-web"),
        "models": ("models",),
        "models list": ("models", "list"),
        "models bench": ("models", "bench", f"{address}/v1#scripted", "--post-tokens", 4),
        "notes search": ("notes", "search", "harbour", "--notes", root / "home/vault", "--top", 3),
    }
