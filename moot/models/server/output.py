"""Putting a streamed reply together, and keeping markup in pages away from the server."""

import re
from dataclasses import dataclass

from moot.models.server.dialect import Delta
from moot.models.template import strip_reasoning

# A server finds special tokens wherever they stand, and moot cannot know which it has. So an
# invisible character is put into whatever looks like one, and taken out of the reply again.
_JOINER = "\u2060"
_INSIDE_MARKUP = re.compile(
    r"(?<=<)(?=[^\s<>]+>)|(?<=\[)(?=/?g?[A-Z_]{3,}\])|(?<=/)(?=(?:no_?)?think\b)"
)
_MARKER = re.compile(r"<[^\s<>]+>(?:thought|analysis)?|\[/?THINK\]")


def without_special_tokens(text: str) -> str:
    return _INSIDE_MARKUP.sub(_JOINER, text)


@dataclass
class Output:
    text: str = ""
    finish: str = ""
    thought_tokens: int = 0
    """At least: a server sends a token or more at a time."""
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    _content: str = ""
    _reasoning: str = ""
    _inline: str = ""
    """Reasoning that a server left in the content."""

    def add(self, delta: Delta) -> None:
        self._reasoning += delta.thought
        self._content += delta.text.replace(_JOINER, "")
        self.text = strip_reasoning(self._content)
        if not self.text:
            self._inline = _MARKER.sub("", self._content)
            self.thought_tokens += bool(delta.thought or (delta.text and self.thought))
        self.finish = delta.finish or self.finish
        self.prompt_tokens = delta.prompt_tokens or self.prompt_tokens
        self.cached_tokens = delta.cached_tokens or self.cached_tokens
        self.completion_tokens = delta.completion_tokens or self.completion_tokens

    @property
    def thought(self) -> str:
        return (self._reasoning + self._inline).strip()
