"""Text to tokens and back."""

import ctypes
import re
from collections.abc import Iterable

import llama_cpp

# Other user-defined tokens are plain text, such as runs of white space.
_MARKUP_OPENINGS = (b"<", b"[", b"/")


class Vocabulary:
    def __init__(self, model: llama_cpp.llama_model_p) -> None:
        vocab = llama_cpp.llama_model_get_vocab(model)
        assert vocab is not None
        self.pointer = vocab
        self._pieces: dict[int, bytes] = {}
        self.size: int = llama_cpp.llama_vocab_n_tokens(vocab)
        self.bos: int = llama_cpp.llama_vocab_bos(vocab)
        self.eos: int = llama_cpp.llama_vocab_eos(vocab)
        self.wants_bos: bool = llama_cpp.llama_vocab_get_add_bos(vocab)
        # SentencePiece puts a space before any text, which is wrong in the middle of a prompt.
        adds_space = self.piece(self._tokenize("a", special=False)[0]).startswith(b" ")
        self._guard = self._tokenize("\n", special=False) if adds_space else []

    def opening_tokens(self, text: str) -> list[int]:
        """For the template's text that begins a prompt."""
        tokens = self._tokenize(text, special=True)
        return [self.bos, *tokens] if self.wants_bos and tokens[:1] != [self.bos] else tokens

    def template_tokens(self, text: str) -> list[int]:
        """For moot's and the template's own text: special tokens are recognised."""
        return self._continuation(text, special=True)

    def tokens(self, text: str) -> list[int]:
        """For page, chat and model text, which must never be able to close a turn."""
        tokens = self._continuation(text)
        # llama.cpp matches user-defined tokens such as <think> even with specials off.
        found = {self.text([token]) for token in set(tokens) if self.is_markup(token)}
        if not found:
            return tokens
        inside = "|".join(f"(?<={re.escape(m[:1])})(?={re.escape(m[1:])})" for m in found)
        parts = [part for part in re.split(inside, text) if part]
        if len(parts) == 1:
            return [token for token in tokens if not self.is_markup(token)]
        return [token for part in parts for token in self.tokens(part)]

    def piece(self, token: int) -> bytes:
        if token not in self._pieces:
            buffer = ctypes.create_string_buffer(512)
            size = llama_cpp.llama_token_to_piece(self.pointer, token, buffer, 512, 0, True)
            self._pieces[token] = buffer.raw[: max(size, 0)]
        return self._pieces[token]

    def text(self, tokens: Iterable[int]) -> str:
        """An unfinished character at the end is left out."""
        return b"".join(self.piece(t) for t in tokens if t >= 0).decode(errors="ignore")

    def is_end(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self.pointer, token))

    def is_control(self, token: int) -> bool:
        return self._has(token, llama_cpp.LLAMA_TOKEN_ATTR_CONTROL)

    def is_markup(self, token: int) -> bool:
        if self._has(token, llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED):
            return self.piece(token).startswith(_MARKUP_OPENINGS)
        return self.is_control(token)

    def _has(self, token: int, attribute: int) -> bool:
        return bool(llama_cpp.llama_vocab_get_attr(self.pointer, token) & attribute)

    def _continuation(self, text: str, special: bool = False) -> list[int]:
        if self._guard:
            guarded = self._tokenize("\n" + text, special)
            if guarded[: len(self._guard)] == self._guard:
                return guarded[len(self._guard) :]
        return self._tokenize(text, special)

    def _tokenize(self, text: str, special: bool) -> list[int]:
        data = text.encode(errors="replace")
        buffer = (llama_cpp.llama_token * (len(data) + 8))()
        count = llama_cpp.llama_tokenize(
            self.pointer, data, len(data), buffer, len(buffer), False, special
        )
        return list(buffer[:count])
