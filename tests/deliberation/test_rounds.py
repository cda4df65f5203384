import pytest

from moot.deliberation import events
from moot.deliberation.flow import NO_SOURCES
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.provenance import caveats
from moot.deliberation.step import step
from moot.tasks.drafting import ABSTAIN, UNCHANGED
from tests.support.scripted import scripted
from tests.support.table import FACT, RESEARCHERS, Table, findings, library, source


@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_each_round_is_every_researcher_and_then_the_critic(rounds):
    table = Table(rounds=rounds).run()
    assert [post.seat for post in table.shown()] == [*RESEARCHERS, "Skeptic"] * rounds + ["Editor"]
    states = [state for state, _ in table.thread.history]
    assert states == ["grounding", "discussing", "concluding", "gating", "ready"]


def test_step_leaves_the_thread_that_it_was_given_unchanged():
    table = Table()
    before = table.thread.model_dump_json()
    step(table.thread, table.reply(table.turn("Analyst")))
    step(table.thread, events.RoundRequested(at=0, brief="Again."))
    assert table.thread.model_dump_json() == before


def test_round_one_is_blind_and_round_two_sees_all_of_round_one_and_none_of_itself():
    thread = Table().run().thread
    first = [post for post in thread.in_order if post.round == 1]
    assert {post.saw for post in thread.research if post.round == 1} == {()}
    for post in thread.research[4:]:
        assert post.saw == tuple(other.id for other in first if other.seat != post.seat)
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
        (f"{FACT} [S1] " * 12, "loop", "repeated itself"),
        (UNCHANGED, "stop", "cited no passage"),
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
    thread = Table(grounds=findings(), search=library()).run().thread
    assert NO_SOURCES in thread.notices
    assert {claim.mark for post in thread.posts for claim in post.claims} == {"hypothesis"}
    assert thread.gate.requirements[0].outcome == "inconclusive"


def test_a_result_that_comes_twice_or_too_late_is_ignored():
    table = Table()
    late = table.reply(table.turn("Analyst"))
    table.send(events.TurnCrashed, key=late.key, reason="its process died")
    assert table.take(late) == []
    table.take(draft := table.reply(table.turn("Analyst")))
    assert table.take(draft) == []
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
    table.write("Editor", "")
    table.write("Editor", "")
    assert table.thread.reason.endswith("because it was empty.")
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


def test_a_retried_later_turn_sees_only_earlier_rounds_and_its_seat_forgets_no_post():
    table = Table(hold=True, rounds=3).run_to("Explorer", 2)
    table.tell(events.CancelRequested, seat="Explorer")
    table.run_to("Explorer", 3).write("Explorer", f"{FACT} [S1] Seals bask there.")
    table.run().tell(events.RetryRequested)

    thread = table.run().thread
    assert {thread.post(seen).round for seen in thread.posts[-1].saw} == {1}
    table.tell(events.RoundRequested, brief="Again.")
    assert table.prepare().prompt("Explorer").count("Seals bask there.") == 1


def test_a_refused_draft_is_kept_for_the_owner_and_out_of_the_second_attempt():
    table = Table()
    table.write("Analyst", "Bottomless, surely.")
    assert "Bottomless" not in table.prompt("Analyst")
    table.write("Analyst")
    assert table.thread.posts[0].discarded == ("Bottomless, surely.",)


def test_a_round_with_nothing_new_spares_the_critic():
    table = Table().run_to("Analyst", 2)
    table.script = scripted(**dict.fromkeys(RESEARCHERS, UNCHANGED))
    thread = table.run().thread
    assert (thread.state, thread.missing, len(table.prompts_of("Skeptic"))) == ("ready", [], 1)


@pytest.mark.parametrize("text", ["I concede, and withdraw it.", "Unverändert."])
def test_a_later_post_that_cites_nothing_is_kept_as_the_seats_own(text):
    table = Table().run_to("Analyst", 2)
    table.write("Analyst", text)
    (claim,) = table.thread.posts[-1].claims
    assert (claim.text, claim.mark, table.run().thread.missing) == (text, "inference", [])


def test_a_seat_may_say_in_its_own_way_that_the_sources_do_not_answer():
    table = Table()
    table.write("Analyst", f"{ABSTAIN[:-1]} question, so I would guess 9 metres.")
    table.write("Explorer", f"{ABSTAIN[:-1]} in feet, but it is 14 metres. [S1]")
    said = [(post.abstains, post.claims[0].mark) for post in table.thread.posts]
    assert said == [(True, "inference"), (False, "cited")]
