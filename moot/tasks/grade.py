"""Grading: whether the whole conclusion answers each thing that was asked."""

from typing import Literal

from pydantic import BaseModel, Field

from moot.deliberation.closing import Grade, Grading
from moot.deliberation.events import Graded
from moot.evidence.markup import defuse
from moot.tasks.desk import Desk
from moot.tasks.layout import owner, prose_text
from moot.tasks.names import naming

_SYSTEM = "You check whether a text answers what was asked. You add nothing of your own."
# Not yes and no: a model would grade "No, you cannot" with no.
_GRADES: dict[str, Grade] = {
    "answered": "pass",
    "partly": "partial",
    "unknown": "fail",
    "missing": "fail",
}
_TOKENS_EACH = 110


class Part(BaseModel):
    ask: str
    claims: list[str] = Field([], max_length=12, description="The sentences that answer it.")
    grade: Literal["answered", "partly", "unknown", "missing"] = Field(
        description="answered: it gives an answer, whatever that is. partly: some of one. unknown: "
        "it says that the sources do not tell. missing: it leaves the matter out."
    )


class Parts(BaseModel):
    parts: list[Part] = Field(description="One for each ask, in order.")


def perform(desk: Desk) -> Graded:
    thread, conclusion = desk.thread, desk.thread.conclusion
    assert conclusion is not None
    asks = {f"R{number}": text for number, text in enumerate(thread.plan.requirements, 1)}
    ids = [claim.id for claim in conclusion.claims]
    parts = [
        owner(thread.question),
        f"<post>\n{prose_text(conclusion, with_ids=True)}\n</post>",
        "\n".join(["Grade the text on each ask:", *(f"{n}: {defuse(t)}" for n, t in asks.items())]),
    ]
    reply_type = naming(Parts, "parts", Part, ask=asks, claims=ids)
    budget = desk.budget(_TOKENS_EACH * (len(asks) + 1), thought=1 / 2)
    reply = desk.decide(desk.alone(_SYSTEM, "\n\n".join(parts)), reply_type, budget)
    given = {
        part.ask: Grading(
            grade=_GRADES[part.grade],
            claims=tuple(name for name in part.claims if name in ids),
            admits_gap=part.grade == "unknown",
        )
        for part in reply.parts
    }
    return Graded(grades=tuple(given.get(name, Grading(grade="ungraded")) for name in asks))
