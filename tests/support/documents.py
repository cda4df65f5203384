"""Office files and mail, made for a test."""

import subprocess
from email.message import EmailMessage
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl

CASES = Path(__file__).resolve().parents[1] / "grounding" / "cases"

_ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "table", "text", "style", "presentation")},
        "draw": "drawing",
    }.items()
)


def exported(html, kind):
    """The HTML as Pandoc writes it in another format, such as docx."""
    pandoc = files("pypandoc") / "files" / "pandoc"
    command = [pandoc, "--from=html", f"--to={kind}", "--standalone", "--quiet", "--output=-"]
    return subprocess.run(command, input=html.encode(), capture_output=True, check=True).stdout


def workbook(sheets, change=None):
    """From each sheet's name to its rows. `change` gets the first sheet before it is saved."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    book.save(data := BytesIO())
    return data.getvalue()


def open_document(kind, body):
    """`kind` is spreadsheet or presentation. The style `struck` strikes a cell through."""
    struck = (
        '<style:style style:name="struck" style:family="table-cell">'
        '<style:text-properties style:text-line-through-style="solid"/></style:style>'
    )
    content = (
        f"<office:document-content {_ODF_NAMESPACES}>"
        f"<office:automatic-styles>{struck}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    return zipped(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    )


def zipped(members):
    with ZipFile(data := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def mail(subject, text, attachments=()):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "jo@example.org"
    message["Date"] = "Tue, 04 Mar 2025 10:00:00 +0100"
    message.set_content(text)
    for name, content in dict(attachments).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message
