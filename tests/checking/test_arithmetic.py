import pytest

from moot.checking.arithmetic import reckon
from moot.checking.pieces import Piece
from moot.checking.spelling import standardise

BRIDGE = "The bridge opened in 1874 and closed in 1998."
FARES = "The ferry costs 12 euros and the bus costs 18 euros."
BEDS = "The hospital grew from 200 to 250 beds."


def reckoned(claim, source, languages=("en", "en")):
    claim, source = map(standardise, (claim, source), languages)
    return reckon(claim, {Piece(0, 0, 1): source}, languages)


@pytest.mark.parametrize(
    ("claim", "source", "working"),
    [
        ("Both cost 30 euros.", FARES, "12 euros + 18 euros = 30 euros"),
        ("The bus costs €6 more.", FARES, "18 euros − 12 euros = €6"),
        ("It gained 50 beds.", BEDS, "250 beds − 200 = 50 beds"),
        ("It grew by 25%.", BEDS, "(250 beds − 200) ÷ 200 = 25%"),
        ("40 percent voted.", "Of 50 members, 20 voted.", "20 voted ÷ 50 members = 40 percent"),
        ("16 pupils walk.", "Of the 80 pupils, 20% walk.", "20% of 80 pupils = 16 pupils"),
        ("The bus costs 1.5 times as much.", FARES, "18 euros ÷ 12 euros = 1.5 times"),
        ("It stood for 124 years.", BRIDGE, "1998 − 1874 = 124 years"),
        ("It took eleven days.", "He left on April 5, 1754 and came on April 16.", "= 11 days"),
        ("She lived 74 years.", "Born 9 May 1900, she died on 1975-03-02.", "1975 = 74 years"),
        ("From 1900 to 1975 is 75 years.", "It ran 9 May 1900 to 2 March 1975.", "= 75 years"),
        ("It is 46 feet deep.", "It is 14 metres deep.", "14 metres = 45.93 feet"),
        ("It is about 50 ft deep.", "It is 14 m deep.", "14 m = 45.93 ft"),
        ("It boils at 212 °F.", "It boils at 100 degrees Celsius.", "= 212 °F"),
        ("It was 14°F.", "It was -10°C.", "-10°C = 14°F"),
        ("It takes 1.5 hours.", "It takes 90 minutes.", "90 minutes = 1.5 hours"),
        ("It goes 62 mph.", "It goes 100 km/h.", "100 km/h = 62.14 mph"),
        ("It covers 1,160,000 square miles.", "It covers 3,000,000 km2.", "= 1,158,306.48"),
        ("They have 1,900 beds.", "One has 1,200 beds, one 700 beds.", "= 1,900 beds"),
        ("It stood 124 years.", "In 1874 masons built it. In 1998 floods took it.", "= 124 years"),
        ("They cost $3.5 million.", "One cost $2 million, one $1.5 million.", "= $3,500,000"),
    ],
)
def test_a_figure_that_follows_is_worked_out(claim, source, working):
    reckoning = reckoned(claim, source)
    assert not reckoning.fault and working in reckoning.workings[0]


@pytest.mark.parametrize(
    ("claim", "source", "says"),
    [
        ("Both cost 32 euros.", FARES, "= 30 euros, not 32 euros"),
        ("It grew by 30%.", BEDS, "= 25%, not 30%"),
        ("It stood for 130 years.", BRIDGE, "= 124 years, not 130 years"),
        ("She lived 75 years.", "Born 9 May 1900, she died on 2 March 1975.", "= 74 years"),
        ("It is 60 feet deep.", "It is 14 metres deep.", "= 45.93 feet, not 60 feet"),
        ("It fell by 20%.", BEDS, "= 25%, not 20%"),
        ("It takes 1 hour.", "It takes 85 minutes.", "= 1.42 hour, not 1 hour"),
        ("It was -14°F.", "It was -10°C.", "= 14°F, not -14°F"),
        ("It was about 14°F.", "It was -26°C.", "= -14.8°F"),
        ("It was 10 °C.", "It was -10 °C.", "says -10 °C, not 10 °C"),
        ("It was -10 °C.", "It was 10 °C.", "says 10 °C, not -10 °C"),
        ("It costs $12.", "It costs €12.", "says €12, not $12"),
        ("It costs £12.", FARES, "says 12 euros, not £12"),
        ("It is 14 feet deep.", "It is 14 metres deep.", "= 45.93 feet, not 14 feet"),
    ],
)
def test_a_wrong_figure_is_set_beside_the_right_one(claim, source, says):
    reckoning = reckoned(claim, source)
    assert says in reckoning.fault and not reckoning.workings


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("It has 7 spans.", "It has 3 piers and 4 towers."),
        ("It weighs 30 kg.", "One is 12 metres long, and one 18 metres."),
        ("It has 450 beds.", BEDS),
        ("It was 30 °C.", "It was 10 °C, then 20 °C."),
        ("It costs £11.", "It weighs 5 kg."),
        ("They won 3 points.", "It is 1 mm wide."),
        ("It has 40 pins.", "It is 2 cm wide."),
        ("It fell by 5%.", "The change was -5%."),
        ("A page is 4 KB.", "A page is 4096 bytes."),
        ("It needs version 3.8.", "It came in versions 1.2 and 2.6."),
    ],
)
def test_nothing_is_derived_from_unlike_things_or_for_what_is_stated(claim, source):
    reckoning = reckoned(claim, source)
    assert (reckoning.workings, reckoning.fault) == ([], "")


def test_a_share_is_not_found_by_chance_among_unrelated_counts():
    source = "It has 12 rooms, 45 doors, 80 windows, 19 cats, 230 chairs and 7 lamps."
    assert sum(bool(reckoned(f"{n}% voted.", source).workings) for n in range(1, 100)) <= 5


def test_each_converted_figure_is_put_back_in_its_own_place():
    reckoning = reckoned("It is 5 feet by 15 feet.", "It is 1.524 metres by 4.572 metres.")
    assert reckoning.claim == "It is 1.524 metres by 4.572 metres."


def test_numbers_and_units_are_read_as_each_language_writes_them():
    source = "Der Weg ist 1.609,3 Meter lang und wurde 1874 gebaut und 1998 gesperrt."
    assert reckoned("The path is 1.6 km long.", source, ("en", "de")).workings
    assert reckoned("Er war 124 Jahre offen.", source, ("de", "de")).workings
    assert standardise("1 200,5 et 3.8.1", "fr") == "1200.5 et 3.8.1"
