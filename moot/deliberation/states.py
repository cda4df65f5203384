"""The states of a thread, and the table of what takes it from one to another."""

from typing import Literal

State = Literal[
    "grounding",
    "discussing",
    "held",
    "concluding",
    "gating",
    "ready",
    "blocked",
    "filed",
    "rejected",
    "cancelled",
    "failed",
]
Trigger = Literal[
    "plan researched",
    "hold",
    "conclude",
    "reopen",
    "conclusion written",
    "send back",
    "pass",
    "block",
    "gate again",
    "approve",
    "reject",
    "cancel",
    "fail",
    "resume",
]

WORKING: tuple[State, ...] = ("grounding", "discussing", "held", "concluding", "gating")
IN_REVIEW: tuple[State, ...] = ("ready", "blocked")
CLOSED: tuple[State, ...] = ("filed", "rejected", "cancelled")

WHERE_IT_FAILED: Literal["where it failed"] = "where it failed"
Target = State | Literal["where it failed"]

_STOPS: dict[Trigger, Target] = {"cancel": "cancelled", "fail": "failed"}
_REVIEW: dict[Trigger, Target] = {
    "reopen": "discussing",
    "approve": "filed",
    "reject": "rejected",
    "cancel": "cancelled",
}

TRANSITIONS: dict[State, dict[Trigger, Target]] = {
    "grounding": {"plan researched": "discussing", **_STOPS},
    "discussing": {"hold": "held", "conclude": "concluding", **_STOPS},
    "held": {"reopen": "discussing", "conclude": "concluding", **_STOPS},
    "concluding": {"conclusion written": "gating", "reopen": "discussing", **_STOPS},
    "gating": {
        "pass": "ready",
        "block": "blocked",
        "send back": "concluding",
        "reopen": "discussing",
        **_STOPS,
    },
    "ready": _REVIEW,
    "blocked": {"gate again": "gating", **_REVIEW},
    "failed": {"resume": WHERE_IT_FAILED, "reject": "rejected", "cancel": "cancelled"},
    "filed": {},
    "rejected": {},
    "cancelled": {},
}
"""The rules name a trigger, never a state to go to. What is not listed cannot happen."""


def allows(state: State, trigger: Trigger) -> bool:
    return trigger in TRANSITIONS[state]
