"""Writing into an office file's text what anydoc would pass over or misread."""

import re

from moot.grounding.documents.converters import odf, sheet_markup, slide_markup, word_markup
from moot.grounding.documents.converters.archive import opened
from moot.grounding.documents.converters.package import Prepared, zipped
from moot.grounding.documents.converters.rtf import prepare_rtf
from moot.grounding.documents.converters.runs import NEEDS_MARKS, mark_runs

_MEDIA = re.compile(r"(?:^|/)(?:media|Pictures)/.")
_NO_PICTURE = re.compile(r".*\.(?:svg|mp[34a]|m4[av]|wav|wmv|wma|mov|avi|wdp)", re.IGNORECASE)
_SAVED = re.compile(rb"<(?:dcterms:modified|dc:date)\b[^<>]*>([^<]+)")
_HAS_RUNS = re.compile(r"(?:ppt|xl|word/(?:charts|diagrams))/.*(?<!styles)\.xml")


def prepare(data: bytes) -> Prepared:
    if data.startswith(b"{\\rtf"):
        return prepare_rtf(data)
    if not data.startswith(b"PK"):
        from moot.grounding.documents.converters.old_office import prepare_old

        return prepare_old(data)
    file = Prepared()
    with opened(data) as archive:
        for name in dict.fromkeys(archive.namelist()):
            is_media = bool(_MEDIA.search(name))
            file.parts[name] = name.encode() if is_media else archive.read(name)
            if is_media and not _NO_PICTURE.fullmatch(name):
                file.pictures[name] = archive.read(name)
    if saved := _SAVED.search(
        file.parts.get("docProps/core.xml") or file.parts.get("meta.xml", b"")
    ):
        file.date = saved[1].decode(errors="replace")
    for name, part in file.parts.items():
        if (
            _HAS_RUNS.fullmatch(name)
            and not re.search("/(?:theme|slide[LM])", name)
            and NEEDS_MARKS.search(part)
        ):
            mark_runs(root := file.tree(name))
            file.store(name, root)
    if "content.xml" in file.parts:
        odf.prepare(file)
    elif "xl/workbook.xml" in file.parts:
        sheet_markup.prepare(file)
    else:
        word_markup.prepare(file)
        slide_markup.prepare(file)
    file.data = zipped(file.parts)
    return file
