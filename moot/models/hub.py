"""Downloads from a Hugging Face hub."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import tqdm

from moot.errors import MootError, explain
from moot.models.shelf import Report, gigabytes

_INSTEAD = (
    "No other model was put in its place. Try `--bench starter`, or `--model` with a GGUF file."
)


class Repository:
    def __init__(self, name: str, label: str) -> None:
        self._name, self._label = name, label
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
        folder.mkdir(parents=True, exist_ok=True)
        absent = [file for file in files if not self._link_cached(file, folder)]
        total, done = sum(map(self.size, absent)), 0
        if (free := shutil.disk_usage(folder).free) < total + working_space:
            raise MootError(
                f"The disk is too full for {self._label}: it needs "
                f"{gigabytes(total + working_space)} in {folder}, where {gigabytes(free)} are free."
            )
        doing = f"Downloading {self._label} ({gigabytes(total)})"

        class Progress(tqdm):
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                kwargs |= {"file": io.StringIO(), "disable": False}
                super().__init__(*args, **kwargs)  # type: ignore[no-untyped-call]

            def display(self, *_: Any, **__: Any) -> None:
                report(doing, done + int(self.n), total)

        for file in absent:
            report(doing, done, total)
            with self._explained():
                huggingface_hub.hf_hub_download(
                    self._name, file, revision=self._revision, local_dir=folder, tqdm_class=Progress
                )
            done += self.size(file)

    def _link_cached(self, file: str, folder: Path) -> bool:
        target = folder / file
        if target.is_file():
            return True
        cached = huggingface_hub.try_to_load_from_cache(self._name, file, revision=self._revision)
        if not isinstance(cached, str):
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        target.symlink_to(cached)
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        model = f"{self._label} ({self._name})"
        try:
            yield
        except HfHubHTTPError as error:
            status = error.response.status_code
            raise MootError(f"The hub refused {model} with HTTP {status}. {_INSTEAD}") from error
        except Exception as error:
            # The hub's HTTP library is its own affair, so its errors are not named here.
            cause = explain(error).rstrip(".")
            raise MootError(f"{model} could not be downloaded: {cause}. {_INSTEAD}") from error
