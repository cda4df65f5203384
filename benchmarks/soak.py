"""Many threads through the real service with a scripted model, then listing a large store.

python -m benchmarks.soak --threads 200 --open 20 --stored 2000
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.process_memory import children_bytes
from moot.paths import Places
from moot.store.index import read_summaries
from moot.store.store import Store, Transaction
from tests.support.processes import moot, service
from tests.support.rig import QUESTION, write_config, write_page
from tests.support.scripted import ScriptedLoader
from tests.support.zulip_server import ZulipServer

_SAMPLES = 10


def soak(folder: Path, store: Store, total: int, at_once: int) -> None:
    """Every command is timed, from its arrival at the server to that of its reply."""
    delays: list[float] = []
    memory: dict[int, float] = {}
    with ZulipServer() as zulip:
        write_config(folder / "home", zulip=zulip.settings(folder).model_dump(mode="json"))

        def type_in(stream: str, text: str) -> None:
            sent = zulip.say(stream, text)
            reply = zulip.wait_for(
                lambda m: m.stream == sent.stream and m.content.startswith("**moot**"),
                after=sent,
                timeout=300,
            )
            delays.append(reply.time - sent.time)

        with service(ScriptedLoader(), notes=(write_page(folder / "notes").parent,), web=False):
            zulip.wait_until_listening(300)
            opened, concluded, done = 0, set(), 0
            while done < total:
                rows = store.database.read(read_summaries)
                assert all(row["state"] != "failed" for row in rows)
                done = sum(row["state"] == "ready" for row in rows)
                if (step := done * _SAMPLES // total) not in memory and done:
                    memory[step] = _service_gigabytes()
                for row in rows:
                    if row["state"] == "held" and row["id"] not in concluded:
                        concluded.add(row["id"])
                        type_in(row["title"], "/conclude")
                if opened < total and opened - done < at_once:
                    opened += 1
                    type_in("research", f"/research case{opened:04} --rounds 1 :: {QUESTION}")
                else:
                    time.sleep(0.2)
    print(f"{total} threads, {at_once} open at once")
    print("GB after each tenth:", " ".join(f"{size:.2f}" for size in memory.values()))
    print(
        f"{len(delays)} replies: median {statistics.median(delays):.2f} s, slowest "
        f"{max(delays):.2f} s, {sum(delay > 1 for delay in delays)} over 1 s"
    )


def _service_gigabytes() -> float:
    """Without this process, where the stand-in keeps every message."""
    return children_bytes() / 1e9


def time_listing(store: Store, stored: int) -> None:
    rows = store.database.read(read_summaries)
    model = store.thread(rows[0]["id"])

    def fill(transaction: Transaction) -> None:
        for number in range(stored - len(rows)):
            transaction.put_thread(model.model_copy(update={"id": f"copy{number}"}))

    store.write(fill)
    times = []
    for _ in range(5):
        started = time.monotonic()
        listed = moot("list").stdout.count("\n")
        times.append(time.monotonic() - started)
    print(f"moot list, {listed} threads: {max(times):.2f} s, the slowest of five")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=200)
    parser.add_argument("--open", type=int, default=20)
    parser.add_argument("--stored", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="moot-soak-") as folder:
        os.environ["MOOT_HOME"] = f"{folder}/home"
        store = Store(Places.from_environment())
        soak(Path(folder), store, options.threads, options.open)
        time_listing(store, options.stored)


if __name__ == "__main__":
    main()
