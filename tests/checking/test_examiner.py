"""Sources that disagree, with a stand-in for the entailment model."""

import re
from types import SimpleNamespace

import pytest

from moot.checking.examiner import Examiner
from moot.checking.support import Checker
from moot.client.result import thread_result
from tests.support.research import researching
from tests.support.rig import FACT, Rig, write_page


@pytest.fixture
def rig(home, monkeypatch):
    def judge(self, model, pairs):
        figures = [[re.findall(r"\d+", sentence) for sentence in pair] for pair in pairs]
        return [SimpleNamespace(contradiction=float(a != b)) for a, b in figures]

    monkeypatch.setattr(Checker, "_judge", judge)
    monkeypatch.setattr(Examiner, "support", lambda self, thread, post: post.sentences)
    return Rig(home, checker={})


def dated(folder, text, date):
    return write_page(folder, f"---\ndate: {date}\n---\n{text} Gulls nest there.", f"{date}.md")


def test_sources_that_disagree_are_both_reported_with_quotation_and_date(rig, tmp_path):
    rival = FACT.replace("14", "11")
    pages = [dated(tmp_path, FACT, "2019-03-04"), dated(tmp_path, rival, "2024-05-06")]
    thread = rig.ask(sources=pages, bench="quick")
    (dispute,) = thread.disputes
    assert {dispute.first.quote, dispute.second.quote} == {FACT, rival}
    conclusion = thread_result(rig.panel.places, thread).conclusion.text
    for told in (conclusion, rig.loader.prompts("Editor")[0]):
        line = told.partition("The sources disagree")[2].partition("\n")[0]
        assert all(part in line for part in (FACT, rival, "2019-03-04", "2024-05-06"))


@pytest.mark.parametrize(
    "other",
    [
        "---\n---\nAt Port Alder the harbour is 14 metres deep.",
        f"---\nmoot_thread: abc\ndate: 2026-05-01\n---\n{FACT.replace('14', '11')}",
    ],
    ids=["another wording", "earlier panel output"],
)
def test_what_is_no_dispute(rig, tmp_path, other):
    pages = [write_page(tmp_path, FACT), write_page(tmp_path, other, "other.md")]
    thread = rig.ask(sources=pages, bench="quick")
    assert (len(thread.core), thread.disputes) == (2, [])


def test_two_answers_that_conflict_are_a_dispute_though_their_quotations_are_unlike(home, rig):
    rival = "Soundings by the north quay gave 11 metres."
    other = f"# How deep the harbour at Port Alder is\n\n{rival}"
    pages = [write_page(home, FACT), write_page(home, other, "other.md")]
    answers = f"Answer: {FACT} [{{14 metres}}]\nThe harbour is 11 metres deep. [{{Soundings}}]"
    rig = Rig(home, researching(reader=[answers]), checker={})
    (dispute,) = rig.ask(sources=pages, bench="quick").disputes
    assert {dispute.first.quote, dispute.second.quote} == {FACT, rival}
