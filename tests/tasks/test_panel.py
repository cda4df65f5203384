"""What each seat of a panel is asked, and what becomes of its reply."""

import re

import pytest

from moot.deliberation import effects, events
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.provenance import caveats, disagreements, disputes
from moot.render.announce import show
from moot.tasks.drafting import UNCHANGED
from tests.support.scripted import judging, last_message, passages, plan, scripted, seat_of, speaker
from tests.support.table import FACT, RESEARCHERS, Table, findings, library, source

TOPICS = ["depth", "tides", "ferries", "cranes", "pilots"]
PAGES = library(**{topic: f"All about {topic}." for topic in TOPICS})
WHALES, SHALLOW = "Whales visit weekly.", "The harbour is 9 metres deep."


def topics_shown(table, seat):
    return [
        topic for topic in TOPICS if f"All about {topic}." in passages(table.prompt(seat)).values()
    ]


def objecting(claim, text, **more):
    return {"objections": [{"claim": claim, "objection": text, **more}]}


def with_a_guess(**more):
    """Explorer's claims are K1 and K2."""
    table = Table(**more)
    table.run_to("Explorer").write("Explorer", f"{FACT} [S1] {WHALES}")
    return table.run_to("Skeptic")


@pytest.mark.parametrize(
    ("count", "is_wide", "shares"),
    [
        (5, True, [["depth", "pilots"], ["tides"], ["ferries"], ["cranes"]]),
        (2, True, [["depth"], ["tides"]] * 2),
        (5, False, [TOPICS] * 4),
    ],
)
def test_only_a_wide_question_is_split_and_no_step_is_left_over(count, is_wide, shares):
    steps = plan(*(f"What of the {topic}?" for topic in TOPICS[:count]), wide=is_wide)
    table = Table(findings(), script=scripted(planner=steps), search=PAGES)
    assert [topics_shown(table, seat) for seat in RESEARCHERS] == shares


def test_a_chain_of_steps_goes_to_one_seat_whole():
    steps = plan(
        "What depth?", "What tides at #1?", "What cranes at #2?", "What pilots?", wide=True
    )
    table = Table(findings(), script=scripted(planner=steps), search=PAGES)
    assert topics_shown(table, "Analyst") == ["depth", "tides", "cranes"]


def test_in_round_one_no_researcher_sees_a_word_of_another():
    table = Table(tuning={"actions": 2}).run_to("Skeptic")
    for prompt in filter(seat_of, table.prompts):
        assert [seat for seat in RESEARCHERS if seat in prompt] == [seat_of(prompt)]


def test_an_objection_names_its_claim_and_only_its_author_must_answer():
    table = with_a_guess()
    table.write("Skeptic", objecting("K2", "The page tells only of depth. [S1]"))

    post = table.thread.posts[-1]
    assert [(claim.id, claim.seat) for claim in post.challenges] == [("K2", "Explorer")]
    assert WHALES in post.sentences[0].text and post.claims[0].handles == ["S1"]
    goals = {seat: table.prompt(seat).rpartition("</post>")[2] for seat in RESEARCHERS}
    assert [seat for seat, goal in goals.items() if WHALES in goal] == ["Explorer"]


@pytest.mark.parametrize(("sought", "said"), [("a census", "a census"), ("", "no quotation")])
def test_an_objection_without_a_quotation_says_what_was_looked_for(sought, said):
    table = with_a_guess()
    table.write("Skeptic", objecting("K2", "Nobody counted.", sought=sought))
    assert said in table.thread.posts[-1].sentences[-1].text


def test_the_critic_cannot_object_to_a_claim_that_nobody_made():
    table = with_a_guess()
    table.write("Skeptic", objecting("K99", "Nor that."))
    assert [post.seat for post in table.thread.missing] == ["Skeptic"]


def test_an_unchallenged_seat_costs_one_request_and_a_challenged_one_may_look_things_up():
    table = Table(tuning={"actions": 2}).run_to("Analyst", 2)
    table.script, before = scripted(Pragmatist=UNCHANGED), len(table.prompts)
    table.run_to("Skeptic", 2)
    assert list(map(speaker, table.prompts[before:])) == ["chooser", *RESEARCHERS]
    assert table.thread.research[5].claims == []


