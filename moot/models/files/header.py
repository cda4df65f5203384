"""What a GGUF file says about itself, and the memory that running it takes."""

import mmap
import os
import re
import struct
from pathlib import Path
from typing import Any

from moot.errors import MootError, explain

_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_UINT32, _STRING, _ARRAY, _UINT64 = 4, 8, 9, 10
_WORKING_SPACE = 200 * 2**20
_INDEX_BYTES = 400
"""For each token of the vocabulary, to enforce schemas."""
BATCH = 512
"""The most tokens that are computed at once. Smaller batches read a long prompt more slowly."""
SPLIT = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")


def read_metadata(path: Path) -> dict[str, Any]:
    """Every key but the arrays of strings.

    The `gguf` package's reader builds an array for each token, which takes many seconds on a
    large vocabulary. This one steps over them.
    """
    if not path.is_file():
        raise MootError(f"The model file {path} does not exist.")
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
            if data.read(4) != b"GGUF":
                raise ValueError("it does not begin like one")
            _, tensors, keys = struct.unpack("<IQQ", data.read(20))
            metadata = {
                _value(data, _STRING): _value(data, _value(data, _UINT32)) for _ in range(keys)
            }
            last = max((_tensor_offset(data) for _ in range(tensors)), default=0)
            if data.tell() + last > len(data):
                raise MootError(f"The model file {path} is cut short. Download it again.")
            return metadata
    except OSError as error:
        raise MootError(f"The model file cannot be read: {explain(error)}") from error
    except (ValueError, KeyError, OverflowError, struct.error) as error:
        raise MootError(
            f"{path} is not a GGUF model, or is damaged. Delete it and download it again."
        ) from error


def _value(data: mmap.mmap, kind: int) -> Any:
    if kind == _STRING:
        return data.read(_value(data, _UINT64)).decode(errors="replace")
    if kind != _ARRAY:
        layout = "<" + _SCALARS[kind]
        return struct.unpack(layout, data.read(struct.calcsize(layout)))[0]
    kind, count = struct.unpack("<IQ", data.read(12))
    if kind != _STRING:
        layout = f"<{count}{_SCALARS[kind]}"
        return struct.unpack(layout, data.read(struct.calcsize(layout)))
    for _ in range(count):
        data.seek(struct.unpack("<Q", data.read(8))[0], os.SEEK_CUR)
    return None


def _tensor_offset(data: mmap.mmap) -> int:
    """Steps over a tensor's name, shape and type, to where its weights begin."""
    _value(data, _STRING)
    data.seek(8 * _value(data, _UINT32) + 4, os.SEEK_CUR)
    return int(_value(data, _UINT64))


def parts(path: Path) -> list[Path]:
    """The files of a model that may be split."""
    match = SPLIT.search(path.name)
    if not match:
        return [path]
    stem, total = path.name[: match.start()], match.group(2)
    return [path.with_name(f"{stem}-{n:05}-of-{total}.gguf") for n in range(1, int(total) + 1)]


def memory_need(path: Path, context: int, slots: int = 1) -> int:
    """Bytes for the weights, the attention cache and working space.

    Slots share the context. But each has its own sliding window and recurrent state, as has the
    checkpoint from which they branch.
    """
    metadata, *_ = map(read_metadata, parts(path))
    weights = sum(part.stat().st_size for part in parts(path))
    working = _WORKING_SPACE + _INDEX_BYTES * len(metadata.get("tokenizer.ggml.token_type", ()))
    return weights + _cache_bytes(metadata, context, slots + (slots > 1)) + working


def _cache_bytes(metadata: dict[str, Any], context: int, copies: int) -> int:
    architecture = metadata.get("general.architecture")

    def get(key: str, default: Any = 0) -> Any:
        return metadata.get(f"{architecture}.{key}", default)

    layers = range(get("block_count"))

    def of_layer(layer: int, key: str, default: Any = 0) -> Any:
        value = get(key, default)
        return value[layer] if isinstance(value, tuple) else value

    def slides(layer: int) -> bool:
        # Where a file does not say which layers slide, all count in full: the estimate errs high.
        pattern = of_layer(layer, "attention.sliding_window_pattern")
        return pattern if isinstance(pattern, bool) else bool(pattern and (layer + 1) % pattern)

    context = min(context, get("context_length", context))
    window = min(context, get("attention.sliding_window", context) * copies + BATCH)
    recurrent = 4 * get("ssm.inner_size") * (get("ssm.state_size") + get("ssm.conv_kernel"))
    total = 0
    for layer in layers[: len(layers) - get("attention.shared_kv_layers")]:
        heads = of_layer(layer, "attention.head_count")
        kv_heads = of_layer(layer, "attention.head_count_kv", heads)
        if not kv_heads or (layer + 1) % (get("full_attention_interval") or 1):
            total += recurrent * copies
            continue
        key = get("attention.key_length", get("embedding_length") // (heads or 1))
        value, cells = get("attention.value_length", key), context
        if slides(layer):
            key = get("attention.key_length_swa", key)
            value, cells = get("attention.value_length_swa", value), window
        total += 2 * kv_heads * (key + value) * cells
    return int(total)
