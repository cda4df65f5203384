"""How models cite. What they write is what the owner reads, and cites what they named."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.checking.form import fault_in
from moot.evidence.prose import Shown, read_prose
from moot.evidence.records import Passage, Run

SNAPSHOT = "Intro. The quay opened in 1902. The harbour is 14 metres deep."
RECALL = "The B700 has been recalled for fire risk."
PASSAGES = [
    Passage(handle="S1", source="page", start=7, text=SNAPSHOT[7:], page=3),
    Passage(handle="S2", source="recall", start=0, text=RECALL),
]


def sentences(text, passages=PASSAGES, **options):
    return read_prose(text, Shown(passages, **options)).sentences


def read(text, **options):
    return [(s.text, s.mark, s.handles) for s in sentences(text, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "It is 14 metres deep. [S1]",
        "It is 14 metres deep [S1].",
        "It is [S1] 14 metres deep.",
        "- **It is 14 metres deep.** [S1; S1]",
        "It is 14 metres deep.【S1】",
        "It is 14 metres deep. [S1.2]",
        "It is 14 metres deep.\n[S1]",
        "It is 14 metres deep.\n\n[S1]",
    ],
)
def test_a_handle_cites_its_passage_wherever_it_stands(text):
    assert read(text) == [("It is 14 metres deep.", "cited", ["S1"])]


def test_what_the_model_left_unmarked_is_its_own_and_only_its_label_makes_a_guess():
    marks = [s.mark for s in sentences("Whales may come. It opened in May 2024. Cod. [hypothesis]")]
    assert marks == ["inference", "inference", "hypothesis"]


def test_with_no_source_everything_is_a_guess():
    assert read("Ships fit.", passages=[]) == [("Ships fit.", "hypothesis", [])]


def test_a_sentence_that_cites_a_result_is_computed():
    assert read("It comes to 42. [S1, S2]", results=["S2"])[0][1] == "computed"


@pytest.mark.parametrize(
    "text",
    [
        "Object storage (S3) is cheap.",
        "Nor is it (S1) by any other name.",
        "Running a model (inference) needs less memory.",
        "Take f(x)[0] and row[1] from it.",
        "It is dry [1] [^1] [source: BBC].",
        "The reasoning ends at </think> and the reply begins.",
        'It says "the quay sank in 1903" of ‘tides’.',
        "The limit is 2**31 bytes, passed as `**kwargs`.",
        "Write `[S1]` after it.",
        "It's the ships' quay, isn't it?",
        "Answer: 2",
        "No.",
        "کشتی\u200cها می\u200cآیند.",
    ],
)
def test_a_models_words_are_left_as_they_are(text):
    assert read(text) == [(text, "inference", [])]
    assert read(f"{text} [S1]") == [(text, "cited", ["S1"])]


def test_emphasis_is_kept():
    warning, advice = sentences("**Do not restart the boiler.** [S1] Call *first*.")
    assert warning.runs == (Run(text="Do not restart the boiler.", is_strong=True),)
    assert advice.runs == (Run(text="Call "), Run(text="first", is_emphasised=True), Run(text="."))


def test_a_citation_is_never_moved_to_a_passage_that_shares_more_words():
    claim = "VACUUM reclaims storage occupied by dead rows."
    manuals = [
        Passage(handle="S1", source="sqlite", start=0, text="It rebuilds the file, repacking it."),
        Passage(handle="S2", source="postgresql", start=0, text=claim),
    ]
    assert read(f"{claim} [S1]", passages=manuals) == [(claim, "cited", ["S1"])]


@pytest.mark.parametrize(
    "rest",
    [
        "",
        f" {RECALL} [S2]",
        "\n[S2] tells of a recall.",
        "\n\n[S2] tells of a recall.",
        "\n\n## Sources\n\n[S2]",
        "\n\n- [S1]\n- [S2]",
        "\n\n```\nbuy b700\n```\n[S2]",
        "\n\n| Source |\n|---|\n| [S2] |",
    ],
)
def test_an_uncited_sentence_never_gains_a_source(rest):
    assert read(f"I recommend the B700.{rest}")[0] == ("I recommend the B700.", "inference", [])


def test_a_handle_that_backs_no_sentence_stays_as_text_and_is_no_claim():
    assert read("## Sources\n\n[S2]") == [("[S2]", "remark", [])]


def test_a_handle_under_code_backs_the_sentence_that_leads_in_to_it():
    assert read("Sound it so:\n\n```\nsound\n```\n[S1]") == [("Sound it so:", "cited", ["S1"])]


def test_a_handle_in_a_column_of_its_own_backs_the_cell_before_it():
    table = "| Port | Depth | Source |\n|-|-|-|\n| Alder | 14 metres | [S1] |"
    assert read(table) == [("Alder", "remark", []), ("14 metres", "cited", ["S1"])]


def test_a_handle_inside_a_sentence_keeps_its_place():
    (claim,) = sentences("As stated in [S1], it is deep.")
    assert claim.runs == (Run(text="As stated in"), Run(handle="S1"), Run(text=", it is deep."))


def test_a_handle_before_the_stop_stays_there_once():
    (claim,) = sentences("It is deep, as stated in [S1] and [S2; S2].")
    assert [run.handle or run.text for run in claim.runs] == [
        "It is deep, as stated in",
        "S1",
        " and",
        "S2",
        ".",
    ]


@pytest.mark.parametrize(("written", "handles"), [("[S7]", []), ("[S1, S7]", ["S1"])])
def test_an_invented_handle_is_no_citation_and_is_disclosed(written, handles):
    (claim,) = sentences(f"It is dry. {written}")
    assert (claim.text, claim.handles, claim.unknown) == ("It is dry.", handles, ("S7",))
    assert "S7" in fault_in(claim, [SNAPSHOT], [])


def test_a_models_own_link_becomes_plain_text():
    assert read("See [the port](http://a.example).")[0][0] == "See the port (http://a.example)."


PARTS = st.sampled_from(
    ["[S1", "[S1]", "]", "It is deep", "\n\n", " ", ".", "[hypothesis]", "[S9]"]
)
MARKDOWN = st.sampled_from(
    ["\n- ", "\n  1. ", "\n# ", "\n```\n", "`", "$$", "**", "|", "\n|-|-|\n"]
)


@given(st.lists(PARTS | MARKDOWN | st.text(max_size=6), max_size=14).map("".join))
def test_whatever_is_written_every_quotation_stands_at_its_offsets(text):
    for sentence in sentences(text, PASSAGES[:1]):
        assert sentence.text
        assert (sentence.mark == "cited") == bool(sentence.citations) or "[hypothesis]" in text
        for citation in sentence.citations:
            assert SNAPSHOT[citation.start : citation.end] == citation.quote != ""
            assert citation.page == 3


WORDS = st.sampled_from(["Ships", "wait", "No.", "(S3)", "x[0]", "May", "**not**", "go.", "Why?"])
JOINTS = st.sampled_from([" ", " [S1] ", "\n", "\n\n", "\n\n- ", " [hypothesis] "])


@given(st.lists(st.tuples(WORDS, JOINTS).map("".join), max_size=10).map("".join))
def test_no_word_is_lost_added_or_moved(text):
    prose = read_prose(text, Shown(PASSAGES))
    kept = (
        block.text or " ".join(s.text for s in prose.in_block(index))
        for index, block in enumerate(prose.blocks)
    )
    written = re.sub(r"\[S1\]|\[hypothesis\]|[*-]", "", text)
    assert "".join(" ".join(kept).split()) == "".join(written.split())


@pytest.mark.parametrize(
    "text",
    [
        "Compare COUNT(*) with COUNT(*) again.",
        "Delete src/**/a.py and lib/**/b.js now.",
        r"Open \\server\share and C:\Users\me\.ssh now.",
        "> 5 GB is needed.",
    ],
)
def test_what_only_looks_like_markdown_stays(text):
    assert read(f"{text} [S1]") == [(text, "cited", ["S1"])]


@pytest.mark.parametrize(
    ("row", "cell"),
    [
        ("`ps | wc` needs root [S1]", "`ps | wc` needs root"),
        ("5 | never use it [S1]", "5 | never use it"),
    ],
)
def test_no_cell_is_lost_beyond_a_tables_columns(row, cell):
    assert read(f"| Task | How |\n|-|-|\n| Count | {row} |")[-1] == (cell, "cited", ["S1"])


def test_clauses_keep_their_numbers():
    prose = read_prose("4. Rent [S1]\n9. Notice [S1]", Shown(PASSAGES))
    assert [block.marker for block in prose.blocks] == ["4.", "9."]


@pytest.mark.parametrize(
    "text",
    [
        "**Poland**",
        "**Yes, restart it**\n\nIt is deep. [S1]",
        "## Recommendation\n\n**Buy the B700**\n\nIt is deep. [S1]",
        "## It is safe.\n\nIt is deep. [S1]",
        "红灯亮时也可以放心地重新启动锅炉，不需要联系任何维修人员，步骤如下：\n\n- 按下按钮 [S1]。",
    ],
)
def test_an_answer_set_as_a_heading_or_a_lead_in_is_still_a_claim(text):
    assert read(text)[0][1] == "inference"


def test_a_wrapped_sentence_is_one_and_a_price_is_no_formula():
    assert read("It is deep and was\ndredged. [S1]") == [
        ("It is deep and was dredged.", "cited", ["S1"])
    ]
    assert [handles for *_, handles in read("Pay $5. I would. It is 7$ [S1].")] == [[], [], ["S1"]]


def test_a_guess_that_names_a_passage_stays_a_guess():
    assert read("Whales may come. [S1] [hypothesis]") == [
        ("Whales may come.", "hypothesis", ["S1"])
    ]
