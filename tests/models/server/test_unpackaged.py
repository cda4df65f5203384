"""LM Studio and vLLM, as stand-ins with the shapes and refusals that their docs and users give."""

import pytest

from moot.errors import MootError
from moot.models.request import PromptTooLong
from moot.models.server import server_footprint
from moot.models.spec import ModelSpec
from moot.models.template import WRAP_UP
from tests.support.model_server import CHAT, YES, Answer, chunk
from tests.support.models import request
from tests.support.replies import CHOSEN, ask


def studio_model(key, reasoning=None, kind="llm"):
    capabilities = {"reasoning": {"allowed_options": reasoning}} if reasoning else {}
    return {
        "type": kind,
        "key": key,
        "size_bytes": 5 * 10**9,
        "max_context_length": 12000,
        "loaded_instances": [],
        "capabilities": capabilities,
    }


@pytest.fixture
def studio(server):
    """Its models, by name."""
    listed = [
        studio_model("nomic", kind="embedding"),
        studio_model("google/gemma-4", ["off", "on"]),
        studio_model("r1", ["on"]),
    ]
    models = {model["key"]: model for model in listed}

    def load(body):
        instance = {"id": body["model"], "config": {"context_length": body["context_length"]}}
        models[body["model"]]["loaded_instances"] = [instance]
        return {"output": []}

    server.otherwise = {"error": "Unexpected endpoint or method."}
    server.answers |= {"/api/v1/models": {"models": listed}, "/api/v1/chat": load}
    return models


def load(model, **config):
    model["loaded_instances"] = [{"id": model["key"], "config": config}]


def test_lm_studio_loads_a_model_with_moots_context_each_time_that_it_has_dropped_it(
    server, studio
):
    model = server.model()
    model.room(request().conversation)
    assert server.bodies("/api/v1/chat") == []
    for is_dropped in (False, True, False):
        model.complete(request(), lambda *_: None)
        if is_dropped:
            studio["google/gemma-4"]["loaded_instances"] = []
    assert (model.kind.name, model.context) == ("LM Studio", 12000)
    assert [body["model"] for body in server.bodies("/api/v1/chat")] == ["google/gemma-4"] * 2


def test_the_room_is_that_of_the_context_that_lm_studio_has_loaded(server, studio):
    load(studio["google/gemma-4"], context_length=4096)
    model = server.model()
    assert 3800 < model.room(request().conversation) < 4096
    assert "only 4,096 tokens of context on LM Studio" in model.notices[0]


@pytest.mark.parametrize(
    ("name", "budget", "effort"),
    [("google/gemma-4", 0, "none"), ("google/gemma-4", 2000, "medium"), ("r1", 0, "low")],
)
def test_lm_studio_is_told_an_effort(server, studio, name, budget, effort):
    server.complete(request(thinking_tokens=budget), suffix=f"#{name}")
    (body,) = server.bodies()
    assert body["reasoning_effort"] == effort and "chat_template_kwargs" not in body


@pytest.mark.parametrize(("context", "width"), [(4096, 1), (32768, 2), (131072, 4)])
def test_lm_studios_slots_count_as_far_as_its_context_holds_them(server, studio, context, width):
    load(studio["r1"], context_length=context, parallel=4)
    assert server_footprint(ModelSpec(source=f"{server.source}#r1"), 0).width == width


def test_lm_studio_is_not_left_to_answer_with_another_model(server, studio):
    with pytest.raises(MootError, match=r"no model 'gemma'.* one of: google/gemma-4, r1\."):
        server.complete(suffix="#gemma")


@pytest.fixture
def vllm(server):
    model = {"id": "served", "owned_by": "vllm", "root": "Qwen/Qwen3-8B", "max_model_len": 9000}
    server.answers["/v1/models"] = {"data": [model]}
    server.answers["/tokenize"] = lambda body: {"count": len(body["prompt"].split())}
    return server


