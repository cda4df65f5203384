"""Which label each figure of a sheet gets. In these rows `*` is bold and `>` is indented."""

import pytest
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.table import Table

from moot.grounding.documents.reading import read_bytes
from tests.support.documents import workbook


def styled(sheet):
    for cell in (cell for row in sheet.rows for cell in row if cell.value):
        text = cell.value.strip("*>")
        cell.font = Font(bold=cell.value.endswith("*"))
        cell.alignment = Alignment(indent=int(cell.value.startswith(">")))
        cell.value = int(text) if text.isdecimal() else text


def read(rows, change=styled):
    cells = [[text or None for text in row.split(",")] for row in rows.split("/")]
    return read_bytes(workbook({"S": cells}, change), "a.xlsx")


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("Project*,Wall/Budget*,7400/Spent*,300", "Budget: 7400"),
        ("Tenant,Ada Brook/Flat,4B/Rent,910/Deposit,1820", "\nRent: 910"),
        ("Due,3 March 2025/Account,8812/Total,400", "\nTotal: 400"),
        ("Name:,Jo,Day:,Monday/Town:,York,Ref:,12", "Town: York | Ref: 12"),
        ("Client,Jo/Budget,74/Site,Elmby//Item*,Qty*,Cost*/Lime,2,40", "Budget: 74"),
        ("In*,,,Out*/From*,Sum*,,To*,Sum*/Rent,5,,Oil,3/,,,Gas,4", "To: Gas | Sum: 4"),
        ("Shop*,Old*,,New*,Gain*/Hill,1,,3,2", "Shop: Hill | Old: 1 | New: 3 | Gain: 2"),
        ("Room*,Key*/Attic,Jo/Firm*,Goods*/Wick,Candles", "Firm: Wick | Goods: Candles"),
        (",,2025,,,2024,/Shop,A,B,C,A,B,C/Hill,1,2,3,4,5,6", "2025 C: 3 | 2024 A: 4"),
        (",,2025,,2024/Shop,A,B,C,D/Hill,1,2,3,4", "2025 B: 2 | 2024 C: 3"),
        ("Item*,Cost*/North*/Oil,1//South*/Gas,2", "South | Item: Gas | Cost: 2"),
        ("Item*,Cost*/North*/Oil,1/All*,1", "\nItem: All | Cost: 1"),
        ("Item*,Cost*/North*/Oil,1/South*/Gas,2/All,3", "\nItem: All | Cost: 3"),
        ("Item,A,B/Tools/>Rake,3,4/Rest,5,6", "Tools | Item: Rake | A: 3 | B: 4\nItem: Rest"),
        ("Shop*,Item*,Sum*/North*/,Oil,1/South*/,Oil,3", "Shop: South | Item: Oil | Sum: 3"),
        ("Name*,Age*,Town*/Jo/Al,4,York/Bo/Cy,5,Hull", "\nName: Al | Age: 4"),
    ],
)
def test_a_figure_has_its_own_labels(rows, line):
    assert line in read(rows).text


def test_groups_of_rows_are_a_column_of_the_table():
    [table] = read("Item*,Cost*/North*/Oil,1/South*/Oil,2").tables
    assert table.columns == ("Item", "Cost", "Group")
    assert table.rows == (("Oil", "1", "North"), ("Oil", "2", "South"))


def test_a_declared_table_has_its_own_column_names():
    def declare(sheet):
        sheet.add_table(Table(displayName="Firms", ref="A4:C5"))

    document = read("Name,Room,Day/Jo,Attic,Monday//Firm,Goods,Town/Wick,Wax,York", declare)
    assert ("Firm: Wick | Goods: Wax" in document.text, document.unread) == (True, ())


@pytest.mark.parametrize(
    ("rows", "is_doubtful"),
    [
        ("Name,Hours,Rate/Jo,30,18/Van,Miles,Fuel/Ford,410,66", True),
        ("Name,Room,Day/Jo,Attic,Monday//Van,Use,Town/Ford,Post,York", True),
        ("Name,Hours,Rate/Jo,30,18/Van,away,away/Al,20,17", False),
        ("Name*,Room*,Day*/Jo,Attic,Monday//Van,Hall,Friday/Al,Shed,Sunday", False),
    ],
)
def test_a_plain_row_that_may_start_a_table_is_named(rows, is_doubtful):
    assert ("“Van” may start another table" in "".join(read(rows).unread)) == is_doubtful


def test_a_hidden_column_is_read_with_a_warning():
    def hide(sheet):
        sheet.column_dimensions["B"].hidden = True

    document = read("Item,Old,New/Oil,4,5", hide)
    assert "Old: 4" in document.text
    assert document.unread == (
        "Rows or columns that are hidden on sheet S are read like the others.",
    )
