import pytest

from moot.deliberation import effects, events
from moot.deliberation.closing import Lesson
from moot.deliberation.jobs import wanted_jobs
from moot.tasks.drafting import UNCHANGED
from tests.support.scripted import scripted
from tests.support.table import FACT, RESEARCHERS, Table, findings, source

DAY = 86400


def held():
    table = Table(hold=True, rounds=1).run()
    table.send(events.Delivered, receipt=table.said()[-1].receipt)
    return table


def test_the_hold_clock_starts_only_when_the_announcement_is_delivered():
    table = Table(hold=True, rounds=1).run()
    assert (table.thread.state, wanted_jobs(table.thread)) == ("held", [])
    assert table.said()[-1].mention
    table.send(events.Delivered, at=5000, receipt=table.said()[-1].receipt)
    table.send(events.Delivered, at=9000, receipt=table.said()[-1].receipt)
    assert table.job("timer").due == 5000 + 2 * DAY - 6 * 3600


def test_two_quiet_days_release_the_hold_with_a_reminder_before_and_a_notice_after():
    table = held()
    start = table.now
    table.do(table.job("timer"))
    assert (table.thread.state, table.said()[-1].heading) == ("held", "Still holding")
    table.do(table.job("timer"))
    assert table.now - start == pytest.approx(2 * DAY, abs=5)
    assert "released after 2 days" in table.said()[-1].text
    assert table.run().thread.state == "ready"


def test_any_message_from_the_owner_restarts_the_hold_clock():
    table = held()
    table.do(table.job("timer"))
    table.send(events.OwnerEvent)
    assert table.job("timer").due == table.now + 2 * DAY - 6 * 3600


@pytest.mark.parametrize("jump", [30 * DAY, -900])
def test_a_clock_jump_is_announced_and_neither_shortens_nor_lengthens_the_hold(jump):
    table = held()
    left = table.job("timer").due - table.now
    table.now += jump
    table.send(events.ClockJumped, seconds=jump)
    assert table.job("timer").due - table.now == pytest.approx(left, abs=2)
    assert "clock jumped" in table.said()[-1].text


def test_a_remark_counts_the_seats_whose_turn_has_not_begun():
    table = Table(rounds=1)
    table.write("Analyst")
    table.send(events.TurnStarted, key=table.key("Pragmatist"))
    turns = len(table.thread.turns)
    assert "3 seats (Explorer, Investigator, Skeptic)" in table.tell(
        events.Remarked, text="Low tide."
    )
    assert "<owner>\nLow tide.\n</owner>" in table.prompt("Explorer")
    assert len(table.thread.turns) == turns


def test_a_remark_in_a_hold_is_kept_for_the_editor():
    table = held()
    assert "Kept for the editor" in table.tell(events.Remarked, text="Be brief.")
    table.tell(events.ConcludeRequested)
    assert "Be brief." in table.run_to("Editor").prompt("Editor")


def test_a_remark_on_a_concluded_thread_changes_nothing():
    table = Table().run()
    assert "changes nothing" in table.tell(events.Remarked, text="Thanks!")
    assert table.thread.discussion.remarks == ()


def asking(question="Which harbour?", **brief):
    table = Table(tuning={"actions": 3}, **brief)
    table.write("Analyst", {"actions": [{"action": "ask", "question": question}]})
    return table


def test_a_seat_that_asks_waits_without_a_model_while_the_others_go_on():
    table = asking(hold=True)
    assert table.shown()[0].kind == "question"
    table.run()
    assert [job.kind for job in wanted_jobs(table.thread)] == ["timer"]
    assert len(table.thread.research) == 3
    assert "It answers Analyst" in table.tell(events.Remarked, text="Port Alder.")
    assert "The owner answered: Port Alder." in table.prompt("Analyst")
    table.write("Analyst", {"actions": [{"action": "ask", "question": "And which quay?"}]})
    assert table.turn("Analyst").status == "queued" and "one question" in table.prompt("Analyst")


def test_an_unanswered_seat_goes_on_with_a_stated_assumption():
    table = asking(hold=True)
    table.do(table.job("timer"))
    assert "what you assume" in table.prompt("Analyst")


def test_where_no_owner_can_answer_the_seat_assumes_at_once():
    table = asking(hold=False)
    assert table.turn("Analyst").status == "queued"
    assert "what you assume" in table.prompt("Analyst")


def test_direct_answers_need_no_citation_and_reach_the_editor():
    table = held()
    table.tell(events.SeatsAsked, seats=("Skeptic", "Analyst"), question="Why?")
    table.tell(events.ConcludeRequested)
    table.write("Skeptic", "Because of silt.")
    table.write("Analyst", "Because of ships.")
    prompt = table.run_to("Editor").prompt("Editor")
    assert "Because of silt." in prompt and "Because of ships." in prompt


def test_direct_questions_leave_round_one_independent():
    table = Table()
    table.write("Explorer")
    table.tell(events.SeatsAsked, seats=("Analyst", "Explorer"), question="Why?")
    assert "Explorer finds" not in table.prompt("Analyst", "answer")
    assert "Explorer finds" in table.prompt("Explorer", "answer")
    table.write("Analyst", "Because of ships.", task="answer")
    assert "Because of ships" not in table.prompt("Pragmatist")
    assert "Because of ships" in table.run_to("Pragmatist", 2).prompt("Pragmatist")


