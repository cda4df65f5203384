"""Rewriting a state that flash attention saved, so that plain attention can restore it.

The two hold the same numbers. Flash attention keeps a layer's values token by token, and plain
attention dimension by dimension. llama.cpp does not promise this layout, so a file is changed only
once each of its bytes is accounted for.
"""

import os
import struct
from typing import IO, NamedTuple

import numpy as np

_MAGIC, _VERSION = 0x67677371, 4
_HALF_FLOAT, _HALF_BYTES = 1, 2
_BLOCK = 256
"""Tokens that are transposed at once, so that they stay in the processor's cache."""

_FILE = struct.Struct("=III")  # magic, version, tokens
_STREAM = struct.Struct("=II")  # streams, cells
_CELL = struct.Struct("=iIi")  # position, sequences, sequence
_CACHE = struct.Struct("=IIII")  # is transposed, layers, rotation of keys and of values
_BY_TOKEN = struct.Struct("=iQ")  # type, bytes for each token
_BY_DIMENSION = struct.Struct("=iII")  # type, bytes for each number, dimensions
"""As long as `_BY_TOKEN`, which is what lets a layer be rewritten in place."""


class UnknownLayout(Exception):
    """The state is of another kind of model, or of another llama.cpp."""


class _Layer(NamedTuple):
    offset: int
    dimensions: int


class _Layout(NamedTuple):
    tokens: int
    flag_offset: int
    values: list[_Layer]


def transpose_values(file: IO[bytes]) -> None:
    """In place, with one layer in memory at a time."""
    layout = _survey(file)
    for offset, dimensions in layout.values:
        file.seek(offset + _BY_TOKEN.size)
        data = file.read(layout.tokens * dimensions * _HALF_BYTES)
        by_token = np.frombuffer(data, np.uint16).reshape(layout.tokens, dimensions)
        by_dimension = np.empty((dimensions, layout.tokens), np.uint16)
        for start in range(0, layout.tokens, _BLOCK):
            by_dimension[:, start : start + _BLOCK] = by_token[start : start + _BLOCK].T
        file.seek(offset)
        file.write(_BY_DIMENSION.pack(_HALF_FLOAT, _HALF_BYTES, dimensions))
        file.write(by_dimension.data)
    file.seek(layout.flag_offset)
    file.write(struct.pack("=I", True))
    file.flush()


def _survey(file: IO[bytes]) -> _Layout:
    size = file.seek(0, os.SEEK_END)

    def take(header: struct.Struct, after: int = 0) -> tuple[int, ...]:
        _require(file.seek(after, os.SEEK_CUR) + header.size <= size)
        return header.unpack(file.read(header.size))

    def take_layer() -> _Layer:
        offset = file.tell()
        kind, token_bytes = take(_BY_TOKEN)
        _require(kind == _HALF_FLOAT and token_bytes % _HALF_BYTES == 0)
        _require(file.tell() + tokens * token_bytes <= size)
        file.seek(tokens * token_bytes, os.SEEK_CUR)
        return _Layer(offset, token_bytes // _HALF_BYTES)

    file.seek(0)
    magic, version, tokens = take(_FILE)
    _require((magic, version) == (_MAGIC, _VERSION))
    _require(take(_STREAM, after=4 * tokens) == (1, tokens))
    is_transposed, layers, *rotations = take(_CACHE, after=_CELL.size * tokens)
    _require(not is_transposed and not any(rotations))
    flag_offset = file.tell() - _CACHE.size
    keys_then_values = [take_layer() for _ in range(2 * layers)]
    _require(file.tell() == size)
    return _Layout(tokens, flag_offset, keys_then_values[layers:])


def _require(is_as_expected: bool) -> None:
    if not is_as_expected:
        raise UnknownLayout
