"""A model's Markdown, read into blocks and claims."""

import pytest

from moot.evidence.prose import Shown, read_prose
from moot.evidence.records import Passage

DEPTH, TIDES = "The harbour is 14 metres deep.", "Spring tides reach 3 metres."
DREDGED = "Dredgers cleared the channel in 1987."
PASSAGES = [
    Passage(handle="S1", source="port", start=0, text=f"{DEPTH} Gulls nest there. {DREDGED}"),
    Passage(handle="S2", source="tides", start=0, text=TIDES),
]


def read(markdown, **shown):
    return read_prose(markdown, Shown(PASSAGES, **shown))


def test_nested_lists_keep_their_depths_and_numbers_and_each_item_is_a_claim():
    prose = read("3. It is deep. [S1]\n   - Tides add to that. [S2]\n     - Mind them.\n1. Go in.")
    assert [(block.depth, block.marker) for block in prose.blocks] == [
        (1, "3."),
        (2, "-"),
        (3, "-"),
        (1, "4."),
    ]
    marks = [(claim.block, claim.mark) for claim in prose.claims]
    assert marks == [(0, "cited"), (1, "cited"), (2, "inference"), (3, "inference")]


def test_a_steps_number_in_bold_is_no_claim_of_its_own():
    prose = read("**2. Sound the depth.** It is 14 metres. [S1]")
    assert [claim.text for claim in prose.claims] == ["2. Sound the depth.", "It is 14 metres."]


@pytest.mark.parametrize("first", ["Dig in May. [S1]", "Dig in May [S1].", "Ask Acme Inc. [S1]"])
def test_a_handle_ends_its_sentence_although_the_last_word_may_be_short_for_another(first):
    assert [claim.handles for claim in read(f"{first} Then sail.").claims] == [["S1"], []]


def test_an_opening_in_bold_does_not_take_the_next_sentences_source():
    claims = read("**It draws 100 W.** Sail at dawn. [S1]").claims
    assert [claim.handles for claim in claims] == [[], ["S1"]]


def test_a_cell_is_a_claim_that_names_its_row_and_column():
    prose = read(
        "| | Depth | Tides |\n|---|---|---|\n"
        "| Alder | 14 metres [S1] | 3 metres [S2] |\n| Birch | shallow |"
    )
    assert [block.kind for block in prose.blocks] == ["header", "row", "row"]
    assert [(claim.statement, claim.handles) for claim in prose.claims] == [
        ("Alder, Depth: 14 metres", ["S1"]),
        ("Alder, Tides: 3 metres", ["S2"]),
        ("Birch, Depth: shallow", []),
    ]


def test_code_is_kept_letter_for_letter_and_is_no_claim():
    code = 'for s1 in rows:\n\tif x[1]:\n        print(table.loc[s1, "depth"])  # **really**. [S1]'
    prose = read(f"Run this:\n\n```python\n{code}\n```\n\nIt prints the depth.")
    assert [(b.language, b.text) for b in prose.blocks if b.kind == "code"] == [("python", code)]
    assert [claim.text for claim in prose.claims] == ["It prints the depth."]


def test_code_in_a_list_item_stays_in_it():
    prose = read("1. Stop it.\n\n   ```sh\n   kill 1\n     # now\n   ```\n2. Start it.")
    shapes = [(block.kind, block.depth, block.marker, block.text) for block in prose.blocks]
    assert shapes[1:] == [("code", 1, "", "kill 1\n  # now"), ("paragraph", 1, "2.", "")]


@pytest.mark.parametrize(
    "text",
    [
        'Use `table.loc[s1, "depth"]` for it.',
        "Run `a. B` first.",
        "It grows as $n! \\cdot a_i * b_i$ does.",
        "It costs $5 or $6 a day.",
        "Define __init__ and compute 2*3*4.",
    ],
)
def test_code_spans_formulas_and_prices_stay_whole_in_their_sentence(text):
    assert [claim.text for claim in read(text).claims] == [text]


@pytest.mark.parametrize("written", ["$$\n{}\n$$", "$${}$$", "\\[{}\\]", "```math\n{}\n```"])
def test_a_displayed_formula_is_a_block_and_no_claim(written):
    prose = read(written.format("d = a_1 * b_1"))
    assert [(block.kind, block.text) for block in prose.blocks] == [("math", "d = a_1 * b_1")]
    assert prose.claims == []


def test_headings_are_ranked_from_one_and_are_no_claims():
    prose = read("### Depth\nIt is deep.\n\n**Risks:**\nIt silts up.\n\n### Nothing below")
    headings = [(block.level, block.text) for block in prose.blocks if block.kind == "heading"]
    assert headings == [(1, "Depth"), (2, "Risks"), (1, "Nothing below")]
    assert [claim.text for claim in prose.claims] == ["It is deep.", "It silts up."]


def test_a_claim_may_rest_on_several_passages_and_quotes_them_whole_until_it_is_judged():
    text = "The harbour is 14 metres deep since dredgers cleared the channel, plus tides. [S1, S2]"
    (claim,) = read(text).claims
    assert [citation.quote for citation in claim.citations] == [p.text for p in PASSAGES]


@pytest.mark.parametrize(
    ("text", "handles"), [(f"No. [S1] {DEPTH}", [["S1"], []]), (f"No. {DEPTH} [S1]", [[], ["S1"]])]
)
def test_a_bare_no_is_a_sentence(text, handles):
    claims = read(text).claims
    assert ([c.text for c in claims], [c.handles for c in claims]) == (["No.", DEPTH], handles)


def test_a_heading_that_cites_is_a_claim():
    assert [claim.handles for claim in read("## It is 14 metres deep [S1]").claims] == [["S1"]]


def test_a_question_in_bold_is_a_heading_however_long():
    prose = read("**Can I bring a ship of my own into the harbour?**  \nIt is deep. [S1]")
    assert [block.kind for block in prose.blocks] == ["heading", "paragraph"]
