from dataclasses import replace
from io import BytesIO

import pypdfium2
import pytest

from moot.errors import UsageError
from moot.grounding.documents.builder import Table
from moot.grounding.documents.document import Document
from moot.grounding.documents.formats import convert
from moot.grounding.documents.reading import read_bytes
from moot.grounding.tables import describe_tables, query, run_query, tables_of
from tests.support.documents import open_document, workbook
from tests.support.pdf import drawn_pdf

BANK = """Date,Payee,Amount EUR,Items
2026-01-02,Frischmarkt,0.10,1
2026-01-03,frischmarkt,0.20,4
2026-02-01,Refund,-0.30,2
2026-02-02,Rent,1000000.10,2
"""


def bank(text=BANK, name="Finance/bank.csv"):
    return tables_of(read_bytes(text.encode(), name), name)


def named(*tables):
    return tables_of(Document(locator="t", title="", text="", tables=tables), "t")


def read(cells):
    table = Table(columns=("c",), rows=tuple((cell,) for cell in cells.split("|")))
    result = run_query("SELECT c FROM t", named(table))
    return [value for (value,) in result.rows], " ".join(result.unreadable)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1.234,56|1.234|-0,5|12,-", [1234.56, 1234, -0.5, 12]),
        ("1,234.56|1,234|.5|1.5E+03", [1234.56, 1234, 0.5, 1500]),
        ("1 234,5|1'000|7,50- €", [1234.5, 1000, -7.5]),
        ("(12)|$ (1,452.4)|−3|-$4|$-5|—|", [-12, -1452.4, -3, -4, -5, None, None]),
        ("€4.99|5 EUR|EUR 6.50|7€", [4.99, 5, 6.5, 7]),
        ("09,380|17,204|1,000.5", [9380, 17204, 1000.5]),
        ("－１２．５|3", [-12.5, 3]),
        ("4000*|24(a)|7 [2]|€(5)|EUR (6)", [4000, 24, 7, -5, -6]),
        ("August 7, 1986 (age 27)", ["1986-08-07"]),
        ("12%|(3.5)%|0.5 %", [12, -3.5, 0.5]),
        ("426 kWh|474kWh", [426, 474]),
        ("31.12.2026|1.2.26", ["2026-12-31", "2026-02-01"]),
        ("12/31/2026|1/2/2026", ["2026-12-31", "2026-01-02"]),
        ("31/12/2026|1/2/2026", ["2026-12-31", "2026-02-01"]),
        ("Dec 31, 2026|Thu, 31-Dec-26|31. Dezember 2026|2026年12月31日", ["2026-12-31"] * 4),
        ("December 31st, 2026|31 de diciembre de 2026|31 déc. 2026", ["2026-12-31"] * 3),
        ("20261231|20260102", ["2026-12-31", "2026-01-02"]),
        ("2026-12-31T00:00:00Z|12/31/2026 1:05 PM", ["2026-12-31", "2026-12-31 13:05:00"]),
        ("01067|10115", ["01067", "10115"]),
        ("1st|4th|5th", ["1st", "4th", "5th"]),
        ("5 kg|300 g", ["5 kg", "300 g"]),
        ("A12|B7|365", ["A12", "B7", "365"]),
    ],
)
def test_a_column_is_read_however_it_is_spelled(cells, values):
    assert read(cells) == (values, "")


@pytest.mark.parametrize(
    ("cells", "values", "said"),
    [
        ("1,234|5,678", [1234, 5678], "two ways, and was read with a decimal point"),
        ("1,234|" * 30 + "9,5", [1.234] * 30 + [9.5], "two ways"),
        ("01/02/2026|03/04/2026", ["2026-02-01", "2026-04-03"], "was read day first"),
        ("3|5k|4|n/a|8", [3, None, 4, None, 8], "2 of 5 cells could not be read as a number"),
        ("1999|2000|2001–", [1999, 2000, None], "such as “2001–”"),
        ("€5|$6", [5, 6], "mixes EUR and USD"),
        ("1.5|2|3.5", [1.5, 2, 3.5], "the sum of those above"),
    ],
)
def test_what_is_doubtful_is_said(cells, values, said):
    result, caveats = read(cells)
    assert result == values and said in caveats


def test_one_column_settles_anothers_spelling_and_only_those_used_are_reported():
    rows = (("1.234", "0,5", "1"), ("2.000", "1,5", "5"), ("7", "3", "soon"))
    tables = named(Table(columns=("a", "A", ""), rows=rows))
    result = run_query('SELECT SUM(a), SUM("A 2"), MAX("column 3 as written") FROM t', tables)
    assert (result.rows, result.unreadable) == (((3241, 5, "soon"),), ())


