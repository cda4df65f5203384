import pytest

from moot.text.urls import find_urls, same_page_key

A = "https://a.test/x"


@pytest.mark.parametrize(
    ("markdown", "urls"),
    [
        (f"See {A}. Or **{A}y**, or '{A}z'!", [A, f"{A}y", f"{A}z"]),
        (f"({A}_(language)) and ({A})", [f"{A}_(language)", A]),
        (f'[t]({A}. "title") [{A}y]({A}z)', [f"{A}.", f"{A}z"]),
        (f"<{A}> ![picture]({A}.png) {A}", [A, f"{A}.png"]),
        (f"[t][r]\n\n[r]: {A}\n[unused]: {A}y", [A]),
        (f"Claim.[^1]\n\n[^1]: {A}", [A]),
        (f"[t]({A}?a=1&amp;b=2) {A}?a=1&copy=2", [f"{A}?a=1&b=2", f"{A}?a=1&copy=2"]),
        (f"|a|b|\n|-|-|\n|{A}|{A}y|", [A, f"{A}y"]),
        (f"`{A}`\n\n```\n{A}\n```\n\n    {A}\n\n<!-- {A} -->", []),
        (f"见{A}/长城。然后（{A}）", [f"{A}/长城", A]),
        (f'<a href="{A}">t</a> and www.b.test/y.', [A, "http://www.b.test/y"]),
        (f"{A}/__init__.py and {A}/_a_/b", [f"{A}/__init__.py", f"{A}/_a_/b"]),
        ("[t](notes/a.md) [m](mailto:a@b.test) llama.cpp https://", []),
        ("http://[::1]:8080/a, http://localhost/b", ["http://[::1]:8080/a", "http://localhost/b"]),
    ],
)
def test_urls_are_found_as_a_markdown_reader_finds_them(markdown, urls):
    assert find_urls(markdown) == urls


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("http://WWW.a.test:80/x/#top", A),
        (f"{A}/index.html?utm_source=feed&b=2&a=1", f"{A}?a=1&b=2"),
        ("https://en.m.wikipedia.org/wiki/K%C3%B6ln", "https://en.wikipedia.org/wiki/Köln"),
        ("https://arxiv.org/pdf/2401.00001v3.pdf", "http://export.arxiv.org/abs/2401.00001"),
        ("https://doi.org/10.48550/arXiv.2401.00001", "https://arxiv.org/abs/2401.00001v1"),
        ("http://dx.doi.org/10.1/AB", "https://doi.org/10.1%2Fab"),
    ],
)
def test_spellings_of_one_page_share_a_key(first, second):
    assert same_page_key(first) == same_page_key(second)


def test_different_pages_have_different_keys():
    pages = [A, f"{A}?id=1", f"{A}?id=2", "https://a.test/X", "https://a.test:8443/x", "http://["]
    assert len({same_page_key(page) for page in pages}) == len(pages)
