"""Downloads from a Hugging Face hub."""

import io
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import huggingface_hub
import safetensors
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError
from tqdm import tqdm

from moot.errors import MootError, explain
from moot.models.files.progress import Report, gigabytes
from moot.text.words import shorten

_INSTEAD = (
    "No other model was put in its place. Try `--bench starter`, or `--model` with a GGUF file."
)
_CHECK_ACCESS = "Check its name; if it is gated, accept its terms and run `hf auth login`. "
_ENCODER_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_ENCODER_FILE = re.compile(r"[^/]+\.(?:json|txt|model)|\d+_\w+/[^/]+\.(?:json|safetensors)")


class HubRepository:
    def __init__(self, name: str, label: str, instead: str = _INSTEAD) -> None:
        """`instead` is what the owner is offered if the download fails."""
        self._name, self._label, self._instead = name, label, instead
        huggingface_hub.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        with self._explained():
            info = huggingface_hub.model_info(name, files_metadata=True, timeout=30)
        self._revision = info.sha
        self._sizes = {file.rfilename: file.size for file in info.siblings or ()}
        self.files = list(self._sizes)

    def size(self, file: str) -> int:
        if self._sizes[file] is None:
            # Mirrors leave sizes out of the listing.
            url = huggingface_hub.hf_hub_url(self._name, file, revision=self._revision)
            with self._explained():
                self._sizes[file] = huggingface_hub.get_hf_file_metadata(url).size
        return self._sizes[file] or 0

    def download(
        self, files: list[str], folder: Path, report: Report, working_space: int = 0
    ) -> None:
        """Files that are in the owner's hub cache already are linked, not fetched again."""
        absent = [file for file in files if not self._link_cached(file, folder)]
        self._require_space(folder, sum(map(self.size, absent)) + working_space)
        self._transfer(absent, report, revision=self._revision, local_dir=folder)

    def download_to_cache(self, files: list[str], report: Report) -> None:
        """Into the hub cache, where sentence-transformers looks for the main branch."""
        self._require_space(Path(constants.HF_HUB_CACHE), sum(map(self.size, files)))
        self._transfer(files, report)

    def _require_space(self, folder: Path, size: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if (free := shutil.disk_usage(folder).free) < size:
            raise MootError(
                f"The disk is too full for {self._label}: it needs {gigabytes(size)} in {folder}, "
                f"where {gigabytes(free)} are free. Free some space, or set MOOT_CACHE and HF_HOME "
                "to folders on a larger disk."
            )

    def _transfer(self, files: list[str], report: Report, **destination: Any) -> None:
        total, done, shown = sum(map(self.size, files)), 0, 0
        doing = f"Downloading {self._label} ({gigabytes(total)})"

        # The hub's own class falls silent once any library has switched its bars off.
        class Progress(tqdm):  # type: ignore[type-arg]
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                kwargs |= {"file": io.StringIO(), "disable": False}
                super().__init__(*args, **kwargs)

            def display(self, *_: Any, **__: Any) -> None:
                # A Xet transfer has two bars: bytes received, and bytes written, which lags.
                nonlocal shown
                shown = max(shown, done + min(int(self.n), size))
                report(doing, shown, total)

        for file in files:
            size = self.size(file)
            report(doing, done, total)
            with self._explained():
                huggingface_hub.hf_hub_download(
                    self._name, file, tqdm_class=Progress, **destination
                )
            done += size

    def _link_cached(self, file: str, folder: Path) -> bool:
        target = folder / file
        if target.is_file():
            return True
        # A link dangles once the owner has emptied the hub cache.
        target.unlink(missing_ok=True)
        cached = huggingface_hub.try_to_load_from_cache(self._name, file, revision=self._revision)
        if not isinstance(cached, str):
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(Path(cached).absolute())
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        model = f"{self._label} ({self._name})"
        try:
            yield
        # The hub's HTTP library is its own affair, so its errors are not named here.
        except Exception as error:
            # A refusal of one file arrives wrapped in a complaint about the cache.
            refusal = error if isinstance(error, HfHubHTTPError) else error.__cause__
            if isinstance(refusal, HfHubHTTPError):
                status = refusal.response.status_code
                advice = _CHECK_ACCESS if status in (401, 403, 404) else ""
                problem = f"The hub refused {model} with HTTP {status}. {advice}"
            else:
                cause = shorten(explain(error), 200).rstrip(".")
                problem = f"{model} could not be downloaded: {cause}. "
            raise MootError(problem + self._instead) from error


def find_encoder(name: str) -> Path | None:
    """The weights of a ranking or checking model, if it needs no download."""
    if Path(name).is_dir():
        return next((Path(name, f) for f in _ENCODER_WEIGHTS if Path(name, f).is_file()), None)
    try:
        found = [huggingface_hub.try_to_load_from_cache(name, file) for file in _ENCODER_WEIGHTS]
    except ValueError:  # not a hub name
        return None
    return next((Path(path) for path in found if isinstance(path, str)), None)


def fetch_encoder(name: str, report: Report) -> None:
    """Only what loading reads: such a repository holds its weights in several formats."""
    repository = HubRepository(name, name.rpartition("/")[2], "Name another one in config.yaml.")
    weights = [file for file in _ENCODER_WEIGHTS if file in repository.files]
    if not weights:
        raise MootError(f"{name} holds no {_ENCODER_WEIGHTS[0]}. Name another one in config.yaml.")
    # The weights come last, since they are taken as the sign that all is here.
    files = [file for file in repository.files if _ENCODER_FILE.fullmatch(file)] + weights[:1]
    repository.download_to_cache(files, report)


def encoder_folder(name: str) -> Path:
    """Where its files are, once they have been downloaded if need be."""
    if Path(name).is_dir():
        if not Path(name).is_absolute():
            # The libraries would load it in the hub's place, and run code that it names.
            raise MootError("the working directory has a folder of that name; run moot elsewhere")
        return Path(name)
    if Path(name).is_absolute():
        raise MootError("there is no such folder")
    if find_encoder(name) is None:
        check_hub_has(name)
        # Weights in any other layout are left for sentence-transformers to fetch.
        with suppress(MootError):
            fetch_encoder(name, lambda *_: None)
    weights = find_encoder(name)
    return (weights or Path(huggingface_hub.hf_hub_download(name, "config.json"))).parent


def drop_damaged_encoder(name: str) -> bool:
    """Remove what was cut short in the hub's cache, to be downloaded again. True if any was."""
    weights = None if Path(name).is_dir() else find_encoder(name)
    damaged = [file for file in weights.parent.rglob("*") if _is_cut_short(file)] if weights else []
    if weights and damaged:
        damaged_blobs = [file.resolve() for file in damaged]
        # Without its link to the weights, the model counts as absent until all is here again.
        for file in (weights, *damaged, *damaged_blobs):
            file.unlink(missing_ok=True)
    return bool(damaged)


def _is_cut_short(file: Path) -> bool:
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.suffix == ".safetensors":
            safetensors.safe_open(file, "numpy")
    except (ValueError, safetensors.SafetensorError):
        return True
    return False


def check_hub_has(name: str) -> None:
    """Fail at once when offline. The loaders would retry each of their files for a minute."""
    huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(name, "config.json"), timeout=5)
