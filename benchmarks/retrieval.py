"""How often notes search finds the XQuAD paragraph that answers a question.

    python -m benchmarks.retrieval xquad.en.json xquad.de.json xquad.zh.json

Each file's paragraphs become notes, named by number alone. The second file's questions are also
put to the first file's notes. Keywords alone (BM25) are measured beside the default settings.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import mean, median

from benchmarks.xquad import Collection, read_xquad
from moot.config.notes import NotesSettings
from moot.grounding.notes.index import NoteHit, NotesIndex
from moot.grounding.ranking.ranker import RELEVANT, Ranker

# Deep enough to reach past every passage of the question's own article.
DEPTH = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    files: list[Path] = arguments.files
    pairs = [(file, file) for file in files] + [(file, files[0]) for file in files[1:2]]
    methods = {"keywords": NotesSettings(embedding_model=""), "default": NotesSettings()}
    for method, settings in methods.items():
        ranker = Ranker(settings, arguments.threads)
        with (
            tempfile.TemporaryDirectory() as scratch,
            closing(NotesIndex(Path(scratch, "index"), settings, ranker)) as index,
        ):
            folders = {file: write_notes(file, Path(scratch)) for file in files}
            index.refresh(list(folders.values()))
            for asked, searched in pairs:
                collection = read_xquad(asked)
                results = [
                    index.search(question.text, [folders[searched]], DEPTH)
                    for question in collection.questions
                ]
                print(f"{method}: questions of {asked.name}, notes of {searched.name}")
                print(*report(collection, results), sep="\n", flush=True)
        if ranker.warnings:
            raise SystemExit("\n".join(ranker.warnings))


def write_notes(file: Path, parent: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=parent))
    for number, paragraph in enumerate(read_xquad(file).paragraphs):
        (folder / f"{number}.md").write_text(paragraph, encoding="utf-8")
    return folder


def report(collection: Collection, results: list[list[NoteHit]]) -> Iterator[str]:
    """A question counts as unanswerable when the hits from its own article are set aside."""
    first, top_five, right, answerable, unanswerable = [], [], [], [], []
    for question, hits in zip(collection.questions, results, strict=True):
        found = [(int(Path(hit.path).stem), hit.score) for hit in hits]
        article = collection.articles[question.paragraph]
        first.append(question.paragraph in dict(found[:1]))
        top_five.append(question.paragraph in dict(found[:5]))
        right.append(max((s for p, s in found if p == question.paragraph), default=0))
        answerable.append(max((s for _, s in found), default=0))
        unanswerable.append(
            max((s for p, s in found if collection.articles[p] != article), default=0)
        )
    area = mean((a > u) + (a == u) / 2 for a in answerable for u in unanswerable)
    yield f"  first {mean(first):.1%}, top 5 {mean(top_five):.1%}, of {len(first)} questions"
    yield (
        f"  median top score {median(answerable):.2f} if answerable and "
        f"{median(unanswerable):.2f} if not; area under the ROC curve {area:.3f}"
    )
    for threshold in (RELEVANT, 0.3, 0.5):
        yield (
            f"  at least {threshold}: {mean(s >= threshold for s in right):.1%} of right "
            f"paragraphs, {mean(s >= threshold for s in unanswerable):.1%} of unanswerable tops"
        )


if __name__ == "__main__":
    main()
