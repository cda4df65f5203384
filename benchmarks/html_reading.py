"""How much of a manual survives reading, beside trafilatura alone.

python -m benchmarks.html_reading /usr/share/doc/sqlite3 /usr/share/doc/postgresql-doc-15/html
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

import trafilatura
from lxml import html

from moot.grounding.documents.reading import read_file

_KINDS = {"paragraphs": "//p", "terms": "//dt[not(ancestor::*[@class='toc'])]", "code": "//pre"}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def measure(folder: Path, sample: int) -> None:
    pages = sorted(folder.rglob("*.html"))
    pages = random.Random(0).sample(pages, min(sample, len(pages)))
    total: Counter[str] = Counter()
    kept: dict[str, Counter[str]] = {"moot": Counter(), "trafilatura": Counter()}
    seconds = 0.0
    for page in pages:
        started = time.perf_counter()
        texts = {"moot": _letters(read_file(page).text)}
        seconds += time.perf_counter() - started
        texts["trafilatura"] = _letters(trafilatura.extract(page.read_bytes()) or "")
        root = html.fromstring(page.read_bytes(), parser=html.HTMLParser(encoding="utf-8"))
        for kind, path in _KINDS.items():
            for piece in filter(None, (_letters(e.text_content()) for e in root.xpath(path))):
                total[kind] += len(piece)
                for reader, text in texts.items():
                    kept[reader][kind] += len(piece) * (piece in text)
    print(f"{folder}: {len(pages)} pages, {seconds / len(pages) * 1000:.0f} ms a page")
    for reader, counts in kept.items():
        shares = ", ".join(f"{kind} {counts[kind] / size:.1%}" for kind, size in total.items())
        print(f"  {reader}: {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=60, help="pages per folder")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        measure(folder, arguments.sample)


if __name__ == "__main__":
    main()
