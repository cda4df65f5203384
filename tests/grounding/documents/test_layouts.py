"""One small file for each kind of layout that document readers are known to get wrong."""

import json
import re

import pytest

from moot.grounding.documents.reading import read_file
from tests.support.documents import CASES

NEEDS_OCR = ("scan", "picture")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            case,
            id=case["file"],
            marks=[pytest.mark.slow] * any(word in case["file"] for word in NEEDS_OCR),
        )
        for case in json.loads((CASES / "layouts.json").read_bytes())
    ],
)
def test_the_layout_is_read_rightly(case, tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path))
    text = read_file(CASES / "layouts" / case["file"]).text
    assert [pattern for pattern in case["must"] if not re.search(pattern, text)] == [], text
    assert [pattern for pattern in case["must_not"] if re.search(pattern, text)] == [], text
    assert "OCR" in text or not any(word in case["file"] for word in NEEDS_OCR)
