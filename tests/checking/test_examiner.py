"""The checks of a thread's conclusion, with a scripted judge and a stand-in for the encoder."""

import pytest

from moot.checking.appointment import Scores
from moot.checking.entailment import Judgement
from moot.checking.support import Checker
from moot.tasks.trial import trial
from tests.support.entailment import judge_by_words, sound_judge
from tests.support.rig import FACT, Rig, write_page
from tests.support.scripted import choosing, first_passage, judging, passages, scripted

BILLS = "Electricity cost €700.00 in the first half of 2026, and €661.66 in the second."
BOILER = "The boiler must not be restarted while the red lamp is lit."


@pytest.fixture(autouse=True)
def encoder(monkeypatch):
    return judge_by_words(monkeypatch)


def conclude(home, text, page=FACT, who="model", question="How deep is the harbour?", **replies):
    """In `text`, `S1` stands for the page's handle."""
    write = text if callable(text) else lambda prompt: text.replace("S1", first_passage(prompt)[0])
    rig = Rig(home, scripted(Editor=write, **replies), checker={"judge": who})
    return rig.ask(question, [write_page(home.parent / "pages", page)], bench="quick")


def checks(thread):
    return [(claim.verdict, claim.check and claim.check.by) for claim in thread.conclusion.claims]


@pytest.mark.parametrize(
    ("text", "ruling"),
    [("Your boat will not touch the bottom.", "follows"), (FACT, "unsupported")],
    ids=["which it would doubt", "which it would pass"],
)
def test_the_encoder_never_overrules_the_judge(home, encoder, text, ruling):
    thread = conclude(home, f"{text} [S1]", judge=judging(lambda _: ruling))
    assert (checks(thread), encoder) == ([(ruling, "model")], [])
    assert thread.conclusion.claims[0].text == text


def test_the_encoder_takes_what_the_judge_gave_no_verdict_on(home):
    thread = conclude(home, f"{FACT} [S1] Gulls nest there. [S1]", judge={"verdicts": []})
    assert checks(thread) == [("stated", "encoder"), ("unsupported", "encoder")]


def test_the_encoder_narrows_a_citation_and_gives_none_that_the_author_did_not(home):
    page = f"Gulls nest there. {FACT} It was dredged in 1987."
    thread = conclude(home, f"{FACT} [S1] It was dredged in 1987.", page, "encoder")
    cited, own = thread.conclusion.claims
    assert ([c.quote for c in cited.citations], own.citations) == ([FACT], ())


@pytest.mark.parametrize(
    ("text", "says"),
    [(f"{FACT} [S1, S9]", "S9"), ("It is “very deep indeed”. [S1]", "very deep indeed")],
)
def test_code_doubts_a_handle_or_quoted_words_whatever_the_judge_says(home, text, says):
    thread = conclude(home, text)
    assert checks(thread) == [("unsupported", "code")]
    assert says in thread.conclusion.claims[0].check.reason


@pytest.mark.parametrize(
    ("who", "said", "verdict"),
    [
        ("model", "You paid €1,361.66 for electricity in 2026.", "stated"),
        ("model", "You paid €1,316.66 for electricity in 2026.", "unsupported"),
        ("model", "You paid €1,361.66 in 12 months.", "stated"),
        ("model", "You paid €1,361.66, or €131.47 a month.", "unsupported"),
        ("encoder", "You paid €1,361.66 for electricity in 2026.", "stated"),
        ("encoder", "You paid €1,316.66 for electricity in 2026.", "unsupported"),
        ("encoder", "Sie haben 1.361,66 € bezahlt.", "stated"),
        ("encoder", "You paid €1,362.", "stated"),
        ("encoder", "You paid €661.66 in all.", "unsupported"),
        ("encoder", "You paid a good deal.", None),
    ],
)
def test_a_computed_figure_must_be_the_result_that_it_cites(home, who, said, verdict):
    def write(prompt):
        (handle,) = [h for h, text in passages(prompt).items() if text.startswith("Calculation")]
        return f"{said} [{handle}]"

    def choose(prompt):
        sum_ = {"expression": "€700.00 + €661.66", "passages": [first_passage(prompt)[0]]}
        return choosing([{"action": "calculate", **sum_}])(prompt)

    thread = conclude(home, write, BILLS, who, "What did electricity cost?", chooser=choose)
    (claim,) = thread.conclusion.claims
    mark = "computed" if verdict else "cited"
    assert (claim.mark, claim.text, claim.verdict) == (mark, said, verdict)


