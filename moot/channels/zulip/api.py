"""Zulip's client, with every outcome sorted by what the caller may do next.

The client's own retries repeat posts and its event loop loses messages, so neither is used.
"""

import configparser
import io
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from urllib.parse import urljoin

import requests
import zulip

from moot.errors import MootError

Json = dict[str, Any]

_PAGE = 1000
_TRANSFER_SECONDS = 120
_ALLOWANCE_TRUSTED_SECONDS = 4
_BAD_ACCOUNT = {"INVALID_API_KEY", "UNAUTHORIZED", "USER_DEACTIVATED", "REALM_DEACTIVATED"}
_DOWNLOAD = "Download the bot's zuliprc from Personal settings > Bots in Zulip"


class SetupError(MootError):
    """Only the owner can mend this."""


class UnavailableError(MootError):
    """No usable answer came. The request may or may not have taken effect."""

    def __init__(self, message: str, status: int | None = None, timed_out: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.timed_out = timed_out

    @property
    def is_outage(self) -> bool:
        """Otherwise the server may be up, and fail on this request however often it is made."""
        return not self.timed_out and (self.status is None or self.status > 500)


class RateLimitError(MootError):
    """The request had no effect and can be repeated later."""

    def __init__(self, message: str, seconds: float = 1) -> None:
        super().__init__(message)
        self.seconds = seconds


class RefusedError(MootError):
    """The request had no effect, and repeating it will not help."""


class ZulipApi:
    """One connection, for one thread."""

    def __init__(self, zuliprc: Path | None) -> None:
        if zuliprc is None:
            raise SetupError(
                f"Zulip is not set up. {_DOWNLOAD} and put its path under `zulip: zuliprc:` "
                "in config.yaml."
            )
        self._zuliprc = zuliprc
        self._email, self._key, self.site = _read_zuliprc(zuliprc)
        self._client: zulip.Client | None = None
        self._status = 0
        self._allowance, self._allowance_seen = 1.0, 0.0

    @property
    def allowance(self) -> float:
        """The share of the rate limit that is unspent. It refills, so an old reading lapses."""
        recent = time.monotonic() - self._allowance_seen < _ALLOWANCE_TRUSTED_SECONDS
        return self._allowance if recent else 1.0

    def call(
        self,
        method: str,
        path: str,
        *,
        timeout: float = 15,
        files: list[IO[bytes]] | None = None,
        **parameters: Any,
    ) -> Json:
        try:
            reply = self._connected().call_endpoint(
                path, method, parameters, files=files, timeout=timeout
            )
        except (requests.RequestException, zulip.UnrecoverableNetworkError) as error:
            raise self._unreachable(error) from None
        if isinstance(reply, dict) and reply.get("result") == "success":
            return reply
        raise self._failure(reply if isinstance(reply, dict) else {})

    def messages(self, anchor: int | str, before: int, after: int, **parameters: Any) -> Json:
        """A stretch of history, as it was typed."""
        return self.call(
            "GET",
            "messages",
            anchor=anchor,
            num_before=before,
            num_after=after,
            apply_markdown=False,
            **parameters,
        )

    def messages_after(self, anchor: int, sender: int | None = None) -> Iterator[Json]:
        """Every later message that the bot can see, oldest first."""
        narrow = [{"operator": "sender", "operand": sender}] if sender else []
        while True:
            page = self.messages(anchor, 0, _PAGE, include_anchor=False, narrow=narrow)
            yield from page["messages"]
            if page["found_newest"] or not page["messages"]:
                return
            anchor = page["messages"][-1]["id"]

    def upload(self, name: str, content: bytes) -> str:
        """Returns the file's address. It opens only for the readers of a message that links it."""
        file = io.BytesIO(content)
        file.name = name
        reply = self.call("POST", "user_uploads", timeout=_TRANSFER_SECONDS, files=[file])
        return str(reply.get("url") or reply["uri"])

    def download(self, path: str, limit: int) -> bytes:
        """A file under `user_uploads/`. Raises RefusedError for one of more than `limit` bytes."""
        address = urljoin(self.site, self.call("GET", path)["url"])
        session = self._connected().session
        assert session is not None
        certificate = session.cert if address.startswith(f"{self.site}/") else None
        content, give_up = bytearray(), time.monotonic() + _TRANSFER_SECONDS
        try:
            # Without the key: the address needs none, and may be a storage provider's.
            with requests.get(
                address, stream=True, timeout=15, verify=session.verify, cert=certificate
            ) as reply:
                if reply.status_code != 200:
                    raise RefusedError(f"its download gave HTTP {reply.status_code}")
                stated = int(reply.headers.get("content-length", 0))
                for chunk in reply.iter_content(64 * 1024):
                    content += chunk
                    if max(stated, len(content)) > limit:
                        raise RefusedError(f"it is larger than {limit // 1_000_000} MB")
                    if time.monotonic() > give_up:
                        raise RefusedError(f"its download took over {_TRANSFER_SECONDS} s")
        except requests.RequestException:
            # The error's own words hold the address, which opens the file for anyone.
            raise RefusedError("its download broke off") from None
        return bytes(content)

    def close(self) -> None:
        if self._client and self._client.session:
            self._client.session.close()

    def _connected(self) -> zulip.Client:
        if self._client is None:
            try:
                client = zulip.Client(
                    email=self._email,
                    api_key=self._key,
                    site=self.site,
                    config_file=str(self._zuliprc),
                    retry_on_errors=False,
                    client="moot",
                )
            except zulip.ZulipError as error:
                if isinstance(error, zulip.UnrecoverableNetworkError):
                    raise
                raise SetupError(f"{self._zuliprc} cannot be used: {error}.") from None
            except (AssertionError, AttributeError):
                # This is how the constructor reports any answer but a Zulip server's greeting.
                raise UnavailableError(
                    f"{self.site} does not answer as a Zulip server. "
                    f"Check that it is up, and the `site` line in {self._zuliprc}."
                ) from None
            assert client.session is not None
            # The client passes on neither the status nor the headers.
            client.session.hooks["response"].append(self._observe)
            self._client = client
        return self._client

    def _observe(self, response: requests.Response, **_: Any) -> None:
        self._status = response.status_code
        left, limit = (response.headers.get(f"X-RateLimit-{x}", "") for x in ("Remaining", "Limit"))
        if left.isdecimal() and limit.isdecimal():
            self._allowance = int(left) / max(int(limit), 1)
            self._allowance_seen = time.monotonic()

    def _unreachable(self, error: Exception) -> UnavailableError:
        if isinstance(error.__cause__, requests.exceptions.SSLError):
            return UnavailableError(
                f"No secure connection to {self.site} could be made. If it has a private "
                f"certificate, add `cert_bundle=PATH` to {self._zuliprc}."
            )
        return UnavailableError(
            f"Zulip at {self.site} cannot be reached. "
            f"Check the network, and the `site` line in {self._zuliprc}.",
            timed_out=isinstance(error, requests.ReadTimeout),
        )

    def _failure(self, reply: Json) -> MootError:
        said = str(reply.get("msg", "")).replace(self._key, "[key]")
        if self._status == 429:
            seconds = float(reply.get("retry-after", 1))
            return RateLimitError(f"Zulip's rate limit is spent; wait {seconds:.1f} s.", seconds)
        if self._status >= 500 or reply.get("result") != "error":
            return UnavailableError(
                f"Zulip at {self.site} answered with an error page (HTTP {self._status}).",
                status=self._status,
                timed_out=self._status == 504,
            )
        if self._status == 401 or reply.get("code") in _BAD_ACCOUNT:
            return SetupError(
                f"Zulip does not accept the account in {self._zuliprc} ({said}). "
                f"{_DOWNLOAD} again, and check that the bot is active."
            )
        return RefusedError(said)


def _read_zuliprc(path: Path) -> tuple[str, str, str]:
    config = configparser.ConfigParser()
    try:
        config.read_string(path.read_text(encoding="utf-8"))
        email, key, site = (config["api"][name] for name in ("email", "key", "site"))
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}. {_DOWNLOAD}.") from None
    except (configparser.Error, KeyError, UnicodeError):
        # The parser's own message quotes the offending line, which may hold the key.
        email = key = site = ""
    if not (email and key and site and (email + key).isascii()):
        raise SetupError(
            f"{path} is not a zuliprc: it needs `email`, `key` and `site` under `[api]`. "
            f"{_DOWNLOAD}."
        )
    if not site.startswith(("http://", "https://")):
        site = f"http://{site}" if site.startswith("localhost") else f"https://{site}"
    return email, key, site.rstrip("/").removesuffix("/api")
