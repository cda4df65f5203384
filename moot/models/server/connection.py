"""HTTP to one model server: waiting out a busy one, and naming what goes wrong.

This uses `http.client`, whose socket can be closed in the middle of any wait, and which takes no
proxy from the environment and follows no redirect: a prompt holds the owner's notes.
"""

import base64
import json
import math
import os
import re
import socket
import ssl
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from itertools import count
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import certifi

from moot.errors import MootError
from moot.models.request import WAITING, PromptTooLong
from moot.models.server import failures
from moot.models.server.payloads import Json, quoted
from moot.models.spec import ModelSpec
from moot.text.logins import without_logins

_Result = TypeVar("_Result")

_CONNECT_SECONDS = 5
_TICK_SECONDS = 0.2
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10
_LARGEST_ERROR = 2**16
_KEY_ADVICE = "The model's `api_key_variable` says where its key is."


def server_root(source: str) -> str:
    return without_logins(source.partition("#")[0]).rstrip("/").removesuffix("/v1")


class Connection:
    """For one thread. It raises ConnectionError where trying again may help, or else MootError.

    `timeout` is the longest silence, and `patience` the longest wait for a busy server. `tick` is
    called all the while, with what is being waited for if not a reply, and may raise to stop.
    """

    def __init__(
        self,
        spec: ModelSpec,
        timeout: float,
        patience: float = 0,
        tick: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.root = server_root(spec.source)
        self.notices: list[str] = []
        self._name = f"The model server at {self.root}"
        self.timeout, self._patience, self._tick = timeout, patience, tick
        self._secret, self._headers = "", {"Content-Type": "application/json"}
        try:
            self._address = urlsplit(spec.source)
            self._host, self._port = self._address.hostname or "", self._address.port
        except ValueError as error:
            raise MootError(f"{self.root} is no address. Correct the model's `source`.") from error
        self._sign_in(spec)

    def json(self, path: str, body: Json | None = None) -> Json:
        """A GET, or with a body a POST."""
        return self._parse("\n".join(self._lines(path, body, self._patience)))

    def probe_text(self, path: str, body: Json | None = None) -> str:
        """The reply to a call that only some servers know; empty from any other."""
        with suppress(MootError, ConnectionError):
            return "\n".join(self._lines(path, body, patience=0))
        return ""

    def probe(self, path: str, body: Json | None = None) -> Any:
        with suppress(ValueError):
            return json.loads(self.probe_text(path, body))
        return None

    def events(self, path: str, body: Json) -> Generator[Json, None, None]:
        """Each object of a reply: server-sent events, lines of JSON, or one whole.

        Any other line gives an empty one, so that the caller can tell how long nothing has come.
        """
        rest: list[str] = []
        with closing(self._lines(path, body, self._patience)) as lines:
            for line in lines:
                name, _, data = line.partition(":")
                if name == "error":
                    raise self._failure("failed", data)
                is_event = name == "data" and data.strip() not in ("", "[DONE]")
                if is_event or (line.startswith('{"') and not rest):
                    yield self._parse(data if is_event else line, is_streamed=True)
                    continue
                if line.strip() and name not in ("", "data", "event", "id", "retry"):
                    rest.append(line)
                yield {}
        if rest:
            yield self._parse("\n".join(rest))

    def pause(self, seconds: float, waiting_for: str) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._tick(f"{WAITING} {waiting_for}")
            time.sleep(min(left, _TICK_SECONDS))

    def hung_up(self) -> ConnectionError:
        return ConnectionError(f"{self._name} hung up in mid-reply")

    def silent(self) -> ConnectionError:
        return ConnectionError(f"{self._name} was silent for {self.timeout:g} s")

    def _sign_in(self, spec: ModelSpec) -> None:
        if variable := spec.api_key_variable:
            self._secret = os.environ.get(variable, "").strip()
            # The library's complaint about a bad header would quote it.
            if not re.fullmatch("[ -~]+", self._secret):
                raise MootError(f"{spec.label} needs its server's key in the variable {variable}.")
            self._headers["Authorization"] = f"Bearer {self._secret}"
        elif user := self._address.username:
            self._secret = unquote(self._address.password or "")
            login = base64.b64encode(f"{unquote(user)}:{self._secret}".encode()).decode()
            self._headers["Authorization"] = f"Basic {login}"

    def _lines(self, path: str, body: Json | None, patience: float) -> Generator[str, None, None]:
        give_up_at = time.monotonic() + patience
        for attempt in count():
            with self._exchange(path, body) as (response, read):
                if response.status < 300:
                    yield from self._split(response, read)
                    return
                said = read(lambda: response.read(_LARGEST_ERROR)).decode(errors="replace")
            status, asked = response.status, response.getheader("Retry-After", "")
            seconds = failures.retry_after(asked) if status == 429 or status >= 500 else None
            if seconds is None and status not in (429, 503):
                raise self._failure(f"answered {status}", said, status)
            answer = f"{status}: {self._reason(said)}"
            pause = seconds or min(_FIRST_PAUSE * 2 ** min(attempt, 8), _LONGEST_PAUSE)
            if time.monotonic() + pause > give_up_at:
                later = f"in {math.ceil(seconds)} s, as it asks" if seconds else "later"
                raise MootError(f"{self._name} stays busy ({answer}). Try again {later}.")
            self.notices.append(f"{self._name} was busy ({answer}), so moot waited for it.")
            self.pause(pause, f"its busy server ({answer})")

    @contextmanager
    def _exchange(
        self, path: str, body: Json | None
    ) -> Iterator[tuple[HTTPResponse, Callable[[Callable[[], bytes]], bytes]]]:
        with closing(self._connect()) as link, ThreadPoolExecutor(1) as reader:
            wire = link.sock

            def attend(call: Callable[[], _Result]) -> _Result:
                future = reader.submit(call)
                while not wait([future], _TICK_SECONDS).done:
                    self._tick("")
                try:
                    return future.result()
                except TimeoutError as error:
                    raise self.silent() from error
                except (OSError, HTTPException) as error:
                    raise self.hung_up() from error

            def send() -> HTTPResponse:
                data = None if body is None else json.dumps(body).encode()
                target = urlsplit(self.root).path + path
                link.request("POST" if data else "GET", target, data, self._headers)
                return link.getresponse()

            try:
                yield attend(send), attend
            finally:
                # This frees the reader, and makes the server stop writing a cancelled turn.
                with suppress(OSError):
                    wire.shutdown(socket.SHUT_RDWR)

    def _connect(self) -> HTTPConnection:
        seconds = min(_CONNECT_SECONDS, self.timeout)
        try:
            if self._address.scheme == "https":
                trust = ssl.create_default_context(cafile=certifi.where())
                link: HTTPConnection = HTTPSConnection(
                    self._host, self._port or 443, timeout=seconds, context=trust
                )
            else:
                link = HTTPConnection(self._host, self._port or 80, timeout=seconds)
            link.connect()
        except ssl.SSLError as error:
            raise MootError(f"{self._name} gives no secure connection: {error.reason}.") from error
        except (OSError, HTTPException, UnicodeError) as error:
            raise failures.Unreachable(
                f"{self._name} does not answer. Start it, or correct the model's `source`."
            ) from error
        link.sock.settimeout(self.timeout)
        return link

    def _split(
        self, response: HTTPResponse, read: Callable[[Callable[[], bytes]], bytes]
    ) -> Iterator[str]:
        unfinished = b""
        while data := read(response.read1):
            *lines, unfinished = (unfinished + data).split(b"\n")
            yield from (line.decode(errors="replace").rstrip("\r") for line in lines)
        if response.length:
            raise self.hung_up()
        yield unfinished.decode(errors="replace")

    def _parse(self, text: str, is_streamed: bool = False) -> Json:
        try:
            value = json.loads(text)
        except ValueError:
            value = None
        if not isinstance(value, dict):
            if is_streamed:
                raise self.hung_up()
            raise MootError(
                f"{self._name} sent {self._reason(text, 'nothing')} where JSON was due. If that is "
                "a login page, give the model an `api_key_variable`; if not, check its `source`."
            )
        if value.get("error"):
            raise self._failure("failed", text)
        return value

    def _failure(self, how: str, said: str, status: int = 500) -> Exception:
        problem = f"{self._name} {how}: {self._reason(said)}"
        if failures.TOO_LONG.search(said):
            return PromptTooLong(problem)
        if failures.CROWDED.search(said):
            return failures.Crowded(problem)
        if failures.OF_SCHEMA.search(self._reason(said)) and status in (400, 422, 500, 501):
            return failures.BadSchema(f"{problem}.")
        if status >= 500:
            return ConnectionError(problem)
        if status in (400, 422):
            return failures.BadRequest(f"{problem}.")
        if status < 400:
            advice = "moot follows no redirect, as to a login page. Check the model's `source`."
            return MootError(f"{problem}. {advice}")
        return MootError(f"{problem}. {_KEY_ADVICE}" if status in (401, 403) else f"{problem}.")

    def _reason(self, body: str, if_empty: str = "no reason given") -> str:
        reason = failures.reason_in(body)
        # Some servers repeat the key that they refuse.
        said = reason.replace(self._secret, "[key]") if self._secret else reason
        return quoted(said).rstrip(".") or if_empty
