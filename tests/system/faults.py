"""Kills parts of a running service at random moments, and checks that nothing is lost or doubled.

    python -m tests.system.faults --kills 100 --seed 1

Ray, LMDB, git, the Zulip client and the `moot` command are real. The Zulip server and the model
are stand-ins. The seed fixes the faults and their delays; where they land depends on timing.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path

import psutil

from moot.paths import Places
from moot.store.store import Store
from tests.support.processes import actors, moot, ray_processes, start_moot, wait_until
from tests.support.rig import spare_the_dashboard, write_config, write_page
from tests.support.scripted import ScriptedServer, seat_of, sensible, speaker
from tests.support.table import RESEARCHERS
from tests.support.zulip_server import ZulipServer

CLASSES = {
    "seat": "SeatActor",
    "model": "ModelHost",
    "librarian": "Librarian",
    "supervisor": "SupervisorActor",
    "zulip": "ZulipActor",
}
KILLS = (*CLASSES, "everything")
WEIGHTS = (2, 2, 1, 3, 2, 1)
OWNERS_AT_ONCE = 2
TIMEOUT = 900
SEAT_FOR = {"planner": "Editor", "reader": "Editor", "grader": "Skeptic", "comparer": "Skeptic"}
LOOK = [{"action": "find", "words": "dredged"}, {"action": "calculate", "expression": "14 + 3"}]
"""What each seat does before it first writes, so that blows land inside its loop."""


class Harness:
    def __init__(self, folder, zulip, model):
        self.folder, self.zulip, self.model = folder, zulip, model
        self.home = Places.from_environment().state
        write_config(
            self.home,
            zulip=zulip.settings(folder).model_dump(mode="json"),
            # The seats write together, so that blows land in the middle of a batch.
            models={"scripted": {"source": model.source, "slots": 4}},
        )
        spare_the_dashboard(self.home)
        self.store = Store(Places.from_environment())
        self.threads, self.commands, self.kept, self.reruns = {}, [], {}, []
        self.faults = Counter()
        self._entries = {}
        model.script = self._answer

    def start(self):
        notes = write_page(self.folder / "notes").parent
        with (self.folder / "serve.log").open("a") as log:
            self.service = start_moot(
                *("serve", "--no-web", "--model", "scripted", "--notes", notes),
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log},
            )

    def stop(self):
        self.service.terminate()
        self.service.wait()

    def _answer(self, prompt):
        """A model may only ever be asked for a turn that is still owed."""
        seat = SEAT_FOR.get(speaker(prompt)) or seat_of(prompt)
        # Reading for the brief of an extra round is the one prompt without the question.
        for name in re.findall(r"\((case\d+)\)", prompt)[-1:]:
            opening = next(entry for entry in self._feed() if entry.title == name)
            if all(turn.seat != seat for turn in self.store.thread(opening.thread).turns):
                self.reruns.append((name, speaker(prompt)))
        time.sleep(0.15)
        is_first = speaker(prompt) == "chooser" and "[assistant]" not in prompt
        return {"actions": LOOK} if is_first else sensible(prompt)

    def _feed(self):
        """All that it has ever held, although delivered entries are pruned."""
        self._entries.update({entry.seq: entry for entry in self.store.feed(0, limit=10**9)})
        return list(self._entries.values())

    def _type(self, stream, text):
        """Returns once the reply is committed. Nothing is ever typed twice."""
        message = f"zulip:{self.zulip.say(stream, text).id}"
        self.commands.append(message)
        return wait_until(lambda: [e for e in self._feed() if e.reply_to == message], TIMEOUT)[0]

    def own_a_thread(self, number):
        name = f"case{number:03}"
        question = f"How deep is the harbour at Port Alder ({name})?"
        thread_id = self._type("research", f"/research {name} --rounds 1 :: {question}").thread
        self.threads[thread_id] = name

        def reach(state):
            wait_until(lambda: self.store.thread(thread_id).state in (state, "failed"), TIMEOUT)
            assert self.store.thread(thread_id).state == state, self.store.thread(thread_id).reason

        self.zulip.wait_for(f"Thread {thread_id} ·", timeout=TIMEOUT)
        self._type(name, "Mind the tides.")
        self._type(name, "@Skeptic are you sure?")
        reach("held")
        self._type(name, "/onemoreround Look again.")
        reach("held")
        self._type(name, "/conclude")
        reach("ready")
        assert moot("approve", thread_id, "--yes").returncode == 0

    def strike(self, fault):
        """Whether there was anything to hit."""
        self._remember_posts()
        if fault == "connection":
            self.zulip.cut()
            time.sleep(0.7)
            self.zulip.expire_queues()
            self.zulip.restore()
        elif fault == "everything":
            self._kill_everything()
        else:
            victims = actors(self.home, CLASSES[fault])
            if fault == "seat":
                # A seat that is at work goes by the name of one of its turns.
                busy = (
                    actors(self.home, f"{seat}:") for seat in [*RESEARCHERS, "Skeptic", "Editor"]
                )
                victims = [*chain.from_iterable(busy), *victims]
            if not victims:
                return False
            with suppress(psutil.NoSuchProcess):
                victims[0].kill()
        self.faults[fault] += 1
        return True

    def _kill_everything(self):
        """In turn: the command and Ray's process group together, and the command alone."""
        hosts = psutil.Process(self.service.pid).children()
        self.service.kill()
        for host in hosts if self.faults["everything"] % 2 == 0 else ():
            with suppress(ProcessLookupError):
                os.killpg(host.pid, signal.SIGKILL)
        self.service.wait()
        wait_until(lambda: not ray_processes(self.home), 60)
        self.start()

    def _remember_posts(self):
        for thread_id in list(self.threads):
            posts = {(thread_id, p.id): (p.at, p.raw) for p in self.store.thread(thread_id).posts}
            assert all(posts[key] == post for key, post in self.kept.items() if key[0] == thread_id)
            self.kept |= posts

    def verify(self):
        self._remember_posts()
        assert self.reruns == []
        feed = self._feed()
        assert Counter(entry.reply_to for entry in feed if entry.reply_to) == Counter(self.commands)
        for thread_id, name in self.threads.items():
            self._verify_thread(self.store.thread(thread_id), name, feed)
        assert len(self.zulip.posts("research")) == len(self.threads)
        vault = self.home / "vault"
        log = subprocess.check_output(["git", "-C", vault, "log", "--oneline"], text=True)
        assert len(log.splitlines()) == len(list(vault.glob("*.md"))) == len(self.threads)

    def _verify_thread(self, thread, name, feed):
        assert (thread.state, thread.discussion.rounds) == ("filed", 2)
        assert thread.discussion.remarks == ("Mind the tides.",)
        looked = [a for a in thread.evidence.actions if a.seat and a.name != "write"]
        assert set(Counter((action.turn, action.name) for action in looked).values()) == {1}
        assert all(action.handles for action in looked) and len(looked) >= 12
        slots = Counter((post.seat, post.round, bool(post.asked)) for post in thread.posts)
        assert (len(slots), set(slots.values())) == (12, {1})
        self.zulip.wait_until(lambda: "Filed" in "".join(self.zulip.posts(name)), TIMEOUT)
        entries = [entry for entry in feed if entry.thread == thread.id]
        posted = [re.match(r"\*\*(.*?)\*\*", post) for post in self.zulip.posts(name)]
        headings = [match[1] for match in posted if match and match[1] != "Progress"]
        assert [h for h in headings if h != "moot"] == [
            e.heading for e in entries if not e.reply_to
        ]
        assert headings.count("moot") == 4


