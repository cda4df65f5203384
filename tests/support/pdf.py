"""Small PDFs, made without a library."""

import zlib


def pdf(*pages):
    """A PDF with the given lines on each page."""
    shown = ("".join(f"({line})'" for line in lines) for lines in pages)
    return drawn_pdf(*(f"BT /F 10 Tf 14 TL 50 750 Td {lines} ET" for lines in shown))


def drawn_pdf(*streams):
    """A PDF with the given drawing operators on each page. Its font is /F."""
    return _document([f"<</Length {len(s)}>>stream\n{s}\nendstream" for s in streams])


def swelling_pdf(megabytes):
    """One page that unpacks to about a thousand times its size."""
    packer, megabyte = zlib.compressobj(), b"BT /F 10 Tf (deep)' ET  " * 42_000
    # After a full flush, a packed stretch can be repeated as it is.
    first, next_one = (packer.compress(megabyte) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    packed = (first + next_one * megabytes).decode("latin-1")
    return _document([f"<</Length {len(packed)}/Filter/FlateDecode>>stream\n{packed}\nendstream"])


def _document(contents):
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(contents)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for content in contents:
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            content,
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("latin-1")
