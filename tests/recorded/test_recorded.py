"""What the owner gets from real models' replies."""

import pytest

from tests.recorded.threads import THREADS, Tape, file_of, play


@pytest.fixture
def played(home):
    def thread_of(name):
        tape = Tape(file_of(name))
        _, thread = play(name, home, tape)
        advice = f"Record it anew, as {THREADS[name].written_by}: see tests/recorded/threads.py."
        assert not tape.unanswered, f"A request has no reply. {advice}"
        assert tape.used.keys() == tape.replies.keys(), f"A reply was not used. {advice}"
        assert thread.gate.passed
        assert {requirement.outcome for requirement in thread.gate.requirements} == {"answered"}
        return thread

    return thread_of


def saying(thread, words):
    return next(claim for claim in thread.conclusion.claims if words in claim.statement)


def titles(thread, claim):
    return {thread.source(citation.source).title for citation in claim.citations}


def test_twelve_bills_are_totalled_by_moot_and_no_month_disputes_another(played):
    thread = played("electricity")
    total = saying(thread, "1,361.66")
    assert total.mark == "computed" and not total.is_doubted
    assert "February" in saying(thread, "172.66").statement
    assert not thread.discussion.comparison.disputes


def test_a_quarters_groceries_come_from_all_48_rows(played):
    thread = played("groceries")
    total = saying(thread, "2,380.60")
    assert total.mark == "computed" and not total.is_doubted
    assert any("48" in citation.quote for citation in total.citations)


def test_a_deadline_follows_the_amendment_and_not_the_lease(played):
    thread = played("notice")
    assert not saying(thread, "30 April 2027").is_doubted
    cited = {title for claim in thread.conclusion.claims for title in titles(thread, claim)}
    assert all(any(name in title.lower() for title in cited) for name in ("lease", "amendment"))


def test_a_small_model_answers_both_halves_and_gets_only_the_sources_that_it_names(played):
    thread = played("seedlings")
    assert "[S" not in thread.conclusion.raw
    assert titles(thread, saying(thread, "damping-off")) == {"Greenhouse log"}
    assert saying(thread, "sterile compost").mark == "inference"
