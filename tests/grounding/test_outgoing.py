"""Nothing private leaves the machine, whichever way a thread comes to use the web."""

import pytest

from tests.support.research import act, researching, search_web, sent_to, with_searxng, write_notes
from tests.support.rig import FACT, QUESTION, Rig, write_page
from tests.support.scripted import plan
from tests.support.web import article

EVERYDAY = "The harbour money is hidden under the kitchen floor."
"""It has no name, number or rare word."""
MARKER = "Zorvathine"
HEALTH = "I have breast cancer. I told my employer in May."
OPEN_THE_NOTES = act("write")


def with_note(home, site, note, script, **web):
    notes = write_notes(home.parent / "notes", harbour=note)
    benches = {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}
    web |= with_searxng(site)
    return Rig(home, script, options={"notes": (notes,)}, web=web, benches=benches)


def withheld(thread):
    return [(s.seat, s.query) for s in thread.evidence.searches if s.outcome == "withheld"]


def test_a_seat_searches_the_web_until_it_has_seen_a_note(home, site):
    lines = [
        search_web("sick leave rights"),
        OPEN_THE_NOTES,
        search_web("breast cancer told employer"),
    ]
    rig = with_note(home, site, HEALTH, researching(Editor=lines))
    thread = rig.ask(
        "What are the rights of an employer and of those with cancer?", [], bench="quick"
    )
    assert [HEALTH in prompt for prompt in rig.loader.prompts("chooser")] == [
        False,
        False,
        True,
        True,
    ]
    assert "sick leave rights" in sent_to(site) and "breast" not in sent_to(site)
    assert withheld(thread) == [("Editor", "breast cancer told employer")]
    assert any("breast cancer told employer" in entry.body for entry in rig.feed())


def test_trusting_queries_lets_that_seat_search_on(home, site):
    script = researching(Editor=[search_web("breast cancer told employer")])
    rig = with_note(home, site, HEALTH, script, trust_queries=True)
    thread = rig.ask(
        "What are the rights of an employer and of those with cancer?", [], bench="quick"
    )
    assert HEALTH in rig.loader.prompts("chooser")[0]
    assert "breast cancer told employer" in sent_to(site) and withheld(thread) == []


@pytest.mark.parametrize(
    ("answer", "is_sent"), [("/allow", True), ("/refuse", False), ("Yes", False)]
)
def test_the_owner_can_allow_that_very_query(home, site, answer, is_sent):
    lines = [OPEN_THE_NOTES, search_web("kitchen floor"), search_web("hidden money")]
    rig = with_note(home, site, f"{FACT} {EVERYDAY}", researching(Editor=lines))
    thread = rig.ask(sources=[], bench="quick", hold=True)
    assert "kitchen" not in sent_to(site)
    rig.say(thread.id, answer)
    rig.run()
    assert ("kitchen floor" in sent_to(site), "hidden" in sent_to(site)) == (is_sent, False)


@pytest.mark.parametrize("planner", ["says so", "fails"])
def test_a_personal_question_stays_home_with_the_doctors_name(home, site, planner):
    question = "What did Dr Okonjo tell me about my biopsy?"
    reply = plan(question, concerns="owner") if planner == "says so" else "No idea."
    lines = [search_web("Dr Okonjo biopsy"), f"See {site.url('/okonjo')} for more. [{{cancer}}]"]
    script = researching(planner=[reply, reply], Editor=lines)
    rig = with_note(home, site, f"Dr Okonjo took a biopsy. {HEALTH}", script)
    thread = rig.ask(question, [], bench="quick")
    assert (thread.state, site.requests) == ("ready", [])
    assert withheld(thread) == [(None, question), ("Editor", "Dr Okonjo biopsy")]


def test_of_a_mixed_question_only_the_steps_about_the_world_go_out(home, site):
    steps = ({"question": "What did Dr Okonjo prescribe?", "personal": True}, "What is tamoxifen?")
    rig = with_note(home, site, HEALTH, researching(plan(*steps, concerns="both")))
    rig.ask("Dr Okonjo put me on tamoxifen. What is it?", [], bench="quick")
    assert "tamoxifen" in sent_to(site) and "okonjo" not in sent_to(site)


def test_a_claim_from_a_note_is_searched_for_neither_by_the_critic_nor_in_its_defence(home, site):
    lines = [f"{EVERYDAY} [{{kitchen}}]", search_web("kitchen floor")]
    script = researching(Analyst=lines, Skeptic=[search_web("money in kitchen")])
    thread = with_note(home, site, f"{FACT} {EVERYDAY}", script).ask(sources=[], bench="trio")
    assert withheld(thread) == [("Skeptic", "money in kitchen"), ("Analyst", "kitchen floor")]
    assert "kitchen" not in sent_to(site)


