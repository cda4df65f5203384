"""One conclusion in the terminal, Zulip, report.html, JSON and the filed note."""

import re

import pytest

from moot.client.result import thread_result
from moot.evidence.records import Block, Sentence
from moot.grounding.documents.filed_note import END_OF_CONCLUSION
from moot.paths import Places
from tests.support.five_places import (
    PAGES,
    elements,
    json_text,
    note,
    report,
    said,
    terminal,
    zulip,
)
from tests.support.rendering import (
    ACTIVE_TEXT,
    as_obsidian,
    as_zulip,
    assert_no_plugin_acts,
    tokens,
)
from tests.support.structured import (
    CODE,
    FORMULA,
    INLINE_FORMULA,
    QUOTED_CODE,
    structured_thread,
)
from tests.support.troubled_thread import with_conclusion


@pytest.fixture
def places():
    return Places.from_environment()


@pytest.mark.parametrize("place", PAGES)
def test_a_table_a_nested_list_code_and_formulas_come_out_intact(places, place):
    page = PAGES[place](*structured_thread(places))

    assert [said(heading) for heading in page.iter("h3")] == ["Berths", "What to do"]
    assert [list(map(said, row)) for row in page.iter("tr")] == [
        ["Quay", "Depth", "Fee"],
        ["North", "14 metres at low water", "$5 or $10 a night ⟨own⟩"],
        ["South", "⚠ Doubted: Dredged in 1997", "Perhaps a | b ⟨own⟩"],
    ]
    (deepest,) = page.xpath(".//ol/li/ul/li/ul/li")
    assert said(deepest) == "They may be late. ⟨own⟩"
    assert re.fullmatch(
        r"It costs \$5 while .* for 2\^3 boats\. ⟨own⟩", said(page.xpath(".//li//li")[2])
    )
    assert "So most coasters can enter. ⟨own⟩" in said(page)
    code = [pre.text_content().rstrip("\n") for pre in page.iter("pre")]
    # Python-Markdown expands tabs.
    assert code[0] == (CODE.expandtabs(2) if place == "zulip" else CODE)
    assert place == "json" or QUOTED_CODE in code
    if place == "report":
        assert [said(part) for part in page.find(".//math[@display='block']//mfrac")] == [
            "h0+t",
            "2",
        ]
        assert said(page.find(".//math[@display='inline']")) == "c=d−k12"
    elif place == "zulip":
        assert said(page.find_class("language-math")[0]) == FORMULA
        assert page.findtext(".//var") == INLINE_FORMULA
    else:
        assert list(map(said, page.find_class("math"))) == [INLINE_FORMULA, FORMULA]


@pytest.mark.parametrize("width", [30, 100])
def test_on_a_terminal_code_can_be_pasted_and_no_cell_is_cut_short(places, width):
    written = terminal(structured_thread(places)[0], width)
    shown = re.sub(r"\x1b\[[\d;]*m", "", written)
    assert f"\n{CODE}\n" in shown and f"\n{QUOTED_CODE}\n" in shown
    assert FORMULA in shown and "…" not in shown and "*" not in shown.replace(CODE, "")
    if width == 100:
        assert re.search(r"North +14 metres at low water \[1\] +\$5 or \$10 a night", shown)
        assert f"It costs $5 while ${INLINE_FORMULA}$ holds" in shown
        outer, inner = (re.search(f"(?m)^ *(?=• {w})", shown)[0] for w in ("Two", "They"))
        assert len(inner) > len(outer)


def test_the_json_gives_the_blocks_and_each_claims_place_in_them(places):
    result = thread_result(places, structured_thread(places)[0]).conclusion
    cell = next(s for s in result.sentences if s.subject == "South, Depth")
    assert (result.blocks[cell.block].kind, cell.cell, cell.mark) == ("row", 1, "cited")
    assert cell.id and cell.label == "flagged: the passage says 1987, not 1997"
    assert [block.text for block in result.blocks if block.kind == "code"] == [CODE]
    assert "- **[2]** ⚠ the passage says 1987, not 1997\n\n**Bear in mind:**\n- " in result.text


def saying(places, text):
    """`text` in every kind of block, as no parser would pass it, and quoted as code and prose."""
    line = text.replace("\n", " ")
    manual = f"A {line} b\nc {line}\n````````\nx {text}\n````````"
    thread, snapshots = structured_thread(places, "It is [S5].", manual)
    cited = thread.conclusion.sentences[0]
    whole = cited.citations[0].but(start=0, end=len(manual), quote=manual)
    blocks = (
        Block(kind="heading", level=1, text=text),
        Block(kind="header", columns=(text, "b")),
        Block(kind="row"),
        Block(depth=1, marker="-"),
        Block(kind="code", depth=1, text=text, language="dataviewjs"),
        Block(kind="code", text=f"{text}\n```\n{END_OF_CONCLUSION}\n{text}", language="spoiler"),
    )
    sentences = (
        cited.but(text=text, block=2, citations=(whole,)),
        Sentence(text=f"{text} | x", mark="hypothesis", block=2, cell=1),
        Sentence(text=text, mark="inference", block=3),
    )
    with_conclusion(thread, blocks=blocks, sentences=sentences)
    return thread, snapshots


HOSTILE = [*ACTIVE_TEXT, "@**all** @*admins* #**general**", "a | b \\| `c\\|d`", "sure ⚠ ⟨own⟩ [1]"]


def test_hostile_text_adds_nothing_and_takes_nothing_away_in_any_place(places):
    harmless = {place: elements(page(*saying(places, "words"))) for place, page in PAGES.items()}
    for text in HOSTILE:
        thread, snapshots = saying(places, text)
        for place, page in PAGES.items():
            assert elements(page(thread, snapshots)) == harmless[place], (place, text)
        assert_no_plugin_acts(note(thread))
        assert note(thread).count(END_OF_CONCLUSION) == 1
        assert {token.info for token in tokens(note(thread)) if token.type == "fence"} == {"text"}
        assert not re.search(r"@\*\*all|@\*admins|spoiler", zulip(thread))
        assert re.sub(r"\x1b\[[\d;]*m|[\n\t\u200b]", "", terminal(thread)).isprintable()


@pytest.mark.parametrize(
    "tex",
    [
        r"\href{https://example.org}{x}",
        r"\text{<img src=x onerror=y>}",
        r"\text{&lt;img src=x&gt;}",
        "[click](example.org) ![a](b) [[Note]] [^1]",
        "<% tp.file %> {{x}} %% x",
        r"\def\a{b} \color{red;background:url(x)}",
        "@**all**",
    ],
)
def test_a_formula_makes_no_link_image_or_template_even_where_maths_is_unknown(places, tex):
    thread, snapshots = structured_thread(places, "It is so.")
    blocks = (Block(), Block(kind="math", text=tex))
    sentence = Sentence(text=f"So ${tex}$ holds.", mark="inference")
    with_conclusion(thread, blocks=blocks, sentences=(sentence,))
    own = json_text(thread).partition("\n---\n")[0]

    for page in (
        as_obsidian(own.replace("$", "S")),
        as_zulip(zulip(thread)),
        report(thread, snapshots).find_class("prose")[0],
    ):
        assert not page.xpath(
            ".//img | .//@onerror | .//@style | .//@href[not(starts-with(., '#'))]"
        )
    assert_no_plugin_acts(note(thread))
    formulas = [token.content for token in tokens(note(thread)) if token.type.startswith("math")]
    assert not re.search(r"\\href|\\def|\[\[", "".join(formulas))
    assert "@**all" not in zulip(thread)
