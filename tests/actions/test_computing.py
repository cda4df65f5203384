"""`query` and `calculate`, whose results are evidence."""

import pytest

from moot.actions.base import RESULT
from moot.deliberation.change import Change
from moot.deliberation.effects import Job
from moot.deliberation.passages import take_findings
from tests.support.documents import workbook
from tests.support.rig import write_page
from tests.support.web import Page

BANK = '"Finance/bank-2026.csv"'
COSTS = "Item;Paid on;Cost\nRope;03.02.2026;1.200,50 €\nBuoy;28.02.2026;99,50 €\n"


def result_of(action):
    return action.text.rpartition(RESULT)[2].strip().split("\n")


def test_a_query_totals_every_row_and_shows_its_statement_and_its_table(household):
    sql = (
        f'SELECT count(*) AS n, -sum("Amount EUR") AS total FROM {BANK} '
        "WHERE Category = 'Groceries' AND Date BETWEEN '2026-07-01' AND '2026-09-30'"
    )
    total = household("query", sql=sql)
    assert result_of(total) == ["1 row", "n | total", "48 | 2380.6"]
    assert total.text.startswith(f"{sql}\nTables read: Finance/bank-2026.csv (")
    source = household.thread.source_of(total.handles[0])
    assert (source.kind, source.is_private) == ("computed", True)


def test_the_notes_are_a_table_too(household):
    sql = "SELECT count(*) FROM notes WHERE tags LIKE '%electricity%' AND date >= '2026-01-01'"
    assert result_of(household("query", sql=sql))[-1] == "12"


def test_a_long_result_says_how_many_rows_it_left_out(household):
    (rows,) = result_of(household("query", sql=f"SELECT count(*) FROM {BANK}"))[2:]
    everything = household("query", sql=f"SELECT * FROM {BANK}")
    count, _, *shown = result_of(everything)
    assert count == f"50 of {rows} rows" == everything.outcome[:-1] and len(shown) == 50


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT * FROM accounts", "Finance/bank-2026.csv"),
        (f"SELECT Price FROM {BANK}", "Price"),
        (f"DELETE FROM {BANK}", "SELECT"),
    ],
)
def test_wrong_sql_gets_an_error_that_helps_and_no_evidence(household, sql, cause):
    failed = household("query", sql=sql)
    assert failed.outcome.startswith("Failed.") and cause in failed.outcome
    assert failed.is_private and not failed.handles


def test_a_named_file_is_queried_as_it_was_read_although_it_is_gone(seat, tmp_path):
    file = write_page(tmp_path, COSTS, "costs.csv")
    do = seat(sources=[file])
    assert '"costs.csv" (2 rows)' in do.thread.evidence.overview
    file.unlink()
    found = do("query", sql='SELECT sum(Cost), max("Paid on") FROM "costs.csv"')
    assert result_of(found)[-1] in ("1300 | 2026-02-28", "1300.0 | 2026-02-28")


def test_cells_that_could_not_be_read_are_counted_aloud(seat, tmp_path):
    rows = "".join(f"Rope,{cost}\n" for cost in [*range(1, 20), "ask Ann"])
    do = seat(sources=[write_page(tmp_path, f"Item,Cost\n{rows}", "costs.csv")])
    found = do("query", sql='SELECT sum(Cost) FROM "costs.csv"')
    assert result_of(found)[-1] == "190"
    assert all("1 " in told and "Cost" in told for told in (found.outcome[6:], found.text))


def test_a_result_is_private_if_its_table_is_also_when_that_file_came_later(seat, shop, tmp_path):
    table = "<table><tr><th>Model<th>Watts<tr><td>B700<td>420<tr><td>S900<td>540</table>"
    url = shop.serve("/table", Page(f"<title>Loads</title><main>{table}</main>"))
    do = seat(sources=[url])
    public = do("query", sql=f'SELECT max(Watts) FROM "{url}"')
    assert result_of(public)[-1] == "540" and not public.is_private

    change, file = Change(do.thread, 0), str(write_page(tmp_path, COSTS, "costs.csv"))
    do.thread = thread = change.thread
    thread.brief = thread.brief.but(sources=(url, file))
    read = do.rig.workers.errand(Job(thread=thread.id, kind="source", serial=1), thread).result()
    take_findings(change, read.findings)
    private = do("query", sql='SELECT Item FROM "costs.csv"')
    assert private.is_private and do.thread.source_of(private.handles[0]).is_private


