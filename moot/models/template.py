"""A model's own chat template, and how its family reasons."""

import json
import re
from dataclasses import dataclass, replace
from datetime import date
from itertools import cycle, product
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from moot.errors import MootError

WRAP_UP = "…\n\nThat is enough thought. I will now write the finished reply, as I was asked.\n"
"""Ends reasoning that has used its room. Cut off without a word, it would go on in the reply."""

# The template only ever sees these, so no page can reach its logic or its special tokens.
_PLACE = re.compile("\ue000(\\d+)\ue000")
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
    joints: tuple[str, ...]
    """The template's text before the system text, and before each message."""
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

    def frame(self, think: bool, today: date, messages: int = 1) -> Frame:
        *before, foot = self._render(think, today, messages)
        joints, family = tuple(before), self._reasoning
        if family is None:
            return Frame(joints, foot, None)
        already_open = foot.rstrip().endswith(family.opens.strip())
        if think:
            return Frame(joints, foot if already_open else foot + family.opens, family)
        foot += family.closes + family.then if already_open else family.skip
        return Frame(joints, foot, None)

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
        opened = self._render(True, date.min)[-1].rstrip().endswith("<think>")
        if not (switched or opened):
            return None
        # Families differ in the space after the closing tag, and show theirs with thinking off.
        _, closed, gap = self._render(False, date.min)[-1].rpartition(_TAGS.closes)
        return replace(_TAGS, then=gap) if closed else _TAGS

    def _render(self, think: bool, today: date, count: int = 1) -> list[str]:
        """The text around the system text and this many messages."""
        system, *places = (f"\ue000{number}\ue000" for number in range(count + 1))
        roles = zip(cycle(("user", "assistant")), places)
        first, *later = ({"role": role, "content": place} for role, place in roles)
        separate = [{"role": "system", "content": system}, first, *later]
        folded = [first | {"content": f"{system}\n\n{places[0]}"}, *later]
        problem = "it leaves out a message"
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
            parts = _PLACE.split(text)
            if list(map(int, parts[1::2])) == list(range(count + 1)):
                return parts[::2]
        raise MootError(f"The model's chat template cannot be used: {problem}")


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning that a server left in its output, and the reply.

    Reasoning comes first or not at all, so a tag anywhere else is a part of the reply.
    """
    whole, text = text, text.lstrip()
    for family in _FAMILIES:
        opens, skip = family.opens.strip(), family.skip.strip()
        thought, closed, reply = text.partition(family.closes)
        if skip and text.startswith(skip):
            return "", _END_OF_TURN.sub("", text.removeprefix(skip))
        if text.startswith(opens) or (closed and _was_open(family, thought, reply)):
            reply = _END_OF_TURN.sub("", reply.partition(skip)[2]) if skip else reply
            return thought.removeprefix(opens), reply
    return "", whole


def _was_open(family: Reasoning, before: str, after: str) -> bool:
    """Whether the prompt opened what this tag closes. A mention is in code or in a sentence."""
    is_quoted = before.count("`") % 2 or before.startswith("{") or family.opens.strip() in before
    stands_apart = before[-1:] in "\n.!?。" and after[:1] not in tuple(" ,.;:")
    return stands_apart and not is_quoted and after.startswith(family.then if family.skip else "")


def _raise(message: Any) -> NoReturn:
    raise jinja2.TemplateError(str(message))
