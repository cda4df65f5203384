import json

from tests.support.documents import mail
from tests.support.review import moot
from tests.support.web import PageServer, article


def test_a_file_is_shown_with_what_was_missed(home, tmp_path):
    file = tmp_path / "offer.eml"
    file.write_bytes(bytes(mail("Offer", "Oil is 4.", {"a.bin": bytes(range(256))})))
    missed = "Its attachment a.bin was not read. It holds binary data, not text."
    shown = moot("read", str(file))
    assert shown.out.endswith("Oil is 4.\n") and missed in shown.err
    assert json.loads(moot("read", str(file), "--json").out) == {
        "text": shown.out.removesuffix("\n"),
        "unread": [missed],
    }


def test_a_page_is_read_from_the_host_that_was_named(home):
    with PageServer() as site:
        site.serve("/tides", article("Tides", "Spring tides add 3 metres to the harbour's depth."))
        assert "add 3 metres" in moot("read", site.url("/tides")).out
