import struct
from io import BytesIO
from types import SimpleNamespace

import pytest

from moot.grounding.documents.converters import outlook
from moot.grounding.documents.reading import read_bytes
from tests.support.documents import mail

QUOTED = "quoted from an earlier message"
FIELDS = "<b>From:</b> Al<br><b>Sent:</b> Monday<br><b>Subject:</b> Fair"


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("plain", "In July.\n\n> > In May.\n> In June."),
        (
            "plain",
            "In July.\n\n-----Original Message-----\nFrom: Al\nSent: Monday\nTo: Jo\n\nIn June.",
        ),
        ("html", "<p>In July.</p><blockquote type=cite><h2>Fair</h2><p>In June.</p></blockquote>"),
        ("html", f"<p>In July.</p><hr><div id=divRplyFwdMsg>{FIELDS}</div><p>In June.</p>"),
        ("html", f"In July.<div><div style='border-top:solid'>{FIELDS}</div></div><p>In June.</p>"),
    ],
)
def test_an_earlier_message_is_cited_as_quoted(kind, body):
    message = mail("Fair", "")
    message.set_content(body, kind)
    own, earlier = read_bytes(bytes(message), "a.eml").excerpts("s")
    assert (own.place, earlier.place) == ("", QUOTED)
    assert own.text.endswith("In July.") and earlier.text.endswith("In June.")


def test_an_answer_below_a_quotation_is_the_senders_own():
    document = read_bytes(bytes(mail("Fair", "> In June?\n\nNo, in July.")), "a.eml")
    assert [(e.place, e.text) for e in document.excerpts("s")[1:]] == [
        *((QUOTED, "> In June?"), ("reply", "No, in July."))
    ]


def test_each_message_of_a_mailbox_is_cited_by_its_number():
    opening = b"From jo@example.org Tue Mar  4 10:00:00 2025\n"
    mails = (mail("Oil", "It is 4.\n>From today."), mail("Gas", "See it.", {"a.csv": b"a,b\n1,2"}))
    document = read_bytes(b"\n".join(opening + bytes(one) for one in mails), "Inbox")
    assert "It is 4.\nFrom today." in document.text
    assert [(e.place, e.heading) for e in document.excerpts("s")] == [
        *(("message 1", "Oil"), ("message 2", "Gas"), ("message 2, attachment a.csv", ""))
    ]


def test_a_mail_that_was_cut_short_says_so():
    data = bytes(mail("Oil", "It is 4.", {"a.txt": b"Otters swim. " * 50}))[:-200]
    assert "cut short" in read_bytes(data, "a.eml").unread[0]


def test_an_outlook_mail_has_its_date_its_files_and_the_mails_in_it():
    first, second = "__attach_version1.0_#00000000", "__attach_version1.0_#00000001"
    inner = f"{second}/__substg1.0_3701000D"
    noon = 133_855_632_000_000_000
    streams = {
        "__properties_version1.0": bytes(32) + struct.pack("<I4xQ", 0x00390040, noon),
        "__substg1.0_0C1A001F": "Bloggs, Jo".encode("utf-16-le"),
        "__substg1.0_10130102": b"<p>It is <del>5</del> 4.</p>",
        f"{first}/__substg1.0_3707001E": b"a.csv\0",
        f"{first}/__substg1.0_37010102": b"a,b\n1,2",
        f"{inner}/__substg1.0_1000001F": "It was 3.".encode("utf-16-le"),
    }
    storage = SimpleNamespace(
        exists=lambda name: name in streams or name == inner,
        openstream=lambda name: BytesIO(streams[name]),
        listdir=lambda *_: [path.split("/") for path in (first, second, inner)],
    )
    document = read_bytes(bytes(outlook._message(storage, "")), "a.eml")
    assert [(e.place, e.text) for e in document.excerpts("s")] == [
        ("", "From: Bloggs, Jo | Date: 2025-03-04\n\nIt is 4."),
        ("attachment a.csv", "a: 1 | b: 2"),
        ("attachment mail", "It was 3."),
    ]
