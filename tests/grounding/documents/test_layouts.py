"""One small file for each kind of layout that document readers are known to get wrong."""

import json
import re

import pytest

from moot.grounding.documents.reading import read_file
from tests.support.documents import CASES

LAYOUTS = json.loads((CASES / "layouts.json").read_bytes())
NEEDS_OCR = ("scan", "picture")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            case,
            id=case["file"],
            marks=[pytest.mark.slow] * any(word in case["file"] for word in NEEDS_OCR),
        )
        for case in LAYOUTS
    ],
)
def test_the_layout_is_read_rightly(case, tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path))
    text = read_file(CASES / "layouts" / case["file"]).text
    assert_right(text, case)
    assert "OCR" in text or not any(word in case["file"] for word in NEEDS_OCR)


@pytest.mark.parametrize("file", sorted((CASES / "converted").iterdir()), ids=lambda f: f.name)
def test_it_reads_the_same_as_libreoffice_saves_it_in_another_format(file):
    [case] = [case for case in LAYOUTS if case["file"].startswith(f"{file.stem}.")]
    assert_right(read_file(file).text, case)


def assert_right(text, case):
    assert [pattern for pattern in case["must"] if not re.search(pattern, text)] == [], text
    assert [pattern for pattern in case["must_not"] if re.search(pattern, text)] == [], text
