"""Models that another program runs: Ollama, llama-server, LM Studio, vLLM or any like them."""

from moot.models.server.model import ServerModel, server_footprint

__all__ = ["ServerModel", "server_footprint"]
