"""Turning safetensors of the Llama and SmolLM3 architectures into a quantised GGUF."""

import json
import math
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

from moot.errors import MootError, explain

QUANTISATIONS = ("Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K", "Q8_0", "F16", "F32")
_ARCHITECTURES = ("llama", "smollm3")
"""They have the same tensors. llama.cpp knows which of SmolLM3's layers have no positions."""
_STORED_AS = {"BF16": np.uint16, "F16": np.float16, "F32": np.float32}


def architecture_of(config: dict[str, Any], name: str) -> str:
    """Raises MootError for one that cannot be converted."""
    kind = str(config.get("model_type", "unknown"))
    if kind not in _ARCHITECTURES:
        raise MootError(
            f"{name} is a {kind} model, and moot converts only the Llama and SmolLM3 "
            "architectures. Name a repository that holds GGUF files instead."
        )
    return kind


def convert(folder: Path, target: Path, quantisation: str) -> None:
    """`target` appears only when it is complete."""
    full, partial = target.with_suffix(".full.partial"), target.with_suffix(".partial")
    try:
        with closing(_writer_for(folder, full)) as writer:
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
        _quantise(full, partial, quantisation)
        partial.replace(target)
    finally:
        full.unlink(missing_ok=True)
        partial.unlink(missing_ok=True)


def _writer_for(folder: Path, target: Path) -> gguf.GGUFWriter:
    try:
        config = _json(folder / "config.json")
        writer = gguf.GGUFWriter(target, architecture_of(config, folder.name))
        _add_shape(writer, config)
        _add_tokenizer(writer, folder, config)
        _add_tensors(writer, folder, config)
    except (ValueError, LookupError, TypeError) as error:
        raise MootError(
            f"The model's files in {folder} are damaged or incomplete ({explain(error)}). "
            "Delete that folder, and moot will download them again."
        ) from error
    return writer


def _quantise(source: Path, target: Path, quantisation: str) -> None:
    """In a process of its own, since Ctrl-C cannot interrupt a minute inside llama.cpp."""
    command = [sys.executable, "-P", "-m", "moot.models.llama.quantise"]
    result = subprocess.run(
        [*command, source, target, quantisation], capture_output=True, text=True
    )
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2] or "llama.cpp crashed"
        raise MootError(f"Quantising failed ({cause}). Is the disk full?")


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    settings = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_theta": config.get("rope_theta", 10000.0), **settings}


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _kv_heads(config: dict[str, Any]) -> int:
    return int(config.get("num_key_value_heads") or config["num_attention_heads"])


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(_kv_heads(config))
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(_rope(config)["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    splitting = json.dumps(tokenizer.get("pre_tokenizer"))
    if tokenizer["model"].get("type") != "BPE" or "ByteLevel" not in splitting:
        raise MootError(
            "moot converts only models with a byte-level BPE tokenizer. "
            "Name a repository that holds GGUF files instead."
        )
    # llama.cpp knows each way of splitting text by the name of a model that uses it.
    style = "smollm" if "Digits" in splitting else "llama-bpe" if "Split" in splitting else "gpt-2"
    tokens = [f"[PAD{number}]" for number in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number], kinds[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer.get("added_tokens", []):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(style)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for file in sorted(folder.glob("*.safetensors")):
        for name, tensor in SafetensorsLocal(file).tensors.items():
            if name.endswith("inv_freq"):
                continue
            known = names.get_name(name, try_suffixes=(".weight", ".bias"))
            if known is None or tensor.dtype not in _STORED_AS:
                raise MootError(f"moot cannot convert the tensor {name} ({tensor.dtype}).")
            data = tensor.mmap_bytes().view(_STORED_AS[tensor.dtype]).reshape(tensor.shape)
            if ".q_proj." in name:
                data = _interleave(data, config["num_attention_heads"])
            elif ".k_proj." in name:
                data = _interleave(data, _kv_heads(config))
            if data.ndim == 1:
                writer.add_tensor(known, _as_float32(data))
            else:
                writer.add_tensor(known, data, raw_dtype=gguf.GGMLQuantizationType[tensor.dtype])
    if (factors := _rope_factors(config)) is not None:
        writer.add_tensor("rope_freqs.weight", factors)


def _interleave(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """transformers rotates a head's two halves together; llama.cpp rotates neighbouring rows."""
    halves = weights.reshape(heads, 2, -1, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _as_float32(data: NDArray[Any]) -> NDArray[np.float32]:
    if data.dtype == np.uint16:
        return (data.astype(np.uint32) << 16).view(np.float32)
    return data.astype(np.float32)


def _rope_factors(config: dict[str, Any]) -> NDArray[np.float32] | None:
    """Llama 3 slows the long wavelengths by a factor, and blends into it over a range."""
    rope = _rope(config)
    kind = rope.get("rope_type") or rope.get("type") or "default"
    if kind == "default":
        return None
    if kind != "llama3":
        raise MootError(f"moot cannot convert a model with {kind} position scaling.")
    size = _head_size(config)
    wavelengths = 2 * math.pi * rope["rope_theta"] ** (np.arange(0, size, 2) / size)
    turns = rope["original_max_position_embeddings"] / wavelengths
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    kept = np.clip((turns - low) / (high - low), 0, 1)
    return np.asarray(1 / (kept + (1 - kept) / rope["factor"]), dtype=np.float32)


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))
