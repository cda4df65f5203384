import pytest

from moot.grounding.documents.formats import convert


def note(markdown, name="Note.md"):
    return convert(markdown.encode(), name)


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("One line\nwrapped.\n\n\nTwo.", "One line wrapped.\n\nTwo."),
        (
            "The boiler in the cellar is serviced by\nMüller.",
            "The boiler in the cellar is serviced by Müller.",
        ),
        ("Eggs\nMilk", "Eggs\nMilk"),
        ("wifi: otter\ndoor code: 12", "wifi: otter\ndoor code: 12"),
        ("锅炉每年\n保养一次。", "锅炉每年保养一次。"),
        ("#\xa0Title\n-\xa0item", "# Title\n\n- item"),
        ("Kept  \napart", "Kept\napart"),
        ("### Deep *title*\nBody\n\nOther\n=====", "### Deep title\n\nBody\n\n# Other"),
        ("- one\n  wrapped\n  - two\n\n3. three", "- one wrapped\n  - two\n\n3) three"),
        ("| a | b |\n|---|---|\n| 1 | [[x\\|y]] |", "a: 1 | b: y"),
        ("> [!tip] Title\n> Body", "Tip: Title\nBody"),
        ("```sh\n# comment\nif a:\n\n    b\n```", "```sh\n# comment\nif a:\n\n    b\n```"),
        ("````\n```\nls\n```\n````", "````\n```\nls\n```\n````"),
        ("\\# no heading", " # no heading"),
        ("<div>\n<p>One &amp; two</p><script>no()</script>\n</div>", "One & two"),
        ("Cheap[^1].\n\n[^1]: Relatively", "Cheap.\n\nRelatively"),
    ],
)
def test_each_block_becomes_lines_of_its_own(markdown, text):
    assert note(markdown).text == text


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**a** _b_ ==d== `e` <b>f</b>[^1] ^block-1", "a b d e f"),
        ("==a **b** c== and x == y == z", "a b c and x == y == z"),
        ("[text](https://example.org) ![alt](a.png)", "text"),
        ("[[Boiler]] [[Boiler|the heater]] [[Boiler#Cost]]", "Boiler the heater Boiler > Cost"),
        ("![[photo.JPG|200]] ![[Other note]]", "Other note"),
        ("See [[1]](https://example.org)", "See [1]"),
        ("List<T>, snake_case_name and `[[kept]]`", "List<T>, snake_case_name and [[kept]]"),
        ("The <s> token and the <title> tag", "The <s> token and the <title> tag"),
        ("It costs $5 or **$6**.", "It costs $5 or $6."),
    ],
)
def test_inline_markup_gives_way_to_what_a_reader_sees(markdown, text):
    assert note(markdown).text == text


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("It is ~~2.5 bar~~ <del>2 bar</del> 1.5 bar.", "It is 1.5 bar."),
        ("- ~~Sold~~\n- Kept\n- [x] ~~Gone~~", "- Kept"),
        ("## ~~Old boiler~~\n\nServiced.", "## (struck out: Old boiler)\n\nServiced."),
        ("- [ ] Paid\n- [x] Sent", "- Open task (not done): Paid\n- Done: Sent"),
        ("1. [-] Paid", "1) Cancelled task (not done): Paid"),
        ("10<sup>4</sup> l of H<sub>2</sub>O on the 1<sup>st</sup>", "10^4 l of H2O on the 1st"),
        ("The box is 2*3*4 metres.", "The box is 2*3*4 metres."),
        (r"So $a_1 * b_2 * \{c\}$ holds.", r"So $a_1 * b_2 * \{c\}$ holds."),
        ("$$\nx^2 *y*\n$$", "$$ x^2 *y* $$"),
        ("|a|b|c|\n|-|-|-|\n|1|~~2~~|3|", "a: 1 | b: (empty) | c: 3"),
    ],
)
def test_meaning_survives(markdown, text):
    assert note(markdown).text == text


@pytest.mark.parametrize(
    "markdown",
    [
        "Shown %% hidden %%",
        "Shown <!-- hidden -->",
        "%%\nhidden\n\nhidden\n%%\nShown",
        "Shown\n\n%% hidden, and never closed\n\nhidden",
        "---\ntags: hidden\ncssclasses: [wide]\n---\nShown",
    ],
)
def test_comments_and_what_only_labels_a_note_are_dropped(markdown):
    assert note(markdown).text == "Shown"


@pytest.mark.parametrize(
    ("names", "first", "line"),
    [
        ("|North||South|", "|2025|2024|2025|2024", "Oil | North 2025: 1 | North 2024: 2 | South"),
        ("Costs||||", "|2025 €m|2024 €m|2023 €m|2022 €m", "Costs: Oil | 2025 €m: 1 | 2024 €m: 2"),
        ("In kg||||", "Year|2025|2024|2023|2022", "In kg Year: Oil | 2025: 1 | 2024: 2"),
        ("|A|B|C|D", "|5|6|7|8", "Oil | A: 1 | B: 2"),
        ("|A|B|C|D", "Gas|2025|2024|2023|2022", "Oil | A: 1 | B: 2"),
    ],
)
def test_years_below_a_tables_one_row_of_names_are_names_too(names, first, line):
    assert line in note(f"|{names}|\n|-|-|-|-|-|\n|{first}|\n|Oil|1|2|3|4|").text


def test_percent_signs_in_code_open_no_comment():
    assert note("`%%time` stays, as does `%%bash`").text == "%%time stays, as does %%bash"


def test_properties_can_be_quoted_and_stand_in_every_trail():
    front = 'date: 2025-03-04\nowner: "[[Jo]]"\nsize: {wide: 2, high: 3}'
    first, second = note(f"---\n{front}\n---\n# Roof\nSlate.").excerpts("s", "Home/Shed")
    assert (first.text, first.links) == ("owner: Jo | size: wide 2, high 3", ("Jo",))
    assert second.trail == f"Home/Shed · 2025-03-04 · {first.text} · Roof"


def test_each_passage_has_the_links_that_occur_in_it():
    markdown = (
        "# A\nAsk [[People/Jo#Phone|her]] or see [the list](../My%20list.md#top).\n"
        "# B\n[Docs](https://a.test/x#y), https://b.test/z and [mail](mailto:a@b.test)."
    )
    assert [excerpt.links for excerpt in note(markdown).excerpts("s")] == [
        ("People/Jo", "../My list.md"),
        ("https://a.test/x", "https://b.test/z"),
    ]


FILED = """---
date: 2027-03-04
moot_thread: "ab12"
bench: "small"
---

# Harbour

> [!question]
> How deep is it?

> [!warning] Filed although the gate blocked it
> I checked.

It is deep.[^1] ~~It is dry.~~ *(rejected by the owner: It is *wet*.)* It is old. *(inference)*
{}
## Bear in mind

- One source.

[^1]: “Nine metres.” your note Harbour.md.
"""


@pytest.mark.parametrize(
    ("more", "text"),
    [("", ""), ("\n## Fees\n\n- None.\n\n<!-- end of conclusion -->\n", "\n\n## Fees\n\n- None.")],
    ids=["ended by a heading", "ended by its mark"],
)
def test_a_filed_note_is_its_conclusion_alone(more, text):
    filed = note(FILED.format(more))
    assert filed.text == f"It is deep. It is old. (inference){text}"
    assert (filed.filed_thread, filed.panel_output_of) == ("ab12", "2027-03-04")
