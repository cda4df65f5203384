import pytest

from moot.deliberation import events
from moot.deliberation.flow import NO_SOURCES
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.provenance import caveats
from moot.deliberation.step import step
from moot.prompts.task import ABSTAIN
from tests.support.table import FACT, RESEARCHERS, Table, findings, source


@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_each_round_is_every_researcher_and_then_the_critic(rounds):
    table = Table(rounds=rounds).run()
    assert [post.seat for post in table.shown()] == [*RESEARCHERS, "Skeptic"] * rounds + ["Editor"]
    states = [state for state, _ in table.thread.history]
    assert states == ["grounding", "discussing", "concluding", "gating", "ready"]


def test_step_leaves_the_thread_that_it_was_given_unchanged():
    table = Table()
    before = table.thread.model_dump_json()
    draft = table.draft(table.turn("Analyst"))
    step(table.thread, events.Drafted(at=0, key=table.key("Analyst"), draft=draft))
    assert table.thread.model_dump_json() == before


def test_round_one_is_blind_and_round_two_sees_all_of_round_one_and_none_of_itself():
    thread = Table().run().thread
    first = tuple(post.id for post in thread.in_order if post.round == 1)
    assert {post.saw for post in thread.research if post.round == 1} == {()}
    assert {post.saw for post in thread.research if post.round == 2} == {first}
    assert len(thread.conclusion.saw) == 10


def test_posts_are_shown_in_roster_order_whoever_finishes_first():
    table = Table()
    table.write("Explorer")
    table.write("Pragmatist")
    assert table.shown() == []
    table.write("Analyst")
    assert [post.seat for post in table.shown()] == RESEARCHERS[:3]


@pytest.mark.parametrize(
    ("text", "stop_reason", "fault"),
    [
        ("It is deep, says the harbour page at http://harbour.example/depth.", "stop", "cited no"),
        ("It is deep. [S99]", "stop", "cited no passage"),
        ("", "stop", "was empty"),
        (f"{FACT} [S1] And then", "length", "cut off"),
        ("", "reasoning", "only reasoning"),
        (f"{FACT} [S1] " * 12, "stop", "repeated itself"),
        ("Unchanged: the brief does not move my view.", "stop", "cited no passage"),
    ],
)
def test_a_bad_turn_is_reissued_once_with_the_reason_and_then_is_missing(text, stop_reason, fault):
    table = Table(rounds=1)
    table.write("Analyst", text, stop_reason)
    assert fault in table.prompt("Analyst")
    table.write("Analyst", text, stop_reason)
    (missing,) = table.run().thread.missing
    assert fault in missing.words
    assert missing.usage.attempts == 2
    assert table.thread.state == "ready"
    assert "Missing turns: Analyst in round 1." in caveats(table.thread)


def test_saying_that_the_sources_do_not_answer_needs_no_citation():
    table = Table()
    table.write("Analyst", ABSTAIN)
    assert table.thread.posts[0].abstains


def test_with_no_researcher_post_the_thread_fails_and_a_retry_runs_them_again():
    table = Table()
    for seat in RESEARCHERS * 2:
        table.write(seat, "")
    assert table.thread.state == "failed"
    assert "never concludes from nothing" in table.thread.reason
    assert wanted_jobs(table.thread) == []
    table.tell(events.RetryRequested)
    assert table.run().thread.state == "ready"


def test_without_sources_the_rule_is_waived_aloud_and_all_is_hypothesis():
    thread = Table(grounds=findings()).run().thread
    assert NO_SOURCES in thread.notices
    assert {claim.mark for post in thread.posts for claim in post.claims} == {"hypothesis"}
    assert thread.gate.requirements[0].outcome == "not researched"


def test_a_result_that_comes_twice_or_too_late_is_ignored():
    table = Table()
    key, draft = table.key("Analyst"), table.draft(table.turn("Analyst"))
    table.send(events.TurnCrashed, key=key, reason="its process died")
    assert table.send(events.Drafted, key=key, draft=draft) == []
    key = table.key("Analyst")
    table.send(events.Drafted, key=key, draft=draft)
    assert table.send(events.Drafted, key=key, draft=draft) == []
    assert len(table.thread.posts) == 1


