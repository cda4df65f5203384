import pytest

from moot.text.markdown import split_front_matter


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("---\na: 1\n---\nBody", ("a: 1\n", "Body")),
        ("---\r\na: [\r\n---\r\nBody", ("a: [\r\n", "Body")),
        ("---\n---\nBody", ("", "Body")),
        ("---\nProse between rules.\n---\n", (None, "---\nProse between rules.\n---\n")),
        ("Body\n---\na: 1\n---\n", (None, "Body\n---\na: 1\n---\n")),
    ],
)
def test_front_matter_is_only_what_opens_a_note_with_keys(text, parts):
    assert split_front_matter(text) == parts
