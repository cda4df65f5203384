"""The states of a thread, and every move between them."""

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

WORKING: tuple[State, ...] = ("grounding", "discussing", "held", "concluding", "gating")
IN_REVIEW: tuple[State, ...] = ("ready", "blocked")
CLOSED: tuple[State, ...] = ("filed", "rejected", "cancelled")

MAIN_MOVES: dict[tuple[State, State], str] = {
    ("grounding", "discussing"): "sources gathered",
    ("discussing", "held"): "last round over",
    ("discussing", "concluding"): "no hold, or /conclude",
    ("held", "discussing"): "/onemoreround, /retry",
    ("held", "concluding"): "/conclude, or two days",
    ("concluding", "gating"): "conclusion written",
    ("concluding", "discussing"): "/onemoreround",
    ("gating", "discussing"): "/onemoreround",
    ("gating", "concluding"): "one revision",
    ("gating", "ready"): "passed",
    ("gating", "blocked"): "failed again",
    ("ready", "discussing"): "/onemoreround, /retry",
    ("ready", "filed"): "approve",
    ("ready", "rejected"): "reject",
    ("blocked", "gating"): "/retry",
    ("blocked", "discussing"): "/onemoreround",
    ("blocked", "filed"): "approve --override",
    ("blocked", "rejected"): "reject",
}

MOVES: frozenset[tuple[State, State]] = frozenset(
    [
        *MAIN_MOVES,
        *((state, "cancelled") for state in (*WORKING, *IN_REVIEW, "failed")),
        *((state, "failed") for state in WORKING),
        # /retry and `moot resume` take a failed thread back to where it was.
        *(("failed", state) for state in WORKING),
        ("failed", "rejected"),
    ]
)
