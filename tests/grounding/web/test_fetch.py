import gzip
import itertools
import shutil
import ssl
import subprocess
import threading

import pytest
from pydantic import ValidationError

from moot.errors import MootError
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.reach import is_intranet, is_public
from tests.support.web import (
    LOOPBACK,
    Page,
    PageServer,
    article,
    loopback_fetcher,
    redirect,
    web_settings,
)

OTTERS = article("Otters", "Otters hold hands.")


def test_a_redirected_page_keeps_its_address_and_says_where_it_lives(server):
    new = server.serve("/new", OTTERS)
    old = server.serve("/old", redirect("/new", 301))
    document = loopback_fetcher().read(old, server.reach)
    assert (document.locator, document.canonical, document.title) == (old, new, "Otters")
    assert document.text == "# Otters\n\nOtters hold hands."


def test_accents_and_spaces_survive_in_an_address_and_in_a_redirect(server):
    server.serve("/größe 2", OTTERS)
    url = server.serve("/café 1", redirect("/größe 2".encode().decode("latin-1")))
    assert loopback_fetcher().read(url, server.reach).title == "Otters"


def test_a_private_host_is_not_contacted_unless_the_owner_named_it(server):
    server.serve("/", OTTERS)
    url = server.url("/", "intranet.test")
    with pytest.raises(MootError, match="private address"):
        loopback_fetcher().read(url, Reach())
    assert server.requests == []
    assert loopback_fetcher().read(url, Reach(named_hosts=("INTRANET.test",))).title == "Otters"


@pytest.mark.parametrize(("web", "cause"), [(True, "private address"), (False, "the web is off")])
def test_the_guard_holds_at_a_redirect(server, web, cause):
    server.serve("/inside", OTTERS)
    url = server.serve("/", redirect(server.url("/inside", "intranet.test")))
    with pytest.raises(MootError, match=f"redirects to .*{cause}"):
        loopback_fetcher().read(url, server.reach.but(web=web))
    assert [request.path for request in server.requests] == ["/"]


def test_with_the_web_off_an_unnamed_host_is_not_even_looked_up(server):
    looked_up = []
    fetcher = Fetcher(web_settings(), lambda host: looked_up.append(host) or [])
    with pytest.raises(MootError, match="the web is off"):
        fetcher.read(server.url("/", "site.test"), Reach(web=False))
    assert looked_up == []


def test_the_connection_goes_to_the_address_that_was_checked(server):
    server.serve("/", OTTERS)
    answers = iter([[LOOPBACK]])
    fetcher = Fetcher(web_settings(), lambda host: next(answers, []))
    fetcher.read(server.url("/", "site.test"), Reach(named_hosts=("site.test",)))
    assert server.requests[0].headers["Host"] == f"site.test:{server.port}"


def test_a_configured_server_is_named_on_its_own_port_only(server):
    fetcher = loopback_fetcher(kiwix={"address": server.url()})
    assert fetcher.read(server.serve("/", OTTERS), Reach(web=False)).title == "Otters"
    with PageServer() as neighbour, pytest.raises(MootError, match="private address"):
        fetcher.read(neighbour.serve("/", OTTERS), Reach())


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.0.7", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "::1", "fe80::1", "fd12::1", "fec0::1", "::ffff:10.1.2.3"),
        *("64:ff9b::a01:203", "2002:a01:203::"),
    ],
)
def test_addresses_off_the_open_internet_are_private(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "64:ff9b::5db8:d70e"])
def test_addresses_on_the_open_internet_are_public(address):
    assert is_public(address)


def test_a_page_from_a_private_network_is_private(server, monkeypatch):
    url, reach = server.serve("/wiki", Page("<p>Salaries</p>")), Reach(named_hosts=(LOOPBACK,))
    assert all(map(is_intranet, ("10.0.0.7", "192.168.1.9", "fd00::1")))
    assert not is_intranet("8.8.8.8") and not loopback_fetcher().read(url, reach).is_private
    monkeypatch.setattr("moot.grounding.web.fetch.is_intranet", lambda address: True)
    assert loopback_fetcher().read(url, reach).is_private


