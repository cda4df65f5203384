import pytest

from moot.checking import form
from moot.evidence.records import Sentence

LEASE = "The tenant may terminate with a notice period of three months. Notice must be in writing."


def fault(text, cited=(LEASE,), owner=(), **fields):
    return form.fault_in(Sentence(text=text, mark="cited", **fields), cited, owner)


@pytest.mark.parametrize(
    "text",
    [
        "It asks for “a notice period of three months”.",
        'It says "notice must be in writing."',
        "Dort steht „Notice must be in writing“.",
        "It says “the tenant may … with a notice period”.",
        "It has no “break clause”.",
        'Run `echo "any words at all"`.',
        'A 27" screen is wider than a 24" one.',
    ],
)
def test_what_is_no_false_quotation(text):
    assert fault(text) == ""


@pytest.mark.parametrize("marks", ["“”", '""', "„“", "«»"])
@pytest.mark.parametrize(
    "words", ["a notice period of two months", "the tenant may … stay for ever"]
)
def test_quoted_words_that_no_passage_has_are_named(marks, words):
    assert words in fault(f"It says {marks[0]}{words}{marks[1]}.")


def test_the_owner_may_be_quoted_and_an_uncited_sentence_may_quote_anything():
    text = "You want to be “out by 30 June”."
    assert fault(text) and not fault(text, owner=["Can I be out by 30 June?"])
    assert not fault(text, cited=())


def test_a_handle_that_its_author_was_not_shown_is_named():
    assert "S9" in fault("It is so.", unknown=("S9",))
