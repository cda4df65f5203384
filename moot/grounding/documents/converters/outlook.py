"""A mail that Outlook saved as `msg`, rewritten as an ordinary one. [MS-OXMSG] has the names."""

import struct
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage

from olefile import OleFileIO

from moot.errors import MootError
from moot.grounding.documents.converters.archive import DAMAGED
from moot.grounding.documents.converters.process import Converted, Part, serve
from moot.text.decoding import decode

_SENT, _DELIVERED, _CODE_PAGE = 0x00390040, 0x0E060040, 0x3FFD0003
_EMBEDDED = "__substg1.0_3701000D"


def convert(data: bytes) -> Converted:
    try:
        with OleFileIO(data) as storage:
            return Converted([Part(html=_message(storage, "").as_string())])
    except (OSError, struct.error, OverflowError) as error:
        raise MootError(DAMAGED) from error


def _message(storage: OleFileIO, folder: str) -> EmailMessage:
    def stream(name: str) -> bytes:
        return bytes(storage.openstream(name).read()) if storage.exists(name) else b""

    def text(tag: str, under: str = folder) -> str:
        wide, narrow = (stream(f"{under}__substg1.0_{tag}{kind}") for kind in ("001F", "001E"))
        return (
            wide.decode("utf-16-le", "replace") or decode(narrow.rstrip(b"\0"), charset)
        ).rstrip("\0")

    fixed = stream(f"{folder}__properties_version1.0")[24 if folder else 32 :]
    numbers = dict(struct.iter_unpack("<I4xQ", fixed[: len(fixed) // 16 * 16]))
    charset = f"cp{numbers[_CODE_PAGE] & 0xFFFF}" if _CODE_PAGE in numbers else None
    address = next((found for tag in ("5D01", "0C1F") if "@" in (found := text(tag))), "")
    sender = f"{text('0C1A')} <{address}>" if address else text("0C1A")
    message = EmailMessage()
    # Outlook shows names without addresses, which the standard fields would not take.
    for name, value in {
        "Subject": text("0037"),
        "X-From": sender,
        "X-To": text("0E04"),
        "X-Cc": text("0E03"),
    }.items():
        message[name] = " ".join(value.split())
    if ticks := numbers.get(_SENT) or numbers.get(_DELIVERED):
        message["Date"] = (
            datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10)
        ).astimezone()
    if html := text("1013") or decode(stream(f"{folder}__substg1.0_10130102").rstrip(b"\0")):
        message.set_content(html, "html", cte="base64")
    else:
        message.set_content(text("1000"), cte="base64")
        if not text("1000") and stream(f"{folder}__substg1.0_10090102"):
            raise MootError("Its text is kept only as compressed RTF. Save it as eml or HTML.")
    paths = (
        "/".join(path).removeprefix(folder)
        for path in storage.listdir(False, True)
        if "/".join(path).startswith(folder)
    )
    for path in (path for path in paths if path.startswith("__attach") and "/" not in path):
        under = f"{folder}{path}/"
        name = " ".join((text("3707", under) or text("3704", under) or text("3001", under)).split())
        if storage.exists(under + _EMBEDDED):
            message.add_attachment(
                _message(storage, f"{under}{_EMBEDDED}/"), filename=name or "mail"
            )
        else:
            content, link = (
                stream(f"{under}__substg1.0_37010102"),
                "".join(text("3712", under).split()),
            )
            message.add_attachment(
                content, "application", "octet-stream", filename=name or "file", cid=link or None
            )
    return message


if __name__ == "__main__":
    serve(convert)
