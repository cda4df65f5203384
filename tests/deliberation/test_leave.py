"""Notes stay home: what has seen private text uses the web only with the owner's leave."""

import pytest

from moot.deliberation import effects, events
from moot.deliberation.closing import Lesson
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.provenance import caveats
from tests.support.scripted import WRITE, first_passage, plan, scripted, speaker
from tests.support.table import FACT, Table, findings, library, source

SECRET, TIDES = "My berth is number 77.", "Tides reach 3 metres."
PAGE = findings((source(), FACT))
BOTH = findings((source(), FACT), (source("berth", "note", "/berth.md"), SECRET))


def web(query):
    return {"action": "search", "query": query, "where": "web"}


def panel(grounds=BOTH, **more):
    table = Table(grounds, {"actions": 5}, reaches_web=True, rounds=1, **more)
    table.search = library(tides=TIDES)
    return table


def searching_after_a_note(*queries, **brief):
    table = panel(**brief)
    table.write("Analyst", WRITE)
    table.write("Analyst", {"actions": list(map(web, queries or ["tides at 77"]))})
    return table.prepare()


def own(table):
    return table.thread.actions_of(table.turn("Analyst"))


def sent(table):
    actions = (a for a in table.thread.evidence.actions if a.input.get("where") == "web")
    return [action.input["query"] for action in actions if action.may_go_out]


def test_a_seat_has_the_web_first_and_the_notes_after_that():
    table = panel()
    assert FACT in table.prompt("Analyst") and SECRET not in table.prompt("Analyst")
    table.write("Analyst", {"actions": [web("tides")]})
    prompt = table.prepare().prompt("Analyst")
    assert TIDES in prompt and SECRET not in prompt

    table.write("Analyst", WRITE)
    prompt = table.prompt("Analyst")
    assert SECRET in prompt and speaker(prompt) == "chooser"


def test_a_seat_that_spends_its_budget_on_the_web_still_gets_the_notes():
    table = panel()
    table.write("Analyst", {"actions": [web(f"tides {n}") for n in range(5)]})
    prompt = table.prepare().prompt("Analyst")
    assert SECRET in prompt and speaker(prompt) == "Analyst"


def test_lessons_and_the_list_of_folders_are_private_too():
    table = panel()
    table.thread.evidence.overview = "Folders: divorce"
    lesson = {"id": "1", "seat": "Analyst", "reason": "", "thread": "older", "question": "harbour"}
    table.lessons = [Lesson(claim=SECRET, **lesson)]
    assert not any(text in table.prompt("Analyst") for text in (SECRET, "divorce"))
    table.write("Analyst", WRITE)
    assert all(text in table.prompt("Analyst") for text in (SECRET, "divorce"))
    table.write("Analyst", {"actions": [web("tides")]})
    assert "tides" not in table.prepare().queries


def test_a_post_that_rests_on_a_note_makes_its_reader_private():
    table = panel().run_to("Skeptic")
    table.write("Skeptic", {"actions": [web("tides")]})
    assert "tides" not in table.prepare().queries


def test_a_seat_waits_for_leave_and_then_that_query_alone_goes_out():
    table = searching_after_a_note("tides at 77", "berth 77", hold=True)
    first, second = own(table)
    assert effects.Show(what="leave", ids=(first.id,)) in table.effects
    assert table.turn("Analyst").status == "waiting"
    assert "Name one" in table.tell(events.LeaveGiven, allowed=True)
    assert "allows no search" in table.tell(events.Remarked, text="Yes, go on.")

    table.tell(events.LeaveGiven, allowed=True, ids=(first.id,))
    assert table.prepare().turn("Analyst").status == "waiting"
    table.tell(events.LeaveGiven, allowed=False, ids=(second.id,))

    prompt = table.prompt("Analyst")
    assert TIDES in prompt and "refused" in prompt
    table.write("Analyst", {"actions": [web("more tides")]})
    assert [query for query in table.prepare().queries if "77" in query or "more" in query] == [
        "tides at 77"
    ]


@pytest.mark.parametrize("allowed", [True, False])
def test_a_bare_answer_is_for_the_one_query_that_waits(allowed):
    table = searching_after_a_note(hold=True)
    table.tell(events.LeaveGiven, allowed=allowed)
    assert (TIDES in table.prepare().prompt("Analyst")) == allowed


def test_leave_for_an_unknown_query_allows_none():
    assert "No query" in panel().tell(events.LeaveGiven, allowed=True)
    table = searching_after_a_note(hold=True)
    assert "tides at 77" in table.tell(
        events.LeaveGiven, allowed=True, ids=(own(table)[0].id, "A99")
    )
    assert "tides at 77" not in sent(table)


def test_after_one_timeout_no_seat_waits_until_the_owner_is_back():
    table = searching_after_a_note(hold=True)
    table.do(table.job("timer"))
    assert any("Nobody answered" in notice for notice in table.thread.notices)

    table.write("Analyst", {"actions": [web("berth 77")]})
    assert [action.status for action in own(table.prepare())] == ["withheld"] * 2

    table.tell(events.Remarked, text="I am back.")
    table.write("Analyst", {"actions": [web("quay 77")]})
    assert table.prepare().turn("Analyst").status == "waiting"


def test_with_no_owner_a_query_is_withheld_at_once_and_listed():
    table = searching_after_a_note(hold=False)
    assert table.turn("Analyst").status == "queued"
    assert "tides at 77" in " ".join(caveats(table.run().thread))
    assert "tides at 77" not in sent(table)


