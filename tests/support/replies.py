"""Types for a model's replies, and what must hold for them on every back end."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from moot.models.asking import decide
from moot.models.request import Budget
from tests.support.models import request


class Choice(BaseModel):
    is_deep: bool


CHOSEN = '{"is_deep": true}'


class Search(BaseModel):
    """Search the notes."""

    kind: Literal["search"]
    about: Literal["depth", "quay’s größe"] = Field(description="What to look for.")


class Stop(BaseModel):
    kind: Literal["stop"]


class Step(BaseModel):
    """Its fields are in no alphabetical order, and no reply can run on."""

    sure: bool = False
    metres: int = Field(ge=0, le=99)
    actions: list[Annotated[Search | Stop, Field(discriminator="kind")]] = Field(
        min_length=1, max_length=2
    )


def ask(model, reply_type=Choice, watch=lambda *_: None, **budget):
    budget = Budget(**{"max_tokens": 200, **budget})
    return decide(model, request().conversation, reply_type, budget, watch)


def assert_in_order(text):
    Step.model_validate_json(text)
    reply = json.loads(text)
    assert list(reply) == ["sure", "metres", "actions"]
    assert {next(iter(action)) for action in reply["actions"]} == {"kind"}


def assert_enforced(model):
    decision = ask(model, Step)
    assert (decision.problem, decision.notices, decision.usage.attempts) == ("", (), 1)
    assert_in_order(decision.text)


def assert_thinks_first(model):
    doings = set()
    decision = ask(model, watch=lambda doing, _: doings.add(doing), thinking_tokens=30)
    assert (decision.problem, decision.notices) == ("", ())
    assert "thinking" in doings and decision.usage.completion_tokens > 30