def test_a_redirect_cannot_lead_to_a_file(server, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    url = server.serve("/", redirect((tmp_path / "note.txt").as_uri()))
    with pytest.raises(MootError, match="only http and https"):
        loopback_fetcher().read(url, server.reach)


def test_redirects_are_limited(server):
    with pytest.raises(MootError, match="more than 3 times"):
        loopback_fetcher(max_redirects=3).read(server.serve("/", redirect("/")), server.reach)
    assert len(server.requests) == 4


def test_a_cookie_goes_back_to_its_host_and_to_no_other(server):
    server.serve("/a", Page(status=302, headers={"Location": "/b", "Set-Cookie": "k=v; Path=/"}))
    server.serve("/b", redirect(server.url("/c", "other.test")))
    server.serve("/c", OTTERS)
    loopback_fetcher().read(server.url("/a"), server.reach.naming("other.test"))
    assert [request.headers["Cookie"] for request in server.requests] == [None, "k=v", None]


def test_stored_credentials_and_the_contact_are_not_sent(server, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text(f"machine {LOOPBACK} login owner password invented")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    loopback_fetcher(contact="owner@example.org").read(server.serve("/", OTTERS), server.reach)
    assert "Authorization" not in server.requests[0].headers
    assert "owner" not in str(server.requests[0].headers)


@pytest.mark.parametrize(
    "page",
    [
        Page("small", headers={"Content-Length": 10**10}),
        Page(itertools.repeat(b"x" * 65536)),
        Page(gzip.compress(b" " * 3_000_000), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["announced", "endless", "compressed"],
)
def test_a_page_past_the_size_limit_is_refused(server, page):
    with pytest.raises(MootError, match="larger than 1 MB"):
        loopback_fetcher(max_megabytes=1).read(server.serve("/", page), server.reach)


def test_a_compressed_page_is_read(server):
    url = server.serve("/", Page(gzip.compress(OTTERS.body), headers={"Content-Encoding": "gzip"}))
    assert loopback_fetcher().read(url, server.reach).title == "Otters"


def test_a_page_that_drips_or_never_comes_is_cut_off(server):
    def drip():
        while not server.closing.wait(0.02):
            yield b"word "

    for page in (Page(drip()), server.never_answer):
        with pytest.raises(MootError, match="time limit"):
            loopback_fetcher(page_seconds=0.3).read(server.serve("/", page), server.reach)


def test_half_a_page_is_not_taken_for_the_page(server):
    url = server.serve("/", Page(OTTERS.body, headers={"Content-Length": 5000}))
    with pytest.raises(MootError, match="broke off"):
        loopback_fetcher().read(url, server.reach)


def test_a_lookup_that_hangs_is_abandoned():
    released = threading.Event()
    fetcher = Fetcher(web_settings(connect_seconds=0.05), lambda host: released.wait() and [])
    with pytest.raises(MootError, match=r"looking up site\.test timed out"):
        fetcher.read("http://site.test/", Reach())
    released.set()


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (Page("Gone", 410), "missing .HTTP 410"),
        (article("Just a moment...", "Checking."), "challenge"),
        (article("Page not found", "Sorry."), "doubtful"),
        (Page(b"\x89PNG", headers={"Content-Type": "image/png"}), "image/png, not text"),
    ],
)
def test_what_is_not_the_page_is_never_read_as_its_text(server, page, cause):
    with pytest.raises(MootError, match=cause):
        loopback_fetcher().read(server.serve("/", page), server.reach)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the test certificate")
def test_a_certificate_must_be_trusted_and_match_the_name(tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = (
        "req -x509 -nodes -newkey rsa:2048 -subj /CN=site -addext subjectAltName=DNS:site.test"
    )
    command = ["openssl", *request.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    reach = Reach(named_hosts=("site.test", "other.test"))
    with PageServer(tls) as server:
        server.serve("/", OTTERS)
        with pytest.raises(MootError, match="certificate is not trusted"):
            loopback_fetcher().read(server.url("/", "site.test"), reach)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        fetcher = loopback_fetcher()
        assert fetcher.read(server.url("/", "site.test"), reach).title == "Otters"
        with pytest.raises(MootError, match="Hostname mismatch"):
            fetcher.read(server.url("/", "other.test"), reach)


@pytest.mark.parametrize(
    "change",
    [{"kiwix": {"address": "library.test:8080"}}, {"user_agent": "a\nb"}, {"max_megabytes": 0}],
)
def test_unusable_settings_are_refused(change):
    with pytest.raises(ValidationError):
        web_settings(**change)
