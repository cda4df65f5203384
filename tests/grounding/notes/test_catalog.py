import os
from datetime import date, datetime

import pytest

from moot.grounding.notes.filter import NoteFilter
from moot.grounding.tables import describe_tables, run_query


@pytest.mark.parametrize(
    ("path", "front", "day"),
    [
        ("2020-01-02.md", "date: 2021-03-04T10:00", "2021-03-04"),
        ("a.md", "date: March 4, 2021", "2021-03-04"),
        ("2020_01_02.md", "updated: 2021-03-04", "2020-01-02"),
        ("Call 02.01.2020.md", "", "2020-01-02"),
        ("2020/01/02.md", "", "2020-01-02"),
        ("2020-02 Bill.md", "created: 2020-02-26", "2020-02-26"),
        ("2020-Q2 Bill.md", "", "2020-04-01"),
        ("a.md", "date: 01/02/2020", "2019-05-06"),
    ],
)
def test_a_notes_date_is_its_propertys_else_its_names_else_its_files(vault, path, front, day):
    saved = datetime(2019, 5, 6, 12).timestamp()
    os.utime(vault.write(path, f"---\n{front}\n---\nA boiler."), (saved, saved))
    vault.refresh()
    assert [str(note.date) for note in vault.index.listing([vault.folder])] == [day]


@pytest.fixture
def house(vault):
    vault.write("Bills/2026-02-01.md", "---\ntags: bill/gas\ncost: 1.200,50\n---\n# Gas\nA boiler.")
    vault.write("Bills/Old/2025-01-01.md", "+++\ncost = '0,25'\n+++\nA boiler's  DUE\ndate. #bill")
    vault.write("Billson 2026-03-01.md", "A boiler’s due date.\n\n| a | b |\n|-|-|\n| x | 2 |")
    vault.write("Hidden/2026-01-01.md", "A boiler's due date.\n\n| a | b |\n|-|-|\n| x | 2 |")
    vault.write("2026-01-02.md", "tags:: private\n\nA boiler's due date.\n\n| a |\n|-|\n| x |")
    vault.write("passwords.csv", "site,code\nboiler's due date,1\n")
    vault.refresh()
    vault.configure(excluded_folders=("Hidden",), excluded_tags=("private",))
    vault.refresh()
    return vault


OLD, GAS, BILLSON = "Bills/Old/2025-01-01.md", "Bills/2026-02-01.md", "Billson 2026-03-01.md"


@pytest.mark.parametrize(
    ("where", "paths"),
    [
        ({}, [OLD, GAS, BILLSON]),
        ({"under": "bills"}, [OLD, GAS]),
        ({"under": "./BILLS\\old/"}, [OLD]),
        ({"under": "/Bills/2026-02-01"}, [GAS]),
        ({"under": BILLSON}, [BILLSON]),
        ({"tag": "#Bill"}, [OLD, GAS]),
        ({"tag": "bill/gas"}, [GAS]),
        ({"since": date(2026, 2, 1), "until": date(2026, 2, 1)}, [GAS]),
        ({"under": "Hidden"}, []),
    ],
)
def test_listing_finding_and_searching_keep_to_a_filter(house, where, paths):
    index, folders, where = house.index, [house.folder], NoteFilter(**where)
    assert [note.path for note in index.listing(folders, where)] == paths
    assert [hit.path for hit in index.find("boiler", folders, where)] == paths
    assert {hit.path for hit in index.search("boiler", folders, 9, where)} == set(paths)


def test_exact_words_are_found_in_any_case_and_spacing_and_in_headings(house):
    def found(words):
        return [
            (hit.path, "A boiler" in hit.excerpt.text)
            for hit in house.index.find(words, [house.folder])
        ]

    assert found("Boiler's due  date") == [(OLD, True), (BILLSON, True)]
    assert found("gas") == [(GAS, True)]
    assert found("due boiler") == found("d.e") == []


def test_notes_and_their_tables_can_be_queried_but_nothing_excluded(house):
    tables = house.index.tables([house.folder])
    assert [table.name for table in tables] == ["notes", BILLSON]
    assert '"cost" number' in describe_tables(tables)
    result = run_query("SELECT COUNT(*), SUM(cost) FROM notes WHERE tags LIKE 'bill%'", tables)
    assert result.rows == ((2, 1200.75),)
    assert run_query(f'SELECT b FROM "{BILLSON}"', tables).rows == ((2,),)
    house.write(BILLSON, "| a | b |\n|-|-|\n| x | 3 |")
    house.refresh()
    assert run_query(f'SELECT b FROM "{BILLSON}"', house.index.tables([house.folder])).rows == (
        (3,),
    )


def test_a_path_that_two_folders_have_names_its_tables_in_full(vault):
    files = [vault.write(f"{folder}/a.csv", "a,b\nx,1\n") for folder in "xy"]
    vault.index.refresh(folders := [file.parent for file in files])
    assert {table.name for table in vault.index.tables(folders)} == {"notes", *map(str, files)}


def test_an_overview_names_the_languages_and_gives_no_files_time_as_a_date(house):
    house.write("Privat/Abo.md", "Das Abo der Zeitschrift verlängert sich jeweils im Mai.")
    house.refresh()
    overview = house.index.overview([house.folder])
    assert "Languages: English (3), German (1)." in overview
    assert "Privat: 1 note, undated" in overview


def test_an_overview_is_bounded_and_says_what_it_leaves_out(house):
    assert house.index.overview([house.folder]).split("\n") == [
        "In all: 3 notes, 2025-01-01 to 2026-03-01",
        "Bills: 2 notes, 2025-01-01 to 2026-02-01",
        "Bills/Old: 1 note, 2025-01-01",
        "Tags: bill (1), bill/gas (1).",
    ]
    for number in range(100):
        house.write(f"Folder {number}/a.md", f"#tag{number}")
    house.refresh()
    overview = house.index.overview([house.folder])
    assert len(overview) <= 1500 and "more folders not shown" in overview
    assert overview.endswith("more.")
