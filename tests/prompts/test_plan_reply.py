import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.prompts.plan_reply import MAX_REQUIREMENTS, read_plan
from moot.prompts.planning import CASE_AGAINST

THREE = "I run a shop. Can I keep it on NFS, how do I back it up in use, and why does the log grow?"
ASKS = ("Can I keep it on NFS", "how do I back it up in use", "why does the log grow?")


def plan(reply, question=THREE, language="en", is_follow_up=False):
    return read_plan(reply, question, language, is_follow_up)


def asking(*asks):
    return "\n".join(f"Ask: {ask}\n{number}. {ask}" for number, ask in enumerate(asks, 1))


@pytest.mark.parametrize(
    "reply",
    [
        asking(*ASKS),
        asking(*ASKS[::-1]),
        asking(*ASKS, ASKS[0], "what is the best database for a startup"),
        asking(*(f"“{ask.upper()}”" for ask in ASKS)),
        asking(ASKS[0], "How can I back it up in use", ASKS[2]),
        asking(ASKS[0], "How to back it up in use", ASKS[2]),
        f"Sure! Here is the plan:\n\n{asking(*ASKS).replace('Ask:', '- **Ask:**')}\nHope it helps.",
    ],
)
def test_requirements_are_the_owners_words_however_the_planner_copies_them(reply):
    proposal = plan(reply)
    assert proposal.requirements == ASKS
    assert {step.requirement for step in proposal.steps} == {0, 1, 2}


@pytest.mark.parametrize(
    ("question", "language", "asks", "expected"),
    [
        ("sqlite page size", "en", ["What is the page size"], ["sqlite page size"]),
        ("How do cats and dogs differ?", "en", ["cats"], ["How do cats and dogs differ?"]),
        ("What is WAL? Who wrote it?", "en", ["What is WAL"], ["What is WAL?", "Who wrote it?"]),
        (
            "What is WAL? Who wrote it? Name its limits.",
            "en",
            ["What is WAL"],
            ["What is WAL?", "Who wrote it? Name its limits."],
        ),
        (
            "Tell me:\n- the berth's price\n- the crane's speed",
            "en",
            ["the berth's price", "the crane's speed"],
            ["the berth's price", "the crane's speed"],
        ),
        (
            "Wie tief ist der Hafen und wann wurde er gebaut?",
            "de",
            ["Wie tief ist der Hafen", "wann wurde er gebaut"],
            ["Wie tief ist der Hafen", "wann wurde er gebaut?"],
        ),
        (
            "Wie tief ist der Hafen? Wann wurde er gebaut?",
            "de",
            ["How deep is the Hafen", "When was it built"],
            ["Wie tief ist der Hafen?", "Wann wurde er gebaut?"],
        ),
        (
            "港口有多深？它是何时建成的？",
            "zh",
            ["港口有多深"],
            ["港口有多深？", "它是何时建成的？"],
        ),
    ],
)
def test_no_ask_is_lost_or_invented(question, language, asks, expected):
    proposal = plan(asking(*asks), question, language)
    assert list(proposal.requirements) == expected
    assert {step.requirement for step in proposal.steps} == set(range(len(expected)))


def test_no_ask_is_dropped_past_the_cap():
    question = " ".join(f"What is item {n}?" for n in range(12))
    requirements = plan("1. What is an item?", question).requirements
    assert len(requirements) == MAX_REQUIREMENTS and " ".join(requirements) == question


@pytest.mark.parametrize("reply", ["", "Yes, you can.", "Title: NFS", "Options: none"])
def test_a_reply_without_steps_is_no_plan(reply):
    assert plan(reply) is None


def steps(reply):
    return [(step.question, step.after) for step in plan(reply, "Who founded the shop?").steps]


def test_steps_are_numbered_anew_less_those_that_repeat_stray_or_wait_for_nothing():
    reply = """
        3) Which shop?
        4. Which shop?
        5. When do seedlings die?
        6. Where is #5?
        7. Who owns #9?
        8. **Who founded #4?**
    """
    assert steps(reply) == [("Which shop?", ()), ("Who founded #1?", ("Q1",))]


def test_a_number_that_is_used_again_never_leads_to_the_earlier_step():
    assert steps("1. Which shop?\n1. When do seedlings die?\n2. Where is #1?") == [
        ("Which shop?", ())
    ]


def test_a_choice_becomes_each_option_against_each_criterion_and_the_case_against():
    reply = "Title: “Ovens”\n1. Gas or coal?\nOptions: gas, coal (hard, soft)\nCriteria: cost; cost"
    proposal = plan(reply, "Should we bake with gas or coal?")
    assert [(step.option, step.criterion) for step in proposal.steps] == [
        (option, criterion)
        for criterion in ("cost", CASE_AGAINST)
        for option in ("gas", "coal (hard, soft)")
    ]
    assert proposal.title == "Ovens"


def test_only_a_follow_up_is_given_a_meaning():
    reply = "Meaning: Does WAL work on Windows?\n1. Does WAL work on Windows?"
    assert plan(reply, "and on Windows?", is_follow_up=True).meaning == "Does WAL work on Windows?"
    assert plan(reply, "and on Windows?").meaning == ""


WORDS = st.sampled_from(
    [*ASKS, "#1", "#2", "? ", ". ", ", ", " and ", "\n- ", "港口有多深？", "İ", " ", "log"]
)
TEXT = st.lists(WORDS, min_size=1, max_size=7).map("".join)
LINE = st.tuples(st.sampled_from(["Ask: ", "Ask: ", "1. ", "2. ", "Options: a; "]), TEXT).map(
    "".join
)


