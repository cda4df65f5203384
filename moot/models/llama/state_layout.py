"""Rewriting a state that flash attention saved so that plain attention can restore it, and back.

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
"""Rows that are transposed at once, so that they stay in the processor's cache."""

_FILE = struct.Struct("=III")  # magic, version, tokens
_STREAM = struct.Struct("=II")  # streams, cells
_CELL = struct.Struct("=iI")  # position, sequences; then the number of each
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
    cells: int
    is_by_dimension: bool
    flag_offset: int
    values: list[_Layer]


def transpose_values(file: IO[bytes]) -> None:
    """In place, with one layer in memory at a time."""
    cells, is_by_dimension, flag_offset, values = _survey(file)
    for offset, dimensions in values:
        file.seek(offset + _BY_TOKEN.size)
        data = file.read(cells * dimensions * _HALF_BYTES)
        rows = np.frombuffer(data, np.uint16).reshape(dimensions if is_by_dimension else cells, -1)
        columns = np.empty(rows.shape[::-1], np.uint16)
        for start in range(0, len(rows), _BLOCK):
            columns[:, start : start + _BLOCK] = rows[start : start + _BLOCK].T
        file.seek(offset)
        if is_by_dimension:
            file.write(_BY_TOKEN.pack(_HALF_FLOAT, dimensions * _HALF_BYTES))
        else:
            file.write(_BY_DIMENSION.pack(_HALF_FLOAT, _HALF_BYTES, dimensions))
        file.write(columns.data)
    file.seek(flag_offset)
    file.write(struct.pack("=I", not is_by_dimension))
    file.flush()


def _survey(file: IO[bytes]) -> _Layout:
    size = file.seek(0, os.SEEK_END)

    def skip(count: int) -> None:
        _require(file.tell() + count <= size)
        file.seek(count, os.SEEK_CUR)

    def take(header: struct.Struct) -> tuple[int, ...]:
        _require(file.tell() + header.size <= size)
        return header.unpack(file.read(header.size))

    def take_layer(is_by_dimension: bool) -> _Layer:
        offset = file.tell()
        if is_by_dimension:
            kind, number_bytes, dimensions = take(_BY_DIMENSION)
            token_bytes = number_bytes * dimensions
        else:
            kind, token_bytes = take(_BY_TOKEN)
            dimensions = token_bytes // _HALF_BYTES
        _require(kind == _HALF_FLOAT and token_bytes == dimensions * _HALF_BYTES)
        skip(cells * token_bytes)
        return _Layer(offset, dimensions)

    file.seek(0)
    magic, version, tokens = take(_FILE)
    _require((magic, version) == (_MAGIC, _VERSION))
    skip(4 * tokens)
    streams, cells = take(_STREAM)
    _require(streams == 1)
    for _ in range(cells):
        skip(4 * take(_CELL)[1])
    flag_offset = file.tell()
    is_transposed, layers, *rotations = take(_CACHE)
    _require(not any(rotations))
    for _ in range(layers):
        take_layer(is_by_dimension=False)  # the keys
    values = [take_layer(bool(is_transposed)) for _ in range(layers)]
    _require(file.tell() == size)
    return _Layout(cells, bool(is_transposed), flag_offset, values)


def _require(is_as_expected: bool) -> None:
    if not is_as_expected:
        raise UnknownLayout
