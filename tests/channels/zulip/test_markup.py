import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moot.channels.zulip.escaping import inert, open_fence
from moot.channels.zulip.splitting import compose, unformatted

PICTURE = "https://example.org/cat.png"


def bodies(messages):
    return [message.partition("\n\n")[2] for message in messages]


@pytest.mark.parametrize(
    "trigger", ["@**all**", "@_**Olga|11**", "@*admins*", "@_*admins*", "#**general**", "<time:1>"]
)
def test_a_trigger_looks_the_same_but_is_broken(trigger):
    assert trigger not in inert(trigger)
    assert inert(trigger).replace("\u200b", "") == trigger


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"See {PICTURE}.", f"See `{PICTURE}`."),
        (f"(see {PICTURE}?s=2)", f"(see `{PICTURE}?s=2`)"),
        (f"[[1]]({PICTURE})", f"[1] (`{PICTURE}`)"),
        ("[talk](https://youtu.be/abc)", "talk (`https://youtu.be/abc`)"),
        ("at example.org/a.GIF now", "at `example.org/a.GIF` now"),
        (f"a ` then {PICTURE}", f"a ˋ then `{PICTURE}`"),
        ("![x](https://example.org/a)", "!\u200b[x](https://example.org/a)"),
        (f"```spoiler Look\n{PICTURE}", f"spoiler Look\n```text\n{PICTURE}\n```"),
        ("a\x00b\ud800", "ab"),
    ],
)
def test_nothing_is_embedded_or_left_open(text, expected):
    assert inert(text) == expected


def test_ordinary_markdown_is_untouched():
    text = (
        "**Fact.** *So* says [[1]](https://example.org/a_(b)) and a@example.org.\n\n"
        f"> A quotation with `{PICTURE}`\n\n- https://docs.mov.example.org/x\n\n"
        "```python\nx = 1\n```"
    )
    assert inert(text) == text


def test_a_heading_comes_first_so_that_no_widget_does():
    assert compose("/poll @**all**\nx", "/todo list", 1000) == [
        "**/poll @∗∗all∗∗ x**\n\n/todo list"
    ]


def test_a_post_is_split_between_paragraphs_where_it_can_be():
    paragraphs = [f"Paragraph {number}. " + "More words. " * 9 + "End." for number in range(9)]
    messages = compose("Analyst", "\n\n".join(paragraphs), 500, "@**|11**", "→ link")
    assert "\n\n".join(bodies(messages)) == "\n\n".join([*paragraphs, "→ link"])
    assert [message.split("\n")[0] for message in messages] == [
        "**Analyst** (1/3)",
        "**Analyst** (2/3)",
        "**Analyst** (3/3) @**|11**",
    ]


def test_a_split_spares_links_and_reopens_quotations_and_code():
    link = "[the page. It says so](https://example.org/page)"
    assert sum(body.count(link) for body in bodies(compose("H", f"{link} " * 40, 400))) == 40
    assert all(body.startswith("> So") for body in bodies(compose("H", "> " + "So. " * 300, 400)))
    for body in bodies(compose("H", "```python\n" + "    x = 1\n" * 100 + "```", 400)):
        assert re.fullmatch(r"```python\n(    x = 1\n)+```", body)


PIECES = st.sampled_from(
    [
        *("word ", "Stop. ", "句子。", "\n", "\n\n", "> ", "`", "``", "\n```\n", "\n~~~quote\n"),
        *("@", "**", "@**all**", "_", "\\", "[", "](", ")", "!", "x" * 150, f" {PICTURE} "),
    ]
)


@settings(max_examples=300, deadline=None)
@given(st.lists(PIECES, min_size=20, max_size=120).map("".join))
def test_any_text_is_split_into_inert_messages_that_fit_and_lose_nothing(text):
    messages = compose("Heading", text, 400)
    for message in messages:
        assert len(unformatted(message)) <= 400
        assert open_fence(message) is None
        assert not re.search(r"@_?\*", message)
        blocks = MarkdownIt().parse(message)
        prose = [t for block in blocks for t in block.children or () if t.type != "code_inline"]
        assert not any(PICTURE in f"{token.content}{token.attrs}" for token in prose)
    for letter in "句S":
        assert "".join(bodies(messages)).count(letter) == text.count(letter)
