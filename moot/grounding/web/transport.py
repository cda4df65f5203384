"""One HTTP request to an address that has been checked, within a deadline.

HTTP clients look a name up themselves and time each read separately. That would let a name
change its address after the check, and a slow server hold a request for ever. So the socket
is opened and watched here, and urllib3 speaks HTTP over it.
"""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPException
from urllib.parse import unquote

import certifi
from urllib3 import BaseHTTPResponse
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError
from urllib3.util import make_headers, parse_url

from moot.errors import MootError
from moot.evidence.records import LinkVerdict

Resolver = Callable[[str], Sequence[str]]
"""Gives a host's IP addresses, or raises `OSError`."""

Origin = tuple[bool, str, int]

_DEFAULT_PORTS = {"http": 80, "https": 443}
_TOO_SLOW = "the server did not answer in full within the time limit"


class FetchError(MootError):
    """A request that brought no page. The message is a clause: "the server answered…"."""

    def __init__(self, cause: str, verdict: LinkVerdict = "unreachable") -> None:
        super().__init__(cause)
        self.verdict = verdict


class UnknownHostError(FetchError):
    """The name has no address, or this machine is offline."""


@dataclass
class Deadline:
    at: float

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.monotonic() + seconds)

    @property
    def remaining(self) -> float:
        return max(0.0, self.at - time.monotonic())

    def at_most(self, seconds: float) -> "Deadline":
        return Deadline.after(min(seconds, self.remaining))


@dataclass(frozen=True)
class Target:
    """A URL taken apart once, so that the guard and the request cannot read it differently."""

    secure: bool
    host: str
    port: int
    path: str
    headers: Mapping[str, str]

    @property
    def origin(self) -> Origin:
        return self.secure, self.host, self.port

    @classmethod
    def of(cls, url: str) -> "Target":
        try:
            parts = parse_url(url)
        except ValueError as error:
            raise FetchError("it is not a valid web address") from error
        if parts.scheme not in _DEFAULT_PORTS:
            raise FetchError("only http and https addresses are fetched", "skipped")
        if not parts.host:
            raise FetchError("it is not a valid web address")
        login = (
            make_headers(basic_auth=unquote(parts.auth), basic_auth_encoding="utf-8")
            if parts.auth
            else {}
        )
        return cls(
            secure=parts.scheme == "https",
            host=parts.host.strip("[]"),
            port=parts.port or _DEFAULT_PORTS[parts.scheme],
            path=parts.request_uri,
            headers={"Host": f"{parts.host}:{parts.port}" if parts.port else parts.host, **login},
        )


def system_resolver(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class Transport:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def resolve(self, host: str, deadline: Deadline) -> Sequence[str]:
        answer: Future[Sequence[str]] = Future()

        def look_up() -> None:
            try:
                answer.set_result(self._resolver(host))
            except (OSError, UnicodeError):
                answer.set_result(())

        # A lookup cannot be interrupted. As a daemon it at least never delays the exit.
        threading.Thread(target=look_up, name="moot-resolve", daemon=True).start()
        try:
            addresses = answer.result(deadline.remaining)
        except TimeoutError:
            raise UnknownHostError(f"looking up {host} timed out") from None
        if not addresses:
            raise UnknownHostError(f"the host {host} was not found")
        return addresses

    @contextmanager
    def request(
        self,
        target: Target,
        addresses: Sequence[str],
        headers: Mapping[str, str],
        connect_by: Deadline,
        finish_by: Deadline,
        body: bytes | None = None,
    ) -> Iterator[BaseHTTPResponse]:
        """The response with its body unread. Network failures inside become `FetchError`."""
        with ExitStack() as stack:
            wire = stack.enter_context(_connect(target, addresses, connect_by))
            stack.enter_context(_cut_off(wire, finish_by))
            try:
                wire.settimeout(None)
                if target.secure:
                    name = target.host.rstrip(".")
                    wire = stack.enter_context(self._tls.wrap_socket(wire, server_hostname=name))
                connection = HTTPConnection(target.host, target.port, timeout=None)
                connection.sock = wire
                all_headers = {**target.headers, **headers, "Connection": "close"}
                method = "GET" if body is None else "POST"
                connection.request(method, target.path, body, all_headers, preload_content=False)
                yield stack.enter_context(closing(connection.getresponse()))
            except (OSError, HTTPError, HTTPException, ValueError) as error:
                raise FetchError(_cause(error) if finish_by.remaining else _TOO_SLOW) from error
            # A body without a stated length ends quietly when it is cut off.
            if not finish_by.remaining:
                raise FetchError(_TOO_SLOW)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        # Python on macOS often comes without the system's certificates.
        context.load_verify_locations(certifi.where())
        return context


def _connect(target: Target, addresses: Sequence[str], deadline: Deadline) -> socket.socket:
    cause = "timed out"
    for index, address in enumerate(addresses):
        # A dead route, often IPv6, must leave time for the other addresses.
        seconds = deadline.remaining / (1 if index == len(addresses) - 1 else 2)
        if seconds:
            try:
                return socket.create_connection((address, target.port), seconds)
            except OSError as error:
                cause = (error.strerror or str(error)).lower()
    raise FetchError(f"no connection to {target.host} ({cause})")


@contextmanager
def _cut_off(wire: socket.socket, deadline: Deadline) -> Iterator[None]:
    """Shut the connection at the deadline, which wakes whatever is waiting on it."""
    # TLS takes the original socket over; a duplicate still reaches the connection.
    with wire.dup() as handle:

        def cut() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(deadline.remaining, cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _cause(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its TLS certificate is not trusted ({error.verify_message})"
    if isinstance(error, ssl.SSLError):
        return "the TLS handshake failed"
    return "the server broke off or garbled its reply"
