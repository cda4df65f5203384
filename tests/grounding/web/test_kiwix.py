"""Kiwix against a real kiwix-serve, with an archive made by zimwriterfs."""

import shutil
import socket
import struct
import subprocess
import zlib
from contextlib import suppress

import pytest

from moot.grounding.web.fetch import Reach
from moot.grounding.web.links import check_links
from moot.grounding.web.search import WebSearch
from tests.support.web import LOOPBACK, article, loopback_fetcher

pytestmark = pytest.mark.skipif(
    not (shutil.which("kiwix-serve") and shutil.which("zimwriterfs")),
    reason="needs kiwix-serve and zimwriterfs (Debian: kiwix-tools and zim-tools)",
)

OFFLINE = Reach(web=False)
PAGES = {
    "index.html": article("Library", "Welcome."),
    "Loutre géante.html": article("Giant otter", "The giant otter eats piranhas in the Amazon."),
    "beaver.html": article("Beaver", "Beavers build dams from branches."),
}


def black_icon():
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 48, 48, 8, 0, 0, 0, 0),
        b"IDAT": zlib.compress(bytes(49 * 48)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    for name, page in PAGES.items():
        (site / name).write_bytes(page.body)
    (site / "icon.png").write_bytes(black_icon())
    archive = tmp_path_factory.mktemp("library") / "animals.zim"
    about = "-w index.html -I icon.png -l eng -t Animals -d Test -c moot -p moot -n animals"
    subprocess.run(["zimwriterfs", *about.split(), site, archive], check=True, capture_output=True)
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    command = ["kiwix-serve", f"--address={LOOPBACK}", f"--port={port}", archive]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until_listening(process, port)
            yield f"http://{LOOPBACK}:{port}"
        finally:
            process.kill()


def wait_until_listening(process, port):
    for _ in range(1000):
        with suppress(ConnectionRefusedError), socket.create_connection((LOOPBACK, port)):
            return
        with suppress(subprocess.TimeoutExpired):
            pytest.fail(f"kiwix-serve ended with status {process.wait(0.02)}")
    pytest.fail("kiwix-serve did not start")


def ask(query, **kiwix):
    fetcher = loopback_fetcher(kiwix=kiwix)
    return WebSearch(fetcher.settings, fetcher).for_query(query, OFFLINE)


@pytest.mark.parametrize("books", [(), ("animals",)])
def test_an_article_is_found_read_and_checked_with_the_web_off(address, books):
    (otter,) = ask('"giant otter" eat -beaver', address=address, books=books).documents
    assert otter.text == "# Giant otter\n\nThe giant otter eats piranhas in the Amazon."
    urls = [otter.locator, otter.locator.replace(".html", "-invented.html")]
    checks = check_links(urls, loopback_fetcher(kiwix={"address": address}), OFFLINE)
    assert [check.verdict for check in checks] == ["ok", "missing"]


def test_nothing_found_differs_from_a_wrong_archive_name(address):
    assert [s.outcome for s in ask("zeppelins", address=address).searches] == ["nothing"]
    (search,) = ask("beavers", address=address, books=["plants"]).searches
    assert search.outcome == "failed" and "web.kiwix.books" in search.detail
