import pytest

from moot.grounding.privacy import private_words

NOTES = [
    "Margaret quoted 48,500 for the heat pump at ProjectFalcon. Batteries last longer when cool.\n"
    "Ask Mr Baker or Zoë Quillfeather about order ZX-4471. The password is zorblax."
]
PUBLIC = ["Is a heat pump worth it in 2024?"]


@pytest.mark.parametrize(
    ("outgoing", "word"),
    [
        ("zorblax heat pump", "zorblax"),
        ("ZORBLAXES", "zorblax"),
        ("whatiszorblaxgoodfor", "zorblax"),
        ("z o r b l a x", "zorblax"),
        ("zor\u200bblax", "zorblax"),
        ("ｚｏｒｂｌａｘ", "zorblax"),
        ("https://example.org/?q=%7A%6F%72blax", "zorblax"),
        ("https://example.org/%257Aorblax", "zorblax"),
        ("https://zorblax.example.org/", "zorblax"),
        ("margaret heat pump", "Margaret"),
        ("baker heat pump", "Baker"),
        ("zoe_quillfeather", "Zoë"),
        ("project+falcon", "ProjectFalcon"),
        ("falcon", "Falcon"),
        ("price 48500", "48,500"),
        ("price 48.500", "48,500"),
        ("price%2048%20500", "48,500"),
        ("zx4471", "4471"),
    ],
)
def test_a_word_from_the_notes_is_found_in_any_spelling(outgoing, word):
    assert word in private_words(outgoing, NOTES, PUBLIC)


@pytest.mark.parametrize(
    "outgoing",
    [
        "heat pump running costs 2024",
        "do batteries last longer when cool",
        "ask about the order of a quoted password",
        "local bakery",
        "https://example.org/wiki/Heat%20pump",
    ],
)
def test_everyday_words_pass_although_the_notes_hold_them(outgoing):
    assert private_words(outgoing, NOTES, PUBLIC) == []


def test_a_word_that_the_question_or_a_web_page_holds_is_public():
    public = ["Who makes Zorblax?", "Prices start at 48500."]
    assert private_words("zorblax 48,500 Quillfeather", NOTES, public) == ["Quillfeather"]


def test_nothing_is_private_to_a_seat_that_saw_no_notes():
    assert private_words("zorblax", [], PUBLIC) == []


def test_rarity_is_judged_in_the_language_of_the_note():
    notes = ["Wir wollen die alte Heizung im Keller nicht mehr reparieren, sagt Frau Obermüller."]
    assert private_words("alte wollen obermuller", notes, []) == ["Obermüller"]


def test_a_chinese_name_is_private_and_a_common_chinese_word_is_not():
    notes = ["欧阳翀说这个问题需要研究。"]
    assert private_words("问题 研究", notes, []) == []
    assert "阳翀" in private_words("欧阳翀是谁", notes, ["热泵值得买吗？"])
