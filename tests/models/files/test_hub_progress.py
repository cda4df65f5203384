from types import SimpleNamespace

import huggingface_hub
from huggingface_hub.utils import disable_progress_bars
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from moot.models.files.hub import HubRepository


def test_progress_follows_the_bytes_received_in_a_xet_transfer_and_never_goes_back(
    tmp_path, monkeypatch
):
    def download(name, file, tqdm_class, **_):
        """The library's own reporter, told that writing lags and that framing adds bytes."""
        with XetDownloadProgressReporter(
            reconstruction_desc=file, total=100, log_level=40, tqdm_class=tqdm_class
        ) as reporter:
            for received, written in ((30, 0), (60, 10), (104, 50), (104, 100)):
                figures = SimpleNamespace(
                    total_bytes=100,
                    total_bytes_completed=written,
                    total_transfer_bytes_completed=received,
                    total_bytes_completion_rate=1,
                    total_transfer_bytes_completion_rate=1,
                )
                reporter.update_progress(figures)
                reporter.transfer_bar.refresh()
                reporter.reconstruction_bar.refresh()

    files = [SimpleNamespace(rfilename=name, size=100) for name in ("1.gguf", "2.gguf")]
    listing = SimpleNamespace(sha="c" * 40, siblings=files)
    monkeypatch.setattr(huggingface_hub, "model_info", lambda *_, **__: listing)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    seen = []
    repository = HubRepository("a/b", "b")
    with disable_progress_bars():
        repository.download(repository.files, tmp_path, lambda _, done, total: seen.append(done))
    assert seen == sorted(seen) and sorted(set(seen)) == [0, 30, 60, 100, 130, 160, 200]
