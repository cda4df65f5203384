from datetime import date

import pytest

from moot.deliberation.scope import Scope, read_period, read_scope, read_sites
from moot.errors import UsageError

TODAY = date(2026, 3, 15)


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("2024", "2024-01-01", "2024-12-31"),
        ("2024-2", "2024-02-01", "2024-02-29"),
        (" 2024-03-05", "2024-03-05", "2024-03-05"),
        ("2W", "2026-03-01", "2026-03-01"),
        ("1y", "2025-03-15", "2025-03-15"),
    ],
)
def test_a_date_stands_for_all_its_days(typed, first, last):
    assert tuple(map(str, read_period(typed, TODAY))) == (first, last)


@pytest.mark.parametrize(
    "typed",
    ["yesterday", "03/04/2024", "2024-13", "2023-02-29", "2024-00", "0000", "9999y", "\udcff"],
)
def test_what_is_no_date_is_refused_with_examples(typed):
    with pytest.raises(UsageError, match="2024-03-05"):
        read_period(typed, TODAY)


def test_a_site_may_be_pasted_in_any_form():
    typed = ["https://me:pw@WWW.Example.org:8080/Docs/?q=1", "*.gov.uk, .edu,", "münchen.de"]
    assert read_sites(typed) == ("example.org/docs", "gov.uk", "edu", "xn--mnchen-3ya.de")


@pytest.mark.parametrize(
    "typed", ["", ",", "two words", "a..b", "http://[x", "a.org/x y", "\udcff"]
)
def test_what_is_no_site_is_refused(typed):
    with pytest.raises(UsageError, match="is not a site"):
        read_sites([typed])


@pytest.mark.parametrize(
    ("url", "is_admitted"),
    [
        ("https://www.gov.uk/tides", True),
        ("https://ONS.gov.uk./x", True),
        ("https://github.com/python/cpython", True),
        ("https://github.com/pythonista", False),
        ("https://notgov.uk/", False),
        ("https://gov.uk.example.org/", False),
        ("https://gov.uk@example.org/", False),
        ("https://blog.gov.uk/post", False),
        ("http://[broken", False),
    ],
)
def test_a_site_covers_its_subdomains_and_what_lies_under_its_path(url, is_admitted):
    scope = Scope(sites=("gov.uk", "github.com/python"), avoid_sites=("blog.gov.uk",))
    assert scope.admits(url) is is_admitted


def test_a_question_replaces_the_settings_but_adds_to_what_they_avoid():
    settings = read_scope("2020", "2025", ["a.org"], ["b.org", "c.org"], TODAY)
    asked = read_scope("2024", None, ["news.b.org"], ["d.org"], TODAY)
    expected = read_scope("2024", "2025", ["news.b.org"], ["c.org", "d.org"], TODAY)
    assert settings.overridden(asked) == expected


@pytest.mark.parametrize("typed", [("2025", "2024", [], []), (None, None, ["x.a.org"], ["a.org"])])
def test_a_scope_that_admits_nothing_is_refused(typed):
    with pytest.raises(UsageError, match="both"):
        read_scope(*typed, TODAY)
