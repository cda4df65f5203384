"""The seats and the models' hosts as Ray's processes."""

import os
import signal
from dataclasses import dataclass

import pytest

from moot.client.session import Session
from moot.config.panel import Ask, Panel
from tests.support.processes import actors, let_workers_import_tests, wait_until
from tests.support.rig import QUESTION, spare_the_dashboard, write_config, write_page
from tests.support.scripted import ScriptedLoader, ScriptedModel, choosing, scripted, whole

pytestmark = pytest.mark.slow


def script(prompt):
    return scripted(chooser=choosing([{"action": "find", "words": "dredged"}]))(prompt)


@dataclass
class Dying(ScriptedLoader):
    """Notes each process that loads a model. The first one dies in the middle of a loop."""

    def load(self, spec, share):
        model, complete = super().load(spec, share), ScriptedModel.complete
        is_first = not (loads := self.log.with_name("loads")).exists()
        with loads.open("a") as file:
            print(os.getpid(), file=file)

        def dying(request, watch):
            if is_first and "<result>" in whole(request):
                os.kill(os.getpid(), signal.SIGKILL)
            return complete(model, request, watch)

        model.complete = dying
        return model


def test_a_killed_host_costs_no_action_and_no_seat_and_an_unloaded_one_ends(home, tmp_path):
    benches = {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}
    write_config(home, benches=benches, engine={"max_loaded": 1})
    spare_the_dashboard(home)
    let_workers_import_tests()
    loader = Dying(script, log=tmp_path / "prompts")
    ask = Ask(question=QUESTION, sources=(str(write_page(tmp_path)),), rounds=1)
    seats = set()

    def note_the_seats(_):
        names = ("SeatActor", "Analyst:", "Skeptic:", "Editor:")
        seats.update(process.pid for name in names for process in actors(home, name))

    with Session(Panel.from_options(bench="trio", web=False), loader) as session:
        thread_id = session.open(ask).id
        assert session.wait(thread_id, note_the_seats).state == "ready"
        *earlier, last = map(int, (tmp_path / "loads").read_text().split())
        wait_until(lambda: [host.pid for host in actors(home, "ModelHost")] == [last], 60)
        thread = session.store.thread(thread_id)

    # The killed one, and then the models of the editor and of the critic by turns.
    assert (len(set(earlier)), len(seats)) == (4, 3)
    looked = [action.seat for action in thread.evidence.actions if action.name == "find"]
    assert (looked, thread.missing) == (["Analyst", "Skeptic", "Editor"], [])
    assert len(set(loader.prompts())) == len(loader.prompts())
    assert sum("is being redone" in notice for notice in thread.notices) == 1