@given(TEXT, st.lists(LINE, max_size=7))
def test_whatever_the_planner_writes_the_plan_is_sound(rest, lines):
    question = f"Log {rest}"
    proposal = plan("\n".join([*lines, "9. Which log?"]), question)
    assert all(text and text in " ".join(question.split()) for text in proposal.requirements)
    assert {step.requirement for step in proposal.steps} == set(range(len(proposal.requirements)))
    ids = [step.id for step in proposal.steps]
    assert all(set(step.after) <= set(ids[:place]) for place, step in enumerate(proposal.steps))


def test_a_last_clause_that_the_planner_never_got_to_is_asked_too():
    question = "Why did the quay sink in May, and who paid for repairs?"
    plan = read_plan(f"Ask: {question}\n1. Why did the quay sink?", question, "en", False)

    assert plan.requirements == ("Why did the quay sink in May", "and who paid for repairs?")
    assert [(step.requirement, step.question) for step in plan.steps] == [
        (0, "Why did the quay sink?"),
        (1, "and who paid for repairs?"),
    ]


OPERAS = "Which opera has more acts, Parsifal or Manon?"


def questions(reply, question):
    return [step.question for step in plan(reply, question).steps]


def test_options_that_follow_the_steps_and_are_not_in_the_question_make_no_comparison():
    reply = "1. How long is Manon?\nOptions: Manon; other\nCriteria: both"
    assert questions(reply, OPERAS) == ["How long is Manon?"]


def test_a_planner_may_name_the_options_of_an_open_choice():
    proposal = plan("Options: gas; coal\nCriteria: cost", "Which oven should we buy?")
    assert {step.option for step in proposal.steps} == {"gas", "coal"}


def test_a_made_up_ask_without_steps_is_a_step_if_it_takes_the_question_further():
    reply = f"""Ask: {OPERAS}
        1. How many acts does the opera Parsifal have?
        Ask: How many acts does Manon have?
        Ask: Which of the two has more acts?
        Ask: Who counted #1?"""
    assert questions(reply, OPERAS)[1:] == ["How many acts does Manon have?", "Who counted #1?"]


def test_made_up_asks_do_not_swell_the_plan_but_the_owners_may_have_many_steps():
    steps = [f"{n}. Who sang act {n} of Manon?" for n in range(1, 7)]
    assert len(questions("\n".join([f"Ask: {OPERAS}", *steps]), OPERAS)) == 6
    assert len(questions("\n".join(f"Ask: And then?\n{step}" for step in steps), OPERAS)) == 3


def test_an_ask_inside_another_is_a_requirement_only_where_a_clause_begins():
    question = "Which team plays where the Golden Gloves event is held?"
    reply = f"Ask: {question}\n1. Which team?\nAsk: the Golden Gloves event\n2. Which event?"
    assert plan(reply, question).requirements == (question,)
    question = "Which team plays here, and who owns that team?"
    reply = f"Ask: {question}\n1. Which team?\nAsk: who owns that team\n2. Who owns #1?"
    assert plan(reply, question).requirements[1] == "who owns that team?"


SETTLERS = "when did settlers reach the island"


def test_a_made_up_ask_that_only_puts_the_question_again_is_no_step():
    reply = f"""Ask: {SETTLERS}
        1. When did settlers reach the island?
        Ask: the first of them
        2. When did the first free settlers reach the island?
        Ask: their ship
        3. Which ship brought the settlers?"""
    assert questions(reply, SETTLERS) == [
        "When did settlers reach the island?",
        "Which ship brought the settlers?",
    ]


def test_words_that_a_planner_adds_to_the_question_widen_the_search_and_narrow_no_answer():
    reply = "1. When did Dutch settlers reach the island in 1652?\nSynonyms: colonists"
    [step] = plan(reply, SETTLERS).steps

    assert step.question == SETTLERS
    assert {"Dutch", "1652", "colonists"} <= set(step.synonyms.split())


def test_a_step_that_draws_several_sentences_together_keeps_the_planners_words():
    step = "When did settlers first reach Orley?"
    assert questions(f"1. {step}", "I mean Orley. When did settlers reach it?") == [step]


def test_an_asks_only_step_cannot_put_another_question_in_its_place():
    reply = f"{asking(*ASKS[:2])}\nAsk: {ASKS[2]}\n3. Where does the shop store its log?"
    assert questions(reply, THREE) == [
        *ASKS[:2],
        "Why does the log grow? (Where does the shop store its log?)",
    ]


def test_the_hops_of_one_ask_among_several_keep_the_planners_words():
    hops = ["What writes to the shop's log?", "How often does #3 write?"]
    reply = f"{asking(*ASKS[:2])}\nAsk: {ASKS[2]}\n3. {hops[0]}\n4. {hops[1]}"
    assert questions(reply, THREE)[2:] == hops


@pytest.mark.parametrize("made_up", ["of shop.journal", "of write_ahead", "of flush()", "in 2019"])
def test_an_asks_only_step_cannot_narrow_it_by_a_made_up_name_or_figure(made_up):
    reply = f"{asking(*ASKS[:2])}\nAsk: {ASKS[2]}\n3. Why does the log {made_up} grow?"
    assert questions(reply, THREE)[2] == "Why does the log grow?"
