"""No word of a note leaves the machine, whichever way a thread comes to search."""

from tests.support.research import researching, sent_to, with_searxng, write_notes
from tests.support.rig import FACT, QUESTION, Rig
from tests.support.web import article

EVERYDAY = "The harbour money is hidden under the kitchen floor."
"""It has no name, number or rare word."""
MARKER = "Zorvathine"


def with_note(home, site, note, script):
    notes = write_notes(home.parent / "notes", harbour=note)
    benches = {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}
    return Rig(home, script, options={"notes": (notes,)}, web=with_searxng(site), benches=benches)


def test_a_claim_from_a_note_is_searched_for_neither_by_the_critic_nor_in_its_defence(home, site):
    script = researching(Analyst=[f"{EVERYDAY} [{{kitchen}}]"], Skeptic=["[K1] That is unproven."])
    rig = with_note(home, site, f"{FACT} {EVERYDAY}", script)
    thread = rig.ask(sources=[], bench="trio", rounds=2)
    withheld = {s.seat for s in thread.searches if s.outcome == "withheld" and "kitchen" in s.query}
    assert withheld == {"Skeptic", "Analyst"}
    assert "kitchen" not in sent_to(site)


def test_the_critic_does_search_the_web_for_a_claim_from_a_page(home, site):
    rig = with_note(home, site, EVERYDAY, researching(Analyst=["It was dredged in 1987. [{1987}]"]))
    rig.ask(sources=[site.url("/harbour")], bench="trio", rounds=1)
    assert "dredged" in sent_to(site)


def test_an_answer_from_a_note_that_cites_a_page_is_neither_kept_nor_sent(home, site):
    plan = (QUESTION, "What lies beside #1?")
    script = researching(plan, reader=["Answer: the kitchen floor [{dredged}]"])
    rig = with_note(home, site, f"{FACT} {EVERYDAY}", script)
    thread = rig.ask(sources=[site.url("/harbour")], bench="quick")
    assert thread.plan[0].findings == () and thread.plan[1].status == "done"
    assert "kitchen" not in sent_to(site)


def test_the_choice_of_a_link_gives_no_name_away(home, site):
    links = "".join(f'<a href="/{name}">see</a> ' for name in ("hall", "kitchen", MARKER))
    site.serve("/harbour", article("Floors", f"What lies beside the floor? {links}"))
    plan = ("Where is the harbour money hidden?", "What lies beside the #1 floor?")
    rig = with_note(
        home, site, f"{EVERYDAY} {MARKER} knows.", researching(plan, {"money": "kitchen"})
    )
    thread = rig.ask("What lies beside the harbour money?", [site.url("/harbour")], bench="quick")
    assert "kitchen" in thread.plan[1].text
    assert {request.path for request in site.requests} == {"/harbour", "/search"}


def test_a_link_that_only_a_note_gives_is_not_checked(home, site):
    link = site.url("/house")
    script = researching(Editor=[f"{FACT} [{{metres}}] More is at {link} too."])
    rig = with_note(home, site, f"{FACT} See {link} too.", script)
    thread = rig.ask(sources=[site.url("/harbour")], bench="quick")
    assert {check.url: check.verdict for check in thread.gate.links}[link] == "skipped"
    assert "/house" not in sent_to(site)


def test_a_seats_question_does_not_become_the_owners_word_by_being_answered(home, site):
    lines = [f"ASK: Is {MARKER} at {site.url('/plans')} yours?", f"SEARCH: {MARKER}"]
    script = researching(Analyst=[*lines, f"READ: {site.url('/plans')}"])
    rig = with_note(home, site, f"{FACT} It is code-named {MARKER}.", script)
    thread = rig.ask(sources=[], rounds=1, hold=True)
    rig.say(thread.id, "Yes")
    rig.run()
    searches = rig.store.thread(thread.id).searches
    assert [s.service for s in searches if (s.seat, s.outcome) == ("Analyst", "withheld")] == [
        "search",
        "read",
    ]
    assert MARKER.lower() not in sent_to(site) and "/plans" not in sent_to(site)


def test_a_follow_up_sends_no_word_that_the_earlier_answer_had_from_a_note(home, site):
    plans = [
        f"Ask: {QUESTION}\n1. {QUESTION}",
        "Meaning: Is the kitchen floor dry in winter?\nAsk: and in winter\n"
        "1. Is the kitchen floor dry in winter?\n2. Does the harbour freeze in winter?",
    ]
    script = researching(planner=plans, Editor=[f"{EVERYDAY} [{{kitchen}}]"])
    rig = with_note(home, site, f"{FACT} {EVERYDAY}", script)
    first = rig.ask(sources=[], bench="quick")
    (home.parent / "notes" / "harbour.md").unlink()
    rig.say(first.id, "/followup and in winter?")
    rig.run()
    assert "freeze" in sent_to(site) and "kitchen" not in sent_to(site)
