"""One short note in each of many formats."""

import csv
from html import escape
from io import StringIO

from tests.support.documents import exported, mail, workbook
from tests.support.pdf import pdf

KINDS = ("docx", "odt", "pptx", "xlsx", "csv", "pdf", "html", "eml", "epub", "org", "txt", "py")


def written_as(kind: str, heading: str, body: str) -> bytes:
    page, rows = f"<h1>{heading}</h1><p>{escape(body)}</p>", [["Id", "Text"], [heading, body]]
    csv.writer(values := StringIO()).writerows(rows)
    texts = {
        "md": f"---\ntags: [sample]\n---\n# {heading}\n\n{body}\n",
        "txt": body,
        "py": f"NOTE = {body!r}\n",
        "html": page,
        "csv": values.getvalue(),
    }
    if kind in texts:
        return texts[kind].encode()
    if kind == "pdf":
        words = "".join(c for c in body if c.isascii() and c not in "()\\").split()
        return bytes(pdf([" ".join(words[n : n + 12]) for n in range(0, len(words), 12)]))
    if kind == "eml":
        return bytes(mail(heading, body))
    return bytes(workbook({"Notes": rows}) if kind == "xlsx" else exported(page, kind))
