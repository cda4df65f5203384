from contextlib import ExitStack, closing

import llama_cpp
import pytest

from moot.models.llama.context import Context
from moot.models.llama.slot import Slot
from tests.support.models import open_model, smallest_real_model, write_tiny_model


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("models") / "tiny.gguf")


@pytest.fixture(scope="session")
def real():
    return smallest_real_model()


@pytest.fixture
def states(tmp_path):
    return tmp_path / "states"


@pytest.fixture
def load(states):
    with ExitStack() as stack:
        yield lambda path, **spec: stack.enter_context(closing(open_model(path, states, **spec)))


@pytest.fixture
def open_slot():
    with ExitStack() as stack:
        yield lambda path, size=512: Slot(stack.enter_context(closing(Context(path, size, 1, 0))))


@pytest.fixture
def batches(monkeypatch):
    """The number of tokens in each batch that llama.cpp computes."""
    sizes, decode = [], llama_cpp.llama_decode

    def counting(context, batch):
        sizes.append(batch.n_tokens)
        return decode(context, batch)

    monkeypatch.setattr(llama_cpp, "llama_decode", counting)
    return sizes
