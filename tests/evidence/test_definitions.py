"""What a manual says under a term holds for that term."""

import pytest

from moot.evidence.definitions import term_over

OPTIONS = """\
These are all of them.
-a
--all
  Every file is packed.
-u
--untracked
  Valid for pack alone. New files are packed too.
  fast
    No sum is checked.
The end."""


@pytest.mark.parametrize(
    ("text", "words", "term"),
    [
        (OPTIONS, "Every file", "-a, --all"),
        (OPTIONS, "New files", "-u, --untracked"),
        (OPTIONS, "No sum", "fast"),
        (OPTIONS, "--untracked", ""),
        (OPTIONS, "The end", ""),
        ("Draught:\n  How deep a ship lies.", "How deep", "Draught"),
        ("- Ships\n  - Ferries leave daily.", "Ferries", ""),
        ("The rest of a definition.\n  And more of it.", "And more", ""),
        ("```\ndef f():\n    return 1\n```", "return", ""),
        ("Quays\n # is a remark in a script", "# is", ""),
    ],
)
def test_the_term_that_words_stand_under(text, words, term):
    assert term_over(text, text.index(words)) == term


@pytest.mark.parametrize(
    ("trail", "term"),
    [("pack · Options > --keep=<days>", "--keep=<days>"), ("pack · Options > Notes", "")],
)
def test_the_later_passages_of_a_long_definition_take_its_option_from_their_trail(trail, term):
    assert term_over("Old files stay.\n  So do their sums.", 20, trail) == term
