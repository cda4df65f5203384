"""What a first install costs: time, bytes downloaded, and disk.

python -m benchmarks.install [--gpu vulkan]
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from moot.installer.__main__ import BACK_ENDS, TORCH_INDEX

CHECKOUT = Path(__file__).resolve().parents[1]


def megabytes(folder: Path) -> int:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return round(sum(file.stat().st_size for file in files) / 1e6)


def download_all(venv: Path, folder: Path) -> None:
    """Fetch once more the archive of each package in the environment, since pip keeps no count."""
    pip = [str(venv / "bin" / "python"), "-I", "-m", "pip"]
    listing = [*pip, "list", "--format", "freeze", "--exclude", "moot"]
    pins = subprocess.check_output(listing, text=True).split()
    download = [*pip, "download", "--quiet", "--no-deps", "--dest", str(folder)]
    (torch,) = [pin for pin in pins if pin.startswith("torch==")]
    subprocess.check_call([*download, *(pin for pin in pins if pin != torch)])
    if subprocess.call([*download, torch]):
        subprocess.check_call([*download, "--index-url", TORCH_INDEX, torch])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", choices=BACK_ENDS, default="cpu")
    gpu = parser.parse_args().gpu
    with tempfile.TemporaryDirectory() as scratch:
        venv, archives = Path(scratch, "venv"), Path(scratch, "archives")
        empty_caches = {"MOOT_CACHE": f"{scratch}/cache", "PIP_CACHE_DIR": f"{scratch}/pip"}
        installer = [sys.executable, str(CHECKOUT / "moot" / "installer"), str(CHECKOUT)]
        started = time.monotonic()
        subprocess.check_call(
            [*installer, "--venv", str(venv), "--gpu", gpu], env=os.environ | empty_caches
        )
        seconds, used = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        download_all(venv, archives)
        figures = {
            "gpu": gpu,
            "cores": os.cpu_count(),
            "seconds": round(seconds),
            "processor_seconds": round(used.ru_utime + used.ru_stime),
            "packages": len(list(archives.iterdir())),
            "download_mb": megabytes(archives),
            "disk_mb": megabytes(venv),
        }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
