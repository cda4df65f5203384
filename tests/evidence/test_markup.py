import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.evidence.prose import Shown, read_prose
from moot.evidence.quoting import closest
from moot.evidence.records import Passage

SNAPSHOT = 'Intro. The quay opened in 1902. Use x["a"] to index it. The harbour is 14 metres deep.'
PASSAGES = [Passage(handle="S1", source="page", start=7, text=SNAPSHOT[7:], page=3)]
DEPTH = "The harbour is 14 metres deep."


def read(text, passages=PASSAGES, **options):
    return [
        (s.text, s.mark, [c.quote for c in s.citations])
        for s in read_prose(text, Shown(passages, **options)).sentences
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It is 14 metres deep. [S1]",
        "It is 14 metres deep [S1].",
        "It is 14 metres deep (s1).",
        "It is [S1] 14 metres deep.",
        "- **It is 14 metres deep.** [S1, S7]",
        f'It is 14 metres deep. [S1 "{DEPTH}"]',
        f"It is 14 metres deep. [S1: “{DEPTH}”]",
        'It is 14 metres deep. [S1 "The harbour is 41 metres deep."]',
    ],
)
def test_a_citation_always_quotes_the_passage_itself(text):
    assert read(text) == [("It is 14 metres deep.", "cited", [DEPTH])]


def test_a_quotation_may_contain_what_looks_like_its_end():
    quote = 'Use x["a"] to index it.'
    assert read(f'Index by key. [S1 "{quote}"] Easy.') == [
        ("Index by key.", "cited", [quote]),
        ("Easy.", "inference", []),
    ]


def test_what_the_model_left_unmarked_is_marked():
    marks = [mark for _, mark, _ in read("Ships fit. Whales may come. Cod too. (hypothesis)")]
    assert marks == ["inference", "hypothesis", "hypothesis"]


@pytest.mark.parametrize("forgery", ["[S2]", "[1]", "[^1]", f'[S5 "{DEPTH}"]', "[source: BBC]"])
def test_an_invented_reference_is_dropped(forgery):
    assert read(f"It is dry. {forgery}") == [("It is dry.", "inference", [])]


def test_a_models_own_link_becomes_plain_text():
    assert read("See [the port](http://a.example).")[0][0] == "See the port (http://a.example)."


def test_quotation_marks_stay_only_around_words_that_were_written():
    ((text, _, _),) = read(
        'It says "the quay opened in 1902" and "the quay sank in 1903" of "tides".'
    )
    assert text == 'It says "the quay opened in 1902" and the quay sank in 1903 of "tides".'


def test_only_wordings_that_moot_offered_go_unmarked():
    marks = [mark for _, mark, _ in read("Risks: It floods.", remarks=["Risks:"])]
    assert marks == ["remark", "inference"]


def test_code_is_not_taken_for_a_reference():
    assert read("Use row[1] here.")[0][0] == "Use row[1] here."


def test_no_sentence_is_offered_for_a_claim_that_shares_little_with_any():
    sentences = ["The quay opened in 1902.", DEPTH]
    assert closest("The harbour has a depth of 14 metres.", sentences) == [1]
    assert closest("Whales visit the harbour weekly.", sentences) == []


PARTS = st.sampled_from(["[S1", "[S1]", ' "', '"]', DEPTH, "\n\n", " ", ".", "(inference)", "[S2]"])
MARKDOWN = st.sampled_from(
    ["\n- ", "\n  1. ", "\n# ", "\n```\n", "`", "$$", "**", "|", "\n|-|-|\n"]
)


@given(st.lists(PARTS | MARKDOWN | st.text(max_size=6), max_size=14).map("".join))
def test_whatever_is_written_every_quotation_stands_at_its_offsets(text):
    for sentence in read_prose(text, Shown(PASSAGES)).sentences:
        assert sentence.text
        assert (sentence.mark == "cited") == bool(sentence.citations)
        for citation in sentence.citations:
            assert SNAPSHOT[citation.start : citation.end] == citation.quote != ""
            assert citation.page == 3


def test_an_identifier_picks_the_sentence_that_names_it():
    sentences = [
        "The DEFAULT_ROW_SIZE option changes the default row size.",
        "Change it with row_size.",
    ]
    sentences += ["The default row size is small.", "A row size has a default."]
    assert closest("row_size changes the row size.", sentences)[0] == 1


@pytest.mark.parametrize(
    "text",
    [
        "The limit is 2**31 bytes, passed as `**kwargs`.",
        "Object storage (S3) is cheap.",
        "It's the ships' quay, isn't it?",
    ],
)
def test_technical_prose_is_left_as_it_is(text):
    assert read(text) == [(text, "inference", [])]


def test_a_handle_that_opens_a_line_belongs_to_what_follows():
    marks = [mark for _, mark, _ in read("It silts up.\n\n[S1] says that it is 14 metres deep.")]
    assert marks == ["inference", "cited"]


@pytest.mark.parametrize("marks", ["‘’", "''", "»«", "„“"])
def test_an_invented_quotation_loses_marks_of_any_kind(marks):
    assert (
        read(f"It says {marks[0]}no ship may enter{marks[1]}.")[0][0]
        == "It says no ship may enter."
    )


@pytest.mark.parametrize("citation", ['[S1: "14 metres deep", p. 2]', "【S1】"])
def test_an_odd_citation_costs_no_later_sentence(citation):
    assert [mark for _, mark, _ in read(f"It is deep {citation}. Stay out.")] == [
        "cited",
        "inference",
    ]
