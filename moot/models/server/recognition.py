"""Finding out which server is at an address."""

from moot.errors import MootError
from moot.models.server import lm_studio
from moot.models.server.connection import Connection
from moot.models.server.dialect import Dialect
from moot.models.server.llama_server import LlamaServer
from moot.models.server.ollama import Ollama
from moot.models.server.payloads import Json, field, items, string
from moot.models.server.vllm import Vllm


def recognise(connection: Connection, known: type[Dialect] | None = None) -> Dialect:
    """With `known`, only the list of models is asked for again."""
    reply = connection.json("/v1/models")
    if "data" not in reply:
        raise MootError(
            f"{connection.root} is not an OpenAI-compatible server: it lists no models at "
            "/v1/models. Check the model's `source`."
        )
    listing = items(reply, "data")
    return (known or _kind(connection, listing))(connection, listing)


def _kind(connection: Connection, listing: list[Json]) -> type[Dialect]:
    makers = {string(entry, "owned_by") for entry in listing}
    if "vllm" in makers:
        return Vllm
    if "llamacpp" in makers:
        return LlamaServer
    if any(string(e, "key") for e in items(connection.probe(lm_studio.MODELS), "models")):
        return lm_studio.LmStudio
    # Others copy parts of Ollama's API, but not this greeting.
    if connection.probe_text("/").strip() == "Ollama is running":
        return Ollama
    has_settings = field(connection.probe("/props"), "default_generation_settings")
    return LlamaServer if has_settings else Dialect
