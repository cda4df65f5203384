import json
from datetime import date

import pytest
from pydantic import BaseModel, Field, ValidationError

from moot.models.asking import decide, describe, room, write
from moot.models.request import Budget, Completion, Conversation, Message, PromptTooLong, Usage
from moot.models.runaway import runs_away
from moot.models.schemas import portable_schema
from tests.support.model_server import StandIn, chunk
from tests.support.models import request
from tests.support.replies import CHOSEN, Choice, Step, ask

ASKED, BUDGET = request().conversation, Budget(max_tokens=30)


class Replying:
    """Each reply is a text, a text and its stop reason, or an error."""

    def __init__(self, *replies):
        self._replies, self.requests = list(replies), []

    def room(self, conversation):
        return -len(conversation.system + conversation.messages[-1].text)

    def complete(self, request, watch):
        self.requests.append(request)
        if isinstance(reply := self._replies.pop(0), Exception):
            raise reply
        text, reason = (reply, "stop") if isinstance(reply, str) else reply
        usage = Usage(model="m", completion_tokens=5, stop_reason=reason, attempts=1)
        return Completion(text=text, usage=usage, notices=("Busy.",))


class Named(BaseModel):
    name: str = Field(max_length=5, pattern=r"^\w+$")


@pytest.mark.parametrize("roles", ["", "a", "ua", "uu", "uaa"])
def test_a_conversation_alternates_and_ends_with_the_user(roles):
    messages = [Message(role="user" if r == "u" else "assistant", text="") for r in roles]
    with pytest.raises(ValidationError, match="must alternate"):
        Conversation(system="", messages=messages, today=date.min)


def test_both_kinds_state_the_date_and_room_counts_what_they_add():
    model = Replying("Deep.", CHOSEN)
    write(model, ASKED, BUDGET, print)
    ask(model)
    for sent, reply_type in zip(model.requests, (None, Choice), strict=True):
        assert sent.conversation.system == f"{ASKED.system}\n\nToday is Friday, 2 January 2026."
        assert room(model, ASKED, reply_type) == model.room(sent.conversation)


def test_the_same_words_reach_a_model_in_process_and_on_a_server(tiny, load, monkeypatch):
    model, read = load(tiny), []
    turn = model._batcher.turn
    monkeypatch.setattr(model._batcher, "turn", lambda o, w: read.append(o.tokens) or turn(o, w))
    with StandIn() as server:
        server.will_send(chunk("stop", content=CHOSEN))
        for each in (model, server.model()):
            decide(each, ASKED.continued("Deep.", "Sure?"), Choice, BUDGET, lambda *_: None)
    sent = (
        f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n"
        for m in server.bodies()[0]["messages"]
    )
    assert model._context.vocabulary.text(read[0]) == "".join(sent) + "<|im_start|>assistant"


def test_the_form_is_described_once():
    model, form = Replying(*[CHOSEN] * 3), describe(Choice)
    ask(model)
    decide(model, ASKED.but(system=form), Choice, BUDGET, print)
    decide(model, ASKED, Choice, BUDGET, print, described=True)
    appended, *others = (sent.conversation.messages for sent in model.requests)
    assert appended[-1].text.endswith(form)
    assert others == [ASKED.messages] * 2


def test_a_description_has_the_docstrings_and_limits_in_half_the_length_of_the_schema():
    assert describe(Step).splitlines()[1:] == [
        "{ // Its fields are in no alphabetical order, and no reply can run on.",
        ' "sure": true or false,',
        ' "metres": integer, // (at least 0, at most 99)',
        ' "actions": [ // (1 or more, no more than 2)',
        "  { // Search the notes.",
        '   "kind": "search",',
        '   "about": "depth" or "quay’s größe" // What to look for.',
        "  } or {",
        '   "kind": "stop"',
        "  }, ...",
        " ]",
        "}",
    ]
    assert len(describe(Step)) < len(json.dumps(Step.model_json_schema())) / 2


def test_a_schema_holds_only_what_every_back_end_enforces():
    text = portable_schema(Step)
    schema = json.loads(text)
    assert schema["required"] == list(schema["properties"]) == ["sure", "metres", "actions"]
    assert text.count('"additionalProperties": false') == 3
    assert not [word for word in ("$ref", "oneOf", "const", "default", "title") if word in text]
    assert json.loads(portable_schema(Named))["properties"] == {"name": {"type": "string"}}


def test_a_type_that_holds_itself_is_refused():
    class Tree(BaseModel):
        branches: list["Tree"]

    with pytest.raises(TypeError, match="holds itself"):
        portable_schema(Tree)


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "Here it is:\n```\n{}\n```\nDone."])
def test_a_reply_is_read_in_a_code_block_too_and_may_leave_out_a_default(form):
    text = form.format('{"metres": 14, "actions": [{"kind": "stop"}]}')
    decision = ask(Replying(text), Step)
    assert (decision.value.metres, decision.value.sure, decision.text) == (14, False, text)


def test_an_invalid_reply_is_sent_back_with_its_error():
    model = Replying('{"name": "Port Alder"}', '{"name": "Alder"}')
    decision = ask(model, Named)
    assert (decision.value.name, decision.problem, decision.notices) == ("Alder", "", ("Busy.",))
    assert (decision.usage.attempts, decision.usage.completion_tokens) == (2, 10)
    _, reply, error = model.requests[1].conversation.messages
    assert reply.text == '{"name": "Port Alder"}'
    assert "name: String should have at most 5 characters" in error.text
    assert model.requests[1].json_schema == model.requests[0].json_schema != ""


@pytest.mark.parametrize(
    ("replies", "problem"),
    [
        (["It is deep.", "{}"], "is_deep: Field required"),
        ([(CHOSEN, "length")] * 2, "cut off"),
        ([(CHOSEN, "loop")] * 2, "repeating"),
        ([("", "reasoning")] * 2, "all reasoning"),
        (["It is deep.", PromptTooLong()], "Invalid JSON"),
    ],
)
def test_a_reply_that_stays_unreadable_gives_no_value_and_says_why(replies, problem):
    decision = ask(Replying(*replies))
    assert decision.value is None and problem in decision.problem


@pytest.mark.parametrize(
    ("text", "is_runaway"),
    [
        ('{"a": ' + " \n\t\n\n" * 70, True),
        ("It is " + "very " * 70, True),
        (" ".join(map(str, range(200))) * 4, True),
        (" ".join(map(str, range(200))) * 3, False),
        ("| Port | Depth |\n|" + "-" * 120 + "|" + "-" * 120, False),
        ("".join(f"| Quay {n} | not found | not found | not found |\n" for n in range(60)), False),
    ],
)
def test_only_what_will_never_end_is_taken_for_a_runaway(text, is_runaway):
    assert runs_away(text) == is_runaway