def test_a_seat_whose_claim_a_source_contradicts_must_answer_for_it():
    judge = judging(lambda text: "contradicted" if SHALLOW in text else "stated")
    script = scripted(Explorer=f"{SHALLOW} [S1]", judge=judge, Skeptic={"objections": []})
    table = Table(tuning={"judge": "model"}, script=script).run_to("Explorer", 2)
    assert SHALLOW in table.prompt("Explorer").rpartition("</post>")[2]
    assert "(contradicted: " in table.prompt("Analyst")


def test_an_extra_round_searches_for_its_brief_before_anyone_speaks():
    table = Table(search=PAGES, hold=True, rounds=1).run()
    table.tell(events.RoundRequested, brief="Mind the tides.")
    assert [job.kind for job in wanted_jobs(table.thread)] == ["act"]
    assert all("tides" in topics_shown(table.prepare(), seat) for seat in RESEARCHERS)


def test_at_the_hold_the_owner_hears_where_the_panel_agrees_and_where_it_does_not():
    clashes = [{"first": "K1", "second": other} for other in ("K3", "K2")]
    comparer = {"agreed": "It is a harbour.", "clashes": clashes, "would_help": "Your draught."}
    script = scripted(Pragmatist=f"{SHALLOW} [S1]", comparer=comparer)
    table = Table(script=script, hold=True, rounds=1).run()

    comparison = table.thread.discussion.comparison
    assert (comparison.agreed, comparison.would_help) == ("It is a harbour.", "Your draught.")
    (line,) = disagreements(table.thread)
    assert all(part in line for part in ("Analyst", "Pragmatist", FACT, SHALLOW))
    assert table.effects.index(effects.Show(what="comparison")) < table.effects.index(
        table.said()[-1]
    )
    table.tell(events.ConcludeRequested)
    assert line in last_message(table.run_to("Editor").prompt("Editor"))
    assert len(table.prompts_of("comparer")) == 1


def test_a_comparison_that_a_further_round_overtakes_is_made_anew():
    table = Table(rounds=1).run_to_turn("compare")
    table.tell(events.StepAdded, question="And the tides?")
    table.send(events.TurnStarted, key=table.key("Skeptic"))
    table.tell(events.RoundRequested, brief="Again.")
    table.take(table.reply(table.turn("Skeptic")))
    assert "round 2" in table.run().prompts_of("comparer")[-1]


def test_a_comparison_waits_for_a_turn_that_is_redone():
    table = Table(rounds=1)
    table.tell(events.CancelRequested, seat="Explorer")
    table.run_to_turn("compare").tell(events.RetryRequested)
    assert ["Explorer finds" in prompt for prompt in table.run().prompts_of("comparer")] == [True]


LEASE, AMENDED = "The notice period is three months.", "The notice period is now two months."


def with_an_amendment(solo, judge="model", **difference):
    grounds = findings(
        (source("Lease", "note", "/lease.md", date="2024-01-05"), f"It is a flat. {LEASE}"),
        (source("Amendment", "note", "/amendment.md", date="2026-03-01"), AMENDED),
    )
    sides = {"first": "S1", "first_words": LEASE, "second": "S2", "second_words": "two months"}
    differences = [{"about": "the notice", **sides, **difference}]
    comparer = {"agreed": "", "clashes": [], "differences": differences}
    script = scripted(comparer=comparer, Explorer=f"{AMENDED} [S2]")
    return Table(grounds, {"solo": solo, "judge": judge}, script=script, rounds=1).run()


@pytest.mark.parametrize("solo", [False, True])
def test_sources_that_differ_are_quoted_with_their_dates_and_which_is_later(solo):
    table = with_an_amendment(solo)
    (line,) = disputes(table.thread)
    assert (
        f"“{LEASE}” (Lease, 2024-01-05)" in line and "“two months” (Amendment, 2026-03-01)" in line
    )
    assert line.endswith("second is the later.") and line in caveats(table.thread)
    assert solo or line in table.prompts_of("Editor")[0]


