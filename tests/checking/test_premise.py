from hypothesis import given
from hypothesis import strategies as st

from moot.checking.mismatches import find_mismatch
from moot.checking.premise import choose_premise

FILLER = "".join(f"Visitors to hall {n} will find the usual displays.\n" for n in range(100, 200))


def test_a_passage_is_read_whole():
    passage = "Bridges\nIt opened in 1874.\nLorries are banned."
    premise = choose_premise("Lorries may not cross.", passage)
    assert (premise.text, premise.quote, premise.whole) == (passage, "Lorries are banned.", True)


def test_a_page_yields_the_sentences_for_each_part_of_the_claim_in_its_own_order():
    page = f"Venn was born in Graz.\n{FILLER}She patented four dyes in Leeds.\n{FILLER}"
    premise = choose_premise("Venn, who patented 4 dyes in Leeds, came from Graz.", page)
    assert premise.text == "Venn was born in Graz.\nShe patented four dyes in Leeds."
    assert not premise.whole


def test_a_page_without_sentence_breaks_still_gives_a_short_quotation():
    page = "filler " * 2000 + "the kestrel hovers " + "filler " * 2000
    quote = choose_premise("A kestrel hovers.", page).quote
    assert "kestrel" in quote and quote in page and len(quote) <= 500


PIECES = ["1", "2024", ",", ".", "-", " ", "\n", "not", "May", "ſix", "İ", "m", "KB", "٣", "页"]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)


@given(claim=TEXTS, source=TEXTS)
def test_any_text_gives_a_quotation_from_the_source_and_a_reason_or_none(claim, source):
    quote = choose_premise(claim, source).quote
    assert quote in source
    assert find_mismatch(claim, quote, source) != ""
