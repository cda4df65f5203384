import itertools
import json
import threading

import pytest
import typer
from typer.testing import CliRunner

from moot.cli.check import check
from moot.errors import UsageError
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.links import check_links
from tests.support.web import (
    LOOPBACK,
    Page,
    PageServer,
    article,
    loopback_fetcher,
    redirect,
    web_settings,
)

FINE = article("Otters", "Otters hold hands.")


@pytest.mark.parametrize(
    ("page", "verdict"),
    [
        (FINE, "ok"),
        (redirect("/docs/moved"), "ok"),
        (article("HTTP 404 - Wikipedia", "The page was not found."), "ok"),
        (article("Fixing access denied errors", "Are you a robot?"), "ok"),
        (Page(itertools.repeat(b"x" * 65536)), "ok"),
        (Page(b"\x89PNG", headers={"Content-Type": "image/png"}), "ok"),
        *((Page(status=status), "missing") for status in (404, 410)),
        (redirect("/docs/gone"), "missing"),
        *((Page(status=status), "refused") for status in (401, 403, 429, 451, 999)),
        (Page(status=503, headers={"cf-mitigated": "challenge"}), "refused"),
        (Page(status=202, headers={"x-amzn-waf-action": "challenge"}), "refused"),
        (Page("<title>Just a moment...</title>", 404), "refused"),
        (article("Attention Required! | Cloudflare"), "refused"),
        (Page(status=500), "unreachable"),
        (redirect("/docs/page"), "unreachable"),
        (redirect("http://[broken"), "unreachable"),
        (redirect("/"), "doubtful"),
        (redirect("/login?next=page"), "doubtful"),
        (article("404 Not Found"), "doubtful"),
        (article("Example | Page not found"), "doubtful"),
    ],
)
def test_each_reply_gets_its_verdict(server, page, verdict):
    for path in ("/", "/login", "/docs/moved"):
        server.serve(path, FINE)
    (result,) = check_links([server.serve("/docs/page", page)], loopback_fetcher(), server.reach)
    assert result.verdict == verdict
    assert result.detail


def test_a_refusal_is_retried_once_under_the_second_identity(server):
    picky = server.serve(
        "/picky", lambda request: FINE if request.headers["User-Agent"] == "B" else Page(status=403)
    )
    fetcher = loopback_fetcher(user_agent="A", second_user_agent="B")
    assert check_links([picky], fetcher, server.reach)[0].verdict == "ok"
    (closed,) = check_links([server.serve("/closed", Page(status=403))], fetcher, server.reach)
    assert "no evidence about the page" in closed.detail
    assert [request.headers["User-Agent"] for request in server.requests] == ["A", "B", "A", "B"]


def test_private_hosts_and_other_schemes_are_skipped(server):
    urls = [server.serve("/", FINE), "ftp://files.test/a"]
    assert [c.verdict for c in check_links(urls, loopback_fetcher(), Reach())] == ["skipped"] * 2
    assert server.requests == []


def test_an_unknown_host_or_a_closed_port_is_no_evidence_of_absence():
    with PageServer() as stopped:
        urls = ["https://nowhere.invalid/", stopped.url("/"), "http://", "http://a.test:port/"]
    checks = check_links(urls, loopback_fetcher(), stopped.reach)
    assert {check.verdict for check in checks} == {"unreachable"}
    assert "may be offline" in checks[0].detail


def test_verdicts_come_in_order_and_a_page_is_fetched_once(server):
    fine = server.serve("/fine", FINE)
    urls = [f"{fine}#a", server.url("/gone"), fine, f"{fine}#a"]
    checks = check_links(urls, loopback_fetcher(), server.reach)
    assert [check.url for check in checks] == urls
    assert [check.verdict for check in checks] == ["ok", "missing", "ok", "ok"]
    assert len(server.requests) == 2


def test_links_are_checked_together(server):
    everyone = threading.Barrier(4, timeout=10)
    server.serve("/", lambda request: (everyone.wait(), FINE)[1])
    checks = check_links([server.url(f"/?{n}") for n in range(8)], loopback_fetcher(), server.reach)
    assert {check.verdict for check in checks} == {"ok"}


def test_a_silent_host_is_given_up_on(server):
    server.serve("/", server.never_answer)
    urls = [server.url(f"/?{n}") for n in range(100)]
    checks = check_links(urls, loopback_fetcher(page_seconds=0.1), server.reach)
    assert {check.verdict for check in checks} == {"unreachable"}
    assert len(server.requests) <= 16


def test_a_doi_is_confirmed_by_the_registry_without_asking_the_publisher(server):
    server.serve("/10.1/real", redirect("/publisher"))
    urls = [server.url(f"/10.1/{name}", "doi.org") for name in ("real", "invented")]
    fetcher = Fetcher(web_settings(), lambda host: [LOOPBACK])
    checks = check_links(urls, fetcher, Reach(named_hosts=("doi.org",)))
    assert [check.verdict for check in checks] == ["ok", "missing"]
    assert len(server.requests) == 2


def run_check(*arguments):
    app = typer.Typer()
    app.command()(check)
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_the_command_exits_with_3_only_for_a_missing_link(server, tmp_path):
    note = tmp_path / "note.md"
    closed, gone = server.serve("/closed", Page(status=403)), server.url("/gone")
    note.write_text(f"See [this]({closed}).", encoding="utf-16")
    result = run_check(note, "--allow-host", LOOPBACK)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "1 link: 1 refused.")
    note.write_text(f"See {gone}.")
    result = run_check(note, "--allow-host", LOOPBACK, "--json")
    assert result.exit_code == 3
    assert json.loads(result.stdout) == [
        {"url": gone, "verdict": "missing", "detail": "HTTP 404 Not Found"}
    ]
    assert "--allow-host" in run_check(note).stderr


def test_the_command_names_a_file_that_it_cannot_read(tmp_path):
    error = run_check(tmp_path / "absent.md").exception
    assert isinstance(error, UsageError)
    assert "absent.md" in str(error)
