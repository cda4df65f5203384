"""What a server's failure means, and how to say it."""

import html
import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from moot.errors import MootError
from moot.models.server.payloads import field

TOO_LONG = re.compile(
    r"(?i)(exceeds|longer than|greater than) the (available |model's )?context"
    r"|maximum (context|model) length|context the overflows|n_keep"
)
"""How llama-server, Ollama, LM Studio and vLLM refuse a prompt that does not fit."""
CROWDED = re.compile(r"(?i)context size has been exceeded")
"""How llama.cpp ends every running request when together they outgrow a shared context."""
OF_SCHEMA = re.compile(r"(?i)schema|grammar|response_format|structured.output")
_PAGE = re.compile(r"(?i)\s*<(!doctype|html|head|body)")
_TITLE = re.compile(r"(?is)<title[^>]*>(.*?)</title>")


class Unreachable(MootError):
    """Nothing listens at the address."""


class BadRequest(MootError):
    """The server will not take the request as it is."""


class BadSchema(BadRequest):
    """It says that the schema is why."""


class Crowded(ConnectionError):
    """The request fits the server's context only if no other runs beside it."""


def reason_in(body: str) -> str:
    """The message in an error's JSON, wherever this server puts it, or else the text itself."""
    if _PAGE.match(body):
        title = _TITLE.search(body)
        return f"a web page titled “{html.unescape(title[1]).strip()}”" if title else "a web page"
    reason = body
    with suppress(ValueError):
        reason = json.loads(body)
    for key in ("error", "detail", "message"):
        reason = field(reason, key) or reason
    return str(reason)


def retry_after(header: str) -> float | None:
    """Seconds, from a header that gives either those or a date."""
    if re.fullmatch(r"\d+(\.\d+)?", header.strip()):
        return float(header)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
