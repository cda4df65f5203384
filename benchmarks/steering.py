"""A whole steered thread over Zulip on a real model, and how fast replies come meanwhile.

    python -m benchmarks.steering --notes examples/notes

The server is the tests' stand-in. The service is killed once in mid-round and started again.
Everything that was posted is printed at the end, to be read.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from moot.paths import Places
from moot.store.presence import read_progress
from tests.support.processes import moot, start_moot, wait_until
from tests.support.rig import write_config
from tests.support.zulip_server import ZulipServer

QUESTION = "Why did my tomato seedlings die in April?"
_TIMEOUT = 1800


class Owner:
    def __init__(self, zulip: ZulipServer) -> None:
        self._zulip = zulip

    def type(self, text: str, expected: str = "**moot**", stream: str = "Seedlings") -> str:
        sent = self._zulip.say(stream, text)
        return str(self._zulip.wait_for(expected, after=sent, timeout=_TIMEOUT).content)

    def time_replies(self, thread: str, count: int) -> list[float]:
        """Only while a turn is under way."""

        def model_runs() -> bool:
            progress = read_progress(Places.from_environment(), thread)
            return bool(progress and progress.turns)

        delays = []
        for _ in range(count):
            wait_until(model_runs, _TIMEOUT)
            sent = self._zulip.say("research", "/status")
            delays.append(self._zulip.wait_for(f"{thread} Seedlings", after=sent).time - sent.time)
            time.sleep(1)
        return delays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=Path, required=True)
    parser.add_argument("--bench", default="starter")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="moot-steering-"))
    os.environ["MOOT_HOME"] = str(folder / "home")

    def serve() -> "subprocess.Popen[str]":
        arguments = ("serve", "--no-web", "--bench", options.bench, "--notes", options.notes)
        process: subprocess.Popen[str] = start_moot(*arguments, stdout=None, stderr=None)
        return process

    with ZulipServer() as zulip:
        settings = zulip.settings(folder).model_dump(mode="json")
        write_config(folder / "home", zulip=settings, notes={}, checker={})
        service, owner = serve(), Owner(zulip)
        try:
            zulip.wait_until_listening(_TIMEOUT)
            opened = owner.type(
                f"/research Seedlings --rounds 1 --nocontext :: {QUESTION}", "is open", "research"
            )
            thread = opened.partition("Thread ")[2].split()[0]
            owner.type("The trays stood in the north corner.")
            delays = owner.time_replies(thread, 30)
            print(
                f"Replies while a model ran: median {statistics.median(delays):.2f} s, "
                f"slowest {max(delays):.2f} s, of {len(delays)}",
                flush=True,
            )
            zulip.wait_for("Analyst · ", timeout=_TIMEOUT)
            service.kill()
            service.wait()
            service = serve()
            zulip.wait_for("Holding for you", timeout=_TIMEOUT)
            owner.type("I watered them daily from the rain butt.")
            owner.type("@Skeptic @Analyst Could frost have killed them?")
            wait_until(lambda: "".join(zulip.posts("Seedlings")).count("· answer") == 2, _TIMEOUT)
            owner.type("/onemoreround What fixed the problem?", "Holding for you")
            owner.type("/context")
            owner.type("/conclude", "moot approve")
            owner.type("/claims", "**C1**")
            owner.type('/decide C1=y C2=n --reason "The fan mattered more than the compost."')
            print(moot("approve", thread, "--yes").stdout, moot("lessons").stdout)
            owner.type(
                "/research Next --rounds 1 --nocontext :: What fixed the tomato seedlings' rot?",
                "is open",
                "research",
            )
            wait_until(lambda: "Analyst · " in "".join(zulip.posts("Next")), _TIMEOUT)
        finally:
            service.terminate()
            service.wait()
            for message in zulip.messages():
                if message.stream.name != "research":
                    print(f"\n{'' if message.from_bot else 'OWNER: '}{message.content}")


if __name__ == "__main__":
    main()
