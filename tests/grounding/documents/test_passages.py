import re
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from moot.grounding.documents.passages import LONGEST, cut
from moot.grounding.documents.trail import LONGEST_TRAIL, Setting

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


def test_a_lead_in_goes_with_its_list_rather_than_with_its_paragraph():
    listing = "Check these:\n\n" + "\n".join([f"- {SENTENCE}"] * 5)
    paragraph = " ".join([SENTENCE] * 8)
    assert [p.text for p in cut(f"{paragraph} {listing}", "s")] == [paragraph, listing]


def test_the_rest_of_a_long_list_has_its_lead_in_in_the_trail_and_ends_its_passage():
    items = "\n".join([f"- {SENTENCE}"] * 12)
    first, second, after = cut(f"# Oil\n\nIt has drawbacks:\n\n{items}\n\nGas is clean.", "s")
    assert first.text.startswith("It has drawbacks:\n\n- ")
    assert [p.trail for p in (first, second, after)] == ["Oil", "Oil > It has drawbacks", "Oil"]


def test_code_that_fits_is_one_passage_and_holds_no_heading():
    code = "```sh\n" + "\n\n".join(["# Drain it\n  drain --all"] * 20) + "\n```"
    passages = cut(f"{' '.join([SENTENCE] * 5)}\n\n{code}", "s")
    assert (passages[-1].text, passages[-1].heading) == (code, "")


def test_a_heading_with_nothing_under_it_is_a_passage_if_it_says_something():
    text = "# Home\n\nOld.\n\n## Tasks\n\n## Door code 4711\n\n## The key is under the blue pot"
    assert [p.text for p in cut(text, "s")][1:] == [
        "Door code 4711",
        "The key is under the blue pot",
    ]


def test_a_place_holds_until_the_next_or_the_end_of_its_page():
    slides = cut("<!-- slide 1 -->\n\n# Oil\n\nOne.\n\n<!-- slide 2 -->\n\nTwo.", "s")
    assert [(p.place, p.heading) for p in slides] == [("slide 1", "Oil"), ("slide 2", "")]
    pages = cut("<!-- read by OCR -->\n\nOne.\fTwo.", "s")
    assert [(p.page, p.place) for p in pages] == [(1, "read by OCR"), (2, "")]


def test_a_trail_has_every_parent_heading_once_and_stays_short():
    setting = Setting("Work/Servers", "Servers", "2025-03-04", "owner: Jo")
    [passage] = cut(
        "# Servers\n\n## 1. Kestrel\n\n## 2. Osprey\n\n### Backup\n\nDaily.", "s", setting
    )
    assert passage.trail == "Work/Servers · 2025-03-04 · owner: Jo · 2. Osprey > Backup"
    deep = "".join(f"{'#' * n} Level {n} {SENTENCE}\n\n" for n in range(1, 6))
    [passage] = cut(f"{deep}Daily.", "s", Setting("folder/" * 30, properties=SENTENCE))
    assert len(passage.trail) <= LONGEST_TRAIL
    assert all(f"Level {n}" in passage.trail for n in range(1, 6))


PIECES = [
    *(SENTENCE, " ", " " * 800, "\n", "\n\n", "\f", "x" * 900, "word " * 200, "锅炉" * 150),
    *("These:", "\n- ", "\n  ", "\n```\n", "\xa0"),
]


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


def test_a_clause_keeps_its_number_in_the_trail():
    (passage,) = cut("# Lease\n\n## 9. Termination\n\nThe notice period is three months.", "s")

    assert passage.trail.endswith("9. Termination")