def test_a_calculation_shows_the_line_that_gives_each_figure(household):
    bills = household("find", words="Amount due", tag="electricity", since="2026", until="2026-02")
    january = bills.text.partition("Amount due: €")[2].split()[0]
    found = household("calculate", expression=f"€172.66 - €{january}", passages=bills.handles)
    assert f"{172.66 - float(january):.2f}" in result_of(found)[0] and "No cited" not in found.text
    assert "From 2026-02 Voltara: Amount due: €172.66" in found.text
    assert f"From 2026-01 Voltara: Amount due: €{january}" in found.text
    assert household.thread.source_of(found.handles[0]).is_private


def test_a_calculation_can_take_an_earlier_result_and_the_owners_figures(household):
    count = household("query", sql="SELECT count(*) * 7 FROM notes WHERE folder = 'Daily'")
    found = household("calculate", expression="250 - 224", passages=count.handles)
    assert found.outcome == "It comes to 26." and "From Query: 224" in found.text


def test_a_figure_from_nowhere_is_named_to_the_seat_and_in_the_evidence(seat):
    found = seat()("calculate", expression="250 * 37.5")
    assert all(told.count("37.5") for told in (found.outcome, found.text.split("\n")[1]))
    assert "250" not in found.outcome and not found.is_private


def test_dates_and_units_are_calculated_and_mistakes_are_named(seat):
    do = seat()
    deadline = do("calculate", expression="2027-06-30 - 2 months")
    assert "2027-04-30" in result_of(deadline)[0] and deadline.outcome.endswith("digits: 2.")
    assert "49.09" in result_of(do("calculate", expression="(90 Wh / 110 W) to minutes"))[0]
    for mistake in ({"expression": "1 / 0"}, {"expression": "1 + 1", "passages": ["S99"]}):
        failed = do("calculate", **mistake)
        assert failed.outcome.startswith("Failed.") and not failed.handles


@pytest.mark.parametrize("is_named", [True, False])
def test_a_result_says_what_was_not_read_of_its_file(seat, tmp_path, is_named):
    (folder := tmp_path / "books").mkdir()
    rows = [["Item", "Cost"], ["Rope", 12], ["Buoy", 3], ["Chain", "=B2*2"]]
    (file := folder / "costs.xlsx").write_bytes(workbook({"Costs": rows}))
    do = seat(sources=[file]) if is_named else seat(folder)
    total = do("query", sql="SELECT sum(Cost) FROM costs")
    assert all(
        "not wholly read: No result is saved" in said for said in (total.outcome, total.text)
    )


def test_named_files_of_one_name_go_by_their_paths_and_a_copy_counts_once(seat, tmp_path):
    old = write_page(tmp_path / "2025", "Item,Cost\nRope,1\nBuoy,2\n", "bank.csv")
    new = write_page(tmp_path / "2026", "Item,Cost\nRope,10\nBuoy,20\n", "bank.csv")
    do = seat(sources=[old, new])
    assert str(new) in do("query", sql='SELECT * FROM "bank.csv"').outcome
    totals = [do("query", sql=f'SELECT sum(Cost) FROM "{file}"') for file in (old, new)]
    assert [result_of(total)[-1] for total in totals] == ["3", "30"]
    also_a_note = seat(new.parent, [new])("query", sql='SELECT sum(Cost) FROM "bank.csv"')
    assert result_of(also_a_note)[-1] == "30"


def test_a_query_by_the_notes_dates_says_how_many_are_only_their_files(household):
    assert "undated notes" in household("query", sql="SELECT max(date) FROM notes").outcome
    assert "undated" not in household("query", sql="SELECT count(*) FROM notes").outcome


def test_a_figure_at_the_end_of_a_long_paragraph_is_shown_as_an_input(seat, tmp_path):
    text = "The test went as the last one did. " * 7 + "Idle use was 6 W against 11 W."
    do = seat(sources=[write_page(tmp_path, text, "test.md")])
    found = do("calculate", expression="11 W - 6 W", passages=do("open", source="test").handles)
    assert found.text.split("\n")[1] == "From test.md: Idle use was 6 W against 11 W."
