import pytest

from moot.auditing.cited_text import read_cited_text

A, B = "https://a.test/depth", "https://b.test/tides"
DEEP, TIDES = "The harbour is 14 metres deep.", "Tides reach 3 metres."


def cited(markdown):
    text = read_cited_text(markdown)
    return [
        (sentence.statement, *each.addresses, *each.dead_ends)
        for sentence, each in zip(text.prose.sentences, text.cited, strict=True)
        if sentence.mark != "remark"
    ]


@pytest.mark.parametrize(
    "markdown",
    [
        f"The harbour is [14 metres deep]({A}). Tides [reach]({B}#top) 3 metres.",
        f"{DEEP} [Port guide]({A}) {TIDES} [Tide tables]({B})",
        f"The harbour is 14 metres deep ([a.test]({A})). Tides reach 3 metres (Source: [x]({B})).",
        f"{DEEP} ([a.test]({A}))\n{TIDES} ([b.test]({B}))",
        f"The harbour is 14 metres deep ({A}). {TIDES} {B}",
        f"The harbour is 14 metres deep <{A}>. {TIDES}\n\n<{B}>",
        f"The harbour is 14 metres deep [[1]]({A}). Tides reach 3 metres [2]({B}).",
        f"{DEEP}[^a] {TIDES}[^2]\n\n[^a]: Port guide, {A}.\n[^2]: [Tables]({B})",
        f"{DEEP}[^a] {TIDES}[^2]\n\n[^a]: {A}\n[^2]: {B}",
        f"The harbour is 14 metres deep [1]. {TIDES}[2]\n\n[1]: {A}\n[2]: {B}",
        f"The harbour is [14 metres][guide] deep. {TIDES} [2]\n\n[guide]: {A}\n[2]: {B} 'T'",
        f"{DEEP} [1] {TIDES} [2]\n\n[1] Port guide. 2020.\n{A}\n[2] Tables, {B}",
        f"{DEEP}[1] {TIDES}[2]\n\n## References\n\n1. Port guide. {A}\n2. [Tables]({B})",
        f"{DEEP}[1] {TIDES}[2]\n\n**Sources:**\n\n- [1] {A}\n- [2] {B}",
        f"{DEEP}[1] {TIDES}[2]\n\nCitations:\n[1] {A}\n[2] {B}",
        f"{DEEP}[1] {TIDES}[2]\n\n1. {A}\n2. Tables. {B}",
        f"{DEEP}¹ {TIDES}<sup>2</sup>\n\nWorks cited\n\n1. {A}\n2. {B}",
        f"{DEEP}【1†L4-L9】 {TIDES}<sup><a href='#r2'>2</a></sup>\n\n# Sources\n1. {A}\n2. {B}",
        f"{DEEP}1 {TIDES}2\n\n#### **Works cited**\n\n1. Port, accessed May 1, {A}\n2. {B}",
        f'{DEEP}[^1] {TIDES}[^2]\n<span style="display:none">[^1]</span>\n\n[^1]: {A}\n[^2]: {B}',
        f"{DEEP}[1] {TIDES}[2]\n\n⁂\n\n1. {A}\n2. {B}\n\n## Notes",
        f"The harbour is 14 metres deep[a.test]({A}). {TIDES} [oai_citation:1‡Tide tables]({B})",
        f"{DEEP}[[1]]({A}) {TIDES}[[2]]({B})\n\n[[1]]({A}) Port guide\n\n<{A}>\n\n[[2]]({B}) Tides",
        f"{DEEP} \\[1\\] {TIDES} \\[2\\]\n\n\\[1\\] {A}\n\n\\[2\\] {B}",
        f"- [The harbour is 14 metres deep]({A}).\n- [{TIDES}]({B})",
        f"{DEEP}[1]\n\nSources:\n\n1. {A}\n\n{TIDES}[1]\n\nSources:\n\n1. {B}",
        f"{DEEP} {A}\n\nSources:\n- [Guide]({A})\n\n{TIDES} {B}",
        f"## Sources\n\n{DEEP}[1] {TIDES}[2]\n\n[1] {A} [2] {B}",
        f"{DEEP}[1] {TIDES}[2]\n\n## References\n\n| n | Page |\n|-|-|\n| 1 | {A} |\n| 2 | {B} |",
        f"{DEEP}[1] {TIDES}[2]\n\n# Sources\n\n## Web\n\n1. Guide\n   - {A}\n2. Tides\n\n   {B}",
        f"{DEEP} [1] {TIDES} [2]\nReferences\n1. Port guide.\n{A}\n2. Tides {B}",
        f"The harbour is 14 metres deep\n[1]. Tides reach 3 metres {B}.\n\n[1] {A}",
        f"The harbour is 14 metres deep¹. Tides reach 3 metres².\n\n[1] {A}\n[2] {B}",
        f"### {DEEP}[1]\n\n{TIDES}[2]\n\n[1] {A}\n[2] {B}",
        f"{DEEP}\n[1] {TIDES} {B}\n\n[1] {A}",
        f"- {DEEP} {A}\n- Sources:\n  - {A}\n- {TIDES} {B}",
        f"{DEEP}[2] {TIDES}[3]\n\n[1] A book\n\n[2] {A}\n\n[3] {B}",
        f"---\nt: x\n---\nThe harbour is 14\nmetres deep.[1]\r\n{TIDES}[2]\n\n[1]: {A}\n[2]: {B}",
        f'<p>The harbour is <a href="{A}">14 metres</a> deep.</p><p><a href="{B}">Tides</a> '
        "reach 3 metres.</p>",
    ],
)
def test_every_way_of_citing_gives_the_same_sentences(markdown):
    assert cited(markdown) == [(DEEP, A), (TIDES, B)]


