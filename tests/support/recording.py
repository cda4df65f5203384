"""Recording what a real model replies in a thread, and playing it back."""

import json
import re
from collections import defaultdict, deque
from dataclasses import dataclass
from pathlib import Path

from moot.models.loader import Loader
from tests.support.scripted import speaker, whole

_PASSAGE = re.compile(r"^\[(S\d+)\] .*\n(.{1,60})", re.M)
_HANDLE = re.compile(r"\bS\d+\b")


@dataclass
class RecordingLoader:
    """Appends each reply to a file, with the opening words of every passage that it names."""

    inner: Loader
    file: Path

    def measure(self, spec, report):
        return self.inner.measure(spec, report)

    def load(self, spec, share):
        return RecordingModel(self.inner.load(spec, share), self.file)


class RecordingModel:
    def __init__(self, model, file):
        self._model, self._file = model, file
        self.notices, self.room, self.close = model.notices, model.room, model.close

    def complete(self, request, watch):
        completion, prompt = self._model.complete(request, watch), whole(request.prompt)
        named = set(_HANDLE.findall(completion.text))
        passages = {handle: words for handle, words in _PASSAGE.findall(prompt) if handle in named}
        entry = {"speaker": speaker(prompt), "reply": completion.text, "passages": passages}
        with self._file.open("a") as file:
            file.write(json.dumps(entry, ensure_ascii=False) + "\n")
        return completion


class Replay:
    """A script of each speaker's recorded replies, in order.

    Handles are given out as passages are found, so each is put back as the one that its passage
    has now. One whose passage the prompt no longer shows becomes a handle that names nothing.
    """

    def __init__(self, file):
        self._entries = defaultdict(deque)
        for entry in map(json.loads, file.read_text().splitlines()):
            self._entries[entry["speaker"]].append(entry)

    def __call__(self, prompt):
        left = self._entries[speaker(prompt)]
        entry = left.popleft() if len(left) > 1 else left[0]
        now = {words: handle for handle, words in _PASSAGE.findall(prompt)}
        return _HANDLE.sub(lambda old: now.get(entry["passages"].get(old[0]), "S0"), entry["reply"])
