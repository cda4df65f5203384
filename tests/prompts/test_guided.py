"""What moot puts in a very small model's mouth."""

from moot.deliberation import events
from moot.deliberation.jobs import job_for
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
    sentences = tuple(sentence.but(support=DOUBTED) for sentence in draft.sentences)
    table.send(events.Reviewed, key=table.job("review").key, sentences=sentences, links=())


def follow(table, seat):
    """Write what a model would that always takes the first choice."""
    table.write(
        seat,
        "\n\n".join(move.lead + move.choices[0] for move in moves(table, seat) if move.choices),
    )


def test_a_guided_critic_goes_for_guesses_and_their_authors_must_reply():
    table = Table(tuning={"guided": True})
    table.write("Explorer", "The harbour is 14 metres deep. [S1] Whales visit weekly.")
    table.run_to("Skeptic")
    leads = [move.lead for move in assign(table.thread, table.turn("Skeptic")).moves]
    assert any("claims “" in lead and "cites no passage" in lead for lead in leads)
    table.write("Skeptic", "Explorer claims “Whales visit weekly.” Nothing says so.")
    reply = assign(table.thread, table.turn("Explorer")).moves[0]
    assert "my claim “Whales visit weekly.”" in reply.lead


def test_a_flagged_claim_is_answered_with_the_passages_own_words():
    table = Table(tuning=GUIDED)
    write_flagged(table, "Analyst")
    attack = moves(table.run_to("Skeptic"), "Skeptic")[0]
    assert WRONG in attack.lead and "the passage says 14" in attack.lead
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
    silent = GROUNDS.but(excerpts=tuple(e.but(bears_on=()) for e in GROUNDS.excerpts))
    table = Table(silent, GUIDED, "Who dredged the harbour in 1987?", rounds=1)
    follow(table.run_to("Editor"), "Editor")
    remark, quotation = table.thread.conclusion.sentences
    assert remark.mark == "remark" and remark.text.startswith("No passage clearly answers “Who")
    assert (quotation.mark, quotation.text) == ("cited", "It was dredged in 1987.")
    assert table.run().thread.gate.requirements[0].outcome == "inconclusive"
