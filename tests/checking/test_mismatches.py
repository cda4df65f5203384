import pytest

from moot.checking.mismatches import find_mismatch, unmentioned_names
from moot.checking.spelling import standardise


def mismatch(claim, sentence, elsewhere=""):
    return find_mismatch(*map(standardise, (claim, sentence, f"{sentence}\n{elsewhere}")))


@pytest.mark.parametrize(
    ("claim", "sentence", "says"),
    [
        ("The page size is 8192 bytes.", "The page size is 4096 bytes.", "4096, not 8192"),
        ("We keep six snapshots.", "We keep four snapshots.", "four, not six"),
        ("It cost $2 billion.", "It cost $2 million.", "2 million, not 2 billion"),
        ("It came in version 3.8.2.", "It came in version 3.8.1.", "3.8.1, not 3.8.2"),
        ("The opening was in 1847.", "It opened in 1874 at last.", "1874, not 1847"),
        ("It opened on 3 June.", "It opened on 3 May.", "May, not June"),
        ("The review is on Monday.", "The review is on Friday.", "Friday, not Monday"),
        ("Counters live in Memcached.", "Counters live in Redis.", "Redis, not Memcached"),
        ("It takes 3 hours.", "It takes 3.9 hours.", "3.9, not 3"),
        ("Over 500 people came.", "In all 480 people came.", "480, not 500"),
    ],
)
def test_a_changed_detail_is_named_beside_the_real_one(claim, sentence, says):
    assert mismatch(claim, sentence) == f"the passage says {says}"


@pytest.mark.parametrize(
    ("claim", "sentence"),
    [
        ("The size is 4,096 bytes.", "The size is 4096 bytes."),
        ("The size is 4 KB.", "The size is 4096 bytes."),
        ("We keep 4 snapshots.", "We keep four snapshots."),
        ("We keep 28 snapshots.", "We keep twenty-eight snapshots."),
        ("It holds 1000 pages.", "It holds a thousand pages."),
        ("It cost 1,200,000 euros.", "It cost 1.2\u00a0million euros."),
        ("She came 3rd in the race.", "She came third in the race."),
        ("About 23,000 cars cross it.", "Daily 23,480 cars cross it."),
        ("It was built in the 1960s.", "It was built in 1964."),
        ("The season ended in 2013.", "The season ended in 2012–13."),
        ("It takes 3 hours.", "It takes 3.1 hours."),
        ("It needs Python 3.", "It needs Python 3.11."),
        ("It opened in September.", "It opened in Sept. that year."),
        ("It is one of the tools for sqlite3.", "It is among the tools for SQLite."),
        ("Readers avoid blocking writers.", "Readers do not block writers."),
        ("The cache is fast.", "The cache is not only fast but small."),
        ("Order is kept within a topic.", "Order is kept within a topic but not across topics."),
    ],
)
def test_the_same_fact_in_other_words_is_no_mismatch(claim, sentence):
    assert mismatch(claim, sentence) is None


def test_a_figure_that_the_source_lacks_is_reported():
    assert mismatch("Parsing is 40% faster.", "Parsing is faster.") == (
        "the passage does not mention 40"
    )


def test_a_figure_borrowed_from_another_sentence_is_caught():
    found = mismatch("Tolls ended in 1998.", "Tolls ended in 1932.", "It was restored in 1998.")
    assert found == "the passage says 1932, not 1998"


def test_a_claim_may_join_details_from_two_sentences():
    claim = "The bridge opened in 1874 and was restored in 1998."
    assert mismatch(claim, "The bridge opened in 1874.", "It was restored in 1998.") is None


def test_a_dropped_negation_is_quoted():
    found = mismatch("WAL works over a network.", "WAL does not work over a network.")
    assert found == 'the passage says "not work", and the claim says the opposite'


def test_an_added_negation_is_quoted():
    found = mismatch("The cache isn't shared by threads.", "The cache is shared by threads.")
    assert found == 'the claim says "not shared", and the passage says the opposite'


def test_names_and_identifiers_that_the_source_lacks_are_listed():
    claim = "Unlike MySQL, PostgreSQL reads shared_buffers at start."
    assert unmentioned_names(claim, "postgresql reads it at start") == ["MySQL", "shared_buffers"]
    assert unmentioned_names("Ollama reads it.", "it is read") == ["Ollama"]
    assert unmentioned_names("People read it.", "it is read") == []


def test_dates_digit_groups_and_accents_get_one_spelling():
    assert standardise("Zürich on 2024-10-04: 4,096 of 1,2,3") == (
        "Zurich on 4 October 2024: 4096 of 1,2,3"
    )
