"""What moot puts in a very small model's mouth."""

import pytest

from moot.deliberation import events
from moot.deliberation.jobs import job_for, wanted_jobs
from moot.evidence.records import Support
from moot.prompts.briefing import assign
from tests.support.table import FACT, GROUNDS, Table

WRONG = "The harbour is 41 metres deep."
DOUBTED = Support(supported=False, score=0, quote=FACT, reason="the passage says 14")
GUIDED = {"guided": True}


def moves(table, seat):
    return assign(table.thread, table.turn(seat)).moves


def write_flagged(table, seat):
    turn = table.turn(seat)
    draft = table.draft(turn, f"{WRONG} [S1]")
    table.send(events.Drafted, key=job_for(table.thread, turn).key, draft=draft)
    sentences = tuple(sentence.but(support=DOUBTED) for sentence in draft.prose.sentences)
    table.send(events.Reviewed, key=table.job("review").key, sentences=sentences, links=())


def follow(table, seat):
    """Write what a model would that always takes the first choice."""
    table.write(
        seat,
        "\n\n".join(move.lead + move.choices[0] for move in moves(table, seat) if move.choices),
    )


def test_a_guided_critic_goes_for_guesses_and_their_authors_must_reply():
    table = Table(tuning=GUIDED)
    table.write("Analyst", "The harbour is 14 metres deep. [S1] Whales visit weekly.")
    guess = table.thread.posts[0].claims[1]
    assert any(f"[{guess.id}]" in move.lead for move in moves(table.run_to("Skeptic"), "Skeptic"))
    table.write("Skeptic", f"[{guess.id}] Nothing says so.")
    assert "my claim “Whales visit weekly.”" in moves(table, "Analyst")[0].lead


def test_what_a_seat_says_to_an_attack_is_its_own_words():
    table = Table(tuning=GUIDED)
    write_flagged(table, "Analyst")
    follow(table.run_to("Skeptic"), "Skeptic")
    report, reply, *_ = moves(table, "Analyst")
    assert (reply.lead, reply.choices) == ("", ()) and reply.tokens

    table.write("Analyst", f"{report.lead} No, it is 14 metres. [S1]")

    said = [(sentence.text, sentence.mark) for sentence in table.thread.posts[-1].sentences]
    assert said == [(report.lead, "remark"), ("No, it is 14 metres.", "cited")]


@pytest.mark.parametrize("flagged", [False, True])
def test_a_claim_that_the_model_does_not_write_is_a_passages_or_a_seats_own(flagged):
    """All that moot forces is written here, and nothing for the model."""
    table, forced = Table(tuning=GUIDED), []
    if flagged:
        write_flagged(table, "Analyst")
    while jobs := wanted_jobs(table.thread):
        turn = next((t for t in table.thread.turns if t.id == jobs[0].subject), None)
        if jobs[0].kind == "turn" and turn.purpose != "grade":
            fixed = [move for move in assign(table.thread, turn).moves if not move.tokens]
            text = "\n\n".join(m.lead + choice for m in fixed for choice in m.choices or [""])
            forced += table.draft(turn, text).prose.claims
        table.do(jobs[0])
    assert {(claim.text, claim.mark) for claim in forced} <= {
        (FACT, "cited"),
        ("It was dredged in 1987.", "cited"),
    }
    assert forced


def test_a_flagged_claim_is_answered_with_the_passages_own_words():
    table = Table(tuning=GUIDED)
    write_flagged(table, "Analyst")
    attack = moves(table.run_to("Skeptic"), "Skeptic")[0]
    assert f"[{table.thread.posts[0].claims[0].id}]" in attack.lead
    assert (attack.choices, attack.tokens) == ((f" {FACT} [S1]",), 0)


def test_the_editor_picks_among_the_answers_that_held():
    table = Table(tuning=GUIDED, rounds=1)
    write_flagged(table, "Analyst")
    table.write("Pragmatist", "Perhaps the harbour is bottomless. Its depth is 14 metres. [S1]")
    (move,) = moves(table.run_to("Editor"), "Editor")
    cited = f'[S1 "{FACT}"]'
    assert (move.choices, move.tokens) == (
        (f" Its depth is 14 metres. {cited}", f" {FACT} {cited}"),
        0,
    )
    follow(table, "Editor")
    assert table.run().thread.gate.requirements[0].outcome == "answered"


def test_an_editor_whose_own_answer_was_flagged_falls_back_on_a_quotation():
    table = Table(tuning=GUIDED, rounds=1)
    for seat in table.thread.bench.researchers:
        write_flagged(table, seat.name)
    assert moves(table.run_to("Editor"), "Editor")[0].tokens
    write_flagged(table, "Editor")
    follow(table.run_to("Editor"), "Editor")
    assert [claim.text for claim in table.thread.conclusion.claims] == [FACT]


def test_seats_that_cannot_back_an_answer_say_so_and_do_not_fail_the_thread():
    table = Table(tuning=GUIDED, rounds=1)
    for seat in table.thread.bench.researchers:
        table.write(seat.name, "Nobody has ever touched the bottom.")
        follow(table, seat.name)
    assert [post.abstains for post in table.thread.research] == [True] * 4
    (move,) = moves(table.run_to("Editor"), "Editor")
    assert not move.choices, "what a seat quoted as background is no answer to pick"
    table.write("Editor", "Nobody has ever touched the bottom.")
    follow(table, "Editor")
    assert table.run().thread.gate.requirements[0].outcome == "inconclusive"


def test_where_no_passage_answers_the_conclusion_says_so_before_it_quotes():
    unlikely = GROUNDS.but(excerpts=GROUNDS.excerpts[:1])
    question = "Who dredged the harbour in 1987?"
    table = Table(GROUNDS, GUIDED, question, search=lambda _: unlikely, rounds=1)
    follow(table.run_to("Editor"), "Editor")
    remark, quotation = table.thread.conclusion.sentences
    assert remark.mark == "remark" and remark.text.startswith("No passage clearly answers “Who")
    assert (quotation.mark, quotation.text) == ("cited", "It was dredged in 1987.")
    assert table.run().thread.gate.requirements[0].outcome == "inconclusive"
