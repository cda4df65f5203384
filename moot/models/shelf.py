"""The models on this machine, and fetching those that are not here yet."""

import fnmatch
import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from filelock import FileLock

from moot.errors import MootError
from moot.models.header import SPLIT, parts
from moot.models.spec import ModelSpec
from moot.paths import write_atomically

Report = Callable[[str, int, int], None]
"""Called with what is being done, the bytes done and the bytes in all (0 if unknown)."""

_COMPANIONS = ("mmproj", "mtp-", "dflash")
_CONVERTER_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_SMALL_WEIGHTS = 2**30


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


class Shelf:
    """One folder for each hub model. Its file `model` names the GGUF, and is written last."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def find(self, spec: ModelSpec) -> Path | None:
        """The model's file, if no download is needed."""
        if spec.kind == "file":
            return Path(spec.source)
        pointer = self._folder(spec) / "model"
        if pointer.is_file():
            path = pointer.parent / str(json.loads(pointer.read_bytes())["file"])
            if all(part.is_file() for part in parts(path)):
                return path
        return None

    def fetch(self, spec: ModelSpec, report: Report) -> Path:
        if path := self.find(spec):
            return path
        folder = self._folder(spec)
        self._directory.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if path := self.find(spec):
                return path
            path = self._download(spec, folder, report)
            record = {"source": spec.source, "file": str(path.relative_to(folder))}
            write_atomically(folder / "model", json.dumps(record))
            return path

    def sources(self) -> list[str]:
        pointers = sorted(self._directory.glob("*/model"))
        return [json.loads(pointer.read_bytes())["source"] for pointer in pointers]

    def remove(self, spec: ModelSpec) -> bool:
        """Delete what moot downloaded. The owner's own files are never touched."""
        if spec.kind != "hub" or not self._folder(spec).is_dir():
            return False
        shutil.rmtree(self._folder(spec))
        return True

    def _folder(self, spec: ModelSpec) -> Path:
        return self._directory / re.sub(r"[^\w.-]", "_", spec.source.replace("/", "--"))

    def _download(self, spec: ModelSpec, folder: Path, report: Report) -> Path:
        from moot.models.hub import Repository

        name, _, pattern = spec.source.partition(":")
        repository = Repository(name, spec.label)
        if any(file.endswith(".gguf") for file in repository.files):
            files = choose_files(repository.files, pattern or "Q4_K_M", name)
            repository.download(files, folder, report)
            return folder / files[0]

        from moot.models.convert import QUANTISATIONS, convert, require_llama

        weights = [f for f in repository.files if fnmatch.fnmatch(f, "model*.safetensors")]
        if not weights or not {"config.json", "tokenizer.json"} <= set(repository.files):
            raise MootError(f"{name} holds neither GGUF files nor safetensors with a tokenizer.")
        size = sum(map(repository.size, weights))
        quantisation = pattern.upper() or ("Q8_0" if size < _SMALL_WEIGHTS else "Q4_0")
        if quantisation not in QUANTISATIONS:
            raise MootError(f"moot quantises to {', '.join(QUANTISATIONS)}, not to {pattern}.")
        originals = folder / "originals"
        repository.download(["config.json"], originals, lambda *_: None)
        require_llama(json.loads((originals / "config.json").read_bytes()), name)
        wanted = [file for file in _CONVERTER_FILES if file in repository.files] + weights
        repository.download(wanted, originals, report, working_space=2 * size)
        report(f"Converting {spec.label} to {quantisation}, which is done once", 0, 0)
        target = folder / f"{name.partition('/')[2]}-{quantisation}.gguf"
        convert(originals, target, quantisation)
        shutil.rmtree(originals)
        return target


def choose_files(available: list[str], pattern: str, repository: str) -> list[str]:
    """The GGUF that a pattern means, with all its parts. Publishers rename files often."""
    wanted = pattern.lower()
    firsts = [
        file
        for file in sorted(available, key=lambda file: (len(file), file))
        if file.endswith(".gguf") and ((split := SPLIT.search(file)) is None or int(split[1]) == 1)
    ]
    for file in firsts:
        name = PurePosixPath(file).name.lower()
        unasked = any(word in name and word not in wanted for word in _COMPANIONS)
        # A whole word must match, or F16 would mean BF16.
        globs = (wanted, f"*[-._/]{wanted}[-.]*", f"{wanted}[-.]*", f"*/{wanted}")
        if not unasked and any(fnmatch.fnmatch(file.lower(), glob) for glob in globs):
            files = [part.as_posix() for part in parts(Path(file))]
            if absent := sorted(set(files) - set(available)):
                raise MootError(f"{repository} lacks {absent[0]}, a part of the model.")
            return files
    raise MootError(
        f"No file in {repository} matches '{pattern}'. It holds: {', '.join(sorted(firsts))}. "
        "Put one of these after the colon in the model's `source`."
    )
