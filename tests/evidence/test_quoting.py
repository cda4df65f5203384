import pytest

from moot.evidence.quoting import quotable_spans, quoted_with
from moot.evidence.records import Passage

ROW = "Line: Harbour | Note: Runs late. Often full | Fare: 6 euros"
CODE = "tar -c notes \\\n  -f notes.tar"


def quotable(text):
    return [text[start:end] for start, end in quotable_spans(text, "en")]


def test_a_row_is_quoted_whole_although_a_cell_has_a_full_stop():
    assert quotable(f"{ROW}\nLine: Hill | Fare: 2 euros") == [ROW, "Line: Hill | Fare: 2 euros"]


def test_code_is_quoted_whole_without_its_fences():
    assert quotable(f"Pack it like this:\n\n```sh\n{CODE}\n```") == ["Pack it like this:", CODE]


@pytest.mark.parametrize(
    ("words", "start", "quote"),
    [(" It is deep. ", 19, "It is deep."), ("It is dry.", 10, None), (" ", 10, None)],
)
def test_copied_words_are_a_quotation_only_if_the_passage_has_them(words, start, quote):
    passage = Passage(handle="S1", source="page", start=10, text="Go slow. It is deep.")
    citation = quoted_with(passage, words)
    assert (citation.start, citation.quote) == (start, quote or passage.text)
