import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.channels.zulip.dialect import in_dialect
from moot.channels.zulip.escaping import inert, open_fence
from moot.channels.zulip.splitting import Fold, compose, unformatted
from tests.support.rendering import as_obsidian, as_zulip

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
        f"> A quotation with `{PICTURE}`\n\n- [docs.org](https://docs.mov.example.org/x)\n\n"
        "The U.S. gives it 3.5/10, e.g. in v1.2.\n\n```python\nx = example.org\n```"
    )
    assert inert(text) == text


@pytest.mark.parametrize(
    "address",
    ["example.com/page", "https://example.org/a_(b)", "münchen.de", "install.sh", "a.b.gov.uk"],
)
@pytest.mark.parametrize(
    "text",
    ["See {}.", "*{}*†", "({}), “{}”", "见：{}", "a:{}", "So...{}", "$5 or {} for $6", "$$ {} $$"],
)
def test_an_address_that_moot_did_not_link_is_shown_but_is_no_link(address, text):
    text = text.replace("{}", address)
    (message,) = compose(text, text, 1000)
    assert as_zulip(message).xpath("//a") == []
    assert address in as_zulip(message).text_content().replace("{}", "")


@pytest.mark.parametrize(
    "text",
    [
        f"[]( {PICTURE} )",
        f'[cat]({PICTURE} "title")',
        f"[cat](<{PICTURE}> )",
        f"[`cat`]({PICTURE})",
        f"[cat](\n{PICTURE})",
        f"[cat](`{PICTURE}`)",
        "[3.5/10]( a.org)",
        "[[[deep]]](a.org)",
    ],
)
def test_a_link_in_any_form_but_moots_own_is_no_link(text):
    (message,) = compose("H", text, 1000)
    assert as_zulip(message).xpath("//a") == []


@pytest.mark.parametrize(
    "text",
    [":warning:", "at 00:ab:cd:100:ef", "a:+1::smile:", "3.5/10:ab:", f"bitcoin:1{'A' * 30}"],
)
def test_text_that_zulip_would_make_an_emoji_or_a_link_of_stays_text(text):
    assert as_zulip(text).xpath("//emoji | //a")
    (message,) = compose(text, f"“{text}” {text} [{text}](https://example.org/a)", 1000)
    page = as_zulip(message)
    assert page.xpath("//emoji") == [] and page.xpath("//a/@href") == ["https://example.org/a"]
    assert page.text_content().count(text) == 4


def test_the_stand_in_links_a_bare_name_as_zulip_does():
    assert as_zulip("See example.com/page, `a.org`.").xpath("//a/@href") == ["example.com/page"]


def test_a_formula_stays_one_whatever_names_it_holds():
    assert inert(in_dialect("So $p.size = 1.5$.")) == "So $$p.{}size = 1.5$$."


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"It costs \$5 or $6, and $x_1$.", "It costs $5 or $6, and $$x_1$$."),
        ("其中$x$是", "其中\u200b$$x$$\u200b是"),
        ("`$a$` and $5-$10", "`$a$` and $5-$10"),
        ("*2^3 and $a^b$* ~~about ~4~~", "*2&#94;3 and $$a^b$$* ~~about &#126;4~~"),
        ("$$\na\nb\n$$", "```math\na\nb\n```"),
        ("### C#", "### C#\u200b"),
        ("| a |\n| - |\n| b \\| `c \\| d` |", "| a |\n| - |\n| b &#124; `c | d` |"),
        (
            "1. a\n   - b\n\n     ```sh\n      c\n     ```\n   - d",
            "1. a\n  - b\n\n```sh\n c\n```\n- d",
        ),
    ],
)
def test_markdown_is_put_in_zulips_dialect(text, expected):
    assert inert(in_dialect(text)) == expected


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["-", "1."])), min_size=1, max_size=7))
@settings(max_examples=60, deadline=None)
def test_lists_nest_in_zulip_as_they_do_elsewhere(items):
    lines, margins = [], [0]
    for number, (depth, marker) in enumerate(items):
        del margins[depth + 1 :]
        lines.append(f"{' ' * margins[-1]}{marker} item{number}")
        margins.append(margins[-1] + len(marker) + 1)
    text = "\n".join(lines)

    def depths(page):
        return [len(item.xpath("ancestor::li")) for item in page.iter("li")]

    assert depths(as_zulip(in_dialect(text))) == depths(as_obsidian(text))


