import pytest

from moot.text.copies import are_copies, fingerprint
from tests.support.research import essay


@pytest.mark.parametrize("seed", range(20))
def test_a_reprint_is_a_copy_and_a_text_that_quotes_a_part_is_not(seed):
    text = essay(seed)
    reprint = f"From our wire service. {text.upper().replace('.', ' –')} Subscribe for more."
    quoting = f"{text[: len(text) // 3]} {essay(seed + 100)}"
    marks = [fingerprint(each) for each in (reprint, quoting, essay(seed + 100))]
    assert [are_copies(fingerprint(text), mark) for mark in marks] == [True, False, False]


def test_a_text_without_spaces_can_be_a_copy():
    text = "".join(chr(0x4E00 + n * 37 % 2000) for n in range(300))
    assert are_copies(fingerprint(text), fingerprint(f"转载：{text}"))


def test_short_texts_are_not_judged():
    assert not are_copies(
        fingerprint("It is 14 metres deep."), fingerprint("It is 14 metres deep.")
    )
