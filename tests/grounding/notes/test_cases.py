"""The inputs in `tests/grounding/cases`. Each stands for a kind of misreading."""

import shutil

import pytest

from moot.grounding.documents.reading import read_file
from tests.support.documents import CASES

BOILER = "The boiler is serviced by Müller every October, and the visit costs 135 euros."
SERVICE = "The boiler is serviced every October by Müller & Söhne"
CONTRACT = "The contract runs for three years and costs 135 euros a year."
LABOUR = "Year: 2024 | Parts: (empty) | Labour: 135 | Total: 135"
SHEET_ROW = (
    "Year: 2005 | Engineer: Flo | Cost: 135 | "
    "Notes: annual boiler service with flue check and new seals fitted"
)


@pytest.fixture(autouse=True)
def scanned_pages(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("formulas.html", ["to 3/4 of", "2×10^5 drops", "is πr^2 for", "10^-3"], "pi r"),
        ("struck.html", ["costs 135 euros", "10^4 litres"], "Saturdays"),
        (
            "spans.html",
            [
                "Line: Harbour | Day: Sunday | Adult: 6 | Child: 3",
                "Line: Hill | Day, Adult: closed | Child: 1",
            ],
            "Adult: 1",
        ),
    ],
)
def test_a_page_is_read_as_it_means(name, said, unsaid):
    text = read_file(CASES / "pages" / name).text
    assert [words for words in said if words not in text] == []
    assert unsaid not in text


@pytest.mark.parametrize(
    ("question", "path", "answer"),
    [
        ("What is the safe boiler pressure?", "House.md", "pressure is 1.5 bar."),
        ("Is the council tax paid?", "House.md", "Open task (not done): Paid the council tax"),
        ("How much does the well hold?", "House.md", "10^4 litres"),
        ("When does the dishwasher warranty end?", "Purchase 12.md", "warranty ends: 2028-03-31"),
        ("What colour is the shed roof?", "Shed roof.md", "Dark green"),
        ("What did I do on 14 May 2025?", "Daily/2025-05-14.md", "leeks"),
        ("What is the budget of project Otter?", "Projects/Otter/Budget.md", "8,500 euros"),
        ("When does the backup of Osprey run?", "Servers.md", "Saturday at 5:00"),
        ("Where is the stopcock?", "Reminder.md", "behind the panel under the stairs"),
    ],
)
@pytest.mark.parametrize("ranking", ["keywords", pytest.param("models", marks=pytest.mark.slow)])
def test_the_note_that_answers_comes_first(vault, request, ranking, question, path, answer):
    if ranking == "models":
        vault.ranker = request.getfixturevalue("default_ranker")
        vault.configure()
    shutil.copytree(CASES / "notes", vault.folder, dirs_exist_ok=True)
    best = vault.search(question)[0]
    assert best.path == path
    assert answer in best.excerpt.text


@pytest.mark.parametrize(
    ("name", "query", "said", "where"),
    [
        *(
            (f"boiler.{kind}", "pump", [BOILER, "Part: Pump | Price: 240"], {"heading": "Boiler"})
            for kind in ("docx", "odt", "epub", "rst", "org")
        ),
        ("boiler.pptx", "pump", [BOILER, "Part: Pump | Price: 240"], {"place": "slide 2"}),
        ("boiler.xlsx", "Flo 2005", [SHEET_ROW], {"place": "sheet Sheet"}),
        *(
            (
                f"boiler.{kind}",
                "flow temperature",
                [SERVICE, "55 °C"],
                {"heading": "Boiler service"},
            )
            for kind in ("rtf", "ipynb")
        ),
        *(
            (f"boiler-{kind}.eml", "price", [SERVICE, "1350 €"], {"heading": "Boiler – Müller"})
            for kind in ("base64", "quoted-printable")
        ),
        ("flats.md", "Olive House", ["Flat: Olive House | Rent: ", "| Arrears: 507"], {}),
        ("costs.tsv", "2024", [LABOUR], {}),
        ("table.pdf", "2024", ["Year: 2023 | Parts: 40 | Labour: 80", LABOUR], {"page": 1}),
        ("semi.csv", "Elm", ["\nFlat: Elm House | Tenant: Mr Elmson | Rent: 904,50 | "], {}),
        (
            "twocol-rowwise.pdf",
            "boiler",
            ["every October by the heating firm.", "every morning in July by the gardener."],
            {},
        ),
        *(
            pytest.param(
                name,
                "three years",
                [f"\n{CONTRACT}"],
                {"page": page, "place": "read by OCR"},
                marks=pytest.mark.slow,
            )
            for name, page in (("mixed-scan.pdf", 2), ("stamped-scan.pdf", 1))
        ),
    ],
)
def test_a_file_is_read_alike_as_a_note_and_as_a_source(vault, name, query, said, where):
    shutil.copy(CASES / "files" / name, vault.folder)
    assert vault.refresh() == []
    best = vault.search(query)[0]
    assert [words for words in said if words not in best.excerpt.text] == []
    assert {field: getattr(best.excerpt, field) for field in where} == where
    assert read_file(CASES / "files" / name).text == best.note_text
