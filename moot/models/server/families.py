"""How each family's makers advise it to think. All of them warn that greedy thinking loops."""

import re
from dataclasses import dataclass

_SHORT_THOUGHT = 1000


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_p: float | None = None
    top_k: int | None = None


@dataclass(frozen=True)
class Family:
    sampling: Sampling
    """While it thinks."""
    effort_variable: str = ""
    """What its template calls the effort. Other templates may refuse to be given one."""
    has_off_switch: bool = True
    thinks_with_system: bool = True
    """False if, given any system message, it closes its thought before it has begun."""


_QWEN = Sampling(1.0, 0.95, 20)
_COMMON = Sampling(0.6, 0.95)
"""As for DeepSeek-R1, SmolLM3 and Nemotron Omni, and so for any family that is not listed."""
_FAMILIES = {
    r"gpt-?oss": Family(Sampling(1.0, 1.0), "reasoning_effort", has_off_switch=False),
    r"muse.glimmer": Family(_COMMON, "reasoning_strength", has_off_switch=False),
    r"smollm3": Family(_COMMON, thinks_with_system=False),
    r"deepseek|nemotron.*omni": Family(_COMMON),
    r"qwen-?3\.8": Family(_QWEN, "reasoning_effort"),
    r"qwen-?3\.?[56](?![\d.]*b)": Family(_QWEN),
    r"qwen|qwq": Family(Sampling(0.6, 0.95, 20)),
    r"gemma": Family(Sampling(1.0, 0.95, 64)),
    r"glm": Family(Sampling(1.0, 0.95)),
    r"nemotron-3-nano": Family(Sampling(1.0, 1.0)),
    r"magistral|ministral": Family(Sampling(0.7, 0.95)),
}


def family_of(names: str) -> Family:
    """`names` is all that the model is called: by its server, its file and its architecture."""
    fitting = (family for name, family in _FAMILIES.items() if re.search(name, names.lower()))
    return next(fitting, Family(_COMMON))


def effort_for(budget: int) -> str:
    """Every family with efforts knows these two. A higher one would outrun a bench's budget."""
    return "low" if budget < _SHORT_THOUGHT else "medium"
