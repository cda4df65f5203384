"""What a GGUF file says about itself, and the memory that running it takes."""

import mmap
import re
import struct
from pathlib import Path
from typing import Any

from moot.errors import MootError

_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_STRING, _ARRAY = 8, 9
_WORKING_SPACE = 200 * 2**20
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
            _, _, count = struct.unpack("<IQQ", data.read(20))
            return {_value(data, _STRING): _value(data, _value(data, 4)) for _ in range(count)}
    except (ValueError, KeyError, OverflowError, struct.error) as error:
        raise MootError(
            f"{path} is not a GGUF model, or is damaged. Delete it and download it again."
        ) from error


def _value(data: mmap.mmap, kind: int) -> Any:
    if kind == _STRING:
        return data.read(_value(data, 10)).decode(errors="replace")
    if kind != _ARRAY:
        layout = "<" + _SCALARS[kind]
        return struct.unpack(layout, data.read(struct.calcsize(layout)))[0]
    kind, count = struct.unpack("<IQ", data.read(12))
    if kind != _STRING:
        layout = f"<{count}{_SCALARS[kind]}"
        return struct.unpack(layout, data.read(struct.calcsize(layout)))
    for _ in range(count):
        data.seek(int.from_bytes(data.read(8), "little") or _require_more(data), 1)
    return None


def _require_more(data: mmap.mmap) -> int:
    if data.tell() >= len(data):
        raise ValueError("the file ends early")
    return 0


def parts(path: Path) -> list[Path]:
    """The files of a model that may be split."""
    match = SPLIT.search(path.name)
    if not match:
        return [path]
    stem, total = path.name[: match.start()], match.group(2)
    return [path.with_name(f"{stem}-{n:05}-of-{total}.gguf") for n in range(1, int(total) + 1)]


def memory_need(path: Path, context: int) -> int:
    """Bytes for the weights, the attention cache and working space."""
    metadata = read_metadata(path)
    if absent := [part for part in parts(path) if not part.is_file()]:
        raise MootError(f"The model file {absent[0]} does not exist.")
    weights = sum(part.stat().st_size for part in parts(path))
    return weights + _cache_bytes(metadata, context) + _WORKING_SPACE


def _cache_bytes(metadata: dict[str, Any], context: int) -> int:
    architecture = metadata.get("general.architecture")

    def get(key: str, default: Any = 0) -> Any:
        return metadata.get(f"{architecture}.{key}", default)

    def per_layer(value: Any) -> tuple[Any, ...]:
        return value if isinstance(value, tuple) else (value,) * int(get("block_count"))

    context = min(context, get("context_length", context))
    heads = max(per_layer(get("attention.head_count", 1)), default=1) or 1
    key = get("attention.key_length", get("embedding_length") // heads)
    width = key + get("attention.value_length", key)
    pattern = get("attention.sliding_window_pattern")
    # Where a file does not say which layers slide, all count in full: the estimate errs high.
    sliding = per_layer(pattern if isinstance(pattern, tuple) else False)
    window = min(context, get("attention.sliding_window", context) + 512)
    cells = sum(
        kv_heads * (window if slides else context)
        for kv_heads, slides in zip(
            per_layer(get("attention.head_count_kv", heads)), sliding, strict=False
        )
    )
    return int(cells * width * 2 // (get("full_attention_interval") or 1))
