"""Install moot, with llama.cpp built for this machine's GPU.

From a wheel:     python3 moot-VERSION-py3-none-any.whl/moot/installer
From a git URL:   python3 - git+URL, with this file as the input
Where moot is:    python -m moot.installer, as after adding a GPU or its tools
"""

# This file also runs alone, and on a Python that is too old. So it only puts moot's own files into
# an environment, and they do the rest.
from __future__ import annotations

import argparse
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
"""Ray has no wheel for a later one."""
BACK_ENDS = ("auto", "cpu", "cuda", "metal", "rocm", "vulkan")
TORCH_INDEX = "https://download.pytorch.org/whl/cpu"


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="install", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("source", nargs="?", help="a git URL, a wheel or a checkout")
    add("--gpu", choices=BACK_ENDS, default="auto", help="what to build llama.cpp for")
    add("--check", action="store_true", help="only say what would be built, and what is missing")
    add("--rebuild", action="store_true", help="compile llama.cpp afresh")
    add("--venv", type=Path, metavar="FOLDER", help="by default ~/.local/lib/moot")
    add("--editable", action="store_true", help="run moot from the checkout")
    add("--dev", action="store_true", help="add the tools for testing, and look for no GPU")
    add("--constraint", type=Path, metavar="FILE", help="a constraints file for pip")
    add("--torch-index", default=TORCH_INDEX, metavar="URL", help="has PyTorch's CPU builds")
    # By the run that has just put the source into this environment.
    add("--placed", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args(arguments)


def unsupported() -> str | None:
    """Why this Python cannot run moot."""
    oldest, newest = ("{}.{}".format(*version) for version in (OLDEST_PYTHON, NEWEST_PYTHON))
    if platform.system() not in ("Linux", "Darwin"):
        return "moot runs on Linux and macOS. On Windows, install it in WSL."
    if not OLDEST_PYTHON <= sys.version_info[:2] <= NEWEST_PYTHON:
        return (
            f"moot needs Python {oldest} to {newest}, and this is {platform.python_version()}. "
            f"Run the installer with one of those, as in: PYTHON=python{newest} scripts/install"
        )
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "Ray has no build for a free-threaded Python. Run the installer with the usual one."
    if platform.system() == "Darwin" and platform.machine() != "arm64":
        return (
            "Ray and PyTorch have no builds for Intel Macs. On Apple silicon, use an arm64 Python."
        )
    return None


def own_wheel() -> str | None:
    """The wheel that this file is run from, if it is."""
    return next((str(path) for path in Path(sys.path[0]).parents if path.suffix == ".whl"), None)


def pip_requirement(source: str) -> str:
    if Path(source).expanduser().exists():
        return str(Path(source).expanduser().resolve())
    if ssh := re.fullmatch(r"([\w.-]+@[\w.-]+):(.+)", source):
        return f"git+ssh://{ssh[1]}/{ssh[2]}"
    if "://" not in source:
        # pip would take a bare word for the name of somebody's package.
        sys.exit(f"{source} does not exist. Give a wheel, a checkout, or git+URL.")
    if source.startswith("git+") or source.endswith((".whl", ".tar.gz")):
        return source
    return f"git+{source}"


def make_environment(folder: Path) -> Path:
    """Returns its Python."""
    python = folder / "bin" / "python"
    is_ours = (folder / "pyvenv.cfg").is_file()
    if not is_ours and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        sys.exit(f"{folder} holds something else. Name a new folder with --venv.")
    if is_ours and not python.exists():
        sys.exit(f"The Python of {folder} is gone. Delete that folder, and run this again.")
    has_pip = (folder / "bin" / "pip").exists()
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", str(folder)]):
        sys.exit(f"{folder} could not be made. Debian and Ubuntu need the package python3-venv.")
    return python


def link_command(folder: Path) -> None:
    command, link = folder / "bin" / "moot", Path.home() / ".local" / "bin" / "moot"
    if not os.path.lexists(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(command)
    found = shutil.which("moot")
    if not found or Path(found).resolve() != command.resolve():
        first = link.parent if link.resolve() == command.resolve() else command.parent
        export = f'export PATH={shlex.quote(str(first))}:"$PATH"'
        print(f"To run it as `moot`, add to your shell's profile: {export}", file=sys.stderr)


def install_into(folder: Path, requirement: list[str], arguments: list[str]) -> int:
    python = str(make_environment(folder))
    # Two commits may have one version number, and pip would keep the old.
    pip = [python, "-I", "-m", "pip", "install", "--quiet", "--no-deps", "--force-reinstall"]
    if subprocess.call([*pip, *requirement], stdout=sys.stderr):
        sys.exit("moot could not be fetched. pip's reason is above.")
    return subprocess.call([python, "-I", "-m", "moot.installer", "--placed", *arguments])


def install_from(source: str, options: argparse.Namespace, arguments: list[str]) -> int:
    requirement = [*(["--editable"] if options.editable else []), pip_requirement(source)]
    if options.check:
        with tempfile.TemporaryDirectory() as scratch:
            return install_into(Path(scratch), requirement, arguments)
    folder = (options.venv or Path.home() / ".local" / "lib" / "moot").expanduser().absolute()
    print(f"Installing moot into {folder}.", file=sys.stderr)
    status = install_into(folder, requirement, arguments)
    if status == 0 and not options.venv:
        link_command(folder)
    return status


def main(arguments: list[str]) -> int:
    options = parse(arguments)
    if reason := unsupported():
        sys.exit(reason)
    source = None if options.placed else options.source or own_wheel()
    if source:
        return install_from(source, options, arguments)
    if not __package__ or (options.venv and not options.placed):
        sys.exit("Say what to install: a wheel, a checkout, or git+URL.")

    from moot.installer.steps import complete

    return complete(options)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"The install stopped: {error}")