def test_a_reports_years_name_its_columns_and_a_spreadsheets_day_numbers_are_dates():
    report = convert(b"||Fiscal||\n|-|-|-|\n||2019|2018|\n|Sales|$ 5.5|$ 6.5|\n||5.5|6.5|", "a.md")
    result = run_query("SELECT * FROM t", named(*report.tables))
    assert (result.columns, result.total) == (("column 1", "Fiscal 2019", "Fiscal 2018"), 2)
    days = named(Table(columns=("Due date", "Sum"), rows=(("46023", "46023"),)))
    assert run_query("SELECT * FROM t", days).rows == (("2026-01-01", 46023),)


def test_money_shows_no_float_noise_and_text_is_compared_in_any_case():
    result = run_query(
        """SELECT SUM("Amount EUR") FILTER (WHERE Payee = 'FRISCHMARKT'),
        SUM("Amount EUR") FILTER (WHERE Items < 9 AND Date < '2026-02-02') = 0,
        MAX("Amount EUR") - 1000000, AVG(Items) FROM "Finance/bank.csv";""",
        bank(),
    )
    assert result.rows == ((0.3, 1, 0.1, 2.25),)
    assert result.columns[2] == 'MAX("Amount EUR") - 1000000'
    running = run_query("SELECT SUM(Items) OVER (ROWS 1 PRECEDING) FROM bank", bank())
    assert running.rows == ((1,), (5,), (6,), (4,))


@pytest.mark.parametrize(
    ("expression", "said"),
    [("SUM(Items) / COUNT(*)", "remainder"), ("SUM(Payee)", "left out text")],
)
def test_sqlites_quiet_losses_are_said(expression, said):
    [caveat] = run_query(f"SELECT {expression} FROM bank", bank()).unreadable
    assert said in caveat


def test_a_result_says_what_it_read_and_what_it_left_out():
    tables = [*bank(), *bank("a,b\nx,y\n", "other.csv")]
    result = run_query('SELECT a.Payee FROM "finance/BANK.csv" a, bank b', tables, limit=3)
    assert (len(result.rows), result.total, result.used) == (3, 16, (("Finance/bank.csv", 4),))
    assert run_query("SELECT COUNT(*) FROM OTHER", tables).used == (("other.csv", 1),)


def test_a_table_is_loaded_when_named_and_kept_only_while_unchanged_and_on_offer():
    loads = []

    def counting(table):
        return replace(table, rows=lambda: loads.append(table.name) or table.rows())

    tables = [counting(table) for table in (*bank(name="kept.csv"), *bank(name="unused.csv"))]
    sql = 'SELECT COUNT(*) FROM "kept.csv"'
    assert run_query(sql, tables).rows == run_query(sql, tables).rows == ((4,),)
    assert loads == ["kept.csv"]
    assert run_query(sql, bank(BANK + "2026-03-01,Tea,1,1\n", "kept.csv")).rows == ((5,),)
    with pytest.raises(UsageError, match="no such table"):
        run_query(sql, tables[1:])


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ('SELECT "Amont" FROM bank', 'no such column: Amont.*"Amount EUR"'),
        ('SELECT * FROM bank WHERE Payee = "Rent"', "text in single quotes"),
        ("SELECT * FROM banks", 'no such table: banks.*"Finance/bank.csv"'),
        ("SELECT * FROM Finance/bank.csv", "syntax error.*double quotes"),
        ("SELECT month(Date) FROM bank", "strftime"),
        ("", "Only one SELECT"),
        ("DROP TABLE bank", "Only one SELECT"),
        ("ATTACH ':memory:' AS other", "Only one SELECT"),
        ("PRAGMA table_list", "Only one SELECT"),
        ("SELECT 1; SELECT 2", "Only one SELECT"),
        ("WITH a AS (SELECT 1) DELETE FROM bank", "Only one SELECT"),
        ("SELECT * FROM pragma_database_list", "Only one SELECT"),
        ("SELECT sql FROM sqlite_master", "Only one SELECT"),
        ("SELECT load_extension('absent')", "Only one SELECT"),
        ("SELECT zeroblob(2000000000)", "too much memory"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n", "longer"),
    ],
)
def test_a_wrong_statement_is_refused_with_the_remedy(sql, message, monkeypatch):
    monkeypatch.setattr(query, "MOST_SECONDS", 0.2 if message == "longer" else 10)
    with pytest.raises(UsageError, match=message):
        run_query(sql, bank())
    assert run_query("SELECT COUNT(*) FROM bank", bank()).rows == ((4,),)


