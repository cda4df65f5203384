import re

import pytest

from moot.grounding.documents.reading import read_bytes, read_file
from tests.support.pdf import drawn_pdf

PROSE = "the members met in the reading room and then"


def rows(*lines, top=700, left=50, step=90):
    """Cells are parted by commas."""
    return "".join(
        f"BT /F 10 Tf {left + step * column} {top - 16 * number} Td ({text})Tj ET "
        for number, line in enumerate(lines)
        for column, text in enumerate(line.split(","))
    )


def read(*pages):
    return read_bytes(drawn_pdf(*pages), "a.pdf")


@pytest.mark.parametrize(
    ("page", "line"),
    [
        (rows("Item,Gross,Tax", "Oil,12,2", "Item,Net,Rate", "Oil,10,20%"), "Oil | Net: 10"),
        (rows("Item,2024,2023", "Rent,12,11", "Fees,2010,1990", "All,3,4"), "Fees | 2024: 2010"),
        (rows(",2025,,2024", "Shop,In,Out,In,Out", "Hill,1,2,3,4", "Quay,5,6,7,8"), "2024 Out: 8"),
        (rows("Item,Q1,Q2", "North:", "Oil,1,2", "South:", "Oil,3,4"), "South | Item: Oil | Q1: 3"),
        (
            rows("Item,Qty,Sum", "Oak planks,2,40", "and nails", "Glue,1,5"),
            "planks and nails | Qty",
        ),
        (rows("Project,Wall", "Mason,Flint", "Budget,7400", "Start,May"), "Budget: 7400"),
        (
            rows(*[PROSE] * 8) + rows("Item,Net,Tax", *["Oil,10,2"] * 5, left=320),
            "\nItem: Oil | Net: 10 | Tax: 2\n",
        ),
        (f"0 1 -1 0 700 0 cm {rows('Item,Net', 'Oil,10', 'Gas,20', top=500)}", "Gas | Net: 20"),
        ("BT /F 10 Tf 50 700 Td (It is 40 m)Tj /F 7 Tf 4 Ts (2)Tj ET", "40 m^2"),
        (
            "50 698 10 10 re S 50 678 10 10 re S 52 680 m 58 686 l S "
            + rows("Shed", left=66)
            + rows("Water", top=680, left=66),
            "(not done): Shed\n\nDone: Water",
        ),
        (rows("It costs 40 35 euros.") + "85 702.5 m 96.2 702.5 l S", "It costs 35 euros."),
        (
            rows("Kiln Ltd", "Mill Road", "York")
            + rows("Invoice,INV-2291", "Account,8812", "Due,192.00", left=350),
            "York\n\nInvoice: INV-2291\nAccount: 8812\nDue: 192.00",
        ),
        (
            rows("Day,Rate,Zone,Fare", "Monday,60,Town,10", "Sunday,90,County,25")
            + "".join(f"{x} {y} m {x + 140} {y} l S " for x in (45, 225) for y in (712, 695, 663)),
            "Rate: 90\n\nZone: Town | Fare: 10",
        ),
    ],
    ids=[
        *("second table", "amounts like years", "years over groups", "group rows", "wrapped cell"),
        *("labels", "beside running text", "drawn sideways", "exponent", "printed ticks"),
        *("struck figure", "address beside labels", "ruled tables side by side"),
    ],
)
def test_a_page_is_read_as_it_looks(page, line):
    assert line in read(page).text


def test_a_table_over_two_pages_is_one_even_with_a_column_empty():
    head = rows("Elmby Bank", top=760)
    first = rows("Text,Out,In,Left", "Oil,4,,96", "Pay,,10,106", top=120)
    [table] = read(head + first, head + rows("Gas,5,,101", "Coal,1,,100")).tables
    assert (table.columns, table.rows[-1]) == (
        ("Text", "Out", "In", "Left"),
        ("Coal", "1", "", "100"),
    )


def test_a_table_of_another_kind_on_the_next_page_takes_no_names():
    first = rows("Test,Result,Limit", "Iron,13,15", "Salt,4,6")
    assert "Result: 250" not in read(first, rows("Excess,250,Broker", "Premium,412,Yearly")).text


def test_a_sentence_is_finished_past_a_page_number_and_a_running_head():
    head = rows("Plot rules", top=760)
    first = rows("Tenants may keep bees on their plots", top=100) + rows("Page 1", top=40)
    second = rows("only if the committee agrees. Hens are welcome.")
    assert "plots only if the committee agrees.\n" in read(head + first, head + second).text


@pytest.mark.parametrize("quarter", ["2022 Q3", "2023 Q1", "2023 Q2", "2023 Q3"])
def test_each_figure_of_an_income_statement_has_its_row_and_its_period(reference_data, quarter):
    tables = read_file(reference_data / "filings" / f"{quarter} AAPL.pdf").tables
    table = next(t for t in tables if any(row[0] == "Gross margin" for row in t.rows))
    periods = table.columns[1:-1]
    assert len(set(periods)) == len(periods) > 1
    assert all(re.fullmatch(r"\w+ Months Ended \w+ \d+, 20\d\d", name) for name in periods)
    assert len({(row[0], row[-1]) for row in table.rows}) == len(table.rows) == 19
    figures = [[re.sub(r"[$ ,]", "", cell) for cell in row[1:-1]] for row in table.rows]
    for products, services, total in zip(*figures[:3], strict=True):
        assert int(products) + int(services) == int(total)
    assert all(re.fullmatch(r"\(?[\d.]+\)?", cell) for row in figures for cell in row)
