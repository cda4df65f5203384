from decimal import Decimal

import pytest

from moot.text.figures import figures_in, missing_figures


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("€1.361,66 or $1,361.66.", {"1.361,66": ["1361.66"], "1,361.66": ["1361.66"]}),
        ("1.234 and 0.234", {"1.234": ["1.234", "1234"], "0.234": ["0.234"]}),
        ("-5, (12) and .5", {"5": ["5"], "12": ["12"], ".5": ["0.5"]}),
        (
            "1 234,5; 1'234; 1,23,456",
            {"1 234,5": ["1234.5"], "1'234": ["1234"], "1,23,456": ["123456"]},
        ),
        ("on 31.12.2026", {"31": ["31"], "12": ["12"], "2026": ["2026"]}),
        ("2027-06-30", {"2027": ["2027"], "06": ["6"], "30": ["30"]}),
        ("1.5,2.5 in 2026 300", {"1.5": ["1.5"], "2.5": ["2.5"], "2026": ["2026"], "300": ["300"]}),
    ],
)
def test_a_figure_has_every_magnitude_that_its_spelling_can_mean(text, figures):
    assert figures_in(text) == [
        (written, frozenset(map(Decimal, values))) for written, values in figures.items()
    ]


@pytest.mark.parametrize(
    ("text", "source", "missing"),
    [
        ("You paid €1,361.66.", "Summe: 1.361,66 €", []),
        ("You paid €1,316.66.", "1361.66", ["1,316.66"]),
        ("About 1,362, or 1361.7", "1361.66", []),
        ("1361.6, 1400 and 361.66", "1,361.66", ["1361.6", "1400", "361.66"]),
        ("49.09 minutes", "49 minutes", ["49.09"]),
        ("It fell by 12.6.", "-12.60", []),
        ("2027-06-30 - 2 months", "by 30.06.2027", ["2"]),
        ("500 in week 12", "week 12 500", []),
        ("week 12 500", "500 in week 12", []),
        ("7 and 7", "", ["7"]),
    ],
)
def test_a_figure_is_missing_unless_a_source_rounds_to_it(text, source, missing):
    assert missing_figures(text, iter(["No figure.", source])) == missing