def test_a_turn_that_crashes_its_seat_every_time_ends_as_missing():
    table = Table()
    for _ in range(3):
        table.send(events.TurnCrashed, key=table.key("Analyst"), reason="it ran out of memory")
    assert "ran out of memory" in table.thread.missing[0].words
    assert table.run().thread.state == "ready"


def test_a_model_that_cannot_load_fails_the_thread_and_loses_no_turn():
    table = Table(rounds=1)
    table.write("Analyst")
    table.send(events.JobFailed, key=table.key("Pragmatist"), reason="The file is damaged.")
    assert (table.thread.state, table.thread.reason) == ("failed", "The file is damaged.")
    table.tell(events.RetryRequested)
    assert [post.seat for post in table.run().thread.research] == RESEARCHERS


def test_an_editor_that_fails_twice_fails_the_thread():
    table = Table(rounds=1).run_to("Editor")
    table.write("Editor", "Deep enough, I think.")
    table.write("Editor", "Deep enough, I think.")
    assert table.thread.reason.endswith("because it cited no passage.")
    table.tell(events.RetryRequested)
    assert table.run().thread.state == "ready"


def test_a_retried_first_round_turn_is_as_blind_as_the_others_were():
    table = Table(hold=True)
    table.tell(events.CancelRequested, seat="Explorer")
    table.run()
    assert "Explorer in round 1" in table.tell(events.RetryRequested)
    thread = table.run().thread
    assert (thread.state, thread.missing) == ("held", [])
    assert (thread.posts[-1].seat, thread.posts[-1].saw) == ("Explorer", ())


def test_what_a_seat_looks_up_is_hidden_from_the_others_until_it_is_cited_in_a_past_round():
    table = Table()
    table.write("Analyst", "SEARCH: harbour tides")
    found = findings((source("tides", locator="http://tides.example"), "Tides reach 3 metres."))
    table.send(events.LookedUp, key=table.job("lookup").key, findings=(found,))
    assert "Tides reach" in table.prompt("Analyst")
    table.write("Analyst", "Tides reach 3 metres. [S3]")
    assert table.thread.posts[0].usage.attempts == 1
    assert "Tides reach" not in table.prompt("Pragmatist")
    table.write("Pragmatist", "Tides reach 3 metres. [S3]")
    assert table.turn("Pragmatist").refusal == "it cited no passage"
    assert "[S3] tides\nTides reach" in table.run_to("Pragmatist", 2).prompt("Pragmatist")


def test_lookups_are_bounded():
    table = Table(tuning={"lookups": 1})
    table.write("Analyst", "SEARCH: one")
    table.do(table.job("lookup"))
    assert "SEARCH:" not in table.prompt("Analyst")
    table.write("Analyst", "SEARCH: two")
    assert "may not have" in table.turn("Analyst").refusal


def test_the_machine_block_alone_does_not_bring_the_citation_rule_back():
    only_machine = findings((source("machine", "machine", "machine"), "It has 2 cores."))
    table = Table(only_machine, context=True)
    table.write("Analyst", "A mental model is a habit of thought.")
    assert table.thread.posts[0].claims[0].mark == "hypothesis"


def test_abstaining_on_a_side_point_excuses_no_missing_citation():
    table = Table()
    table.write("Analyst", f"It is 90 metres deep. Is it tidal? {ABSTAIN}")
    assert table.turn("Analyst").refusal == "it cited no passage"


def test_after_a_retry_the_critic_waits_for_the_round_that_it_attacks():
    table = Table(rounds=1)
    table.write("Analyst")
    table.tell(events.ConcludeRequested)
    table.run().tell(events.RetryRequested)
    (critic,) = [post for post in table.run().thread.posts if post.role == "critic"]
    assert len(critic.saw) == 4


def test_a_critic_that_only_copies_a_claim_is_asked_once_more():
    table = Table(rounds=1).run_to("Skeptic")

    table.write("Skeptic", f"[K1] {FACT} [S1]")
    assert "only copied" in table.turn("Skeptic").refusal

    table.write("Skeptic", f"[K1] {FACT} [S1]")
    assert table.thread.missing == []
