"""Who judges, and what a verdict makes of a sentence."""

import pytest

from moot.deliberation import events
from moot.deliberation.jobs import wanted_jobs
from moot.tasks.trial import trial
from tests.support.scripted import judging, passages, scripted, to_judge
from tests.support.table import FACT, Table, findings, source

DREDGED, GULLS, TIDES = "It was dredged in 1987.", "Gulls nest there.", "Tides reach 3 metres."
PAGES = findings((source(), f"{FACT} {DREDGED} {GULLS}"), (source("tides"), TIDES))
BY_A_MODEL = {"solo": True, "judge": "model"}


def concluding(text, judge=None, grounds=PAGES):
    script = scripted(Editor=text, **({"judge": judge} if judge else {}))
    return Table(grounds, BY_A_MODEL, script=script)


def judged(text, *ruling):
    (claim,) = concluding(text, judging(lambda _: ruling)).run().thread.conclusion.claims
    return claim


def quotes(citations):
    return [citation.quote for citation in citations]


@pytest.mark.parametrize(
    ("verdict", "mark", "is_flagged"),
    [
        ("stated", "cited", False),
        ("follows", "applied", False),
        ("unsupported", "cited", True),
        ("contradicted", "cited", True),
    ],
)
def test_a_verdict_marks_a_sentence_and_leaves_it_its_words_and_source(verdict, mark, is_flagged):
    claim = judged("Your ship fits. [S1]", verdict, ["S1.1"])
    assert (claim.text, quotes(claim.citations)) == ("Your ship fits.", [FACT])
    assert (claim.mark, claim.flagged) == (mark, is_flagged)
    assert (claim.verdict, claim.check.by, claim.check.reason) == (
        verdict,
        "model",
        f"It is {verdict}.",
    )


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["S1.3", "S1.1", "S2.1"], [FACT, GULLS, TIDES]),
        (["S1.1", "S1.2"], [f"{FACT} {DREDGED}", TIDES]),
        (["S1.9", "S7.1", "none"], [f"{FACT} {DREDGED} {GULLS}", TIDES]),
    ],
)
def test_the_deciding_lines_become_the_quotations(lines, expected):
    claim = judged("It is deep and tidal. [S1, S2]", "stated", lines)
    assert quotes(claim.citations) == expected
    first = claim.citations[0]
    assert PAGES.excerpts[0].text[first.start : first.end] == first.quote


def test_support_that_lies_in_another_passage_moves_no_citation():
    table = concluding(f"{TIDES} [S1] {TIDES} [S2]", judging(lambda _: ("stated", ["S2.1"])))
    wrong, right = table.run().thread.conclusion.claims
    assert (wrong.handles, wrong.verdict, right.verdict) == (["S1"], "unsupported", "stated")


@pytest.mark.parametrize("verdict", ["stated", "follows", "unsupported", "contradicted"])
def test_no_verdict_gives_an_uncited_sentence_a_source(verdict):
    claim = judged("I recommend this harbour.", verdict, ["S1.1"])
    assert (claim.mark, claim.citations) == ("inference", ())
    assert claim.flagged == (verdict == "contradicted")
    assert quotes(claim.check.against if claim.check else ()) == [FACT] * claim.flagged


def test_a_result_is_quoted_whole_and_its_sentence_stays_computed():
    result = "Calculation: 3 * 14\nResult: 42"
    grounds = findings((source("sum", "computed", "calculation"), result))
    table = concluding("You pay 42. [S1]", judging(lambda _: ("follows", ["S1.2"])), grounds)
    (claim,) = table.run().thread.conclusion.claims
    assert (claim.mark, quotes(claim.citations)) == ("computed", [result])


def test_the_judge_sees_the_question_the_remarks_and_only_the_cited_passages():
    table = concluding(f"{TIDES} [S2]", grounds=PAGES)
    table.tell(events.Remarked, text="My draught is 9 metres.")
    (prompt,) = table.run().prompts_of("judge")
    assert "How deep is the harbour?" in prompt and "My draught is 9 metres." in prompt
    assert passages(prompt) == {"S2": f"S2.1 {TIDES}"}


def test_short_paragraphs_share_a_request_and_none_is_split():
    text = "\n\n".join(f"{FACT} [S1] " * count for count in (4, 5, 3, 11))
    prompts = concluding(text).run().prompts_of("judge")
    assert [len(to_judge(prompt)) for prompt in prompts] == [9, 3, 11]


def test_the_critic_judges_a_seats_cited_claims_before_the_post_is_shown():
    table = Table(tuning={"judge": "model"})
    table.take(table.reply(table.turn("Analyst")))
    table.do(table.job("appoint"))
    assert table.shown() == []
    table.write("Skeptic", task="judge")
    assert [claim.verdict for claim in table.shown()[0].claims] == ["stated", None]


@pytest.mark.parametrize(("cases", "who"), [(2, "model"), (1, "encoder")])
def test_posts_wait_for_the_trial_and_then_its_winner_judges(cases, who):
    table = Table(tuning={"solo": True}).run_to_job("appoint")
    table.send(events.Appointed, key=table.job("appoint").key, who="on trial", cases=cases)
    assert [job.kind for job in wanted_jobs(table.thread)] == ["turn"] * cases

    thread = table.run_to_job("appoint").thread
    tried = [sentence.id for case in trial().cases[:cases] for sentence in case.sentences]
    assert thread.judge.answers == dict.fromkeys(tried, True)
    table.send(events.Appointed, key=table.job("appoint").key, who=who, notice="It scored 3.")

    thread = table.run().thread
    assert bool(thread.conclusion.claims[0].check) == (who == "model")
    assert "It scored 3." in thread.notices


def test_a_case_of_the_trial_that_gets_no_readable_reply_is_left_unanswered():
    table = Table(tuning={"solo": True}, script=scripted(judge="Hm.")).run_to_job("appoint")
    table.send(events.Appointed, key=table.job("appoint").key, who="on trial", cases=1)
    assert table.run_to_job("appoint").thread.judge.answers == {}


def test_a_late_answer_that_cannot_be_checked_costs_the_draft_and_the_judge_nothing():
    table = concluding(f"{FACT} [S1]").run()
    table.tell(events.SeatsAsked, seats=("Editor",), question="Why?")
    table.run_to_job("review").send(events.JobFailed, key=table.job("review").key, reason="Gone.")
    thread = table.thread
    assert (thread.state, thread.judge.who, table.shown()[-1].asked) == ("ready", "model", "Why?")
    assert any("could not be checked" in notice for notice in thread.notices)


def test_the_judge_sees_the_heading_that_says_what_a_sentence_is_about():
    text = f"{FACT} [S1]\n\n## In spring\n\nThey reach 3 metres. [S2]\n\nNever:\n- Sail. [S2]"
    table = concluding(text).run()
    (prompt,) = table.prompts_of("judge")
    assert f"{FACT} [S1]\nUnder the heading “In spring”:\nK2: They reach" in prompt
    assert "“In spring > Never:”:\nK3: Sail." in prompt


def test_the_judge_and_the_comparer_see_the_brief_of_an_extra_round():
    table = Table(tuning={"judge": "model"}, hold=True, rounds=1).run()
    table.tell(events.RoundRequested, brief="My draught is 9 metres.")
    table.run().tell(events.ConcludeRequested)
    assert all("9 metres" in table.run().prompts_of(who)[-1] for who in ("judge", "comparer"))
