"""Making sense of a model's source as the owner wrote it."""

import os
import re
from pathlib import Path

from moot.errors import UsageError
from moot.models.files.header import parts
from moot.models.spec import ModelSpec, is_address
from moot.paths import expand_home

_HUB_NAME = re.compile(r"[\w.-]+/[\w.-]+(:.+)?")
_HUB_PAGE = re.compile(
    r"(?:https?://)?(?:huggingface|hf)\.co/([\w.-]+/[\w.-]+)"
    r"(?::(.+)|/(?:blob|resolve)/main/([^?]+).*|/tree/main|/)?"
)
"""A repository or a file in it, as copied from the browser."""
_PARAMETERS = re.compile(r"(?<![a-z\d])(?:(\d+(?:\.\d+)?)b|(\d{2,3})m)(?![a-z\d])")
_TINY_BILLIONS = 2
TINY_FILE = 1.2e9
"""Bytes: about what that many parameters take at four bits."""


def absolute_source(source: str, base: Path) -> str:
    """A source that means the same in every process: a path is made absolute against `base`."""
    if page := _HUB_PAGE.fullmatch(source):
        return ":".join(filter(None, page.groups()))
    if is_address(source):
        return source
    path = base / expand_home(os.path.expandvars(source))
    is_gguf = source.lower().endswith(".gguf") and ":" not in source
    if is_gguf or source.startswith(("/", ".", "~")) or path.is_file():
        return str(path.absolute())
    if _HUB_NAME.fullmatch(source):
        return source
    raise UsageError(
        f"'{source}' is not a model. Give a GGUF file, a hub name such as "
        "HuggingFaceTB/SmolLM2-360M-Instruct, or a name from `moot models`."
    )


def is_tiny(spec: ModelSpec) -> bool:
    """Going by the parameters in its name, or else by its file's size."""
    if named := _billions(spec):
        return named < _TINY_BILLIONS
    files = parts(Path(spec.source))
    is_here = spec.kind == "file" and all(file.is_file() for file in files)
    return is_here and sum(file.stat().st_size for file in files) < TINY_FILE


def _billions(spec: ModelSpec) -> float:
    named = _PARAMETERS.findall(f"{spec.label} {Path(spec.source).name}".lower())
    return max((float(b) if b else int(m) / 1000 for b, m in named), default=0)
