"""What the checker shows, with a stand-in for its model."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moot.checking.parts import parts_of
from moot.checking.pieces import Text
from moot.checking.support import Checker
from moot.config.checker import CheckerSettings
from moot.config.notes import NotesSettings
from tests.support.entailment import judge_by_words

FILLER = "".join(f"Visitors to hall {n} will find the usual displays.\n" for n in range(100, 200))
BORN, DYES = "Venn was born in Graz.", "She patented four dyes in Leeds."


@pytest.fixture
def calls(monkeypatch):
    return judge_by_words(monkeypatch)


@pytest.fixture
def checker(calls):
    return Checker(CheckerSettings(), 1, NotesSettings(embedding_model=""))


@pytest.mark.parametrize("between", ["It rained.\n", FILLER], ids=["passage", "page"])
def test_the_quotation_is_the_fewest_sentences_that_carry_the_claim(checker, between):
    source = f"Graz is old. {BORN}\n{between}{DYES} Leeds is wet."
    one = checker.check("Graz is where Venn was born.", source)
    both = checker.check("Born in Graz, Venn patented four dyes.", source)
    assert (one.supported, one.quote, one.quotes) == (True, BORN, (BORN,))
    assert (both.supported, both.quotes) == (True, (BORN, DYES))
    assert both.quote in source


def test_it_is_picked_across_sources_and_one_that_adds_nothing_is_left_out(checker):
    texts = [Text("Graz is old."), Text(DYES), Text(f"It rained. {BORN}")]
    finding = checker.examine("Born in Graz, Venn patented four dyes.", texts)
    assert [(s.text, s.start) for s in finding.stretches] == [(1, 0), (2, 11)]


def test_the_verdict_is_on_the_quotation_and_its_title_alone(checker, calls):
    checker.examine("Venn patented dyes.", [Text(f"It rained. {DYES} It snowed.", "Venn")])
    assert [premise for _, premise, _ in calls] == [f"Venn\n{DYES}"]


def test_the_part_that_lacks_support_is_named(checker):
    claim = "Venn was born in Graz, and she later owned several racehorses."
    support = checker.check(claim, f"{BORN} {DYES}")
    assert not support.supported
    assert support.reason.startswith("“she later owned several racehorses” lacks support")


def test_a_claim_too_long_for_the_model_is_checked_in_parts(checker):
    lines = [f"Visitors to hall {n} will find the usual displays." for n in range(100, 122)]
    assert checker.check(" ".join(lines), FILLER).supported
    assert "racehorses" in checker.check(f"{' '.join(lines)} It has racehorses.", FILLER).reason


def test_code_and_brackets_are_never_cut():
    claim = (
        "Run `a, b and then c d e f` (as one, two, three and four do), and then stop the server."
    )
    assert parts_of(claim, "en") == [
        claim[: claim.index(", and then stop")],
        "then stop the server.",
    ]


def test_a_row_and_a_command_are_read_as_prose_and_quoted_as_they_stand(checker, calls):
    row = "Line: Harbour | Fare: 6 euros | Stops: 4"
    source = f"Line: Hill | Fare: 2 euros | Stops: 9\n{row}\n\n```sh\nmoot backup ~/b\n```"
    assert checker.check("The Harbour fare is 6 euros.", source).quotes == (row,)
    assert checker.check("Run `moot backup ~/b`.", source).quotes == ("moot backup ~/b",)
    assert all("|" not in premise and "```" not in premise for _, premise, _ in calls)


@pytest.mark.parametrize(
    ("command", "invented"), [("moot backup --all ~/b", "--all"), ("restic backup ~/b", "restic")]
)
def test_an_invented_program_or_option_is_flagged(checker, command, invented):
    support = checker.check(f"Run `{command}`.", "```sh\nmoot backup ~/b\n```")
    assert not support.supported and support.reason == f"the passage does not mention {invented}"


def test_a_page_without_sentence_breaks_still_gives_a_short_quotation(checker):
    page = "the filler " * 2000 + "the kestrel hovers " + "the filler " * 2000
    quote = checker.check("A kestrel hovers.", page).quote
    assert "kestrel" in quote and quote in page and len(quote) <= 500


def test_each_language_goes_to_a_model_that_knows_it(checker, calls):
    german = "Die Brücke wurde von der Stadt gebaut und später wieder verkauft."
    checker.check("The bridge was built.", "The bridge was built by the town.")
    checker.check("Die Brücke wurde von der Stadt gebaut.", german)
    checker.check("The town built the bridge and sold it.", german)
    first, *others = (model for model, *_ in calls)
    assert (first, set(others)) == (CheckerSettings().model, {CheckerSettings().multilingual_model})


PIECES = ["1", "2024", ",", ".", "-", " ", "\n", "not", "May", "ſix", "İ", "m", "KB", "٣", "页"]
PIECES += ["0", "%", "{", "$", " °C", " years", " | ", ": ", "`", "```", "9" * 400]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)


@settings(deadline=None, suppress_health_check=list(HealthCheck))
@given(claim=TEXTS, source=TEXTS)
def test_any_text_gives_quotations_from_the_source_and_a_reason_or_none(checker, claim, source):
    support = checker.check(claim, source)
    assert all(quote in source for quote in (support.quote, *support.quotes))
    assert support.supported != bool(support.reason)
