"""`python -m moot.models.llama.quantise SOURCE TARGET KIND`, which the converter runs."""

import ctypes
import os
import sys
from typing import Any

import llama_cpp

from moot.models.llama import native


def main(source: str, target: str, quantisation: str) -> None:
    native.start()
    params = llama_cpp.llama_model_quantize_default_params()
    kind = "ALL_F32" if quantisation == "F32" else f"MOSTLY_{quantisation}"
    params.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_{kind}")
    pointer: Any = ctypes.byref(params)
    if llama_cpp.llama_model_quantize(os.fsencode(source), os.fsencode(target), pointer):
        sys.exit(native.take_error())


if __name__ == "__main__":
    main(*sys.argv[1:])