@pytest.mark.parametrize("marks", ["[1][2]", "[1, 2]", "[1-2]", "[1], [2]", "[1] [2]"])
@pytest.mark.parametrize("sources", [f"[1]: {A}\n[2]: {B}", f"[1] {A}\n[2] {B}"])
def test_a_sentence_may_cite_several_numbers(marks, sources):
    assert cited(f"The harbour is 14 metres deep {marks}.\n\n{sources}") == [(DEEP, A, B)]


def test_a_reference_that_leads_nowhere_is_named():
    text = f"{DEEP}[1] {TIDES}[7] It is calm.[^x] It is old.\n\n# References\n1. A book, 1990."
    assert cited(text) == [
        (DEEP, "reference 1 gives no address"),
        (TIDES, "reference 7 is not in the text"),
        ("It is calm.", "footnote x is not in the text"),
        ("It is old.",),
    ]


def test_a_mark_that_was_copied_without_its_address_is_named():
    text = (
        f"{DEEP} \ue200cite\ue202turn0news1\ue201 {TIDES} :contentReference[oaicite:0]{{index=0}}"
    )
    assert cited(text) == [
        (DEEP, "reference turn0news1 is not in the text"),
        (TIDES, "reference oaicite:0 is not in the text"),
    ]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (
            "It covers 5 km<sup>2</sup> and holds 10<sup>6</sup> fish.",
            "It covers 5 km² and holds 10⁶ fish.",
        ),
        (
            "The range is [0, 100] and the score [5-2].",
            "The range is [0, 100] and the score [5-2].",
        ),
        ("It was built by Dr.\nVenn.", "It was built by Dr. Venn."),
    ],
)
def test_what_only_looks_like_a_citation_or_an_end_stays(written, read):
    assert cited(f"{written}[1]\n\n[1] {A}") == [(read, A)]


def test_a_citation_ends_a_sentence_that_ends_in_a_unit():
    text = f"It is 14 m.[1] It is 9 m [2]. It is calm.\n\n[1] {A}\n[2] {B}"
    assert cited(text) == [("It is 14 m.", A), ("It is 9 m.", B), ("It is calm.",)]


def test_an_address_is_kept_letter_for_letter():
    url = "https://a.test/__init__.py?a=1&b=2"
    html = f'<table><tr><td>Alder</td><td><a href="{url.replace("&", "&amp;")}">14 m</a></table>'
    assert cited(f"{DEEP} {url}\n\n{html}") == [(DEEP, url), ("Alder 14 m", url)]


def test_a_doi_is_an_address():
    assert cited(f"{DEEP}[1]\n\n[1] Venn, doi:10.1000/x1.") == [
        (DEEP, "https://doi.org/10.1000/x1")
    ]


def test_code_and_headings_cite_nothing_and_claim_nothing():
    text = f"# Depth [1]\n\nRead `rows[1]` first.\n\n```\ncurl {A}\n```\n\n[1] {A}"
    assert cited(text) == [("Read `rows[1]` first.",)]


def test_a_column_of_sources_cites_for_its_row():
    table = f"| Port | Depth | Source |\n|-|-|-|\n| Alder | 14 m | [1]({A}) |\n| Elm | 9 m | |"
    assert cited(table) == [("Alder, Depth: 14 m", A), ("Elm, Depth: 9 m",)]


def test_numbered_steps_with_links_are_no_list_of_sources():
    assert cited(f"1. The harbour is [14 metres]({A}) deep.\n2. [Tides]({B}) reach 3 metres.") == [
        (DEEP, A),
        (TIDES, B),
    ]