def run(folder, plan, seed):
    """`plan` lists the faults in order. Returns the harness, once all has been verified."""
    chance, done, numbers = random.Random(seed), threading.Event(), iter(range(1000))
    with ZulipServer() as zulip, ScriptedServer() as model, ThreadPoolExecutor() as pool:
        harness = Harness(folder, zulip, model)

        def owner():
            while not done.is_set():
                harness.own_a_thread(next(numbers))

        harness.start()
        try:
            zulip.wait_until_listening(TIMEOUT)
            owners = [pool.submit(owner) for _ in range(OWNERS_AT_ONCE)]
            for fault in plan:
                # Mostly work has resumed before the next blow, but some land during recovery.
                asked, pause = len(model.prompts), chance.uniform(0, 1.2)
                if chance.random() < 0.8:
                    wait_until(
                        lambda n=asked: len(model.prompts) > n or any(o.done() for o in owners),
                        TIMEOUT,
                    )
                time.sleep(pause)
                wait_until(lambda fault=fault: harness.strike(fault), TIMEOUT)
            done.set()
            for finished in owners:
                finished.result()
            harness.verify()
        finally:
            done.set()
            harness.stop()
    assert ray_processes(harness.home) == []
    return harness


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    plan = chance.choices(KILLS, WEIGHTS, k=options.kills) + ["connection"] * (options.kills // 5)
    chance.shuffle(plan)
    folder = Path(tempfile.mkdtemp(prefix="moot-faults-"))
    os.environ["MOOT_HOME"] = str(folder / "home")
    print(f"Working in {folder}", flush=True)
    harness = run(folder, plan, options.seed)
    missing = sum(len(harness.store.thread(thread).missing) for thread in harness.threads)
    print(f"Nothing lost or doubled. Faults: {dict(harness.faults)}")
    print(
        f"{len(harness.threads)} threads filed, {len(harness.commands)} commands, "
        f"{len(harness.kept)} posts, of which {missing} report a missing turn."
    )


if __name__ == "__main__":
    main()
