"""A real llama-server on loopback, for as long as it is needed."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

_TIMEOUT = 600


def loopback_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    return session


@contextmanager
def llama_server(
    program: str, model: Path, context: int, threads: int, slots: int
) -> Iterator[str]:
    """Its address, once it has loaded the model."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        *(program, "--model", str(model), "--host", "127.0.0.1", "--port", str(port), "--offline"),
        *("--ctx-size", str(context), "--threads", str(threads), "--flash-attn", "on"),
        *("--parallel", str(slots), "--jinja"),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            address = f"http://127.0.0.1:{port}"
            _await_health(process, address)
            yield address
        finally:
            process.kill()


def _await_health(process: "subprocess.Popen[bytes]", address: str) -> None:
    deadline = time.monotonic() + _TIMEOUT
    with loopback_session() as session:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(requests.ConnectionError):
                if session.get(f"{address}/health", timeout=_TIMEOUT).ok:
                    return
            time.sleep(0.02)
    raise RuntimeError(f"This did not start: {process.args!r}")
