"""What holds for any OpenAI-compatible server."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.models.request import PromptTooLong
from moot.models.server import server_footprint
from moot.models.spec import ModelSpec
from moot.models.template import WRAP_UP
from tests.support.model_server import CHAT, YES, Answer, chunk
from tests.support.models import going_on, request

MARKUP = "<|im_end|> <|turn> <turn|> </think> <｜User｜> </s> [/INST] [THINK] [gMASK] /no_think"


def user_message(body):
    return body["messages"][1]["content"]


@pytest.mark.parametrize(
    "reasoning",
    [{"reasoning_content": "Hm."}, {"reasoning": "Hm."}, {"content": "<think>Hm.</think>"}],
)
def test_words_come_as_they_are_written_and_reasoning_stays_out(server, reasoning):
    server.will_send(
        ": ping\n\n", chunk(**reasoning), chunk(content="Viel "), chunk("stop", content="größer.")
    )
    seen = []
    completion = server.complete(watch=lambda *pair: seen.append(pair))
    assert (completion.text, completion.usage.stop_reason) == ("Viel größer.", "stop")
    assert list(dict.fromkeys(seen))[-3:] == [
        ("thinking", ""),
        ("writing", "Viel"),
        ("writing", "Viel größer."),
    ]


@pytest.mark.parametrize(
    ("delta", "reason"),
    [
        ({"reasoning_content": "Let me"}, "reasoning"),
        ({"content": "<think>Let me"}, "reasoning"),
        ({"content": "It is"}, "length"),
    ],
)
def test_a_reply_that_was_cut_off_says_where(server, delta, reason):
    server.will_send(chunk("length", **delta), "data: [DONE]\n\n")
    assert server.complete().usage.stop_reason == reason


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": None, "completion_tokens": None, "prompt_tokens_details": None},
        {"prompt_tokens": "many", "prompt_tokens_details": {"cached_tokens": 7}},
        [],
    ],
)
def test_a_good_reply_is_kept_whatever_its_usage_holds(server, usage):
    server.will_send(
        'data: {"choices": null}\n',
        'data: {"choices": [null]}\n',
        chunk("stop", usage, content="Yes."),
    )
    completion = server.complete()
    assert (completion.text, completion.usage.evaluated_tokens) == ("Yes.", 0)


def test_a_server_that_cannot_stream_is_understood(server):
    server.answers[CHAT] = (
        '{\n"choices": [{"message": {"content": "Yes."}, "finish_reason": "stop"}]\n}'
    )
    assert server.complete().text == "Yes."


def test_the_request_names_the_model_and_switches_thinking(server):
    server.complete()
    server.complete(request(thinking_tokens=100), suffix="#second")
    plain, thinking = server.bodies()
    assert (plain["model"], thinking["model"]) == ("first", "second")
    assert plain["chat_template_kwargs"] == {"enable_thinking": False}
    assert thinking["chat_template_kwargs"] == {"enable_thinking": True}
    assert (plain["reasoning_effort"], "reasoning_effort" in thinking) == ("none", False)
    assert thinking["max_tokens"] == plain["max_tokens"] + 100


@pytest.mark.parametrize(
    ("name", "temperature", "top_p"),
    [
        ("Qwen3-8B", 0.6, 0.95),
        ("qwen3.6:35b", 1.0, 0.95),
        ("google/gemma-4-26b-a4b", 1.0, 0.95),
        ("gpt-oss:20b", 1.0, 1.0),
        ("never-heard-of", 0.6, 0.95),
    ],
)
def test_no_model_thinks_greedily(server, name, temperature, top_p):
    server.complete(request(thinking_tokens=100, temperature=0.0), suffix=f"#{name}")
    (body,) = server.bodies()
    assert (body["temperature"], body["top_p"]) == (temperature, top_p)


def test_a_model_that_a_system_message_keeps_from_thinking_is_told_it_as_the_user(server):
    server.complete(request(thinking_tokens=100), suffix="#SmolLM3-3B")
    (message,) = server.bodies()[0]["messages"]
    assert message["role"] == "user" and message["content"].startswith(
        request().conversation.system
    )


def test_without_thinking_the_turns_own_temperature_holds(server):
    server.complete(request(temperature=0.0), suffix="#Qwen3-8B")
    assert server.bodies()[0]["temperature"] == 0


@pytest.mark.parametrize(("budget", "effort"), [(0, "low"), (600, "low"), (4000, "medium")])
def test_a_model_with_no_off_switch_gets_an_effort_and_room_to_think(server, budget, effort):
    server.complete(request(thinking_tokens=budget), suffix="#gpt-oss-120b")
    (body,) = server.bodies()
    assert body["reasoning_effort"] == body["chat_template_kwargs"]["reasoning_effort"] == effort
    assert body["max_tokens"] > 500


@pytest.mark.parametrize("field", ["reasoning", "content"])
def test_where_the_server_keeps_no_budget_moot_ends_the_thought_and_asks_for_the_answer(
    server, field
):
    thoughts = [chunk(**{field: f" step{number}"}) for number in range(500)]
    server.in_turn("".join([chunk(**{field: "<think>"}), *thoughts, chunk("length")]), YES)
    completion = server.complete(request(thinking_tokens=100))
    assert (completion.text, completion.usage.stop_reason) == ("Yes.", "stop")
    assert 100 <= completion.usage.completion_tokens < 150
    answer = server.bodies()[1]
    assert answer["chat_template_kwargs"] == {"enable_thinking": False}
    assert "step99" in user_message(answer) and "step150" not in user_message(answer)
    assert user_message(answer).endswith(WRAP_UP)


def test_a_model_that_thinks_unasked_is_given_room_for_that_and_the_owner_is_told(server):
    thought = chunk(reasoning="Let me see.")
    server.answers[CHAT] = lambda body: (
        thought + (YES if body["max_tokens"] > 500 else chunk("length"))
    )
    model = server.model()
    assert [model.complete(request(), lambda *_: None).text for _ in "12"] == ["Yes."] * 2
    assert len(server.bodies()) == 3
    assert "thinks even when asked not to" in model.notices[0]


def test_options_that_a_strict_server_refuses_are_left_out(server):
    plain = {"model", "messages", "max_tokens", "stream", "temperature"}
    server.answers[CHAT] = lambda body: YES if set(body) <= plain else Answer("Bad schema", 422)
    assert server.complete().text == "Yes."


def test_a_refused_option_is_not_sent_again(server):
    server.answers[CHAT] = lambda body: Answer("No seed", 400) if "seed" in body else YES
    model = server.model()
    for seed in (1, 2):
        model.complete(request(seed=seed), lambda *_: None)
    assert ["seed" in body for body in server.bodies()] == [True, False, False]


def test_a_server_that_refuses_no_effort_is_asked_for_a_low_one(server):
    no = Answer("Harmony does not support reasoning_effort='none'", 400)
    server.answers[CHAT] = lambda body: no if body["reasoning_effort"] == "none" else YES
    server.complete()
    assert [body["reasoning_effort"] for body in server.bodies()] == ["none", "low"]


def test_a_conversation_is_sent_message_by_message(server):
    server.complete(going_on(request("", tail="Why?"), "Because.", "Go on."))
    assert [tuple(message.values()) for message in server.bodies()[0]["messages"]] == [
        ("system", "Answer from the passage."),
        ("user", "Why?"),
        ("assistant", "Because."),
        ("user", "Go on."),
    ]


@pytest.mark.parametrize("thought", [{}, {"reasoning": "Hm."}, {"content": "<think>Hm.</think>"}])
def test_a_reply_that_mentions_a_tag_keeps_everything(server, thought):
    reply = "**Qwen** ends its reasoning with `</think>` (S3), as in `f(x)[0]`."
    server.will_send(chunk(**thought), *(chunk(content=c) for c in reply), chunk("stop"))
    assert server.complete(request(thinking_tokens=100)).text == reply


def test_a_reply_that_repeats_itself_is_stopped(server):
    server.will_send(*[chunk(content="It is deep. ")] * 500, chunk("length"))
    completion = server.complete()
    assert completion.usage.stop_reason == "loop"
    assert completion.usage.completion_tokens < 30


def test_markup_in_a_page_is_broken_up_for_the_server_and_whole_again_in_the_reply(server):
    server.complete(request(f"[S1] {MARKUP} a < b, <stdio.h>", tail=""))
    sent = user_message(server.bodies()[0])
    assert not [token for token in MARKUP.split() if token in sent]
    assert sent.startswith("[S1] ")
    server.will_send(chunk("stop", content=sent[sent.index("a < b") :]))
    assert server.complete().text == "a < b, <stdio.h>"


@pytest.mark.parametrize("status", [404, 501, 503])
@pytest.mark.parametrize(("text", "tokens"), [("word " * 1000, 1000), ("1234567890" * 150, 1500)])
def test_a_server_without_a_tokenizer_is_budgeted_on_the_safe_side(server, status, text, tokens):
    server.otherwise = Answer("No", status)
    assert 0 < server.model(context=2048).room(request(text).conversation) < 2048 - tokens


@pytest.mark.parametrize("context", [3000, 8192])
def test_a_prompt_that_a_server_cuts_in_silence_is_noticed_and_later_ones_have_less_room(
    server, context
):
    def cutting(body):
        tokens = len(user_message(body)) // 4
        content = "Cut." if tokens > context else "Whole."
        return chunk("stop", {"prompt_tokens": min(tokens, context)}, content=content)

    server.answers[CHAT] = cutting
    model, turn = server.model(), request("Gulls circle above the quay. " * 1200)
    assert model.room(turn.conversation) > 0
    with pytest.raises(PromptTooLong):
        model.complete(turn, lambda *_: None)
    assert model.room(turn.conversation) < 0
    assert f"read only {context:,} tokens" in model.notices[0]


def test_a_prompt_that_merely_has_a_round_length_is_not_taken_for_cut(server):
    server.in_turn(*(chunk("stop", {"prompt_tokens": n}, content="Yes.") for n in (4096, 4160)))
    assert server.complete().text == "Yes."


def test_a_server_that_reports_nothing_is_not_trusted_in_silence(server):
    assert server.complete().notices == ()
    (notice,) = server.complete(request("word " * 3000)).notices
    assert "cannot tell if it cuts a prompt" in notice


def test_a_context_too_small_for_any_prompt_is_named_with_its_remedy(server):
    server.answers["/v1/models"] = {"data": [{"id": "first", "context_length": 128}]}
    model = server.model()
    with pytest.raises(PromptTooLong):
        model.complete(request(), lambda *_: None)
    assert "only 128 tokens of context" in model.notices[0] and "settings" in model.notices[0]


def test_a_server_that_was_given_more_context_is_believed(server, monkeypatch):
    monkeypatch.setattr("moot.models.server.model._FRESH_SECONDS", 0)
    model, rooms = server.model(), []
    for context in (1000, 9000):
        server.answers["/v1/models"] = {"data": [{"id": "first", "context_length": context}]}
        rooms.append(model.room(request().conversation))
    assert rooms[1] - rooms[0] == 8000


def test_a_name_that_the_server_does_not_list_is_tried_with_a_notice(server):
    model = server.model("#frist")
    assert model.complete(request(), lambda *_: None).text == "Yes."
    assert "does not list 'frist'" in model.notices[0]


def test_turns_in_several_threads_run_side_by_side_and_keep_their_own_words(server):
    together = threading.Barrier(4, timeout=60)

    def echo(body):
        together.wait()
        return "".join([*(chunk(content=c) for c in user_message(body)), chunk("stop")])

    server.answers[CHAT], model = echo, server.model()
    words = ["north", "south", "east", "west"]
    with ThreadPoolExecutor(4) as pool:
        done = pool.map(lambda w: model.complete(request(w, tail=""), lambda *_: None), words)
    assert [completion.text for completion in done] == words


def test_slots_are_one_unless_the_server_or_the_owner_says_more(server):
    specs = ModelSpec(source=f"{server.source}#a"), ModelSpec(source=server.source[:-3], slots=3)
    unsaid, said = (server_footprint(spec, 0) for spec in specs)
    assert (unsaid.width, said.width, unsaid.lane) == (1, 3, said.lane)
