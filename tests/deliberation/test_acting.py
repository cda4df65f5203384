"""The loop in which a seat looks things up."""

import pytest

from moot.deliberation import effects, events
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.thread import Thread
from tests.support.scripted import WRITE, choosing, grading, scripted, speaker
from tests.support.table import FACT, RESEARCHERS, Table, library

TIDES, PILOTS = "Tides reach 3 metres.", "Pilots board at sea."
PAGES = library(harbour=FACT, tides=TIDES, pilots=PILOTS)


def search(query):
    return {"action": "search", "query": query, "reason": "To be sure."}


def panel(actions=3, **more):
    return Table(tuning={"actions": actions}, search=PAGES, **more)


def choose(table, *actions, seat="Analyst"):
    table.write(seat, {"actions": list(actions)})


def own(table, seat="Analyst"):
    return [action for action in table.thread.evidence.actions if action.seat == seat]


def test_several_actions_are_done_in_order_and_answered_together():
    table = panel()
    choose(table, search("tides"), search("pilots"))
    assert [job.subject for job in wanted_jobs(table.thread) if job.kind == "act"] == ["A3"]
    table.do(table.job("act"))
    assert table.turn("Analyst").status == "acting"
    table.do(table.job("act"))

    prompt = table.prompt("Analyst")
    assert speaker(prompt) == "chooser" and prompt.index(TIDES) < prompt.index(PILOTS)
    assert effects.Show(what="actions", ids=("A3", "A4")) in table.effects
    assert [action.reason for action in own(table)] == ["To be sure."] * 2


def test_a_seat_whose_last_action_failed_may_try_again_before_it_writes():
    table = panel()
    choose(table, {"action": "calculate", "expression": "1 /"}, {"action": "write"})
    table.send(events.Acted, key=table.job("act").key, outcome="Failed.", has_failed=True)
    assert speaker(table.prompt("Analyst")) == "chooser"


def test_actions_beyond_the_budget_are_refused_aloud_and_then_the_seat_must_write():
    table = panel(actions=1)
    choose(table, search("tides"), search("pilots"))

    prompt = table.prepare().prompt("Analyst")
    assert speaker(prompt) == "Analyst" and TIDES in prompt and PILOTS not in prompt
    assert "budget" in own(table)[1].outcome and own(table)[1].outcome in prompt


def test_a_seat_that_only_repeats_itself_is_told_so_and_its_turn_ends():
    table = panel(script=scripted(chooser={"actions": [search("tides")]}), rounds=1)
    thread = table.run(lambda thread: thread.research).thread

    first, *repeats = own(table)
    assert len(repeats) == 2 and all(f"repeats {first.id}" in a.outcome for a in repeats)
    assert table.queries.count("tides") == 1 and thread.research[0].seat == "Analyst"
    assert table.prompts_of("Analyst")[0].count(TIDES) == 1


def test_an_action_that_fails_is_answered_and_the_turn_goes_on():
    table = panel()
    choose(table, {"action": "open", "source": "nowhere.md"})
    table.send(events.JobFailed, key=table.job("act").key, reason="There is no such note.")
    assert "There is no such note." in table.prompt("Analyst")
    assert len(table.run().thread.research) == 8


@pytest.mark.parametrize("action", [{"action": "shell"}, {"action": "search", "query": ""}])
def test_an_invalid_action_is_sent_back_once_and_then_the_seat_writes(action):
    table = panel()
    choose(table, action)

    assert len(table.prompts_of("chooser")) == 2 and own(table) == []
    assert any("no readable action" in notice for notice in table.thread.notices)
    assert speaker(table.prompt("Analyst")) == "Analyst"


def test_what_is_chosen_together_with_writing_is_done_first():
    table = panel()
    choose(table, search("tides"), {"action": "write"})
    prompt = table.prepare().prompt("Analyst")
    assert speaker(prompt) == "Analyst" and TIDES in prompt


