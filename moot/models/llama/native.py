"""Starting and interrupting llama.cpp, and keeping its log for error messages."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import llama_cpp

_ERROR_LEVEL = 4
_errors: list[str] = []


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _log(level: int, text: bytes, _: object) -> None:
    if level == _ERROR_LEVEL and not _errors:
        _errors.append(text.decode(errors="replace").strip())


@cache
def start() -> None:
    llama_cpp.llama_log_set(_log, ctypes.c_void_p(0))
    llama_cpp.llama_backend_init()


@contextmanager
def watched(context: llama_cpp.llama_context_p, watch: Callable[[], None]) -> Iterator[None]:
    """On a CPU, call `watch` after each operation of a batch. What it raises ends the batch.

    One batch of a large model can take minutes, in which a turn could neither stop nor show life.
    """
    raised: list[BaseException] = []

    def should_stop(_: object) -> bool:
        try:
            watch()
        except BaseException as error:  # which cannot pass through llama.cpp's frames
            raised.append(error)
        return bool(raised)

    callback, nothing = llama_cpp.ggml_abort_callback(should_stop), ctypes.c_void_p()
    llama_cpp.llama_set_abort_callback(context, callback, nothing)
    try:
        yield
    finally:
        llama_cpp.llama_set_abort_callback(context, llama_cpp.ggml_abort_callback(), nothing)
        if raised:
            raise raised[0] from None


def forget_errors() -> None:
    """Call this before work whose failure will be explained, so that no earlier one is blamed."""
    _errors.clear()


def take_error() -> str:
    """The first error since the last call, which is the one that names the cause."""
    first = _errors[0].rpartition("model: ")[2] if _errors else "llama.cpp gave no reason"
    _errors.clear()
    return first


def has_gpu() -> bool:
    start()
    return bool(llama_cpp.llama_supports_gpu_offload())
