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
OPENERS = {"K1": "On the first:", "K2": "On the second:"}


def read(markdown, **shown):
    return read_prose(markdown, Shown(PASSAGES, **shown))


def quotes(sentence):
    return [citation.quote for citation in sentence.citations]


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


def test_a_cell_is_a_claim_that_names_its_row_and_column():
    prose = read(
        "| | Depth | Tides |\n|---|---|---|\n"
        f'| Alder | 14 metres [S1 "{DEPTH}"] | 3 metres [S2] |\n| Birch | shallow |'
    )
    assert [block.kind for block in prose.blocks] == ["header", "row", "row"]
    assert [(claim.statement, quotes(claim)) for claim in prose.claims] == [
        ("Alder, Depth: 14 metres", [DEPTH]),
        ("Alder, Tides: 3 metres", [TIDES]),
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
    prose = read("### Depth [S1]\nIt is deep.\n\n**Risks:**\nIt silts up.\n\n### Nothing below")
    headings = [(block.level, block.text) for block in prose.blocks if block.kind == "heading"]
    assert headings == [(1, "Depth"), (2, "Risks")]
    assert [claim.text for claim in prose.claims] == ["It is deep.", "It silts up."]


def test_a_claim_may_rest_on_several_quotations_from_several_sources():
    text = "The harbour is 14 metres deep since dredgers cleared the channel, plus tides. [S1, S2]"
    (claim,) = read(text).claims
    assert quotes(claim) == [DEPTH, DREDGED, TIDES]


def test_a_sentence_that_names_a_claim_takes_over_its_quotations_and_its_doubt():
    cited, guess = read(f"{DEPTH} [S1] Whales may come.").claims
    claims = {"K1": cited, "K2": guess}
    prose = read("Big ships fit. [K1] Expect wildlife. [K2] It is calm. [K9]", claims=claims)
    assert [(claim.origins, claim.mark, quotes(claim)) for claim in prose.claims] == [
        (("K1",), "cited", [DEPTH]),
        (("K2",), "hypothesis", []),
        ((), "inference", []),
    ]


@pytest.mark.parametrize(
    "form", ["[{}] {}", "- [{}]: {}", "[{}]\n{}", "[{}]\n\n{}", "**[{}]**\n{}", "### [{}]\n{}"]
)
def test_an_objection_is_tied_to_its_claim_however_it_is_laid_out(form):
    text = "\n\n".join([form.format("K1", "Nobody measured."), form.format("K2", "It is old.")])
    assert [(s.text, s.origins) for s in read(text, openers=OPENERS).sentences] == [
        (OPENERS["K1"], ("K1",)),
        ("Nobody measured.", ()),
        (OPENERS["K2"], ("K2",)),
        ("It is old.", ()),
    ]


def test_a_handle_that_was_mixed_up_gives_way_to_the_passage_with_the_claims_words():
    (claim,) = read("The harbour is 14 metres deep. [S2]").claims
    assert quotes(claim) == [DEPTH]


def test_a_paraphrase_keeps_the_handle_that_it_was_given():
    (claim,) = read("Water levels swing widely twice each month. [S2]").claims
    assert quotes(claim) == [TIDES]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("According to passage S2, tides are high.", "According to the source, tides are high."),
        ("As stated in [S2], tides are high.", "As stated in the source, tides are high."),
        ("[S2] states that tides are high.", "The source states that tides are high."),
        ("[S2] and [S99] both say tides are high.", "The sources both say tides are high."),
        (
            "Ships wait, but [S2] says tides are high.",
            "Ships wait, but the source says tides are high.",
        ),
        ("However, [S2] says tides are high.", "However, the source says tides are high."),
    ],
)
def test_a_handle_used_as_a_noun_becomes_words_and_a_citation(written, shown):
    (claim,) = read(written).claims
    assert (claim.text, quotes(claim)) == (shown, [TIDES])


@pytest.mark.parametrize("text", [f"No. [S1] {DEPTH}", f"No. {DEPTH} [S1]"])
def test_a_bare_no_is_inference_and_its_handle_backs_the_reason(text):
    verdict, reason = read(text).claims
    assert (verdict.text, verdict.mark, quotes(reason)) == ("No.", "inference", [DEPTH])


def test_a_question_in_bold_is_a_heading_however_long():
    prose = read("**Can I bring a ship of my own into the harbour?**  \nIt is deep. [S1]")
    assert [block.kind for block in prose.blocks] == ["heading", "paragraph"]
