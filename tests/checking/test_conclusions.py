"""The check of a conclusion, with a stand-in for the entailment model."""

import pytest

from moot.checking.entailment import Judgement
from moot.checking.support import Checker
from moot.render.references import place_in_source
from tests.support.rig import FACT, Rig, write_page
from tests.support.table import scripted

DREDGED = "The harbour was dredged in 1987."
MANUAL = """<h1>pack</h1><h2>Options</h2><dl><dt>-u</dt><dt>--untracked</dt>
<dd>New files are packed as well.</dd></dl>"""


def believe(monkeypatch, entailment):
    def judge(self, model, pairs):
        return [Judgement(entailment=entailment, contradiction=0) for _ in pairs]

    monkeypatch.setattr(Checker, "_judge", judge)


def ask(home, page, question="How deep is the harbour?", bench="quick", **replies):
    rig = Rig(home, scripted(**replies), checker={})
    name = rig.open(question, [page], bench=bench, rounds=1)
    rig.run()
    return rig, rig.store.thread(name)


@pytest.mark.parametrize(
    ("sentence", "entailment", "quotes"),
    [
        (DREDGED, 0.97, ["It was dredged in 1987."]),
        (DREDGED, 0.8, []),
        ("The harbour was dredged in 1990.", 0.97, []),
        ("The harbour was probably dredged in 1987.", 0.97, []),
        ("Large tankers would run aground.", 0.97, []),
    ],
)
def test_what_the_editor_left_uncited_is_cited_only_if_a_passage_surely_supports_it(
    home, tmp_path, monkeypatch, sentence, entailment, quotes
):
    believe(monkeypatch, entailment)
    _, thread = ask(home, write_page(tmp_path), Editor=f"{FACT} [S1] {sentence}")
    last = thread.conclusion.claims[-1]
    assert [citation.quote for citation in last.citations] == quotes
    assert (last.mark == "cited", last.support is not None) == (bool(quotes), bool(quotes))


def test_a_researchers_uncited_sentence_stays_its_own_view(home, tmp_path, monkeypatch):
    believe(monkeypatch, 0.97)
    _, thread = ask(home, write_page(tmp_path), bench=None, Analyst=f"{FACT} [S1] {DREDGED}")
    (post,) = [post for post in thread.research if post.seat == "Analyst"]
    assert [claim.mark for claim in post.claims] == ["cited", "inference"]


def test_what_holds_only_with_an_option_is_flagged_and_mended_to_name_it(
    home, tmp_path, monkeypatch
):
    believe(monkeypatch, 0.97)
    mended = "With the option `-u`, new files are packed."
    rig, thread = ask(
        home,
        write_page(tmp_path, MANUAL, "pack.html"),
        "Are new files packed?",
        reader="Answer: New files are packed as well. [S1]",
        Editor="Yes, new files are packed. [S1]",
        mender=f"Fact: {mended}",
    )

    (claim,) = thread.conclusion.claims
    assert claim.first_support.reason == "the passage says this only of the option -u"
    assert (claim.text, claim.support.supported) == (mended, True)
    assert place_in_source(thread, claim.citations[-1]) == "§ Options, under “-u, --untracked”"
    assert "Only with the option `-u`: “New files" in rig.loader.prompts("Editor")[0]
    assert "Reply “Fact: With the option `-u`,”" in rig.loader.prompts("mender")[0]


@pytest.mark.parametrize(
    ("mended", "is_taken"),
    [("It was not dug out in 1990.", False), ("It was dredged in 1987, not in 1990.", True)],
)
def test_a_mended_sentence_must_do_more_than_deny_the_first(
    home, tmp_path, monkeypatch, mended, is_taken
):
    believe(monkeypatch, 0.97)
    first = "It was dredged in 1990."
    _, thread = ask(home, write_page(tmp_path), Editor=f"{first} [S1]", mender=f"Fact: {mended}")
    assert thread.posts[0].claims[0].text == (mended if is_taken else first)
