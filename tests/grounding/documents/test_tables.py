import pytest

from moot.grounding.documents import builder
from moot.grounding.documents.reading import read_bytes
from tests.support.documents import exported, mail, workbook

FARES = (
    "<table><tr><th>Line</th><th>Fare</th></tr><tr><td>Hill</td><td>1,50</td></tr>"
    "<tr><td>Quay</td><td></td></tr></table>"
)


def tables(data, name):
    return [(t.name, t.columns, t.rows) for t in read_bytes(data, name).tables]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.csv", lambda: b"Fares\nLine;Fare\nHill;1,50\nQuay"),
        ("a.md", lambda: b"|Line|Fare|\n|-|-|\n|Hill|1,50|\n|Quay||"),
        ("a.html", FARES.encode),
        ("a.docx", lambda: exported(FARES, "docx")),
        ("a.eml", lambda: bytes(mail("A", "B", {"a.csv": b"Line;Fare\nHill;1,50\nQuay;"}))),
    ],
)
def test_a_table_is_kept_with_its_cells_as_they_are_spelled(name, make):
    assert tables(make(), name) == [("", ("Line", "Fare"), (("Hill", "1,50"), ("Quay", "")))]


def test_a_table_is_named_after_its_sheet():
    book = workbook({"In": [["Who", "Sum"], ["Jo", 4]], "Out": [["What", "Sum"], ["Oil", 3]]})
    assert tables(book, "a.xlsx") == [
        ("In", ("Who", "Sum"), (("Jo", "4"),)),
        ("Out", ("What", "Sum"), (("Oil", "3"),)),
    ]


def test_a_table_is_whole_where_its_text_is_cut(monkeypatch):
    monkeypatch.setattr(builder, "MAX_CHARACTERS", 100)
    document = read_bytes(b"Item,Cost\n" + b"Oil,4\n" * 50, "a.csv")
    assert len(document.text) < 130
    assert len(document.tables[0].rows) == 50
    assert "cut at 100 characters" in document.unread[0]
