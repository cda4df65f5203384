import re
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from moot.grounding.documents.passages import LONGEST, cut

SENTENCE = "The boiler in the cellar is serviced every spring by the same firm."


def test_passages_carry_their_heading_and_never_hold_one():
    passages = cut("Intro.\n\n# Boiler\n\nOld.\n\nLoud.\n\n# Empty\n\n# Roof\n\nNew.", "s")
    assert [(p.heading, p.text, p.page) for p in passages] == [
        ("", "Intro.", None),
        ("Boiler", "Old.\n\nLoud.", None),
        ("Roof", "New.", None),
    ]


def test_pages_are_counted_even_when_blank():
    passages = cut("One.\f\f# Title\nThree.\fFour.", "s")
    assert [(p.page, p.heading, p.text) for p in passages] == [
        (1, "", "One."),
        (3, "Title", "Three."),
        (4, "Title", "Four."),
    ]


def test_a_long_paragraph_is_divided_evenly_between_sentences():
    passages = cut(" ".join([SENTENCE] * 12), "s")
    assert [p.text for p in passages] == [" ".join([SENTENCE] * 6)] * 2


def test_chinese_passages_are_shorter_because_each_character_costs_more():
    passages = cut("锅炉每年春天保养一次。" * 60, "s")
    assert all(len(p.text) < LONGEST / 2 and p.text.endswith("。") for p in passages)
    assert len(passages) == 3


PIECES = [SENTENCE, " ", " " * 800, "\n", "\n\n", "\f", "x" * 900, "word " * 200, "锅炉" * 150]


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_passages_are_exact_ordered_bounded_and_lose_no_word(text):
    passages = cut(text, "s")
    for passage in passages:
        assert text[passage.start :].startswith(passage.text)
        assert len(passage.text) <= LONGEST
        assert passage.text == passage.text.strip()
    assert all(a.start + len(a.text) <= b.start for a, b in pairwise(passages))
    assert re.findall(r"\w", "".join(p.text for p in passages)) == re.findall(r"\w", text)
