"""Running a server where it can reach nothing: in a network namespace with only loopback.

The test listens on a loopback port of its own. This file, run inside the namespace, inherits that
socket and passes each connection on to the server.
"""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

PORT = 18080
"""Where the server listens inside its namespace."""

# With a process namespace too, the children that a server starts end with it.
_UNSHARE = ("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child")


@contextmanager
def isolated(command, environment=None):
    """The server's address. A request there waits until the server listens."""
    try:
        subprocess.run([*_UNSHARE, "ip", "link", "set", "lo", "up"], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this system gives no network namespace to run a server in")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        door = listener.fileno()
        relay = [sys.executable, "-I", __file__, str(door), *map(str, command)]
        # It ends when its input closes, so not even a killed test leaves a server behind.
        with subprocess.Popen(
            [*_UNSHARE, *relay], env=environment, stdin=subprocess.PIPE, pass_fds=[door]
        ):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"


async def _copy(reader, writer):
    with suppress(ConnectionError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()


async def _serve(door, command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    async def relay(reader, writer):
        while server.poll() is None:
            with suppress(ConnectionError):
                replies, requests = await asyncio.open_connection("127.0.0.1", PORT)
                await asyncio.gather(_copy(reader, requests), _copy(replies, writer))
                return
            await asyncio.sleep(0.02)
        writer.close()

    await asyncio.start_server(relay, sock=socket.socket(fileno=door))
    await asyncio.to_thread(sys.stdin.read)
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1]), sys.argv[2:]))
