"""Saved e-mail, with its attachments."""

import email.policy
import re
from collections.abc import Callable, Iterator
from email.message import EmailMessage, MIMEPart

from moot.errors import MootError
from moot.grounding.documents.builder import TextBuilder, tidy
from moot.grounding.documents.document import Document, name_of
from moot.grounding.documents.mail_quotes import write_html_body, write_plain_body
from moot.text.decoding import decode

Convert = Callable[[bytes, str, str], Document]

MAILBOX = re.compile(rb"^From \S* [^\n]*\d\d:\d\d[^\n]*\n(?=[\w-]+:)", re.MULTILINE)
"""The line that opens each message of an mbox file."""

_PLACE = re.compile(r"^<!-- (.*) -->$", re.MULTILINE)
# Of a picture that is set into the text. A smaller one is a logo or an icon.
_SMALLEST_PICTURE_BYTES = 2000


def read_mailbox(data: bytes, locator: str, convert: Convert) -> Document:
    builder, unfinished = TextBuilder(), False
    for number, message in enumerate(filter(bytes.strip, MAILBOX.split(data)), 1):
        mail = read_mail(re.sub(rb"(?m)^>(>*From )", rb"\1", message), locator, convert)
        _include(builder, f"message {number}", mail)
        unfinished |= mail.unfinished
    return Document.built(builder, locator, name_of(locator).name, unfinished=unfinished)


def read_mail(data: bytes, locator: str, convert: Convert) -> Document:
    message = email.message_from_bytes(data, policy=email.policy.default)
    assert isinstance(message, EmailMessage)
    subject, builder = _header(message, "Subject"), TextBuilder()
    sent = getattr(message["Date"], "datetime", None)
    date = sent and sent.date().isoformat()
    fields = {name: _header(message, name) for name in ("From", "To", "Cc")} | {"Date": date}
    builder.heading(1, subject)
    builder.paragraph(" | ".join(f"{name}: {value}" for name, value in fields.items() if value))
    parts, unfinished = list(_shown_parts(message)), False
    if any(part.defects for part in message.walk() if part.get_content_maintype() == "multipart"):
        builder.unread.append("It is damaged or cut short, so parts of it may be missing.")
    for part in filter(_is_body, parts):
        write = write_html_body if part.get_content_subtype() == "html" else write_plain_body
        write(builder, decode(_content(part), part.get_content_charset()))
    for part in parts:
        is_logo = (
            part["Content-ID"]
            and part.get_content_maintype() == "image"
            and len(_content(part)) < _SMALLEST_PICTURE_BYTES
        )
        if _is_body(part) or is_logo or part.get_content_subtype().endswith("-signature"):
            continue
        name = tidy(part.get_filename() or part.get_content_type())
        try:
            attached = convert(_content(part), name, part.get("Content-Type", ""))
        except MootError as error:
            builder.unread.append(f"Its attachment {name} was not read. {error}")
        else:
            _include(builder, f"attachment {name}", attached)
            unfinished |= attached.unfinished
    sender = fields["From"] and f"From: {fields['From']}"
    return Document.built(
        builder, locator, subject, date=date, properties=sender, unfinished=unfinished
    )


def _shown_parts(part: MIMEPart) -> Iterator[MIMEPart]:
    """Of the same text in several forms, only the HTML keeps tables and struck text."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    forms = [list(_shown_parts(inner)) for inner in part.iter_parts()]
    if part.get_content_subtype() == "alternative" and forms:
        kinds = [
            {p.get_content_subtype() for p in form if _is_body(p) and _content(p).strip()}
            for form in forms
        ]
        best = max(range(len(forms)), key=lambda n: ("html" in kinds[n], bool(kinds[n])))
        forms = [[p for p in form if n == best or not _is_body(p)] for n, form in enumerate(forms)]
    for form in forms:
        yield from form


def _is_body(part: MIMEPart) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and not (part.is_attachment() or part.get_filename())


def _include(builder: TextBuilder, name: str, document: Document) -> None:
    """Its pages become places, since a mail has none."""
    builder.tables += document.tables
    builder.unread += [f"In its {name}: {reason}" for reason in document.unread]
    for number, page in enumerate(document.text.split("\f"), 1):
        place = name + (f", page {number}" if "\f" in document.text else "")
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
    value = str(message[name] or message[f"X-{name}"] or "")
    # Bytes beyond ASCII arrive as surrogates, which no file can hold.
    return tidy(value.encode(errors="surrogateescape").decode(errors="replace"))
