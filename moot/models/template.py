"""A model's own chat template, and how its family reasons."""

import json
import re
from dataclasses import dataclass, replace
from datetime import date
from itertools import product
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from moot.errors import MootError

# The template only ever sees these, so no page can reach its logic or its special tokens.
_SYSTEM, _USER = "\ue000system\ue000", "\ue000user\ue000"
_EFFORT = {"reasoning_effort": "medium", "reasoning_strength": "medium"}
"""Some families' defaults would outrun any budget. It never varies, as it opens the prompt."""


@dataclass(frozen=True)
class Reasoning:
    opens: str
    closes: str
    then: str = ""
    """What comes between the reasoning and the answer."""
    skip: str = ""
    """What starts an answer at once, in a family with no off switch."""


_HARMONY = Reasoning(
    "<|channel|>analysis<|message|>",
    "<|end|>",
    then="<|start|>assistant<|channel|>final<|message|>",
    skip="<|channel|>final<|message|>",
)
_RECIPIENTS = Reasoning(
    " to=self<|message|>",
    "<|eom|>",
    then="<|start|>assistant to=user<|message|>",
    skip=" to=user<|message|>",
)
_CHANNELS = Reasoning("<|channel>thought\n", "<channel|>")
_BRACKETS = Reasoning("[THINK]", "[/THINK]")
_TAGS = Reasoning("<think>", "</think>", then="\n\n")
_FAMILIES = (_HARMONY, _RECIPIENTS, _CHANNELS, _BRACKETS, _TAGS)
_END_OF_TURN = re.compile(r"<\|(?:return|end|eot)\|>\s*$")


@dataclass(frozen=True)
class Frame:
    """Template text around the two messages: `head + system + middle + user + foot`."""

    head: str
    middle: str
    foot: str
    reasoning: Reasoning | None
    """Set if the foot leaves the model inside its reasoning."""


class ChatTemplate:
    def __init__(self, source: str, bos: str = "", eos: str = "") -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = lambda value, **_: json.dumps(value, ensure_ascii=False)
        # This tag only marks spans for training. An `if` in its place trims space as it would.
        source = re.sub(r"(\{%-?)\s*generation\s*(-?%\})", r"\1 if true \2", source)
        source = re.sub(r"(\{%-?)\s*endgeneration\s*(-?%\})", r"\1 endif \2", source)
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateError as error:
            raise MootError(f"The model's chat template cannot be read: {error}") from error
        self._tokens = {"bos_token": bos, "eos_token": eos}
        self._reasoning = self._detect_reasoning(source)

    def frame(self, think: bool, today: date) -> Frame:
        head, _, rest = self._render(think, today).partition(_SYSTEM)
        middle, _, foot = rest.partition(_USER)
        family = self._reasoning
        if family is None:
            return Frame(head, middle, foot, None)
        already_open = foot.rstrip().endswith(family.opens.strip())
        if think:
            return Frame(head, middle, foot if already_open else foot + family.opens, family)
        foot += family.closes + family.then if already_open else family.skip
        return Frame(head, middle, foot, None)

    def _detect_reasoning(self, source: str) -> Reasoning | None:
        if "<|channel|>analysis" in source:
            return _HARMONY
        if "to=self" in source:
            return _RECIPIENTS
        if "<|channel>thought" in source:
            return _CHANNELS
        if "[THINK]" in source:
            return _BRACKETS
        # Some templates name the tag only to strip it from history, for models that never think.
        switched = "enable_thinking" in source and "<think>" in source
        opened = self._render(True, date.min).rstrip().endswith("<think>")
        if not (switched or opened):
            return None
        # Families differ in the space after the closing tag, and show theirs with thinking off.
        _, closed, gap = self._render(False, date.min).partition(_USER)[2].rpartition(_TAGS.closes)
        return replace(_TAGS, then=gap) if closed else _TAGS

    def _render(self, think: bool, today: date) -> str:
        separate = [{"role": "system", "content": _SYSTEM}, {"role": "user", "content": _USER}]
        folded = [{"role": "user", "content": f"{_SYSTEM}\n\n{_USER}"}]
        problem = "it leaves out the message"
        for messages, effort in product((separate, folded), (_EFFORT, {})):
            try:
                text = self._template.render(
                    messages=messages,
                    add_generation_prompt=True,
                    enable_thinking=think,
                    strftime_now=today.strftime,
                    raise_exception=_raise,
                    **self._tokens,
                    **effort,
                )
            except Exception as error:
                # A template is a program, and may fail in any way that Python can.
                problem = str(error)
                continue
            if re.findall(f"{_SYSTEM}|{_USER}", text) == [_SYSTEM, _USER]:
                return text
        raise MootError(f"The model's chat template cannot be used: {problem}")


def strip_reasoning(text: str) -> str:
    """The answer alone, from output in which reasoning may be closed, open or never opened."""
    for family in _FAMILIES:
        if family.skip and family.skip.strip() in text:
            return _END_OF_TURN.sub("", text.rpartition(family.skip.strip())[2]).strip()
        if not family.skip:
            text = text.rpartition(family.closes)[2]
        text = text.partition(family.opens.strip())[0]
    return text.strip()


def _raise(message: Any) -> NoReturn:
    raise jinja2.TemplateError(str(message))
