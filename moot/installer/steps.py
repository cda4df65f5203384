"""Completing the environment that moot's own files are in, and saying what came of it."""

import sys
from argparse import Namespace
from pathlib import Path

from moot.errors import MootError, UsageError
from moot.grounding.machine.computer import Computer
from moot.grounding.machine.gpus import find_gpus
from moot.installer import packages
from moot.installer.llama_build import LlamaBuild
from moot.installer.toolchains import (
    INSTALLER,
    Toolchain,
    main_gpu,
    toolchain,
    toolchains_for,
    what_is_missing,
)
from moot.models.devices import Offload, probe


def complete(options: Namespace, computer: Computer | None = None) -> int:
    """Returns the exit status."""
    try:
        _Installation(options, computer or Computer()).run()
    except MootError as error:
        _say(str(error))
        return error.exit_status
    return 0


class _Installation:
    def __init__(self, options: Namespace, computer: Computer) -> None:
        self._options, self._computer = options, computer
        self._is_chosen = options.gpu != "auto"
        is_looking = options.gpu != "cpu" and (self._is_chosen or not options.dev)
        self._gpu = main_gpu(find_gpus(computer) or []) if is_looking else None
        self._cpu = toolchain("cpu", None, computer)
        self._wanted = self._gpu_toolchains()
        self._setbacks = [what_is_missing(c, computer) for c in self._wanted if c.missing]
        self._ready = [chain for chain in self._wanted if not chain.missing]

    def _gpu_toolchains(self) -> list[Toolchain]:
        if self._options.gpu == "cpu":
            return []
        if self._is_chosen:
            return [toolchain(self._options.gpu, self._gpu, self._computer)]
        return toolchains_for(self._gpu, self._computer) if self._gpu else []

    def run(self) -> None:
        options = self._options
        if options.check:
            self._announce()
            return
        if sys.prefix == sys.base_prefix or not packages.requirements():
            raise UsageError("moot is not in this Python's own virtual environment. Name a source.")
        offload = None if options.rebuild else self._installed()
        must_build = offload is None or not self._suits(offload)
        if must_build:
            self._announce()
        _say("Installing the packages that moot needs.")
        packages.install_packages(options.torch_index, options.dev, options.constraint)
        self._conclude(self._build(offload) if must_build or offload is None else offload)

    def _installed(self) -> Offload | None:
        """None unless a llama.cpp that suits this moot is there, and loads."""
        if not packages.is_satisfied(packages.LLAMA):
            return None
        offload = probe(thorough=True)
        return None if offload.failure else offload

    def _suits(self, offload: Offload) -> bool:
        built = [name.lower() for name in offload.back_ends]
        # A build for another card still finds this one, and fails only when it computes.
        if _record().exists() and any(
            chain.back_end in built and chain.built_for != _record().read_text()
            for chain in self._ready
        ):
            return False
        if self._is_chosen:
            # On macOS the bindings always build Metal.
            is_plain = not built or self._computer.system == "Darwin"
            return is_plain if self._options.gpu == "cpu" else self._options.gpu in built
        return bool(offload.devices) or not self._ready

    def _announce(self) -> None:
        """Before the long steps, so that the owner can stop and install what is missing."""
        if self._gpu:
            _say(f"Found the {self._gpu.name}.")
        if self._cpu.missing:
            raise MootError(what_is_missing(self._cpu, self._computer))
        if self._is_chosen and self._setbacks:
            raise MootError(self._setbacks[0])
        for setback in self._setbacks:
            _say(setback)
        _say(f"llama.cpp will be built for {[*self._ready, self._cpu][0].name}.")

    def _build(self, offload: Offload | None) -> Offload:
        """Each back end in turn, until one finds the GPU. Any that loads also runs on the CPU."""
        for chain in self._ready:
            try:
                build = self._compiled(chain)
                offload = None  # What was there is gone, even if this does not load.
                offload = self._put_in_place(build, chain)
            except MootError as error:
                self._setbacks.append(f"The build for {chain.name} failed: {error}.")
                _say(self._setbacks[-1])
                continue
            if offload.devices:
                return offload
            _say(f"The build for {chain.name} finds no GPU.")
        if offload and self._options.gpu != "cpu":
            return offload
        try:
            return self._put_in_place(self._compiled(self._cpu), self._cpu)
        except MootError as error:
            raise MootError(f"llama.cpp could not be built: {error}.") from None

    def _compiled(self, chain: Toolchain) -> LlamaBuild:
        # These could not be imported before the packages were installed.
        from filelock import FileLock

        from moot.paths import Places, private_directory

        cache = private_directory(Places.from_environment().cache) / "llama.cpp"
        (requirement,) = packages.requirements()[packages.LLAMA]
        build = LlamaBuild(requirement, chain, cache)
        with FileLock(cache / "lock"):
            if self._options.rebuild:
                build.discard()
            if not build.wheel:
                _say(f"Compiling llama.cpp for {chain.name}. If stopped, it carries on next time.")
                build.compile()
        return build

    def _put_in_place(self, build: LlamaBuild, chain: Toolchain) -> Offload:
        build.install()
        _record().write_text(chain.built_for)
        offload = probe(thorough=True)
        if offload.failure:
            raise MootError(f"it does not load ({offload.failure}); --rebuild compiles it afresh")
        return offload

    def _conclude(self, offload: Offload) -> None:
        if offload.devices:
            _say(f"moot is installed. Models run on {offload.summary}.")
            return
        if not self._wanted:
            is_searched = not self._is_chosen and not self._options.dev
            _say(f"moot is installed. Models run on the CPU{': no GPU was found' * is_searched}.")
            return
        reasons = self._setbacks + [
            f"llama.cpp is built for {name}, and finds no GPU there. Check the driver."
            for name in offload.back_ends
        ]
        gpu = f"the {self._gpu.name}" if self._gpu else "a GPU"
        again = f"{INSTALLER} --gpu {self._options.gpu}" if self._is_chosen else INSTALLER
        lines = [f"moot is installed, but models run on the CPU, not on {gpu}."]
        lines += [*(f"  {reason}" for reason in reasons), f"When that is mended, run: {again}"]
        if self._is_chosen:
            raise MootError("\n".join(lines))
        _say("\n".join(lines))


def _record() -> Path:
    """It says what the installed build is for. One that the owner made has none."""
    return Path(sys.prefix, "llama-built-for")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
