"""Finding model servers that run on this machine, and the chat models that they have."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from moot.errors import MootError, UsageError
from moot.models.server.connection import Connection
from moot.models.server.dialect import Offer
from moot.models.server.failures import Unreachable
from moot.models.server.recognition import recognise
from moot.models.spec import ModelSpec, is_address

_USUAL = tuple(f"http://localhost:{port}" for port in (11434, 1234, 8080, 8000))
"""Where Ollama, LM Studio, llama-server and vLLM listen unless they are told otherwise."""
_SECONDS = 3


@dataclass(frozen=True)
class RunningServer:
    name: str
    address: str
    offers: list[Offer]

    @property
    def is_local(self) -> bool:
        return urlsplit(self.address).hostname in ("localhost", "127.0.0.1", "::1")

    def source(self, offer: Offer) -> str:
        return f"{self.address}/v1#{offer.id}"


def find_servers(named: list[str]) -> tuple[list[RunningServer], list[str]]:
    """The servers, and why any other that answered was passed over. A named one must answer."""
    usual = os.environ["MOOT_SERVERS"].split() if "MOOT_SERVERS" in os.environ else _USUAL
    servers, problems = [], []
    for address in dict.fromkeys(named or usual):
        try:
            servers.append(_ask(address))
        except (MootError, ConnectionError) as error:
            if named:
                raise UsageError(str(error)) from error
            problems += [] if isinstance(error, Unreachable) else [str(error)]
    return servers, problems


def _ask(address: str) -> RunningServer:
    if not is_address(address):
        raise UsageError(f"'{address}' is no address. Write it like {_USUAL[0]}.")
    address = address.partition("#")[0].rstrip("/").removesuffix("/v1")
    server = recognise(Connection(ModelSpec(source=address), _SECONDS, patience=_SECONDS))
    return RunningServer(server.name, address, server.offers())
