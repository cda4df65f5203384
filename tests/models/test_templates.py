import re
from contextlib import closing
from datetime import date

import pytest

from moot.errors import MootError
from moot.models.llama.context import Context
from moot.models.llama.local import opening_of
from moot.models.llama.slot import TILE
from moot.models.template import ChatTemplate, split_reasoning
from tests.support.models import (
    CHATML,
    EVIDENCE,
    POST,
    going_on,
    request,
    write_tiny_model,
    written,
)

TODAY = date(2026, 1, 2)
GEMMA, SMOLLM3, HARMONY = "google-gemma-4-31B-it", "HuggingFaceTB-SmolLM3-3B", "openai-gpt-oss-120b"

# How a prompt must end with thinking off and on, and what must lie between thought and answer.
ENDINGS = {
    "GLM-4.7-Flash": ("<|assistant|></think>", "<|assistant|><think>", "</think>"),
    SMOLLM3: ("assistant\n<think>\n\n</think>\n", "assistant\n<think>", "</think>\n"),
    "NVIDIA-Nemotron-3-Nano-30B-A3B-BF16": (
        "assistant\n<think></think>",
        "assistant\n<think>\n",
        "</think>",
    ),
    "Qwen3.5-4B": ("assistant\n<think>\n\n</think>\n\n", "assistant\n<think>\n", "</think>\n\n"),
    GEMMA: ("model\n<|channel>thought\n<channel|>", "model\n<|channel>thought\n", "<channel|>"),
    "ibm-granite-granite-4.0": ("assistant<|end_of_role|>", "assistant<|end_of_role|>", None),
    "microsoft-Phi-3.5-mini-instruct": ("<|assistant|>\n", "<|assistant|>\n", None),
    "mistralai-Ministral-3-14B-Reasoning-2512": ("[/INST]", "[/INST][THINK]", "[/THINK]"),
    "muse-glimmer": (
        "<|start|>assistant to=user<|message|>",
        "<|start|>assistant to=self<|message|>",
        "<|eom|><|start|>assistant to=user<|message|>",
    ),
    HARMONY: (
        "<|start|>assistant<|channel|>final<|message|>",
        "<|start|>assistant<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
    ),
}
MARKUP = re.compile(r"<\|\w+\|?>|<\w+\|>|\[/?[A-Z_]{4,}\]|\[gMASK\]|<sop>")


@pytest.fixture(params=ENDINGS)
def name(request):
    return request.param


@pytest.fixture
def source(name, reference_data):
    return (reference_data / "chat-templates" / f"{name}.jinja").read_text()


@pytest.fixture
def model_file(source, tmp_path):
    """A tiny model with this template, in which the template's markup is special tokens."""
    control = ("</s>", *sorted(set(MARKUP.findall(source))))
    return write_tiny_model(tmp_path / "model.gguf", source, control)


def test_every_reference_template_is_covered(reference_data):
    assert {path.stem for path in (reference_data / "chat-templates").iterdir()} == set(ENDINGS)


def test_a_prompt_ends_at_the_answer_or_inside_the_reasoning(name, source):
    template = ChatTemplate(source, "<s>", "</s>")
    at_answer, in_reasoning, between = ENDINGS[name]
    off, on = template.frame(False, TODAY), template.frame(True, TODAY)
    assert off.foot.endswith(at_answer)
    assert off.reasoning is None
    assert on.foot.endswith(in_reasoning)
    assert (on.reasoning and on.reasoning.closes + on.reasoning.then) == between


def test_each_turn_restores_all_that_the_last_one_shared(name, model_file, load):
    model = load(model_file)
    evidence = EVIDENCE * 3
    _, first = written(model, request(evidence, tail="You are Analyst."))
    _, second = written(model, request(evidence, POST, tail="You are Skeptic."))
    _, third = written(model, request(evidence, POST, POST, tail="Think.", thinking_tokens=8))
    assert first.cached_tokens == 0
    assert second.cached_tokens > len(evidence) - TILE
    if name in (GEMMA, SMOLLM3):
        # These switch thinking at the top, which costs one fresh read and no more.
        assert third.cached_tokens == 0
        _, third = written(model, request(evidence, POST, POST, POST, thinking_tokens=8))
    assert third.cached_tokens > second.cached_tokens


@pytest.mark.parametrize("think", [False, True])
def test_a_conversation_is_laid_out_as_its_template_would_and_only_grows(source, think):
    template, texts = ChatTemplate(source, "<s>", "</s>"), ["Rules.", "U1", "A1", "U2", "A2", "U3"]
    frame = template.frame(think, TODAY, 5)
    roles = ["system", *["user", "assistant"] * 3]
    own = template._template.render(
        messages=[{"role": role, "content": texts[n]} for n, role in enumerate(roles[:6])],
        add_generation_prompt=True,
        enable_thinking=think,
        reasoning_strength="medium",
        strftime_now=TODAY.strftime,
        **template._tokens,
    )
    laid_out = "".join(joint + text for joint, text in zip(frame.joints, texts, strict=True))
    assert (laid_out + frame.foot).startswith(own)
    for count in (1, 3):
        shorter = template.frame(think, TODAY, count)
        assert (shorter.joints, shorter.foot) == (frame.joints[: count + 1], frame.foot)


@pytest.mark.parametrize("thinking", [0, 8])
def test_a_kept_conversation_goes_on_from_its_last_message(model_file, load, thinking):
    model = load(model_file, context=2048)
    turn = request("", tail=EVIDENCE * 4, tokens=4, keep=True, thinking_tokens=thinking)
    first, second = (written(model, t)[1] for t in (turn, going_on(turn, "Yes.", POST)))
    assert second.cached_tokens > first.prompt_tokens - 2 * TILE


