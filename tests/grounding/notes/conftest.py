import math

import numpy as np
import pytest

from moot.config.notes import NotesSettings
from moot.grounding.notes.index import NotesIndex
from moot.grounding.ranking.ranker import Ranker


class RecordingRanker(Ranker):
    """Ranks by keywords, and records what it is asked to embed."""

    def __init__(self):
        super().__init__(NotesSettings(embedding_model=""), threads=1)
        self.embedded = []
        self.has_model = True

    def embed_passages(self, texts):
        if not self.has_model:
            return None
        self.embedded += texts
        return np.ones((len(texts), 1), np.float32)


class Vault:
    """A folder of notes with its index."""

    def __init__(self, parent):
        self.folder = parent / "vault"
        self.folder.mkdir()
        self.index_directory = parent / "index"
        self.ranker = RecordingRanker()
        self.configure()

    def configure(self, **settings):
        self.index = NotesIndex(self.index_directory, NotesSettings(**settings), self.ranker)

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def refresh(self, progress=None):
        return self.index.refresh([self.folder], progress, ocr_seconds=math.inf)

    def search(self, query):
        self.refresh()
        return self.index.search(query, [self.folder], 500)

    def paths(self, query):
        return sorted(hit.path for hit in self.search(query))


@pytest.fixture
def vault(tmp_path):
    vault = Vault(tmp_path)
    yield vault
    vault.index.close()


@pytest.fixture(scope="module")
def default_ranker():
    ranker = Ranker(NotesSettings(), threads=2)
    ranker.embed_passages(["Load the model."])
    if ranker.warnings:
        pytest.skip(ranker.warnings[0])
    return ranker
