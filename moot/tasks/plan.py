"""Planning. The planner sees no passage, so its steps hold no word of a note."""

from importlib.resources import files

from pydantic import BaseModel, Field

from moot.deliberation.events import Planned
from moot.deliberation.plan import Concern, Machine, Step
from moot.deliberation.research import ANSWER_TO
from moot.models.asking import describe
from moot.tasks.desk import Desk
from moot.tasks.layout import owner, parent_text
from moot.tasks.names import with_at_most
from moot.text.urls import is_url
from moot.text.words import counted, shorten

_SYSTEM = (
    "You plan the research for your owner's question, and never answer it. Each step is searched "
    "for in the owner's notes and, unless it is personal, on the web. Write in the language of the "
    "question, and use no more steps than it needs."
)
_EXAMPLES = (files(__package__) / "plan_examples.txt").read_text(encoding="utf-8")
_MOST_ASKS, _STEPS_ON_ANY_BENCH, _TOKENS_A_STEP = 8, 12, 90


class PlannedStep(BaseModel, str_strip_whitespace=True):
    question: str = Field(
        min_length=1, description="Complete by itself. #1 stands for the answer to step 1."
    )
    terms: str = Field(
        "", description="A short search query, in the words that a source would use."
    )
    ask: int = Field(1, description="The number of the ask that it serves.")
    personal: bool = Field(description="Whether it is about the owner's own life or people.")


class Plan(BaseModel):
    title: str
    concerns: Concern = Field(
        description="owner: only the owner's own affairs, health, money, home or people. world: "
        "what any stranger might ask. both: public facts applied to the owner's case."
    )
    computer: Machine = Field(
        description="Whether it is about the very computer that you run on: its specification, or "
        "its current state, such as free memory."
    )
    asks: list[str] = Field(
        min_length=1, max_length=_MOST_ASKS, description="Each thing that the owner asks."
    )
    steps: list[PlannedStep] = Field(min_length=1)
    wide: bool = Field(
        False, description="Whether the steps are separate options, items or folders to share out."
    )


class _Restated(BaseModel):
    meaning: str = Field(description="The follow-up as a question that needs no earlier one.")


class FollowUpPlan(Plan, _Restated):
    pass


def perform(desk: Desk) -> Planned:
    brief = desk.thread.brief
    earlier = f"{parent_text(brief.parent)}\n\n" if brief.parent else ""
    if brief.sources:
        # Their names could end up in a query.
        pages = sum(map(is_url, brief.sources))
        given = f"{counted(len(brief.sources) - pages, 'file')} and {counted(pages, 'page')}"
        earlier += f"The owner has supplied {given} to answer from.\n\n"
    most = max(desk.thread.bench.steps, _STEPS_ON_ANY_BENCH)
    reply_type = with_at_most(FollowUpPlan if brief.parent else Plan, "steps", most)
    # A model in process reads this opening once, for all threads.
    opening = f"{describe(reply_type)}\n\n{_EXAMPLES}"
    conversation = desk.alone(_SYSTEM, f"{earlier}Plan this:\n{owner(brief.question)}", opening)
    budget = desk.budget(_TOKENS_A_STEP * most + len(brief.question) // 4)
    plan = desk.decide(conversation, reply_type, budget)
    meaning = _line(plan.meaning) if isinstance(plan, FollowUpPlan) else ""
    # A single ask is the question, in the owner's own words.
    asks = [_line(ask) for ask in plan.asks if ask.strip()]
    asks = asks if len(asks) > 1 else [meaning or _line(brief.question)]
    return Planned(
        requirements=tuple(asks),
        steps=tuple(_step(number, step, len(asks)) for number, step in enumerate(plan.steps, 1)),
        title=shorten(plan.title, 120),
        meaning=meaning,
        concerns=plan.concerns,
        machine=plan.computer,
        is_wide=plan.wide,
    )


def _step(number: int, step: PlannedStep, asks: int) -> Step:
    earlier = sorted({int(n) for n in ANSWER_TO.findall(f"{step.question} {step.terms}")})
    return Step(
        id=f"Q{number}",
        question=_line(step.question),
        terms=_line(step.terms),
        after=tuple(f"Q{n}" for n in earlier if 0 < n < number),
        requirement=min(max(step.ask, 1), asks) - 1,
        is_private=step.personal,
    )


def _line(text: str) -> str:
    return " ".join(text.split())
