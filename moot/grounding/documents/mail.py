"""A saved e-mail, with its attachments."""

import email.policy
import re
from collections.abc import Callable
from email.message import EmailMessage, MIMEPart

from moot.errors import MootError
from moot.grounding.documents.builder import TextBuilder, tidy
from moot.grounding.documents.document import Document
from moot.grounding.documents.html_page import write_html
from moot.grounding.documents.wrapped_text import write_plain_text
from moot.text.decoding import decode

Convert = Callable[[bytes, str, str], Document]

_PLACE = re.compile(r"^<!-- (.*) -->$", re.MULTILINE)


def read_mail(data: bytes, locator: str, convert: Convert) -> Document:
    message = email.message_from_bytes(data, policy=email.policy.default)
    assert isinstance(message, EmailMessage)
    subject, builder = _header(message, "Subject"), TextBuilder()
    sent = getattr(message["Date"], "datetime", None)
    date = sent and sent.date().isoformat()
    fields = {name: _header(message, name) for name in ("From", "To", "Cc")} | {"Date": date}
    builder.heading(1, subject)
    builder.paragraph(" | ".join(f"{name}: {value}" for name, value in fields.items() if value))
    # Only the HTML keeps tables and struck text.
    if (body := message.get_body(("html", "plain"))) is not None:
        text = decode(_content(body), body.get_content_charset())
        if body.get_content_subtype() == "html":
            write_html(builder, text)
        else:
            write_plain_text(builder, text)
    unread, unfinished = builder.unread, False
    for part in _attachments(message, body):
        name = tidy(part.get_filename() or part.get_content_type())
        try:
            attached = convert(_content(part), name, part.get("Content-Type", ""))
        except MootError as error:
            unread.append(f"Its attachment {name} was not read. {error}")
        else:
            _attach(builder, name, attached.text)
            builder.tables += attached.tables
            unfinished |= attached.unfinished
            unread += [f"In its attachment {name}: {reason}" for reason in attached.unread]
    return Document.built(
        builder,
        locator=locator,
        title=subject,
        date=date,
        properties=fields["From"] and f"From: {fields['From']}",
        unfinished=unfinished,
    )


def _attachments(part: MIMEPart, body: MIMEPart | None) -> list[MIMEPart]:
    """Not the body in another form, nor the logos that are set into it."""
    if part.get_content_maintype() == "multipart":
        return [leaf for inner in part.iter_parts() for leaf in _attachments(inner, body)]
    is_shown = part.get_content_maintype() == "image" and part["Content-ID"]
    is_file = part.is_attachment() or part.get_filename() or part.is_multipart()
    return [part] if is_file and not is_shown and part is not body else []


def _attach(builder: TextBuilder, name: str, text: str) -> None:
    """Its pages become places, since the mail itself has none."""
    for number, page in enumerate(text.split("\f"), 1):
        place = f"attachment {name}" + (f", page {number}" if "\f" in text else "")
        parts = _PLACE.split(page)
        for inner, written in zip(["", *parts[1::2]], parts[::2], strict=True):
            if written.strip():
                builder.place(f"{place}, {inner}" if inner else place)
                builder.include(written.strip("\n"))


def _content(part: MIMEPart) -> bytes:
    if part.is_multipart():
        return b"".join(bytes(inner) for inner in part.iter_parts())
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _header(message: EmailMessage, name: str) -> str:
    # Bytes beyond ASCII arrive as surrogates, which no file can hold.
    return tidy(str(message[name] or "").encode(errors="surrogateescape").decode(errors="replace"))
