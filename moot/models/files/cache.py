"""The models on this machine, and fetching those that are not here yet."""

import fnmatch
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from moot.errors import MootError
from moot.models.files.header import SPLIT, parts
from moot.models.files.progress import Report
from moot.models.spec import ModelSpec
from moot.paths import write_atomically

_COMPANION = re.compile(r"mmproj|dflash|^mtp(?=[-_.])|^imatrix")
_USUAL_QUANTISATION = "Q4_K_M"
_CONVERTER_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_SMALL_WEIGHTS = 2**30


class ModelFiles:
    """One folder for each hub model. Its file `model` names the GGUF, and is written last."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def find(self, spec: ModelSpec) -> Path | None:
        """The model's file, if no download is needed."""
        if spec.kind == "file":
            return Path(spec.source)
        pointer = self._folder(spec) / "model"
        with suppress(FileNotFoundError, ValueError):  # a damaged pointer is written again
            path = pointer.parent / str(json.loads(pointer.read_bytes())["file"])
            if all(part.is_file() for part in parts(path)):
                return path
        return None

    def fetch(self, spec: ModelSpec, report: Report) -> Path:
        if path := self.find(spec):
            return path
        with self._locked(spec, report) as folder:
            if path := self.find(spec):
                return path
            path = self._download(spec, folder, report)
            record = {"source": spec.source, "file": str(path.relative_to(folder))}
            write_atomically(folder / "model", json.dumps(record))
            return path

    def sources(self) -> list[str]:
        sources = []
        for pointer in sorted(self._directory.glob("*/model")):
            with suppress(ValueError):
                sources.append(json.loads(pointer.read_bytes())["source"])
        return sources

    def remove(self, spec: ModelSpec, report: Report) -> int | None:
        """Delete what moot downloaded, and return the bytes freed; None if there was nothing.

        The owner's own files are never touched, nor those in the hub cache that it links to.
        """
        if spec.kind != "hub" or not self._folder(spec).is_dir():
            return None
        with self._locked(spec, report) as folder:
            freed = sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file())
            shutil.rmtree(folder)
        return freed

    @contextmanager
    def _locked(self, spec: ModelSpec, report: Report) -> Iterator[Path]:
        folder = self._folder(spec)
        self._directory.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            report(f"Waiting for another download of {spec.label}", 0, 0)
            held = lock.acquire()
        with held:
            yield folder

    def _folder(self, spec: ModelSpec) -> Path:
        return self._directory / re.sub(r"[^\w.-]", "_", spec.source.replace("/", "--"))

    def _download(self, spec: ModelSpec, folder: Path, report: Report) -> Path:
        from moot.models.files.hub import HubRepository

        name, _, pattern = spec.source.partition(":")
        repository = HubRepository(name, spec.label)
        if any(file.endswith(".gguf") for file in repository.files):
            files = choose_files(repository.files, pattern, name)
            repository.download(files, folder, report)
            return folder / files[0]

        weights = [f for f in repository.files if fnmatch.fnmatch(f, "model*.safetensors")]
        if not weights or not {"config.json", "tokenizer.json"} <= set(repository.files):
            raise MootError(f"{name} holds neither GGUF files nor safetensors with a tokenizer.")

        from moot.models.files.convert import QUANTISATIONS, architecture_of, convert

        size = sum(map(repository.size, weights))
        quantisation = pattern.upper() or ("Q8_0" if size < _SMALL_WEIGHTS else "Q4_0")
        if quantisation not in QUANTISATIONS:
            raise MootError(f"moot quantises to {', '.join(QUANTISATIONS)}, not to {pattern}.")
        originals = folder / "originals"
        repository.download(["config.json"], originals, lambda *_: None)
        architecture_of(json.loads((originals / "config.json").read_bytes()), name)
        wanted = [file for file in _CONVERTER_FILES if file in repository.files] + weights
        repository.download(wanted, originals, report, working_space=2 * size)
        report(f"Converting {spec.label} to {quantisation}, which is done once", 0, 0)
        target = folder / f"{name.partition('/')[2]}-{quantisation}.gguf"
        convert(originals, target, quantisation)
        shutil.rmtree(originals)
        return target


def is_model_file(name: str, asked: str = "") -> bool:
    """A GGUF or the first part of one, and no vision projector or drafter, unless `asked` for."""
    split, companion = SPLIT.search(name), _COMPANION.search(PurePosixPath(name).name.lower())
    is_first = name.endswith(".gguf") and (split is None or int(split[1]) == 1)
    return is_first and (companion is None or companion[0] in asked)


def choose_files(available: list[str], pattern: str, repository: str) -> list[str]:
    """The GGUF that a pattern means, with all its parts. Publishers rename files often."""
    wanted = (pattern or _USUAL_QUANTISATION).lower()
    models = sorted(file for file in available if is_model_file(file, wanted))
    # A whole word must match, or F16 would mean BF16.
    globs = (wanted, f"*[-._/]{wanted}[-./]*", f"{wanted}[-./]*", f"*/{wanted}")
    matches = [file for file in models if any(fnmatch.fnmatch(file.lower(), g) for g in globs)]
    if not pattern and len(models) == 1:
        matches = models
    if not matches:
        raise MootError(
            f"No file in {repository} matches '{pattern or _USUAL_QUANTISATION}'. It holds: "
            f"{', '.join(models) or 'no model'}. Name one after a colon: {repository}:FILE"
        )
    files = [part.as_posix() for part in parts(Path(min(matches, key=len)))]
    if absent := sorted(set(files) - set(available)):
        raise MootError(f"{repository} lacks {absent[0]}, a part of the model.")
    return files
