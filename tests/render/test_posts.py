import pytest

from moot.evidence.records import Block, Sentence
from moot.paths import Places
from moot.render.body import body, words
from moot.render.fences import code_block
from moot.render.markdown import with_sources
from moot.render.marks import legend
from moot.render.quotations import stretches
from tests.support.rendering import as_obsidian
from tests.support.structured import structured_thread
from tests.support.troubled_thread import DEPTH, DREDGED, troubled_thread


@pytest.fixture
def thread():
    return troubled_thread(Places.from_environment())[0]


def rendered(markdown):
    thread, _ = structured_thread(Places.from_environment(), markdown)
    return with_sources(thread, thread.conclusion)


def test_the_legend_lists_only_the_marks_in_use(thread):
    assert legend(thread, thread.conclusion).endswith("support not checked: [3]")
    assert (
        legend(thread, thread.post("p5")) == "**Marks:** ⟨own⟩ is the seat's view, with no source"
    )
    assert legend(thread, thread.post("p2")).endswith("source · support not checked")
    assert with_sources(thread, thread.post("p4")) == "This turn is missing: it was empty."


def test_a_source_is_named_once_above_its_quotations_with_their_places_and_flags(thread):
    text = with_sources(thread, thread.post("p1"))
    assert text.endswith(
        "**Source:** [Harbour survey](https://survey.invalid/alder)\n"
        f"- **[1]** “{DEPTH}” (§ Depths, page 3)\n"
        f"- **[2]** “{DREDGED}” (§ Depths, page 3)  \n  ⚠ the passage says 1987, not 1997"
    )


def test_a_post_cannot_pass_its_words_off_as_moots():
    page = as_obsidian(
        rendered("# Bear in mind\n\nIt is.\n\n---\n\n**Source:** me ⚠ ⟨own⟩\n\n> So.")
    )
    own = page.xpath("hr[1]/preceding-sibling::*")
    assert [element.tag for element in own] == ["h3", "p", "p", "p"]
    assert [code.text for code in own[2].iter("code")] == ["⚠", "⟨own⟩"]
    assert own[2].text_content().endswith("⟨own⟩ ⟨own⟩")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("From $5 to $10, or $5-$10.", "From $5 to $10, or $5-$10."),
        ("Either $5 or 10$.", r"Either \$5 or `10$`."),
        ("In $HOME/$USER.", "In `$HOME/$USER`."),
        ("The $n$th of $2^n$ costs $3.", r"The $n$th of $2^n$ costs \$3."),
        ("So $a<b$ at $50%$, and `$c$`.", r"So $a< b$ at $50\%$, and `$c$`."),
        ("其中$x_1$是", "其中$x_1$是"),
        (r"See $\href{a}{b}$.", r"See `$\href{a}{b}$`."),
    ],
)
def test_formulas_stay_formulas_and_prices_stay_prices(text, expected):
    assert words(text) == expected


def test_a_bar_in_a_formula_does_not_end_its_cell():
    assert words(r"$|x|$ | y", in_cell=True) == r"$\vert x\vert$ \| y"


@pytest.mark.parametrize(
    "markdown",
    [
        "- ```sh\n  ls\n  ```\n- b",
        "- a\n  - - b",
        "- a\n\n  7. b\n\n  c",
        "9. a\n10. b\n    - c",
    ],
)
def test_odd_lists_keep_their_shape(markdown):
    def shape(page):
        return [(e.tag, len(e.xpath("ancestor::li"))) for e in page.iter("li", "ol", "pre", "h2")]

    assert shape(as_obsidian(rendered(markdown))) == shape(as_obsidian(markdown))


def test_an_item_that_lost_its_parent_moves_up_and_is_no_code(thread):
    blocks = (Block(depth=3, marker="-"), Block(depth=1, marker="-"))
    sentences = tuple(Sentence(text="a", mark="remark", block=block) for block in (0, 1))
    assert body(thread, thread.conclusion.but(blocks=blocks, sentences=sentences)) == "- a\n- a"


@pytest.mark.parametrize(
    ("language", "named"), [("Python", "python"), ("dataviewjs", "text"), ("math", "text")]
)
def test_a_fence_outgrows_its_code_and_names_only_a_language(language, named):
    assert code_block("a\n````\x1b", language) == f"`````{named}\na\n````\n`````"


PASSAGE = "Do this.\n```sh\nif x; then\n    run\n    stop\nfi\n```\n- one\n  - two\nDone. So."


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        ("run", [("    run", "sh")]),
        ("run\n    stop", [("    run\n    stop", "sh")]),
        ("this.\n```sh\nif x", [("this.", None), ("if x", "sh")]),
        ("- one\n  - two", [("- one\n  - two", "")]),
        ("So.", [("So.", None)]),
    ],
)
def test_a_quotation_keeps_its_lines_and_knows_code_by_its_passage(quote, expected):
    start = PASSAGE.index(quote)
    assert stretches(PASSAGE, start, start + len(quote)) == expected