def test_where_nothing_is_private_every_seat_uses_the_web_in_every_round(home, site):
    script = researching(
        Analyst=["It was dredged in 1987. [{1987}]", search_web("defence")],
        Skeptic=[search_web("attack")],
        Editor=[search_web("last look")],
    )
    Rig(home, script, web=with_searxng(site)).ask(sources=[site.url("/harbour")])
    assert all(query in sent_to(site) for query in ("defence", "attack", "last look"))


def test_an_answer_that_cites_a_page_was_read_without_the_notes_in_view(home, site):
    script = researching((QUESTION, "What lies beside #1?"), {"deep": "north quay"})
    rig = with_note(home, site, f"{FACT} {EVERYDAY}", script)
    rig.ask(sources=[site.url("/harbour")], bench="quick")
    assert ["kitchen" in prompt for prompt in rig.loader.prompts("reader")] == [False]
    assert "beside north quay" in sent_to(site)


def test_the_choice_of_a_link_gives_no_name_away(home, site):
    links = "".join(f'<a href="/{name}">see</a> ' for name in ("hall", "kitchen", MARKER))
    site.serve("/harbour", article("Floors", f"What lies beside the floor? {links}"))
    steps = ("Where is the harbour money hidden?", "What lies beside the #1 floor?")
    script = researching(steps, {"money": "kitchen"})
    rig = with_note(home, site, f"{EVERYDAY} {MARKER} knows.", script)
    thread_id = rig.open("Where is the money?", [site.url("/harbour")], bench="quick")
    rig.run(lambda: any("kitchen" in step.text for step in rig.store.thread(thread_id).steps))
    site.requests.clear()
    rig.run(lambda: rig.store.thread(thread_id).state != "grounding")
    assert site.requests == []


def test_a_link_that_only_a_note_gives_is_not_checked(home, site):
    link = site.url("/house")
    script = researching(Editor=[f"{FACT} [{{dredged}}] More is at {link} too."])
    rig = with_note(home, site, f"{FACT} See {link} too.", script)
    thread = rig.ask(sources=[site.url("/harbour")], bench="quick")
    assert {check.url: check.verdict for check in thread.gate.links}[link] == "skipped"
    assert "/house" not in sent_to(site)


def test_a_seats_question_does_not_become_the_owners_word_by_being_answered(home, site):
    question = act("ask", question=f"Is {MARKER} at {site.url('/plans')} yours?")
    after = [search_web(MARKER), act("open", source=site.url("/plans"))]
    script = researching(Analyst=[OPEN_THE_NOTES, question, after])
    rig = with_note(home, site, f"{FACT} It is code-named {MARKER}.", script)
    thread = rig.ask(sources=[], rounds=1, hold=True)
    rig.say(thread.id, "Yes")
    rig.run()
    queries = [MARKER, site.url("/plans")]
    assert withheld(rig.store.thread(thread.id)) == [("Analyst", query) for query in queries]
    assert MARKER.lower() not in sent_to(site) and "/plans" not in sent_to(site)


def test_a_lesson_is_as_private_as_the_note_that_it_quotes(home, tmp_path, site):
    lines = []
    rig = Rig(home, researching(Analyst=lines), web=with_searxng(site))
    first = rig.ask(sources=[write_page(tmp_path, f"The harbour is {MARKER} deep.")], rounds=1)
    rig.say(first.id, "/claims")
    rig.say(first.id, "/decide C1=n")
    lines += [OPEN_THE_NOTES, search_web(MARKER)]
    assert withheld(rig.ask(sources=[site.url("/harbour")], rounds=1)) == [("Analyst", MARKER)]
    assert MARKER in rig.loader.prompts("Analyst")[-1] and MARKER.lower() not in sent_to(site)


def test_a_follow_up_sends_nothing_of_an_earlier_answer_that_came_from_a_note(home, site):
    plans = [plan(QUESTION), plan("Is the kitchen floor dry in winter?")]
    script = researching(planner=plans, Editor=[f"{EVERYDAY} [{{kitchen}}]", search_web("kitchen")])
    rig = with_note(home, site, f"{FACT} {EVERYDAY}", script)
    first = rig.ask(sources=[], bench="quick")
    (home.parent / "notes" / "harbour.md").unlink()
    follow_up = rig.say(first.id, "/followup and in winter?").split()[1]
    rig.run()
    assert ("Editor", "kitchen") in withheld(rig.store.thread(follow_up))
    assert "kitchen" not in sent_to(site)