def test_what_late_leave_finds_is_for_every_seat_and_the_editor():
    table = searching_after_a_note(hold=True)
    name = own(table)[0].id
    table.do(table.job("timer"))
    assert table.run().thread.state == "held"

    table.tell(events.LeaveGiven, allowed=True, ids=(name,))
    table.tell(events.ConcludeRequested)

    assert TIDES in table.run_to("Editor").prompt("Editor")
    assert "tides at 77" not in " ".join(caveats(table.thread))


def test_a_query_cannot_be_allowed_once_its_turn_is_stopped():
    table = searching_after_a_note(hold=True)
    table.tell(events.CancelRequested, seat="Analyst")
    assert "No query" in table.tell(events.LeaveGiven, allowed=True)
    assert all(job.kind != "timer" for job in wanted_jobs(table.thread))


def test_a_setting_lets_a_seat_use_the_web_with_the_notes_in_view():
    table = panel(trusts_queries=True)
    assert SECRET in table.prompt("Analyst")
    table.write("Analyst", {"actions": [web("tides at 77")]})
    assert TIDES in table.prepare().prompt("Analyst")


def test_the_answer_to_a_question_that_may_quote_a_note_is_private_too():
    table = panel(hold=True)
    table.write("Analyst", WRITE)
    table.write("Analyst", {"actions": [{"action": "ask", "question": "Is it berth 77?"}]})
    table.tell(events.Remarked, text="Indeed.")
    assert not any(text in table.prompt("Explorer") for text in ("Indeed.", "77"))
    table.write("Explorer", WRITE)
    assert "Indeed. (in answer to “Is it berth 77?”)" in table.prompt("Explorer")
    table.write("Explorer", {"actions": [web("indeed")]})
    assert "indeed" not in sent(table)


def test_a_seat_has_the_web_only_until_it_sees_a_question_that_is_partly_personal():
    steps = plan(
        {"question": "What did Dr Vance say?", "personal": True}, "What is usual?", concerns="both"
    )
    table = panel(PAGE, script=scripted(planner=steps))
    prompt = table.prompt("Analyst")
    assert "What is usual?" in prompt
    assert not any(text in prompt for text in (table.thread.question, "Vance"))
    table.write("Analyst", {"actions": [web("tides"), *WRITE["actions"]]})
    assert table.thread.question in table.prepare().prompt("Analyst")
    table.write("Analyst", {"actions": [web("Vance")]})
    assert sent(table) == ["What is usual?", "tides"]


def test_notes_that_have_nothing_on_a_public_question_do_not_cost_the_critic_the_web():
    table = panel(PAGE)
    table.thread.evidence.overview = "Folders: recipes"
    table.run_to("Skeptic").write("Skeptic", {"actions": [web("tides")]})
    assert "tides" in sent(table) and not any("recipes" in prompt for prompt in table.prompts)


def test_a_question_about_the_owners_affairs_stays_home_whoever_searches():
    table = panel(PAGE, script=scripted(planner=plan("Who is my doctor?", concerns="owner")))
    table.write("Analyst", {"actions": [web("Doctor Vance")]})
    assert sent(table.run()) == []


def test_of_a_mixed_question_only_the_steps_about_the_world_go_out():
    steps = plan(
        {"question": "What do I pay?", "personal": True}, "What is usual?", concerns="both"
    )
    assert sent(panel(script=scripted(planner=steps))) == ["What is usual?"]


@pytest.mark.parametrize(("grounds", "goes_out"), [(BOTH, False), (PAGE, True)])
def test_without_a_plan_a_question_over_notes_stays_home(grounds, goes_out):
    assert bool(sent(panel(grounds, script=scripted(planner="Gladly!")))) == goes_out


@pytest.mark.parametrize(("kind", "goes_out"), [("web", True), ("note", False), ("file", False)])
def test_an_answer_from_the_owners_files_keeps_every_later_step_home(kind, goes_out):
    def reader(prompt):
        return {"passage": first_passage(prompt)[0], "answer": "Ely"}

    steps = plan("Which town?", "Who leads #1?", "How old is #2?")
    grounds = findings((source("town", kind, "/town.md"), "It is Ely."))
    table = panel(grounds, script=scripted(planner=steps, reader=reader))
    assert sent(table)[2:] == ["Who leads Ely?", "How old is Ely?"] * goes_out


def test_pages_are_read_apart_from_notes_so_that_their_answer_may_go_out():
    table = panel(script=scripted(planner=plan("Which harbour?", "Who runs #1?")))
    (prompt,) = table.prompts_of("reader")
    assert SECRET not in prompt and FACT.rstrip(".") in sent(table)[-1]


def test_a_step_that_the_owner_adds_to_a_thread_with_notes_stays_home():
    table = panel()
    table.tell(events.StepAdded, question="Is berth 77 tidal?")
    assert not any("77" in query for query in sent(table.prepare()))


@pytest.mark.parametrize(("overview", "goes_out"), [("Folders: health", False), ("", True)])
@pytest.mark.parametrize(
    ("event", "field"), [(events.StepAdded, "question"), (events.RoundRequested, "brief")]
)
def test_what_the_owner_adds_stays_home_even_if_no_note_was_found(event, field, overview, goes_out):
    table = panel(PAGE, hold=True).run()
    table.thread.evidence.overview = overview
    table.tell(event, **{field: "Dr Vance put me on 20 mg."})
    assert any("Vance" in query for query in sent(table.prepare())) == goes_out


def test_a_seat_whose_share_is_all_personal_gets_the_question_and_the_notes_at_once():
    personal = {"question": "What do I pay?", "personal": True}
    steps = plan("What is usual?", personal, concerns="both", wide=True)
    table = panel(script=scripted(planner=steps))
    prompts = map(table.prompt, ("Analyst", "Pragmatist"))
    assert [(SECRET in prompt, "How deep" in prompt) for prompt in prompts] == [(0, 0), (1, 1)]
