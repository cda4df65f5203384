"""The cells of a CSV or TSV file."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import islice

from moot.grounding.documents.converters.process import Converted, Part, Slot
from moot.grounding.documents.headers import SAMPLE_ROWS
from moot.grounding.documents.limits import MAX_MARKUP_BYTES
from moot.grounding.documents.naming import numbered

# Commas come last, since they also stand in numbers and in prose.
_DELIMITERS = "\t;|,"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\n')
_FENCED = re.compile(r"\A```\w*\n(.*\n)```\s*\Z", re.DOTALL)


def convert(source: str) -> Converted:
    """`csv.Sniffer` is misled by a title above the table, and by decimal commas."""
    csv.field_size_limit(MAX_MARKUP_BYTES)
    # As copied from a chat. The empty line keeps the numbers of the others.
    source = _FENCED.sub(r"\n\1", source)
    if declared := _DECLARED_DELIMITER.match(source):
        source, delimiter = source[declared.end() :], declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _agreement(source[:100_000], candidate))
    rows, odd = _rows(source, delimiter)
    if odd and '\\"' in source:
        # As databases export it.
        unescaped = re.sub(r'\\([\\"])', lambda match: match[1].replace('"', '""'), source)
        rows, odd = min((rows, odd), _rows(unescaped, delimiter), key=lambda read: len(read[1]))
    usual = Counter(map(len, rows)).most_common(1)
    shifted = [line + bool(declared) for line, width in odd.items() if width != usual[0][0]]
    doubt = f"A quotation mark is unmatched, so cells may be mixed in {numbered('line', shifted)}."
    return Converted([Part(rows=rows)], unread=[doubt] if shifted else [])


def _rows(source: str, delimiter: str) -> tuple[list[list[Slot]], dict[int, int]]:
    """Also, by their numbers, how many cells the lines with an odd quotation mark have.

    Such a line is read by itself, since the mark would swallow the rows after it.
    """
    rows: list[list[Slot]] = []
    odd: dict[int, int] = {}
    file, line, between = StringIO(source), 0, re.escape(delimiter)
    cell = re.compile(rf'{between} *(?:"((?:[^"]|"")*+)" *(?={between}|$)|([^{between}]*))')
    while True:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
        start, read = file.tell(), 0
        try:
            for row in reader:
                rows.append(list(row))
                start, read = file.tell(), reader.line_num
            return rows, odd
        except csv.Error:
            file.seek(start)
            cells = cell.findall(delimiter + file.readline().rstrip("\n"))
            rows.append([quoted.replace('""', '"') or bare for quoted, bare in cells])
            odd[line := line + read + 1] = len(cells)


def _agreement(sample: str, delimiter: str) -> int:
    """How many rows this delimiter gives the same number of columns."""
    rows = islice(_rows(sample, delimiter)[0], SAMPLE_ROWS)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
