import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from moot.actions import ACTIONS
from moot.deliberation.change import Change
from moot.deliberation.effects import Job
from moot.deliberation.evidence import Action
from moot.deliberation.passages import take_findings
from tests.support.rig import Rig
from tests.support.web import Page, PageServer

CASES = Path(__file__).parents[1] / "cases"


class Seat:
    """The one seat of a thread whose first searches are done. Calling it takes an action."""

    def __init__(self, home, notes=None, sources=(), room=8000, **settings):
        benches = {"alone": {"seats": ["Editor"], "evidence_characters": room}}
        options = {"notes": (notes,)} if notes else {}
        self.rig = rig = Rig(home, options=options, benches=benches, **settings)
        thread_id = rig.open("Is 250 enough?", sources, bench="alone")
        rig.run(lambda: rig.store.thread(thread_id).state != "grounding")
        self.thread = rig.store.thread(thread_id)

    def __call__(self, name, **arguments):
        chosen, change = ACTIONS[name](**arguments), Change(self.thread, 0)
        stored = Action(
            id="", name=name, arguments=chosen.model_dump_json(), summary=chosen.summary
        )
        action = change.add_action(stored.but(seat="Editor", may_go_out=True))
        self.thread = thread = change.thread
        job = Job(thread=thread.id, kind="act", subject=action.id)
        event = self.rig.workers.errand(job, thread).result()
        handles = take_findings(change, event.findings)
        return SimpleNamespace(
            **dict(event),
            handles=handles,
            text="\n".join(thread.passage(handle).text for handle in handles),
            titles=[thread.source_of(handle).title for handle in handles],
        )


@pytest.fixture
def seat(home):
    return lambda *arguments, **options: Seat(home, *arguments, **options)


@pytest.fixture
def notes(tmp_path):
    return Path(shutil.copytree(CASES / "household", tmp_path / "household"))


@pytest.fixture
def household(seat, notes):
    return seat(notes)


@pytest.fixture
def shop():
    with PageServer() as server:
        for page in (CASES / "shopping").iterdir():
            server.serve(f"/{page.name}", Page(page.read_bytes()))
        yield server