def test_a_name_in_code_that_no_source_has_is_named_unless_the_owner_said_it(home):
    page = "PRAGMA foreign_keys switches them off."
    code = "```sql\nPRAGMA foreign_key = OFF;\nPRAGMA foreign_keys;\nDELETE FROM old_rows;\n```"
    thread = conclude(home, f"{page} [S1]\n\n{code}", page, question="How to empty old_rows?")
    assert [block.unsourced for block in thread.conclusion.blocks] == [(), ("foreign_key",)]


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("The boiler can be restarted while the red lamp is lit.", "blocked"),
        ("So leave it alone until the engineer has come on Monday.", "ready"),
    ],
)
def test_the_encoder_blocks_only_a_plain_denial(home, monkeypatch, text, state):
    monkeypatch.setattr(Checker, "_judge", lambda _, __, pairs: [Judgement(0, 1)] * len(pairs))
    thread = conclude(home, f"{text} [S1]", BOILER, "encoder", "May I restart the boiler?")
    assert thread.state == state and thread.conclusion.claims[0].is_doubted
    assert (BOILER in thread.reason) == (state == "blocked")


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ({"choice": "rewrite", "text": BOILER.replace("must not", "can")}, BOILER),
        ({"choice": "withdraw"}, "withdrew all"),
    ],
)
def test_neither_dropping_its_handle_nor_all_its_words_passes_a_denied_text(
    home, monkeypatch, answer, why
):
    monkeypatch.setattr(Checker, "_judge", lambda _, __, pairs: [Judgement(0, 1)] * len(pairs))
    text, reviser = BOILER.replace("must not", "can"), {"id": "K1", "reason": "So.", **answer}
    thread = conclude(home, f"{text} [S1]", BOILER, "encoder", reviser={"answers": [reviser]})
    assert thread.state == "blocked" and why in thread.reason
    assert not thread.conclusion.citations


def trials(rig):
    return sum(trial().cases[0].sentences[0].text in p for p in rig.loader.prompts("judge"))


@pytest.mark.parametrize(
    ("judge", "who"), [(sound_judge(), "model"), (judging(lambda _: "stated"), "encoder")]
)
def test_the_trial_decides_who_judges_and_is_taken_once(home, judge, who):
    rig = Rig(home, scripted(judge=judge), checker={})
    threads = [rig.ask(bench="quick") for _ in range(2)]
    score = Scores(rig.panel.places, rig.panel.settings.checker).of(threads[0].bench.critic.model)
    assert (trials(rig), score.has_passed) == (1, who == "model")
    for thread in threads:
        assert thread.judge.who == thread.conclusion.claims[0].check.by == who
        assert any(str(score) in notice for notice in thread.notices)


@pytest.mark.parametrize("who", ["model", "encoder"])
def test_the_setting_spares_the_trial(home, who):
    rig = Rig(home, checker={"judge": who})
    assert (rig.ask(bench="quick").judge.who, trials(rig)) == (who, 0)


def test_a_trial_without_verdicts_seats_the_encoder_and_is_taken_again(home):
    rig = Rig(home, scripted(judge="Nonsense."), checker={})
    assert rig.ask(bench="quick").judge.who == "encoder"
    taken = trials(rig)
    rig.ask(bench="quick")
    assert trials(rig) == 2 * taken > 0


def test_a_score_holds_for_one_model_and_one_encoder_and_a_damaged_file_is_forgotten(home):
    rig = Rig(home, checker={})
    places, settings = rig.panel.places, rig.panel.settings.checker
    first, second = map(
        rig.panel.roster.model, ("http://127.0.0.1:29001#a", "http://127.0.0.1:29001#b")
    )
    scores = Scores(places, settings)
    score = scores.record(first, trial().holds, Checker(settings, 1))
    assert score.model == score.total > score.encoder
    assert (scores.of(first), scores.of(second)) == (score, None)
    assert Scores(places, settings.but(judge="model")).of(first) == score
    assert Scores(places, settings.but(languages=())).of(first) is None
    scores.file.write_text("{")
    assert scores.of(first) is None


def test_a_seat_may_quote_a_seat_but_the_editor_only_a_source(home):
    def quoting(prompt):
        return f"{FACT[:-1]}, and one “finds that worth knowing”. [{first_passage(prompt)[0]}]"

    rig = Rig(home, scripted(Analyst=quoting, Editor=quoting), checker={"judge": "model"})
    posts = [post for post in rig.ask().in_order if post.seat in ("Analyst", "Editor")]
    assert [post.claims[0].is_doubted for post in posts] == [True, False, True]


@pytest.mark.parametrize(
    ("judge", "state"),
    [
        ({"verdicts": []}, "blocked"),
        ("Gladly!", "blocked"),
        (judging(lambda _: "unsupported"), "ready"),
    ],
)
def test_the_encoder_looks_at_an_uncited_sentence_only_if_the_judge_did_not(
    home, monkeypatch, judge, state
):
    monkeypatch.setattr(Checker, "_judge", lambda _, __, pairs: [Judgement(0, 1)] * len(pairs))
    text = f"Call an engineer. [S1] {BOILER.replace('must not', 'can')}"
    thread = conclude(home, text, BOILER, question="May I restart the boiler?", judge=judge)
    is_told = any("in place of Editor" in notice for notice in thread.notices)
    assert (thread.state, is_told) == (state, state == "blocked")
