"""A seat's prompt only grows, until the window fills."""

from itertools import pairwise

import pytest

from moot.deliberation import events
from moot.deliberation.jobs import wanted_jobs
from moot.errors import MootError
from moot.models.request import PromptTooLong
from moot.tasks.desk import Desk
from tests.support.scripted import choosing, passages, scripted, seat_of, sensible
from tests.support.table import FACT, RESEARCHERS, Table, findings, library, many_passages, source

SMALL = {"post_tokens": 60, "thinking_tokens": 0}
GAVE_WAY = "filled up"


def search(query):
    return {"action": "search", "query": query}


def conversation(prompt):
    return prompt.partition("\n")[2]


def with_results(*queries, script=sensible):
    """Each brought one passage of 4,000 characters."""
    table = Table(tuning={**SMALL, "actions": 9}, script=script)
    table.search = lambda query: findings((source(query), f"{query} ".ljust(4000, "x")))
    for query in queries:
        table.write("Analyst", {"actions": [search(query)]})
    return table.prepare()


def results(prompt):
    return [text.split()[0] for text in passages(prompt).values() if text.endswith("x")]


def test_each_seats_prompt_only_grows_from_action_to_action_and_round_to_round():
    script = scripted(chooser=choosing([search("tides")], [search("pilots")]))
    table = Table(tuning={"actions": 3}, script=script)
    table.search = library(tides="Tides reach 3 metres.", pilots="Pilots board at sea.")
    while wanted_jobs(table.thread):
        if len(table.prompts) % 7 == 0:
            table.tell(events.Remarked, text=f"It is {table.now}.")
        if len(table.thread.steps) == 1 and table.thread.discussion.round == 2:
            table.tell(events.StepAdded, question="How high are the tides?")
        table.do(wanted_jobs(table.thread)[0])

    for seat in table.thread.bench.seats:
        prompts = [conversation(p) for p in table.prompts if seat_of(p) == seat.name]
        assert len(prompts) >= 4
        for earlier, later in pairwise(prompts):
            assert later[: len(earlier)] == earlier


def test_what_the_seats_share_comes_first():
    table = Table()
    openings = {table.prompt(seat).partition(f"You are {seat}")[0] for seat in RESEARCHERS}
    assert len(openings) == 1 and FACT in openings.pop()


def test_researchers_think_from_round_two_and_the_critic_and_editor_always():
    table, thinks = Table(), []
    while jobs := wanted_jobs(table.thread):
        if turn := table.thread.turn(jobs[0].subject):
            thinks.append(Desk(table.thread, turn, None, None).budget(1).thinking_tokens > 0)
        table.do(jobs[0])
    assert thinks == [False] * 4 + [True] * 9


def test_the_oldest_results_give_way_in_one_batch_with_a_notice():
    table = with_results("one", "two", "three", "four", "five")
    table.context_characters = len(table.prompt("Analyst"))
    table.write("Analyst", {"actions": [search("six")]})

    assert results(table.prompts[-1]) == ["three", "four", "five"]
    assert any(GAVE_WAY in notice for notice in table.thread.notices)
    assert conversation(table.prepare().prompt("Analyst")).startswith(
        conversation(table.prompts[-1])
    )


def test_a_result_that_gave_way_comes_back_when_it_is_asked_for_again():
    table = with_results("one", "two", "three", "four", "five")
    table.context_characters = len(table.prompt("Analyst"))
    table.write("Analyst", {"actions": [search("one")]})
    assert results(table.prepare().prompt("Analyst"))[-1] == "one"


def test_results_give_way_too_when_only_the_server_finds_the_prompt_too_long():
    def script(prompt):
        if len(results(prompt)) > 2:
            raise PromptTooLong("too many tokens")
        return sensible(prompt)

    table = with_results("one", "two", "three", script=script)
    table.write("Analyst")
    assert results(table.prompts[-1])[-1] == "three" and table.turn("Analyst").is_writing
    assert any(GAVE_WAY in notice for notice in table.thread.notices)


def test_of_what_is_yet_to_be_read_the_weakest_gives_way():
    table = Table(many_passages(4, 700), SMALL)
    table.context_characters = len(table.prompt("Analyst"))
    assert list(passages(table.prompt("Analyst"))) == ["S1", "S2"]


def test_long_remarks_give_way_oldest_first_and_fail_no_thread():
    table = Table(tuning=SMALL)
    for remark in ("old " * 2000, "Be brief."):
        table.tell(events.Remarked, text=remark)
    table.context_characters = 5000
    table.write("Analyst")
    assert "old old" not in table.prompts[-1] and "Be brief." in table.prompts[-1]
    assert any("older remarks" in notice for notice in table.thread.notices)


def test_a_question_that_cannot_fit_gets_an_error_with_the_remedy():
    table = Table(tuning=SMALL)
    table.context_characters = 500
    with pytest.raises(MootError, match="do not fit in the context"):
        table.prompt("Analyst")