def test_several_tables_of_a_file_are_named_by_sheet_or_number():
    sheets = [Table(name=name, columns=("a",), rows=(("1",),)) for name in ("Costs", "Costs", "")]
    assert [table.name for table in named(*sheets)] == ["t#Costs", "t#Costs 2", "t#3"]


@pytest.mark.parametrize(
    ("code", "stored", "total"),
    [
        ("0", 1.4, 4.2),
        ('#,##0.00 "€"', 1234.567, 3703.701),
        ("0%", 0.1234, 37.02),
        ("#,##0;(#,##0)", -1234.4, -3703.2),
        ("#,##0,", 1_200_400, 3601.2),
        ("0.0E+00", 12345, 37035),
    ],
)
def test_a_sum_is_of_what_a_sheet_stores_and_not_of_what_it_shows(code, stored, total):
    def change(sheet):
        for cell in sheet["B"]:
            cell.number_format = code

    book = workbook({"S": [["Item", "Cost"], *([item, stored] for item in "abc")]}, change)
    result = run_query("SELECT SUM(Cost) FROM t", tables_of(read_bytes(book, "t.xlsx"), "t"))
    assert (result.rows, result.unreadable) == (((total,),), ())


def test_an_opendocument_sheet_gives_what_it_stores_in_any_spelling():
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>"
    amount = 'office:value-type="currency" office:value="{}"'
    cells = [("", "Cost"), (amount.format(1234.4), "1.234 €"), (amount.format(2.126), "2,13 €")]
    rows = "".join(f"<table:table-row>{cell.format(*pair)}</table:table-row>" for pair in cells)
    book = open_document("spreadsheet", f'<table:table table:name="S">{rows}</table:table>')
    document = read_bytes(book, "t.ods")
    assert "1.234 €" in document.text
    assert run_query("SELECT SUM(Cost) FROM t", tables_of(document, "t")).rows == ((1236.526,),)


def test_a_code_fence_around_a_file_is_no_row():
    assert run_query("SELECT COUNT(*) FROM bank", bank(f"```csv\n{BANK}```\n")).rows == ((4,),)


@pytest.mark.slow
def test_a_result_says_that_its_table_was_read_by_ocr(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path))
    lines = [("Item", "Cost"), ("Kettle", 34), ("Toaster", 21), ("Whisk", 15)]
    shown = (f"50 {700 - 20 * n} Td ({a})Tj 120 0 Td ({b})Tj" for n, (a, b) in enumerate(lines))
    page = pypdfium2.PdfDocument(drawn_pdf("".join(f"BT /F 12 Tf {s} ET " for s in shown)))[0]
    page.render(2).to_pil().save(photo := BytesIO(), "PNG")
    result = run_query("SELECT SUM(Cost) FROM t", tables_of(read_bytes(photo.getvalue(), "t"), "t"))
    assert result.rows == ((70,),)
    assert result.unreadable == ('"t" was read by OCR, which may mistake digits.',)


@pytest.mark.parametrize("header", ["Date,Amount", "Date;Payee;Amount\n"])
def test_a_file_with_only_column_names_has_no_rows(header):
    assert run_query("SELECT COUNT(*), SUM(Amount) FROM bank", bank(header)).rows == ((0, None),)


def test_a_description_is_bounded_and_counts_what_it_leaves_out():
    assert describe_tables(bank()) == (
        '"Finance/bank.csv" (4 rows): "Date" date, "Payee" text, "Amount EUR" number, '
        '"Items" number. A row: ["2026-01-02", "Frischmarkt", 0.1, 1]'
    )
    description = describe_tables(bank() * 100, characters=500)
    assert len(description) <= 500 and description.endswith("\n97 more tables not shown.")


def test_a_window_may_have_no_rows():
    sql = "SELECT avg(Items) OVER (ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM bank"
    assert run_query(sql, bank()).rows == ((None,), (1,), (2.5,), (3,))


def test_a_sum_keeps_its_name_and_a_subquery_may_have_the_same():
    result = run_query(
        "WITH total(n) AS (SELECT sum(Items) FROM bank) SELECT Sum(n) FROM total", bank()
    )
    assert (result.columns, result.rows) == (("Sum(n)",), ((9,),))
