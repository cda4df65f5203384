import pytest

from moot.checking.conflicts import MOST_PAIRS, find_conflicts
from moot.checking.entailment import Judgement


def alarmist(pairs):
    """A model that calls everything a contradiction, so only the screening is tested."""
    return [Judgement(entailment=0, contradiction=0.99) for _ in pairs]


def conflicts(*claims, judge=alarmist):
    english = [(seat, sentence, "en") for seat, sentence in claims]
    return [(first, second) for first, second, _ in find_conflicts(english, judge, None, 0.9)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The page size is 4096 bytes.", "The page size is 1024 bytes."),
        ("The cache is thread-safe.", "The cache is not thread-safe."),
        ("SQLite is the best choice.", "PostgreSQL is the best choice."),
        ("Venn founded the institute.", "Pike founded the institute."),
    ],
)
def test_claims_on_one_subject_are_compared(first, second):
    assert conflicts(("a", first), ("b", second)) == [(0, 1)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The bridge opened in 1874.", "Tomatoes ripen in August."),
        ("SQLite supports JSON columns.", "PostgreSQL supports JSON columns."),
        ("The default page of SQLite is 4096 bytes.", "The default page of MySQL is 16384 bytes."),
        ("In WAL mode readers do not block writers.", "In rollback mode readers block writers."),
        ("The cache is small.", "The cache is small."),
    ],
)
def test_claims_on_different_things_are_never_reported(first, second):
    assert conflicts(("a", first), ("b", second)) == []


def test_every_other_seat_is_reported_but_not_the_seat_itself():
    yes, no = "The cache is shared.", "The cache is not shared."
    assert conflicts(("a", yes), ("a", no), ("b", no), ("c", no)) == [(0, 2), (0, 3)]


def test_a_contradiction_seen_in_one_direction_only_is_dropped():
    def one_way(pairs):
        return [Judgement(0, 0.99 if premise < claim else 0.1) for premise, claim in pairs]

    claims = ("a", "The cache is shared."), ("b", "The cache is not shared.")
    assert conflicts(*claims, judge=one_way) == []


def test_the_work_is_bounded_however_many_claims_there_are():
    asked = []

    def counting(pairs):
        asked.extend(pairs)
        return alarmist(pairs)

    conflicts(
        *((f"seat {n % 4}", f"The limit is {n} requests.") for n in range(40)), judge=counting
    )
    assert len(asked) == 2 * MOST_PAIRS
