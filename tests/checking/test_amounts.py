import pytest

from moot.checking.amounts import reckon
from moot.checking.vocabulary import standardise, unmentioned_names

BRIDGE = "The bridge opened in 1874 and closed in 1998."
FARES = "The ferry costs 12 euros and the bus costs 18 euros."
BEDS = "The hospital grew from 200 beds to 250 beds."
TICKETS = "A ticket costs 14 crowns, and a day pass 38 crowns."


def reckoned(claim, source):
    claim, source = standardise(claim, "en"), standardise(source, "en")
    return reckon(claim, {0: source}, source)


@pytest.mark.parametrize(
    ("claim", "source", "working"),
    [
        ("Three tickets cost 42 crowns.", TICKETS, "3 × 14 crowns = 42 crowns"),
        ("3 tickets cost 42 crowns.", TICKETS, "3 × 14 crowns = 42 crowns"),
        ("Twenty-one ferries cost €252.", FARES, "21 × 12 euros = €252"),
        ("The two fares come to 52 crowns.", TICKETS, "14 crowns + 38 crowns = 52 crowns"),
        ("Both cost 30 euros.", FARES, "12 euros + 18 euros = 30 euros"),
        ("The bus costs €6 more.", FARES, "18 euros − 12 euros = €6"),
        ("It grew by 25%.", BEDS, "(250 beds − 200 beds) ÷ 200 beds = 25%"),
        ("It had 80 percent of that.", BEDS, "200 beds ÷ 250 beds = 80 percent"),
        ("It stood for 124 years.", BRIDGE, "1998 − 1874 = 124 years"),
        ("It is 46 feet deep.", "It is 14 metres deep.", "14 metres = 46 feet"),
        ("It was 212 °F.", "It was 100 °C.", "100 °C = 212 °F"),
        ("It takes 1.5 hours.", "It takes 90 minutes.", "90 minutes = 1.5 hours"),
        ("They have 1,900 beds.", "One has 1,200 beds, one 700 beds.", "= 1900 beds"),
        ("They cost $3.5 million.", "One cost $2 million, one $1.5 million.", "= $3.5 million"),
    ],
)
def test_a_figure_that_follows_is_worked_out(claim, source, working):
    reckoning = reckoned(claim, source)
    assert not reckoning.fault and reckoning.workings[0].endswith(working)
    assert set(reckoning.places) == {0}


@pytest.mark.parametrize(
    ("claim", "source", "fault"),
    [
        # 14 + 38, and 38 − 14.
        ("Three tickets cost 52 crowns.", TICKETS, "says 14, not 52"),
        ("Three tickets cost 24 crowns.", TICKETS, "says 14, not 24"),
        ("Three day passes cost 42 crowns.", TICKETS, "says 14, not 42"),
        ("The page size is 8192 bytes.", "The page size is 4096 bytes.", "says 4096, not 8192"),
        ("The opening was in 1847.", "It opened in 1874.", "says 1874, not 1847"),
        ("It was dredged in 1990.", "It was dredged in 1987.", "says 1987, not 1990"),
        ("It takes 3 hours.", "It takes 3.9 hours.", "says 3.9, not 3"),
        ("It stood for 130 years.", BRIDGE, "does not mention 130"),
        ("It is 60 feet deep.", "It is 14 metres deep.", "does not mention 60"),
        ("It has 7 spans.", "It has 3 piers and 4 towers.", "does not mention 7"),
        ("It weighs 30 kg.", "One is 12 metres long, and one 18 metres.", "does not mention 30"),
        ("Parsing is 40% faster.", "Parsing is faster.", "does not mention 40"),
    ],
)
def test_a_figure_that_does_not_follow_is_named(claim, source, fault):
    reckoning = reckoned(claim, source)
    assert (reckoning.fault, reckoning.workings) == (f"the passage {fault}", [])


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The size is 4,096 bytes.", "The size is 4096 bytes."),
        ("We keep 28 snapshots.", "We keep twenty-eight snapshots."),
        ("It cost 1,200,000 euros.", "It cost 1.2\u00a0million euros."),
        ("It cost 1.2 million euros.", "It cost 1,200,000 euros."),
        ("About 23,000 cars cross it.", "Daily 23,480 cars cross it."),
        ("It was built in the 1960s.", "It was built in 1964."),
        ("The season was 2012–13.", "The season ran from 2012 to 2013."),
        ("It takes 3 hours.", "It takes 3.1 hours."),
        ("It is one of the tools for sqlite3.", "It is among the tools for SQLite."),
        ("It costs €4.99.", "Amount EUR: -4.99"),
        ("It is 1,609.3 metres long.", "Der Weg ist 1.609,3 Meter lang."),
        ("It opened on 4 October 2024.", "Opened: 2024-10-04"),
    ],
)
def test_the_same_figure_in_another_spelling_is_left_to_the_encoder(claim, source):
    reckoning = reckoned(claim, source)
    assert (reckoning.fault, reckoning.workings) == ("", [])


def test_a_share_is_not_found_by_chance_among_unrelated_counts():
    source = "It has 12 rooms, 45 doors, 80 windows, 19 cats, 230 chairs and 7 lamps."
    assert not any(reckoned(f"{n}% voted.", source).workings for n in range(1, 100))


def test_names_and_identifiers_that_the_source_lacks_are_listed():
    claim = "Unlike MySQL, PostgreSQL reads shared_buffers at start."
    assert unmentioned_names(claim, "postgresql reads it at start") == ("MySQL", "shared_buffers")
    assert unmentioned_names("Ollama reads it.", "it is read") == ("Ollama",)
    assert unmentioned_names("People read it.", "it is read") == ()


def test_dates_digit_groups_and_accents_get_one_spelling():
    assert standardise("Zürich on 2024-10-04: 4,096 of 1,2,3", "en") == (
        "Zurich on 4 October 2024: 4096 of 1,2,3"
    )
