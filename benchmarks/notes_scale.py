"""Indexing time, memory, rescan time and query time as the notes grow.

    python -m benchmarks.notes_scale xquad.en.json --notes 1000 10000

Each note is a numbered heading and some sentences drawn from the XQuAD file, so no two are alike.
With --mixed, half are Markdown and the rest take turns among twelve other formats.
Each size runs in a process of its own, on default settings.
"""

import argparse
import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.note_formats import KINDS, written_as
from benchmarks.xquad import read_xquad
from moot.config.notes import NotesSettings
from moot.grounding.notes.index import NotesIndex
from moot.grounding.ranking.ranker import Ranker
from moot.text.sentences import sentence_spans

QUERIES = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--notes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--sentences", type=int, default=1, help="in each note")
    parser.add_argument("--mixed", action="store_true", help="in many formats")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    for count in arguments.notes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            job = (arguments.file, count, arguments.sentences, arguments.mixed, arguments.threads)
            print(process.submit(measure, *job).result(), flush=True)


def measure(file: Path, count: int, sentences: int, mixed: bool, threads: int) -> str:
    collection = read_xquad(file)
    questions = [
        question.text for question in random.Random(0).sample(collection.questions, QUERIES)
    ]
    settings = NotesSettings()
    ranker = Ranker(settings, threads)
    loading = seconds(lambda: ranker.embed_passages(["Load the model."]))
    with_model = psutil.Process().memory_info().rss
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(NotesIndex(Path(scratch, "index"), settings, ranker)) as index,
    ):
        folders = [Path(scratch, "notes")]
        write_notes(folders[0], collection.paragraphs, count, sentences, mixed)
        before = processor_seconds()
        indexing = seconds(lambda: index.refresh(folders))
        work = processor_seconds() - before
        rescan = seconds(lambda: index.refresh(folders))
        first_query = seconds(lambda: index.search("Zebra", folders, 5))
        growth = psutil.Process().memory_info().rss - with_model
        queries = [seconds(partial(index.search, question, folders, 5)) for question in questions]
        if unread := index.unread(folders):
            raise SystemExit(f"Not read: {unread[:5]}")
        on_disk = sum(part.stat().st_size for part in Path(scratch, "index").iterdir())
    if ranker.warnings:
        raise SystemExit("\n".join(ranker.warnings))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    return (
        f"{count} notes: model loaded in {loading:.1f} s, indexed in {indexing:.1f} s "
        f"({work:.1f} s of processor time, converters included), "
        f"unchanged rescan {rescan:.2f} s, first query {first_query * 1000:.0f} ms, "
        f"warm query {median(queries) * 1000:.0f} ms at the median and "
        f"{quantiles(queries, n=20)[-1] * 1000:.0f} ms at the 95th percentile, "
        f"memory {with_model / 1e6:.0f} MB with the model and {growth / 1e6:.0f} MB more with "
        f"the index (peak {peak / 1e6:.0f} MB), {on_disk / 1e6:.1f} MB on disk"
    )


def write_notes(
    folder: Path, paragraphs: list[str], count: int, sentences: int, mixed: bool
) -> None:
    pool = [text[start:end] for text in paragraphs for start, end in sentence_spans(text)]
    chance = random.Random(0)
    for number in range(count):
        kind = KINDS[number // 2 % len(KINDS)] if mixed and number % 2 else "md"
        note = folder / str(number // 100) / f"{number}.{kind}"
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(written_as(kind, str(number), " ".join(chance.sample(pool, sentences))))


def processor_seconds() -> float:
    return sum(os.times()[:4])


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