def test_vllm_gives_the_context_the_tokenizer_and_the_family_and_keeps_the_budget(vllm):
    model = vllm.model()
    short, long = (model.room(request("word " * count).conversation) for count in (1, 101))
    assert (model.kind.name, short - long) == ("vLLM", 100) and 8800 < short < 9000
    model.complete(request(thinking_tokens=300), lambda *_: None)
    assert (vllm.bodies()[0]["thinking_token_budget"], vllm.bodies()[0]["top_k"]) == (300, 20)
    assert server_footprint(ModelSpec(source=vllm.source), 0).width > 1


@pytest.mark.parametrize(
    ("thoughts", "post"),
    [(["Hm."] * 20, "Yes."), (["Hm."] * 20 + [WRAP_UP], "So then"), (["Hm."] * 9, "So then")],
)
def test_a_thought_that_the_server_broke_off_does_not_go_on_in_the_post(vllm, thoughts, post):
    reasoning = "".join(chunk(reasoning=thought) for thought in thoughts)
    vllm.in_turn(reasoning + chunk("stop", content="So then"), YES)
    assert vllm.complete(request(thinking_tokens=20)).text == post


@pytest.mark.parametrize(
    ("option", "refusal"),
    [
        ("chat_template_kwargs", "chat_template is not supported for Mistral tokenizers."),
        ("thinking_token_budget", "thinking_token_budget is set but reasoning_config is not."),
    ],
)
def test_only_the_option_that_vllm_refuses_is_left_out(vllm, option, refusal):
    no = Answer({"error": {"message": refusal}}, 400)
    vllm.answers[CHAT] = lambda body: no if option in body else YES
    assert vllm.complete(request(thinking_tokens=300)).text == "Yes."
    refused, taken = vllm.bodies()
    assert set(refused) - set(taken) == {option}


@pytest.mark.parametrize(
    "refusal",
    [
        Answer({"message": "This model's maximum context length is 9000 tokens."}, 400),
        Answer({"error": "Trying to keep the first 9001 tokens when context the overflows."}, 400),
        'event: error\ndata: {"error": {"message": "Cannot truncate prompt with n_keep (9001)"}}\n',
    ],
)
def test_a_prompt_that_is_refused_as_too_long_is_known_for_that(server, refusal):
    server.in_turn(refusal, YES)
    with pytest.raises(PromptTooLong):
        server.complete()


def thinking_unless_held(body):
    """A grammar that holds from the first token leaves no room for a thought."""
    if "response_format" in body:
        return chunk("stop", content=CHOSEN)
    return chunk(reasoning="It is dredged.") + chunk(content="I say") + chunk("stop")


def test_lm_studio_thinks_freely_and_then_answers_to_the_schema(server, studio):
    server.answers[CHAT] = thinking_unless_held
    decision = ask(server.model(), thinking_tokens=100)
    assert (decision.text, decision.notices) == (CHOSEN, ())
    thought, answer = server.bodies()
    assert ("response_format" in thought, answer["reasoning_effort"]) == (False, "none")
    assert "It is dredged." in answer["messages"][-1]["content"]


def test_vllm_without_a_reasoning_parser_does_so_too(vllm):
    no = Answer({"error": "thinking_token_budget is set but reasoning_config is not."}, 400)
    vllm.answers[CHAT] = lambda b: no if "thinking_token_budget" in b else thinking_unless_held(b)
    model = vllm.model()
    for _ in range(2):
        vllm.received.clear()
        assert ask(model, thinking_tokens=100).text == CHOSEN
        assert "It is dredged." in vllm.bodies()[-1]["messages"][-1]["content"]
    assert len(vllm.bodies()) == 2


def test_vllm_with_a_reasoning_parser_needs_one_request(vllm):
    vllm.will_send(chunk(reasoning="Hm."), chunk("stop", content=CHOSEN))
    assert ask(vllm.model(), thinking_tokens=100).text == CHOSEN
    (body,) = vllm.bodies()
    assert body["response_format"] and body["thinking_token_budget"]


@pytest.mark.parametrize("thinking", [0, 100])
def test_json_that_lm_studio_takes_for_reasoning_is_the_reply(server, studio, thinking):
    server.will_send(chunk(reasoning_content=CHOSEN), chunk("stop"))
    model = server.model()
    decision = ask(model, thinking_tokens=thinking)
    assert (decision.text, decision.usage.attempts, model.notices) == (CHOSEN, 1, [])
