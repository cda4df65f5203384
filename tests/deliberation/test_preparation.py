"""Seats that know different things, and what the critic's doubts set off."""

from moot.deliberation import events
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.preparation import share_of
from moot.prompts.task import NO_OBJECTION
from tests.support.table import FACT, RESEARCHERS, Table, findings, library, scripted, source

TOPICS = ["depth", "tides", "ferries", "cranes", "pilots"]
PLAN = "\n".join(f"{n}. What of the harbour's {topic}?" for n, topic in enumerate(TOPICS, 1))
NOTHING_NEW = "Round 2 brought no new passage and no dispute."


def targets(table, seat):
    return [lookup.target for lookup in table.turn(seat).preparation]


def test_the_plan_is_dealt_out_with_no_step_left_over_or_given_twice():
    thread = Table(script=scripted(planner=PLAN)).thread
    shares = [[step.id for step in share_of(thread, seat)] for seat in thread.bench.researchers]
    assert shares == [["Q1", "Q5"], ["Q2"], ["Q3"], ["Q4"]]


def test_seats_dig_one_at_a_time_and_each_keeps_its_find_to_itself_in_round_one():
    table = Table(None).run_to_job("lookup")
    for seat in RESEARCHERS:
        (job,) = [job for job in wanted_jobs(table.thread) if job.kind == "lookup"]
        found = findings((source(seat, locator=f"http://{seat}.example"), f"{seat} dug this up."))
        table.send(events.LookedUp, key=job.key, findings=(found,))

    for seat in RESEARCHERS:
        prompt = table.prompt(seat)
        assert FACT in prompt
        assert [other for other in RESEARCHERS if f"{other} dug this" in prompt] == [seat]


def test_a_lookup_that_fails_lets_the_turn_go_on():
    table = Table(None, rounds=1).run_to_job("lookup")
    table.send(events.JobFailed, key=table.job("lookup").key, reason="The web is down.")
    assert "Analyst's search: The web is down." in table.thread.notices
    assert len(table.run().thread.research) == 4


def test_a_retried_turn_gets_the_lookups_that_it_missed():
    table = Table(None, script=scripted(planner=PLAN), hold=True).run_to_job("lookup")
    table.tell(events.CancelRequested, seat="Explorer")
    table.run().tell(events.SeatsAsked, seats=("Analyst",), question="Why?")
    table.tell(events.CancelRequested, seat="Analyst")

    table.tell(events.RetryRequested)

    assert targets(table, "Explorer") == ["What of the harbour's ferries?"]
    assert targets(table, "Analyst") == ["Why?"]


def test_the_critic_searches_against_guesses_before_cited_claims():
    table = Table(script=scripted(**dict.fromkeys(RESEARCHERS, f"{FACT} [S1]")))
    table.write("Explorer", f"{FACT} [S1] Whales visit weekly.")
    assert targets(table.run_to("Skeptic"), "Skeptic") == ["Whales visit weekly.", FACT]


def test_what_the_critic_attacks_by_id_is_what_its_author_searches_for_next():
    table = Table(search=library(whales="No whale has been seen since 1950."))
    table.write("Explorer", f"{FACT} [S1] Big mammals visit weekly.")
    guess = table.thread.posts[0].claims[1]

    table.run_to("Skeptic").write("Skeptic", f"[{guess.id}] Nobody counted whales. [K99] Nor that.")

    assert [(c.id, c.seat) for c in table.thread.posts[-1].challenges] == [(guess.id, "Explorer")]
    assert {seat: targets(table, seat) for seat in RESEARCHERS if targets(table, seat)} == {
        "Explorer": ["Big mammals visit weekly. Nobody counted whales."]
    }
    assert "since 1950" in table.prepare().prompt("Explorer")


def test_a_round_that_brings_nothing_says_so():
    assert NOTHING_NEW in Table(script=scripted(Skeptic=NO_OBJECTION)).run().thread.notices


def test_a_dispute_or_a_new_passage_is_something():
    assert NOTHING_NEW not in Table().run().thread.notices

    table = Table(script=scripted(Skeptic=NO_OBJECTION), search=library(tides="Tides are high."))
    table.run_to("Analyst", 2).write("Analyst", "SEARCH: tides")
    assert NOTHING_NEW not in table.run().thread.notices


def test_an_extra_round_searches_for_its_brief_before_anyone_speaks():
    table = Table(search=library(tides="Tides reach 3 metres."), hold=True, rounds=1).run()
    table.tell(events.RoundRequested, brief="Mind the tides.")
    assert [job.kind for job in wanted_jobs(table.thread)] == ["search"]
    table.prepare()
    assert all("Tides reach" in table.prompt(seat) for seat in RESEARCHERS)
