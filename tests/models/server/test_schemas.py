"""The ways in which servers fail to enforce a schema."""

import json

import pytest

from moot.errors import MootError
from moot.models.schemas import portable_schema
from tests.support.model_server import CHAT, Answer, chunk
from tests.support.replies import CHOSEN, Choice, ask

GOOD = chunk("stop", content=CHOSEN)
FAILURES = {
    "refused by name": Answer({"error": "response_format is not supported"}, 400),
    "refused without a reason": Answer("Unknown field", 422),
    "no grammar": Answer({"error": {"message": "Failed to parse grammar"}}, 500),
    "garbled": chunk("stop", content='{"is_deep": final<|message|>...}'),
    "empty": chunk("stop"),
    "endless white space": chunk(content='{"is_deep":') + chunk(content=" \n\n\t") * 2000,
    "repeated words": chunk(content='{"is_deep": "') + chunk(content="deep ") * 2000,
}


def has_schema(server):
    return ["response_format" in body for body in server.bodies()]


def test_the_schema_is_sent_in_its_own_field(server):
    server.will_send(GOOD)
    decision = ask(server.model())
    assert (decision.value, decision.notices) == (Choice(is_deep=True), ())
    (body,) = server.bodies()
    named = {"name": "reply", "strict": True, "schema": json.loads(portable_schema(Choice))}
    assert body["response_format"] == {"type": "json_schema", "json_schema": named}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_server_that_fails_with_a_schema_is_asked_without_and_never_in_silence(server, failure):
    server.answers[CHAT] = lambda body: FAILURES[failure] if "response_format" in body else GOOD
    model = server.model()
    for _ in range(3):
        server.received.clear()
        decision = ask(model)
        assert decision.value and decision.usage.completion_tokens < 100
        (notice,) = decision.notices
        assert "without its server enforcing a schema" in notice
        assert "chat_template_kwargs" in server.bodies()[-1]
    assert has_schema(server) == [False]


def test_one_bad_reply_does_not_cost_a_model_its_schemas(server):
    server.in_turn(*[FAILURES["garbled"], GOOD, GOOD] * 2)
    model = server.model()
    assert [len(ask(model).notices) for _ in range(4)] == [1, 0, 1, 0]


def test_an_option_is_given_up_before_the_schema_is(server):
    server.answers[CHAT] = lambda body: Answer("Unknown field", 400) if "seed" in body else GOOD
    assert ask(server.model()).notices == ()
    assert all(has_schema(server))


def test_a_server_that_ignores_the_schema_is_caught_by_validation(server):
    server.in_turn(chunk("stop", content='{"deep": "yes"}'), GOOD)
    decision = ask(server.model())
    assert (decision.value.is_deep, decision.usage.attempts) == (True, 2)


def test_a_request_that_is_refused_either_way_fails_with_the_servers_words(server):
    server.answers[CHAT] = Answer("Roles must alternate", 400)
    with pytest.raises(MootError, match="Roles must alternate"):
        ask(server.model())


def test_a_thought_that_moot_ends_is_followed_by_a_request_with_the_schema(server):
    server.in_turn(chunk(reasoning="Hm. ") * 200, GOOD)
    assert ask(server.model(), thinking_tokens=20).value
    assert has_schema(server) == [True, True]


@pytest.fixture
def ollama(server):
    """With a model for MLX, which takes a schema as it is, or ignores it."""
    shown = {"details": {"format": "safetensors"}}
    server.answers |= {"/": "Ollama is running", "/api/show": shown}
    return server


def said(text, done=True):
    return json.dumps({"message": {"content": text}, "done": done}) + "\n"


@pytest.mark.parametrize(
    "failure",
    [said("It is deep."), said("deep", False), Answer({"error": "invalid JSON schema"}, 500)],
    ids=["ignored", "ended for repeating", "refused"],
)
def test_ollamas_failures_end_in_a_request_without_the_schema(ollama, failure):
    fenced = said(f"```json\n{CHOSEN}\n```")
    ollama.answers["/api/chat"] = lambda body: failure if "format" in body else fenced
    decision = ask(ollama.model("#first"))
    assert decision.value and len(decision.notices) == 1
    assert ollama.bodies("/api/chat")[0]["format"] == json.loads(portable_schema(Choice))


def test_a_model_that_escapes_ollamas_schema_by_not_thinking_is_asked_with_thinking_off(ollama):
    ollama.answers["/api/show"]["capabilities"] = ["completion", "thinking"]
    ollama.answers["/api/chat"] = lambda body: said("It is deep." if body["think"] else CHOSEN)
    decision = ask(ollama.model("#first"), thinking_tokens=100)
    assert (decision.text, decision.notices) == (CHOSEN, ())
    assert all("format" in body for body in ollama.bodies("/api/chat"))