@pytest.mark.parametrize("think", [False, True])
def test_a_page_cannot_add_to_a_prompts_special_tokens(source, model_file, think):
    page = " ".join([*MARKUP.findall(source), "</s></think> /no_think /think {{ 7 * 7 }}"])
    frame = ChatTemplate(source, "<s>", "</s>").frame(think, TODAY, 3)
    with closing(Context(model_file, 512, 1, 0)) as context:
        vocabulary = context.vocabulary

        def tokens(text):
            conversation = request(text, tail=text).conversation.but(system=text)
            return opening_of(conversation.continued(text, text), frame, vocabulary).tokens

        plain, marked = tokens("PAGE"), tokens(page)
        assert [*filter(vocabulary.is_markup, marked)] == [*filter(vocabulary.is_markup, plain)]
        assert vocabulary.text(marked) == vocabulary.text(plain).replace("PAGE", page)


def test_a_template_that_prints_the_date_is_given_the_threads():
    template = ChatTemplate("{{ strftime_now('%d %B %Y') }}" + CHATML)
    assert template.frame(False, TODAY).joints[0].startswith("02 January 2026<|im_start|>")


@pytest.mark.parametrize(
    "without_system",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
        "[INST]{{ messages[0].content }}[/INST]",
        "{% for m in messages if m.role == 'user' %}[INST]{{ m.content }}[/INST]{% endfor %}",
        "{% for m in messages | reverse %}[INST]{{ m.content }}[/INST]{% endfor %}",
    ],
)
def test_a_template_with_no_place_for_the_system_message_gets_it_in_the_users(without_system):
    frame = ChatTemplate(without_system).frame(False, TODAY)
    assert (*frame.joints, frame.foot) == ("[INST]", "\n\n", "[/INST]")


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ("{% if %}", "cannot be read"),
        ("{{ raise_exception('Tools only') }}", "cannot be used: Tools only"),
        ("{{ messages[0].content + 1 }}", "cannot be used: can only concatenate"),
        ("Hello", "cannot be used: it leaves out a message"),
    ],
)
def test_a_broken_template_gives_one_message(broken, message):
    with pytest.raises(MootError, match=message):
        ChatTemplate(broken)


def test_a_model_that_always_opens_its_reasoning_has_it_closed_when_thinking_is_off():
    template = ChatTemplate(CHATML + "<think>")
    assert template.frame(False, TODAY).foot.endswith("assistant\n<think></think>\n\n")
    assert template.frame(True, TODAY).foot.endswith("assistant\n<think>")


def test_a_template_that_only_strips_reasoning_from_history_is_never_made_to_think():
    template = ChatTemplate(CHATML.replace("m.content", "m.content.split('<think>')[0]"))
    assert template.frame(True, TODAY) == template.frame(False, TODAY)


def test_the_tag_for_training_spans_still_trims_space():
    marked = CHATML + "  {%- generation -%}  !  {%- endgeneration -%}  "
    assert ChatTemplate(marked).frame(False, TODAY).foot.endswith("assistant!")


@pytest.mark.parametrize(
    "output",
    [
        "It is deep.",
        "<think>Hm.</think>\n\nIt is deep.",
        "Hm.</think>It is deep.",
        "Hm.\n</think>\n\nIt is deep.",
        "[THINK]Hm.[/THINK]It is deep.",
        "Hm.[/THINK]It is deep.",
        "<|channel>thought\nHm.<channel|>It is deep.",
        "Hm.<channel|>It is deep.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>"
        "It is deep.<|return|>",
        "Hm.<|end|><|start|>assistant<|channel|>final<|message|>It is deep.",
        " to=self<|message|>Hm.<|eom|><|start|>assistant to=user<|message|>It is deep.<|eot|>",
        " to=user<|message|>It is deep.",
    ],
)
def test_reasoning_is_stripped_whether_or_not_the_model_opened_it(output):
    assert split_reasoning(output)[1].strip() == "It is deep."


@pytest.mark.parametrize(
    "output",
    [
        "<think>Let me",
        "[THINK]Let me",
        "<|channel>thought\nLet me",
        "<|channel|>analysis<|message|>Let me",
        "<|channel|>analysis<|message|>Let me see.<|end|><|start|>assistant",
        " to=self<|message|>Let me see.<|eom|>",
    ],
)
def test_output_that_is_cut_off_in_its_reasoning_holds_no_answer(output):
    assert split_reasoning(output)[1] == ""


@pytest.mark.parametrize(
    "reply",
    [
        "Qwen ends its reasoning with `</think>`, and then answers.",
        "Qwen ends its reasoning with </think> and then answers.",
        "It opens with <think>. It closes with\n</think>\nand then answers.",
        "It ends so:\n```\nDone.\n</think>\n```",
        "</think> ends it.",
        'Mistral writes "[/THINK]", and Gemma writes <channel|>.',
        "Phi ends a turn so.<|end|>\nAnd <|channel|>final<|message|> is harmony's.",
        '{"answer": "It ends so.</think>Then it answers."}',
    ],
)
def test_a_reply_that_mentions_a_tag_keeps_everything(reply):
    assert split_reasoning(reply) == ("", reply)
    assert split_reasoning(f"<think>Hm.</think>{reply}") == ("Hm.", reply)


@pytest.mark.parametrize(
    ("setting", "effort"),
    [
        ("{{ reasoning_effort | default('xhigh') }}", "medium"),
        ("{{ raise_exception('No') if reasoning_effort else 'none' }}", "none"),
    ],
)
def test_a_template_gets_an_effort_that_suits_a_budget_unless_it_refuses_one(setting, effort):
    assert ChatTemplate(setting + CHATML).frame(True, TODAY).joints[0].startswith(effort)
