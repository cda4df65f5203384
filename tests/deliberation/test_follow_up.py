import pytest

from moot.deliberation import effects, events
from moot.deliberation.brief import Brief
from moot.deliberation.follow_up import build_on
from moot.errors import UsageError
from tests.support.scripted import plan, scripted
from tests.support.table import FACT, GROUNDS, URL, Table, findings, source

ASKED = Brief(title="", question="and at low tide?", sources=("/tides.md",))
MEANING = "How deep is the harbour at low tide?"
SOLO = {"solo": True}


def earlier(grounds=GROUNDS, **brief):
    return Table(grounds, SOLO, **brief).run()


def following(table, planner):
    parent = build_on(table.thread, ASKED).parent
    return Table(GROUNDS, SOLO, ASKED.question, scripted(planner=planner), parent=parent)


def test_it_inherits_the_sources_the_notes_the_language_and_the_ban_on_the_web():
    table = earlier(sources=(URL,), notes=("/notes",), web=False, language="de")
    brief = build_on(table.thread, ASKED)
    assert (brief.sources, brief.notes) == ((URL, "/tides.md"), ("/notes",))
    assert (brief.web, brief.language, brief.parent.id) == (False, "de", table.thread.id)


def test_only_a_finished_conclusion_can_be_followed_up():
    with pytest.raises(UsageError, match="is gating"):
        build_on(Table(tuning=SOLO).run_to_job("inspect").thread, ASKED)


def test_what_the_owner_rejected_is_passed_on_as_rejected():
    table = earlier()
    table.send(events.ClaimsRequested)
    table.tell(events.Decided, verdicts=((1, False),), reason="It silted up")
    table.send(events.Rejected, reason="Wrong harbour")

    parent = build_on(table.thread, ASKED).parent

    assert FACT not in parent.conclusion and parent.rejected[0] == f"{FACT} (It silted up)"
    assert "Wrong harbour" in parent.rejected[1]


def test_a_thread_that_read_notes_makes_all_its_descendants_private():
    assert not build_on(earlier().thread, ASKED).parent.is_private
    child = following(
        earlier(findings((source("own", "note", "/own.md"), FACT))), plan(MEANING)
    ).run()
    assert child.thread.plan.concerns == "owner"
    assert build_on(child.thread, ASKED).parent.is_private


def test_it_is_searched_for_and_answered_as_what_it_means():
    table = following(earlier(), plan(MEANING, title="Low tide"))
    assert set(table.queries) == {MEANING}
    assert table.thread.plan.requirements == (MEANING,)
    prompt = table.run_to("Editor").prompt("Editor")
    assert MEANING in prompt and "Editor finds that worth knowing." in prompt

    table.run().send(events.ClaimsRequested)
    caused = table.send(events.Decided, verdicts=((1, False),))
    assert [e.lesson.question for e in caused if isinstance(e, effects.Learn)] == [MEANING]


def test_without_a_plan_it_is_searched_for_together_with_the_earlier_question():
    query = following(earlier(), "Gladly!").queries[-1]
    assert ASKED.question in query and "How deep is the harbour?" in query


def test_code_is_passed_on_in_its_place():
    script = scripted(Editor=f"{FACT} [S1]\n\n```sh\nsound --depth\n```\n\nThat is all.")
    table = following(earlier(script=script), plan(MEANING))
    assert "```\nsound --depth\n```" in table.prompts_of("planner")[0]
