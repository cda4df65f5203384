"""A real Ollama and a real llama-server, each where it can reach nothing."""

import hashlib
import os
import shutil
from contextlib import contextmanager

import pytest

from benchmarks.llama_server import loopback_session
from tests.support.isolated import PORT, isolated


def _program(name, package):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH; conda-forge has {package}")


def llama_server(*flags):
    """It answers 503 until it has loaded its model."""
    program = _program("llama-server", "llama.cpp")
    return isolated([program, "--port", PORT, "--offline", "--threads", 1, "--no-warmup", *flags])


@contextmanager
def ollama(home, **models):
    """With its default settings. `models` has, by name, a GGUF and what its Modelfile would say."""
    environment = {"PATH": os.environ["PATH"], "HOME": home, "OLLAMA_HOST": f"127.0.0.1:{PORT}"}
    command = [_program("ollama", "ollama"), "serve"]
    with isolated(command, environment) as address, loopback_session() as session:
        for name, (path, modelfile) in models.items():
            digest = f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"
            session.post(f"{address}/api/blobs/{digest}", path.read_bytes()).raise_for_status()
            body = {"model": name, "files": {path.name: digest}, "stream": False, **modelfile}
            session.post(f"{address}/api/create", json=body).raise_for_status()
        yield address
