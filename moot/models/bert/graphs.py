"""The ONNX graphs that encoders are made of, in ONNX's own text syntax.

Weights are inputs. So one small graph runs every layer, nothing is exported or copied, and loading
takes no time. That costs a few percent against weights that ONNX Runtime has packed beforehand.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moot.models.bert.checkpoint import Floats
from moot.paths import Places, private_directory, write_atomically

Inputs = Mapping[str, NDArray[Any]]

_TYPES = {"float32": "float", "float16": "float16", "int64": "int64", "int32": "int32"}

_BY_CONTENT = "scores = MatMul(queries, keys)"
# DeBERTa also matches each query with its distance to the key, and each key with that distance.
_BY_CONTENT_AND_DISTANCE = """
    by_content = MatMul(queries, keys)
    size = Shape(by_content)
    asking = Slice(distances, zero, wanted, zero)
    picks = Expand(asking, size)
    query_by_distance = MatMul(queries, distance_keys)
    key_by_distance = MatMul(distance_queries, keys)
    by_query = GatherElements<axis = 3>(query_by_distance, picks)
    by_key = GatherElements<axis = 2>(key_by_distance, picks)
    by_distance = Add(by_query, by_key)
    scores = Add(by_content, by_distance)
"""


def layer(heads: int, width: int, epsilon: float, is_relative: bool) -> str:
    """Attention, then the feed-forward block, for the first `wanted` tokens of each text."""
    scale = (width // heads * (3 if is_relative else 1)) ** -0.5
    return f"""
    zero = Constant<value_ints = [0]>()
    one = Constant<value_ints = [1]>()
    flat = Constant<value_ints = [-1, {width}]>()
    split = Constant<value_ints = [-1, {heads}, {width // heads}]>()
    scale = Constant<value_float = {scale:e}>()
    texts = Shape<end = 1>(hidden)
    by_head = Concat<axis = 0>(texts, split)
    by_text = Concat<axis = 0>(texts, flat)
    tokens = Reshape(hidden, flat)
    first = Slice(hidden, zero, wanted, one)
    askers = Reshape(first, flat)

    {_dense("query", "askers")}
    {_dense("key", "tokens")}
    {_dense("value", "tokens")}
    query_heads = Reshape(query, by_head)
    key_heads = Reshape(key, by_head)
    value_heads = Reshape(value, by_head)
    queries = Transpose<perm = [0, 2, 1, 3]>(query_heads)
    keys = Transpose<perm = [0, 2, 3, 1]>(key_heads)
    values = Transpose<perm = [0, 2, 1, 3]>(value_heads)
    {_BY_CONTENT_AND_DISTANCE if is_relative else _BY_CONTENT}
    scaled = Mul(scores, scale)
    masked = Add(scaled, padding)
    attention = Softmax(masked)
    mixed_heads = MatMul(attention, values)
    mixed_tokens = Transpose<perm = [0, 2, 1, 3]>(mixed_heads)
    mixed = Reshape(mixed_tokens, flat)
    {_dense("heard", "mixed")}
    {_normed_sum("attended", "heard", "askers", epsilon)}

    {_dense("up", "attended")}
    active = Gelu(up)
    {_dense("down", "active")}
    {_normed_sum("fed", "down", "attended", epsilon)}
    result = Reshape(fed, by_text)
    """


def projection(activation: str = "Identity") -> str:
    return f"{_dense('dense', 'rows')}\nresult = {activation}(dense)"


def normalisation(epsilon: float) -> str:
    return f"result = LayerNormalization<epsilon = {epsilon:e}>(rows, norm_weight, norm_bias)"


def _dense(name: str, rows: str) -> str:
    return f"""
    {name}_matrix = Cast<to = 1>({name}_weight)
    {name} = Gemm<transB = 1>({rows}, {name}_matrix, {name}_bias)"""


def _normed_sum(name: str, first: str, second: str, epsilon: float) -> str:
    return f"""
    {name}_sum = Add({first}, {second})
    {name} = LayerNormalization<epsilon = {epsilon:e}>({name}_sum, {name}_weight, {name}_bias)"""


class Runtime:
    """Runs graphs on the CPU, since any GPU's memory belongs to the seats."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._sessions: dict[str, Any] = {}

    def run(self, graph: str, inputs: Inputs, rank: int) -> Floats:
        """The graph's `result`, which has `rank` dimensions."""
        declared = ", ".join(
            f"{_TYPES[array.dtype.name]}{_dimensions(array.ndim)} {name}"
            for name, array in inputs.items()
        )
        source = (
            '<ir_version: 10, opset_import: ["" : 20]>\n'
            f"encoder ({declared}) => (float{_dimensions(rank)} result) {{\n{graph}\n}}"
        )
        if source not in self._sessions:
            self._sessions[source] = self._session(source)
        return np.asarray(self._sessions[source].run(None, inputs)[0])

    def _session(self, source: str) -> Any:
        # ONNX Runtime otherwise reports its use to Microsoft.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 4  # its failures are raised too
        # Each graph would keep all the memory that its longest text took.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        # Waiting threads would take the cores from a model that is writing.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return onnxruntime.InferenceSession(_compiled(source), options, ["CPUExecutionProvider"])


def _dimensions(rank: int) -> str:
    return f"[{', '.join('?' * rank)}]"


def _compiled(source: str) -> bytes:
    """Kept in the cache, a few kilobytes each, since importing `onnx` takes most of a second."""
    folder = Places.from_environment().encoder_cache
    path = folder / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.graph"
    with suppress(OSError):
        kept = path.read_bytes()
        # Part of a graph can pass for a whole one, so each begins with its checksum.
        if kept[:32] == hashlib.sha256(kept[32:]).digest():
            return kept[32:]
    from onnx.parser import parse_model

    model: bytes = parse_model(source).SerializeToString()
    with suppress(OSError):
        private_directory(folder)
        write_atomically(path, hashlib.sha256(model).digest() + model)
    return model
