"""Compiling llama.cpp. A build that was cut short carries on, and a finished one is kept."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from moot.errors import MootError
from moot.installer.packages import LLAMA, PIP
from moot.installer.toolchains import Toolchain

_WITHOUT_COMMON = "set(LLAMA_BUILD_COMMON OFF)\n"
"""The bindings force this library on, and never load it. Only a variable can overrule them."""
_BYTES_PER_JOB = 2 * 2**30


class LlamaBuild:
    def __init__(self, requirement: str, chain: Toolchain, cache: Path) -> None:
        self._requirement, self._chain = requirement, chain
        # pip's cache would hand back a wheel that was built with other flags. And a build uses
        # all that its processor can do, so machines that share a home cannot share it.
        identity = repr((requirement, chain.flags, os.environ.get("CMAKE_ARGS"), platform.node()))
        digest = hashlib.sha256((identity + chain.built_for).encode()).hexdigest()[:8]
        self._folder = cache / f"{chain.back_end}-{digest}"
        self._work, self.log = self._folder / "work", self._folder / "build.log"

    @property
    def wheel(self) -> Path | None:
        return None if self._work.exists() else next(self._folder.glob("*.whl"), None)

    def discard(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def compile(self) -> None:
        self._work.mkdir(parents=True, exist_ok=True)
        self.log.write_text("")
        for stale in self._folder.glob("*.whl"):
            stale.unlink()
        source = self._fetch_source()
        settings = self._work / "settings.cmake"
        settings.write_text(_WITHOUT_COMMON)
        # moot shows its models no pictures.
        lean = ("-DLLAVA_BUILD=off", f"-DCMAKE_PROJECT_llama.cpp_INCLUDE={settings}")
        environment = {
            "CMAKE_BUILD_PARALLEL_LEVEL": str(_jobs()),
            **os.environ,
            **self._chain.environment,
            # The owner's CMAKE_ARGS are added after these.
            "SKBUILD_CMAKE_ARGS": ";".join([*lean, *self._chain.flags]),
            "SKBUILD_BUILD_DIR": str(self._work / "build"),
        }
        wheel = ["wheel", "--verbose", "--no-deps", "--wheel-dir", str(self._folder), str(source)]
        self._pip(wheel, environment)
        shutil.rmtree(self._work)

    def install(self) -> None:
        self._pip(["install", "--force-reinstall", "--no-deps", str(self.wheel)])
        self._pip(["install", str(self.wheel)])  # for what it depends on

    def _fetch_source(self) -> Path:
        source, download = self._work / "source", self._work / "download"
        if not source.is_dir():
            shutil.rmtree(download, ignore_errors=True)
            options = ["--no-deps", "--no-binary", LLAMA, "--dest", str(download)]
            self._pip(["download", *options, self._requirement])
            archive = next(download.iterdir())
            subprocess.run(["tar", "-xf", archive, "-C", download], check=True)
            next(path for path in download.iterdir() if path.is_dir()).rename(source)
        return source

    def _pip(self, arguments: list[str], environment: Mapping[str, str] | None = None) -> None:
        shows_progress, cause = sys.stderr.isatty(), ""
        with (
            self.log.open("a", buffering=1) as log,
            subprocess.Popen(
                [*PIP, *arguments],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                env=environment,
            ) as pip,
        ):
            for line in pip.stdout or ():
                log.write(line)
                if step := re.match(r"\s*\[(\d+/\d+| *\d+%)\]", line):
                    if shows_progress:
                        print(f"  {step[1]}\x1b[K", end="\r", file=sys.stderr)
                elif not cause and re.search(r"error:|ERROR:|CMake Error|cannot compile", line):
                    cause = line.strip().replace(f"{self._work}/", "")[:300]
        if pip.returncode:
            raise MootError(f"{cause or 'pip gave no reason'} (the whole log is {self.log})")


def _jobs() -> int:
    """A compiler for each core would exhaust a small machine's memory."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(os.cpu_count() or 1, memory // _BYTES_PER_JOB))
