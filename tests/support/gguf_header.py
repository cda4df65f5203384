"""The header of a GGUF file with no tensors: enough to be found, listed and measured."""

import struct


def gguf_header(chat=True, size=0, **more):
    keys = {"general.architecture": "llama", **more}
    keys |= {"tokenizer.chat_template": "x"} if chat else {}
    pairs = b"".join(_string(k) + struct.pack("<I", 8) + _string(v) for k, v in keys.items())
    return (b"GGUF" + struct.pack("<IQQ", 3, 0, len(keys)) + pairs).ljust(size, b"\0")


def _string(text):
    return struct.pack("<Q", len(text)) + text.encode()
