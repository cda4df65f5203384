import pytest

from moot.text.markdown import plain_text, split_front_matter


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("One line\nwrapped.\n\n\nTwo.", "One line wrapped.\n\nTwo."),
        ("锅炉每年\n保养一次。", "锅炉每年保养一次。"),
        ("#\xa0Title\n-\xa0item", "# Title\n\nitem"),
        ("Kept  \napart", "Kept\napart"),
        ("### Deep *title*\nBody\n\nOther\n=====", "# Deep title\n\nBody\n\n# Other"),
        ("- [x] one\n  wrapped\n  - two\n\n1. three", "one wrapped\ntwo\n\nthree"),
        ("| a | b |\n|---|---|\n| 1 | [[x\\|y]] |", "a | b\n1 | y"),
        ("> [!tip] Title\n> Body", "Title\nBody"),
        ("```sh\n# comment\nls\n```", " # comment\nls"),
        ("<div>\n<p>One &amp; two</p><script>no()</script>\n</div>", "One & two"),
    ],
)
def test_each_block_becomes_lines_of_its_own(markdown, text):
    assert plain_text(markdown) == text


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**a** _b_ ~~c~~ ==d== `e` <b>f</b>[^1] ^block-1", "a b c d e f"),
        ("[text](https://example.org) ![alt](a.png)", "text"),
        ("[[Boiler]] [[Boiler|the heater]] [[Boiler#Cost]]", "Boiler the heater Boiler > Cost"),
        ("![[photo.JPG|200]] ![[Other note]]", "Other note"),
        ("See [[1]](https://example.org)", "See [1]"),
        ("List<T>, snake_case_name and `[[kept]]`", "List<T>, snake_case_name and [[kept]]"),
    ],
)
def test_inline_markup_gives_way_to_what_a_reader_sees(markdown, text):
    assert plain_text(markdown) == text


@pytest.mark.parametrize(
    "markdown",
    [
        "Shown %% hidden %%",
        "Shown <!-- hidden -->",
        "%%\nhidden\n\nhidden\n%%\nShown",
        "Shown\n\n%% hidden, and never closed\n\nhidden",
        "---\nkey: hidden\n---\nShown",
    ],
)
def test_comments_and_front_matter_are_dropped(markdown):
    assert plain_text(markdown) == "Shown"


def test_percent_signs_in_code_open_no_comment():
    assert plain_text("`%%time` stays, as does `%%bash`") == "%%time stays, as does %%bash"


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