@pytest.mark.parametrize("change", [{"second": "S1"}, {"second": "S9"}, {"judge": "encoder"}])
def test_a_dispute_needs_two_sources_and_a_model_that_earned_the_judges_seat(change):
    assert disputes(with_an_amendment(False, **change).thread) == []


def test_a_researcher_gets_only_the_quotation_from_a_passage_that_a_fellow_found():
    pages = library(depth=f"{FACT} Gulls nest there.", tides="Tides reach 3 metres.")
    steps = plan("What of the depth?", "What of the tides?", wide=True)
    script = scripted(planner=steps, judge=judging(lambda _: ("stated", ["S1.1"])))
    table = Table(findings(), {"judge": "model"}, script=script, search=pages).run()
    assert passages(table.prompts_of("Pragmatist")[-1])["S1"] == f"{FACT} …"
    assert all("Gulls" in table.prompts_of(seat)[-1] for seat in ("Analyst", "Skeptic", "Editor"))


def test_the_critics_passages_are_compared_first_and_any_cited_one_may_be_named():
    long = (source("Lease", "note", "/lease.md"), LEASE.ljust(250, "."))
    others = [(source(f"p{n}"), f"Fact {n}.".ljust(250, ".")) for n in range(3)]
    grounds = findings(*others, long, (source("Amendment", "note", "/amendment.md"), AMENDED))
    sides = {"first": "S3", "first_words": "", "second": "S5", "second_words": AMENDED}
    script = scripted(
        Analyst="It is deep. [S1, S2, S3] It is three months. [S4]",
        Skeptic=objecting("K2", "It was amended. [S5]"),
        comparer={"agreed": "", "clashes": [], "differences": [{"about": "it", **sides}]},
    )
    table = Table(grounds, {"judge": "model", "evidence_characters": 1200}, script=script, rounds=1)
    assert list(passages(table.run().prompts_of("comparer")[0])) == ["S4", "S5", "S1"]
    assert AMENDED in disputes(table.thread)[0]


def test_an_objection_that_came_too_late_for_an_answer_is_told_at_the_hold_and_the_end():
    table = with_a_guess(hold=True)
    table.write("Skeptic", objecting("K2", "Nobody counted them."))
    table.run_to("Skeptic", 2).write("Skeptic", objecting("K1", "It has silted up."))
    at_the_hold = show(table.run().thread, effects.Show(what="comparison")).text
    table.tell(events.ConcludeRequested)
    for said in (at_the_hold, " ".join(caveats(table.run().thread))):
        assert "Explorer has not answered: It has silted up." in said and "counted" not in said


def test_a_brief_does_not_excuse_a_seat_from_answering_an_objection():
    table = with_a_guess(hold=True, rounds=1)
    table.write("Skeptic", objecting("K2", "Nobody counted them."))
    table.run().tell(events.RoundRequested, brief="Mind the tides.")
    asked = [last_message(table.prepare().prompt(seat)) for seat in ("Explorer", "Analyst")]
    assert [("concede" in text, UNCHANGED in text) for text in asked] == [(1, 0), (0, 1)]


def test_a_guess_reaches_the_editor_as_one():
    table = Table(script=scripted(Explorer=f"{FACT} [S1] {WHALES} [hypothesis]")).run()
    assert f"{WHALES} [hypothesis]" in table.prompts_of("Editor")[0]


def test_an_objection_that_stands_as_a_disagreement_is_not_told_twice():
    def comparer(prompt):
        (objection,) = re.findall(r"\((K\d+)\) Nobody counted", prompt)
        return {"agreed": "", "clashes": [{"first": objection, "second": "K2"}]}

    table = with_a_guess(rounds=1, script=scripted(comparer=comparer))
    table.write("Skeptic", objecting("K2", "Nobody counted them."))
    assert " ".join(caveats(table.run().thread)).count("Nobody counted") == 1
