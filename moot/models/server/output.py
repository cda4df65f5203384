"""Putting a streamed reply together, and keeping markup in pages away from the server."""

import json
import re
from dataclasses import dataclass, replace

from moot.evidence.markup import FRAME_NAMES
from moot.models.runaway import runs_away
from moot.models.schemas import unfenced
from moot.models.server.dialect import Delta
from moot.models.template import split_reasoning

# A server finds special tokens wherever they stand, and moot cannot know which it has. So an
# invisible character is put into whatever looks like one, and taken out of the reply again.
_JOINER = "\u2060"
_INSIDE_MARKUP = re.compile(
    rf"(?<=<)(?!/?(?:{FRAME_NAMES})>)(?=[^\s<>]+>)"
    r"|(?<=\[)(?=/?g?[A-Z_]{3,}\])|(?<=/)(?=(?:no_?)?think\b)"
)


def without_special_tokens(text: str) -> str:
    return _INSIDE_MARKUP.sub(_JOINER, text)


def is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(unfenced(text)), dict)
    except ValueError:
        return False


@dataclass
class Output:
    text: str = ""
    finish: str = ""
    pieces: int = 0
    """A server sends a token or more at a time."""
    thought_tokens: int = 0
    """At least."""
    progress: int = 0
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
        # A server that sends reasoning apart leaves none in the content.
        inline = ("", self._content) if self._reasoning else split_reasoning(self._content)
        self._inline, self.text = inline[0], inline[1].strip()
        self.pieces += bool(delta.thought or delta.text)
        if not self.text and (self._reasoning or self._inline):
            self.thought_tokens = self.pieces
        self.finish = delta.finish or self.finish or "loop" * runs_away(inline[1])
        self.progress = max(delta.progress, self.progress)
        self.prompt_tokens = delta.prompt_tokens or self.prompt_tokens
        self.cached_tokens = delta.cached_tokens or self.cached_tokens
        self.completion_tokens = delta.completion_tokens or self.completion_tokens

    @property
    def thought(self) -> str:
        return (self._reasoning + self._inline).strip()

    def as_reply(self) -> "Output":
        """With its thought taken for its text."""
        return replace(self, text=self.thought, _reasoning="", _inline="")
