import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.channels.zulip import escaping as zulip
from moot.render.inert import code, inert
from tests.support.rendering import ACTIVE_TEXT, assert_no_plugin_acts, structure, visible

PIECES = [*"`*_~[]()<>!#$%{}=:^&;|\\-+.@/ \n1aé港“", "http://", "www.", "a.org", "amp", "img"]
markup = st.lists(st.sampled_from(PIECES) | st.characters(), min_size=1, max_size=14).map("".join)
FRAMES = ["{}", "# {}", "- {}", "> “{}”", "x *({})*", "~~{}~~ [x](https://example.org)"]


def assert_only_words(text):
    shown = inert(text)
    for frame in FRAMES if shown else ():
        assert structure(frame.format(shown)) == structure(frame.format("word"))
    assert_no_plugin_acts(shown)


@pytest.mark.parametrize("text", ACTIVE_TEXT)
def test_active_text_becomes_words(text):
    assert_only_words(text)


@given(markup)
@settings(max_examples=300, deadline=None)
def test_any_text_becomes_words_and_loses_none(text):
    assert_only_words(text)

    def letters(line):
        return [c for c in line if c.isprintable() and c not in " `ˋ"]

    assert letters(visible(inert(text))) == letters(text)


@given(markup)
@settings(deadline=None)
def test_code_is_always_one_span(text):
    assert code(text).count("`") == 2
    assert structure(code(text)) == structure("word")
    assert_no_plugin_acts(code(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Call __init__ first.", "Call `__init__` first."),
        ("So a*b*c is 6.", "So `a*b*c` is 6."),
        ("Set $HOME and $PATH.", "Set `$HOME` and `$PATH`."),
        ("So $a + b$ is 6.", "So `$a + b$` is 6."),
        ("A Vec<T> holds a <T>.", "A `Vec<T>` holds a `<T>`."),
        ("Use COUNT(*), (not a[0]).", "Use `COUNT(*)`, (not `a[0]`)."),
        ("It lies in C:\\Users\\*.", "It lies in `C:\\Users\\*`."),
        ("It is old [citation needed].", "It is old `[citation needed]`."),
        ("See (https://example.org/a_(b)).", "See (`https://example.org/a_(b)`)."),
        ("调用__init__方法。", "调用`__init__`方法。"),
    ],
)
def test_technical_text_reads_as_written_in_obsidian_and_zulip(text, expected):
    assert inert(text) == expected
    assert visible(expected) == text
    assert zulip.inert(expected).replace("\u200b", "") == expected


@pytest.mark.parametrize(
    "text",
    [
        "SQLITE_MAX_COLUMN is 2000, and `PRAGMA page_size` shows 4096.",
        "It costs $5 (about ~4.6 €), so 3 < 5 & 5 >= 3; C# is #1 at 50%!",
        "-5 degrees is cold, and 2^10 is 1024.",
        "می\u200cخواهم 👩\u200d🔬",
    ],
)
def test_prose_is_left_as_it_is(text):
    assert inert(text) == text
