"""A query over a long table and a listing of many notes, once they are indexed.

    python -m benchmarks.notes_queries

Neither uses the embedding model, so the notes are indexed without it. Each first call is on a newly
opened index. It fails if one takes a second of processor time or more.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from moot.config.notes import NotesSettings
from moot.grounding.notes.index import NotesIndex
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.tables import run_query

TARGET_SECONDS = 1
SQL = 'SELECT Category, SUM(Amount), COUNT(*) FROM "bank.csv" GROUP BY 1'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--notes", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        table, notes = Path(scratch, "table"), Path(scratch, "notes")
        write(table, arguments.rows, notes, arguments.notes)
        slowest = max(
            measure(f"A query over {arguments.rows:,} rows", table, arguments.rows, queried),
            measure(f"A listing of {arguments.notes:,} notes", notes, arguments.notes, listed),
        )
    if slowest >= TARGET_SECONDS:
        raise SystemExit(f"The target of {TARGET_SECONDS} s was missed.")


def queried(index: NotesIndex, folder: Path) -> int:
    return sum(int(count or 0) for *_, count in run_query(SQL, index.tables([folder])).rows)


def listed(index: NotesIndex, folder: Path) -> int:
    return len(index.listing([folder]))


def measure(name: str, folder: Path, size: int, work: Callable[[NotesIndex, Path], int]) -> float:
    settings, directory = NotesSettings(embedding_model=""), folder.with_suffix(".index")
    with closing(NotesIndex(directory, settings, Ranker(settings, 1))) as index:
        start = time.process_time()
        index.refresh([folder])
        indexing = time.process_time() - start
    times = []
    with closing(NotesIndex(directory, settings, Ranker(settings, 1))) as index:
        for _ in range(2):
            start = time.process_time()
            if (count := work(index, folder)) != size:
                raise SystemExit(f"{name} saw {count:,}.")
            times.append(time.process_time() - start)
        start = time.process_time()
        index.refresh([folder])
        rescan = time.process_time() - start
    print(
        f"{name}: {times[0]:.2f} s at first and {times[1]:.2f} s again. "
        f"Indexing took {indexing:.1f} s, and an unchanged rescan {rescan:.2f} s."
    )
    return max(times)


def write(table: Path, rows: int, notes: Path, count: int) -> None:
    chance = random.Random(0)

    def day() -> date:
        return date(2017, 1, 1) + timedelta(chance.randrange(3650))

    lines = (
        f"{day():%d.%m.%Y};Shop {chance.randrange(500)};Kind {chance.randrange(20)};"
        f"-{chance.randrange(900)},{chance.randrange(100):02} €\n"
        for _ in range(rows)
    )
    table.mkdir()
    (table / "bank.csv").write_text("Date;Payee;Category;Amount\n" + "".join(lines), "utf-8")
    for number in range(count):
        note = notes / str(number // 100) / f"{number}.md"
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"---\ndate: {day()}\ntags: [t{number % 50}]\n---\nThis is note {number}.")


if __name__ == "__main__":
    main()