def test_an_extra_round_gives_all_five_seats_the_brief_and_allows_one_line():
    table = held()
    table.tell(events.RoundRequested, brief="Consider\nthe tides.")
    for seat in [*RESEARCHERS, "Skeptic"]:
        assert "Consider\nthe tides." in table.prepare().prompt(seat)
        table.write(seat, UNCHANGED if seat in RESEARCHERS else {"objections": []})
    assert (table.run().thread.state, table.thread.missing) == ("held", [])


def test_extra_rounds_queue_mid_round_and_are_not_capped():
    table = Table(rounds=3)
    assert table.tell(events.RoundRequested, brief="a") == "Queued as round 4."
    table.tell(events.RoundRequested, brief="b")
    assert table.run().thread.discussion.round == 5


def test_an_extra_round_reopens_an_unfiled_conclusion():
    table = Table(rounds=1).run()
    first = table.thread.closing.conclusion_id
    assert "open again" in table.tell(events.RoundRequested, brief="Tides?")
    assert (table.thread.conclusion, table.thread.gate) == (None, None)
    assert table.run().thread.closing.conclusion_id not in (None, first)


def test_concluding_early_drops_the_unspoken_turns_and_lists_them():
    table = Table()
    assert "nothing to conclude from" in table.tell(events.ConcludeRequested)
    for seat in RESEARCHERS[:3]:
        table.write(seat)
    reply = table.tell(events.ConcludeRequested)
    assert "Investigator in round 1, Skeptic in round 1, all of round 2" in reply
    assert len(table.run().thread.conclusion.saw) == 3


def test_the_machine_block_is_switched_for_later_turns():
    table = Table(script=scripted(**dict.fromkeys(RESEARCHERS, f"{FACT} [S1]")))
    assert "2 cores" not in table.prompt("Analyst")
    table.tell(events.ContextSwitched, on=True)
    assert "2 cores" in table.prompt("Analyst")
    table.run_to("Analyst", 2).tell(events.ContextSwitched, on=False)
    assert "2 cores" not in table.prompt("Analyst")
    table.write("Analyst")
    table.tell(events.ContextSwitched, on=True)
    table.tell(events.SeatsAsked, seats=("Analyst",), question="Why?")
    assert "2 cores" in table.prompt("Analyst")


def test_a_switch_made_during_grounding_outranks_the_check():
    table = Table(grounds=None)
    table.tell(events.ContextSwitched, on=True)
    assert table.run().thread.context


def test_cancelling_stops_every_job():
    table = Table()
    stopped = [e for e in table.send(events.CancelRequested) if isinstance(e, effects.Stop)]
    assert (table.thread.state, len(stopped)) == ("cancelled", 4)
    assert "changes nothing" in table.tell(events.RoundRequested, brief="More.")


def concluded_with_a_leap():
    table = Table(findings((source(), FACT), (source("quay"), "The quay is lit.")), rounds=1)
    table.write("Explorer", f"{FACT} [S1] Tankers can berth at night. [S2]")
    table.run_to("Editor").write("Editor", f"{FACT} [S1] Big ships dock after dark. [S2]")
    table.run().send(events.ClaimsRequested)
    return table


def test_a_reworded_claim_that_is_rejected_is_its_seats_lesson_until_that_is_reversed():
    table = concluded_with_a_leap()
    caused = table.send(events.Decided, verdicts=((2, False),), reason="No lights.")
    (lesson,) = [effect.lesson for effect in caused if isinstance(effect, effects.Learn)]
    assert (lesson.seat, lesson.reason) == ("Explorer", "No lights.")
    assert effects.Unlearn(lesson_id=lesson.id) in table.send(events.Decided, verdicts=((2, True),))


def test_an_unknown_claim_number_records_none_of_the_verdicts():
    table = concluded_with_a_leap()
    assert "no claim C7" in table.tell(events.Decided, verdicts=((1, True), (7, False)))
    assert table.thread.review.verdicts == ()


def test_numbers_are_stable_until_rebuilt_and_verdicts_follow_identical_text_only():
    table = concluded_with_a_leap()
    table.tell(events.Decided, verdicts=((1, True), (2, False)))
    table.tell(events.RoundRequested, brief="Again.")
    table.run_to("Editor").write("Editor", f"Tankers berth by day. {FACT} [S1]")
    table.run().send(events.ClaimsRequested)
    assert table.thread.numbered_claims[0].text == FACT
    table.send(events.ClaimsRequested, rebuild=True)
    verdicts = [table.thread.verdict_on(claim) for claim in table.thread.numbered_claims]
    assert [verdict and verdict.accepted for verdict in verdicts] == [None, True]


def test_only_relevant_lessons_from_other_threads_enter_a_prompt_within_a_cap():
    def lesson(claim, thread="older", question="Is the harbour deep?"):
        return Lesson(
            id=claim, seat="Analyst", claim=claim, reason="", thread=thread, question=question
        )

    lessons = [lesson("Bread rises.", question="Yeast?"), lesson("Own claim.", thread="abc123")]
    lessons += [lesson(f"Silt claim {n}.") for n in range(5)]
    table = Table()
    table.lessons = lessons
    prompt = table.prompt("Analyst")
    assert prompt.count("Silt claim") == 3
    assert "Bread" not in prompt and "Own claim" not in prompt


def test_the_editor_hears_each_brief_and_each_answer_with_its_question():
    table = asking("Is it for a tanker?", hold=True, rounds=1)
    table.tell(events.SeatsAsked, seats=("Analyst",), question="Yes")
    table.run().tell(events.RoundRequested, brief="Consider zebras.")
    table.run().tell(events.ConcludeRequested)
    prompt = table.run_to("Editor").prompt("Editor")
    assert "Yes (in answer to “Is it for a tanker?”)" in prompt and "Consider zebras." in prompt
