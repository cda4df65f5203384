"""What it costs that each seat is an actor, side by side with release 2. It needs a git checkout.

python -m benchmarks.seats [--runs 3] [--bare]

Times the real command: six seats and two rounds, through Ray, on a server that answers at once.
The releases take turns. Memory is the peak of all processes' proportional set sizes.
"""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.startup import CHECKOUT, NOTES, QUESTION, Release, check_out
from tests.support.rig import write_config

_RELEASE_2 = "57c625e"
_ASK = ["ask", QUESTION, "--rounds", "2", "--no-web", "--notes", str(NOTES), "--json", "--model"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--bare", action="store_true", help="with no ranking or checking model")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        releases = (
            Release("Release 2", check_out(_RELEASE_2, folder / "tree"), folder / "old"),
            Release("Now", CHECKOUT, folder / "new"),
        )
        for release in releases if options.bare else ():
            write_config(release.home)
        asks = {release: [*_ASK, stack.enter_context(release.server())] for release in releases}
        # These runs also download, index and fill the caches.
        peaks = {release: release.peak_bytes(ask) for release, ask in asks.items()}
        runs = [{r: r.seconds_and_cpu(ask) for r, ask in asks.items()} for _ in range(options.runs)]
    print("| | Time | CPU time | Memory |\n" + "|---" * 4 + "|")
    for release in releases:
        times = zip(*(run[release] for run in runs), strict=True)
        spans = (f"{median(s):.1f} s ({min(s):.1f}–{max(s):.1f})" for s in times)
        print(f"| {release.name} | {' | '.join(spans)} | {peaks[release] / 1e6:,.0f} MB |")


if __name__ == "__main__":
    main()