def test_a_remark_falls_between_two_actions():
    table = panel(rounds=1)
    choose(table, search("tides"))
    assert "Analyst" in table.tell(events.Remarked, text="Never mind the tides.")
    assert "<owner>\nNever mind the tides.\n</owner>" in table.prepare().prompt("Analyst")


@pytest.mark.parametrize("seat", ["Analyst", None])
def test_a_cancel_falls_between_two_actions(seat):
    table = panel()
    choose(table, search("tides"), search("pilots"))
    table.do(table.job("act"))
    table.tell(events.CancelRequested, seat=seat)

    assert "pilots" not in table.run().queries
    assert [action.outcome.startswith("Not done") for action in own(table)] == [False, True]


def test_a_crash_or_a_restart_goes_on_after_the_last_action():
    table = panel()
    choose(table, search("tides"))
    before = table.prepare().prompt("Analyst")
    table.send(events.TurnCrashed, key=table.key("Analyst"), reason="it died")
    table.thread = Thread.model_validate_json(table.thread.model_dump_json())
    assert table.prompt("Analyst") == before and table.run().queries.count("tides") == 1


def test_what_a_seat_finds_is_its_own_until_a_past_round_cites_it():
    table = panel()
    choose(table, search("tides"), search("pilots"))
    table.write("Analyst", WRITE)
    tides = own(table)[0].handles[0]
    table.write("Analyst", f"{TIDES} [{tides}]")
    assert table.thread.posts[0].usage.attempts == 1
    assert TIDES not in table.prompt("Pragmatist")

    table.write("Pragmatist", WRITE)
    table.write("Pragmatist", f"{TIDES} [{tides}]")
    assert table.turn("Pragmatist").refusal == "it cited no passage"

    prompt = table.run_to("Pragmatist", 2).prompt("Pragmatist")
    assert f"<passage> [{tides}]" in prompt and PILOTS not in prompt


def test_seats_that_find_the_same_passage_know_it_by_one_handle():
    table = panel(script=scripted(chooser=choosing([search("tides")])), rounds=1).run()
    seats = [*RESEARCHERS, "Skeptic", "Editor"]
    assert len({own(table, seat)[0].handles for seat in seats}) == 1
    assert [p.finder for p in table.thread.passages if p.text == TIDES] == ["Analyst"]


def test_only_a_seat_with_the_tool_may_ask_the_owner():
    table = Table(tuning={"actions": 3, "solo": True}, hold=True).run_to("Editor")
    choose(table, {"action": "ask", "question": "Which harbour?"}, seat="Editor")
    assert table.thread.posts == () and table.turn("Editor").is_writing


def test_a_lone_seat_can_be_steered_while_it_chooses_actions_but_not_once_it_writes():
    table = Table(tuning={"actions": 3, "solo": True}).run_to("Editor")
    table.send(events.TurnStarted, key=table.key("Editor"))
    chosen = table.reply(table.turn("Editor"))
    table.tell(events.Remarked, text="At low tide.")
    table.take(chosen)
    assert "At low tide." in table.prompt("Editor")

    table.send(events.TurnStarted, key=table.key("Editor"))
    assert "changes nothing" in table.tell(events.Remarked, text="No, high tide.")


@pytest.mark.parametrize("task", ["conclude", "revise"])
def test_a_remark_answers_the_editors_question(task):
    script = scripted(grader=grading("missing"))
    table = Table(tuning={"actions": 3, "solo": True}, script=script, hold=True).run_to_turn(task)
    bench = table.thread.bench
    table.thread.bench = bench.but(seats=(bench.editor.but(tools=("ask_owner",)),))
    if task == "revise":
        table.write("Editor", {"look_up_first": True, "answers": []})
    choose(table, {"action": "ask", "question": "Which harbour?"}, seat="Editor")

    assert "answers Editor" in table.tell(events.Remarked, text="Port Alder.")
    assert "Port Alder." in table.prompt("Editor")