@pytest.mark.parametrize("inner", ["```", "`" * 30 + "\n~~~", "#![allow(x)] `\\` <time:1> $a$ \\$"])
def test_code_arrives_as_written_whatever_fences_it_holds(inner):
    (body,) = bodies(compose("H", f"{'`' * 40}rust\n{inner}\n{'`' * 40}\n\nAfter.", 1000))
    assert [pre.text_content() for pre in as_zulip(body).iter("pre")] == [f"{inner}\n"]
    assert as_zulip(body).findtext("p") == "After."


def table(rows):
    return "| a | b |\n| --- | --- |" + "".join(f"\n| row {n} | *One. Two.* |" for n in range(rows))


@pytest.mark.parametrize("block", [table(11), "```sh\n" + "  step one\n\n" * 22 + "```"])
def test_a_block_that_fits_one_message_moves_to_the_next_with_its_heading(block):
    text = f"{'Words. ' * 12}End.\n\n### Head\n\n{block}"
    assert bodies(compose("H", text, 400)) == [f"{'Words. ' * 12}End.", f"### Head\n\n{block}"]


def test_a_table_too_long_for_one_message_repeats_its_header():
    pages = list(map(as_zulip, bodies(compose("H", table(40), 400))))
    assert len(pages) > 2 and all(page.xpath("//th/text()") == ["a", "b"] for page in pages)
    names = [name for page in pages for name in page.xpath("//td[1]/text()")]
    assert names == [f"row {n}" for n in range(40)]


def test_a_split_parts_no_sentence_from_its_mark_and_makes_no_code_of_a_list():
    for body in bodies(compose("H", "It is so. [1] ⚠ *It is. Or $a + b$.*† " * 40, 400)):
        assert re.fullmatch(r"( ?(It is so\. \[1\] ⚠|\*It is\. Or \$\$a \+ b\$\$\.\*†))+", body)
    pages = map(as_zulip, bodies(compose("H", "- a\n  - b\n" + "    - deep item\n" * 60, 400)))
    assert sum(len(page.xpath("//li")) for page in pages) == 62


PIECES = st.sampled_from(
    [
        *(
            "word ",
            "Stop. ",
            "句子。",
            "\n",
            "\n\n",
            "> ",
            "\n- ",
            "\n|a|b|\n|-|-|\n",
            "$",
            "`",
            "``",
            "\n```\n",
            "\n~~~quote\n",
        ),
        *("@", "**", "@**all**", "_", "\\", "[", "](", ")", "!", "x" * 150, f" {PICTURE} "),
        *(" a.org ", "$$"),
    ]
)


@settings(max_examples=300, deadline=None)
@given(st.lists(PIECES, min_size=20, max_size=120).map("".join))
def test_any_text_is_split_into_inert_messages_that_fit_and_lose_nothing(text):
    messages = compose("Heading", text, 400)
    for message in messages:
        assert len(unformatted(message)) <= 400
        assert open_fence(message) is None
        assert "@**all**" not in message
        runs = as_zulip(message).xpath("//text()[not(ancestor::code)] | //@href")
        assert "a.org" not in as_zulip(message).xpath("//a[text() = @href]/@href")
        assert PICTURE not in "".join(runs) and not re.search(r"@_?\*", " ".join(runs))
    folded = compose("Heading", "", 400, folds=[Fold("More", text)])
    assert all(len(message) <= 400 for message in folded)
    for body in bodies(folded):
        fence, *inside, last = body.replace("spoiler More", "", 1).split("\n")
        assert last == fence and fence not in map(str.strip, inside)
    for letter in "句S":
        assert "".join(bodies(folded)).count(letter) == text.count(letter)
        assert "".join(bodies(messages)).count(letter) == text.count(letter)
