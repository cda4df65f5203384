"""Stores that earlier versions wrote. `make_fixture.py` adds one for each new format."""

import json
from contextlib import closing

import lmdb
import pytest

from moot.deliberation.states import WORKING
from moot.store.database import MIGRATIONS
from tests.store.make_fixture import FORMATS, ROOT
from tests.support.review import moot, store
from tests.support.rig import FACT, Rig
from tests.support.storage import contents, say_anew


@pytest.fixture(params=range(1, len(MIGRATIONS) + 2), ids="format {}".format)
def ids(request, home):
    """Lays the store down with LMDB alone, and gives the threads' ids by title."""
    saved = (FORMATS / f"{request.param}.json").read_text()
    saved = json.loads(saved.replace(ROOT, str(home.parent)))
    for name, text in saved["files"].items():
        (home.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (home.parent / name).write_text(text)
    with closing(lmdb.open(str(home / "store"), max_dbs=32)) as environment:
        for table, rows in saved["tables"].items():
            handle = environment.open_db(table.encode())
            with environment.begin(db=handle, write=True) as transaction:
                for key, value in rows.items():
                    raw = value if isinstance(value, str) else json.dumps(value)
                    transaction.put(key.encode(), raw.encode())
    return {row["title"]: key for key, row in saved["tables"]["summaries"].items()}


def test_every_record_can_be_read(ids):
    ours = store()
    tables = contents(ours.database)

    shown = {title: json.loads(moot("show", ids[title], "--json").out) for title in ids}

    states = {"filed", "held", "ready", "failed", "blocked", "discussing"}
    assert {thread["state"] for thread in shown.values()} == states
    assert all(moot("show", each, "--posts").status == 0 for each in ids.values())
    assert len(json.loads(moot("list", "--json").out)) == len(ids)
    assert {lesson.claim for lesson in ours.lessons()} == {FACT}
    assert len(ours.feed(0, limit=10_000)) == len(tables["feed"]) > 0
    assert len(ours.read(lambda transaction: transaction.jobs())) == len(tables["jobs"]) > 0


def test_every_open_thread_can_be_carried_on_to_its_note(ids, home):
    rig = Rig(home)
    rig.now += 60
    before = {each: rig.store.thread(each) for each in ids.values()}

    say_anew(rig, ids["held"], "/conclude")
    say_anew(rig, ids["failed"], "/retry")
    say_anew(rig, ids["blocked"], "/retry")
    rig.run()

    for thread_id, earlier in before.items():
        assert moot("approve", thread_id, "--yes").status == 0
        thread = rig.store.thread(thread_id)
        assert thread.state == "filed"
        assert thread.gate.passed and thread.conclusion.citations
        if earlier.state in WORKING:
            assert all(thread.post(post.id).raw == post.raw for post in earlier.posts)
    assert len(list((home / "vault").iterdir())) == len(ids)
