"""Files that were cut short, and a full disk. A crash would be a bus error, so children try."""

import json
import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from moot.grounding.documents.converters import ocr, recognition
from moot.models.bert.graphs import Runtime
from moot.store.database import Database
from tests.support.review import Child, moot, ready_thread, store, stored
from tests.support.rig import PAGE, write_config, write_page

CUTS = {
    "to nothing": lambda size: 0,
    "in its header": lambda size: 100,
    "after its header": lambda size: 2 * os.sysconf("SC_PAGESIZE"),
    "by half": lambda size: size // 2,
    "by a page": lambda size: size - os.sysconf("SC_PAGESIZE"),
    "by a byte": lambda size: size - 1,
}


def cut(path, how="by half"):
    os.truncate(path, CUTS[how](path.stat().st_size))


def in_a_child(*arguments):
    outcome = Child(moot, *arguments).result()
    assert outcome, "it crashed"
    return outcome


@pytest.fixture
def search(home, tmp_path):
    write_config(home)
    notes = write_page(tmp_path / "notes", PAGE * 200).parent
    return "notes", "search", "harbour", "--notes", notes, "--json"


@pytest.mark.parametrize("how", CUTS)
def test_a_truncated_store_is_named_with_the_way_back_and_left_as_it_is(home, how):
    stored(ready_thread())
    store().database.compact()  # so that every page is needed
    cut(data := home / "store/data.mdb", how)
    before = data.read_bytes()

    outcome = in_a_child("show", "latest")

    assert outcome.status == 1 and "is damaged" in outcome.err and "moot restore" in outcome.err
    assert data.read_bytes() == before


def test_the_way_back_works(home, tmp_path):
    thread = stored(ready_thread())
    archive = moot("backup", tmp_path).out.strip()
    cut(home / "store/data.mdb")
    assert "is damaged" in in_a_child("restore", archive).err

    (home / "store").rename(home / "damaged")

    assert moot("restore", archive).status == 0 and thread.id in moot("list").out


def test_a_store_that_is_cut_while_it_is_open_is_named(home):
    ours = store()
    stored(ready_thread())
    ours.recall("anything")
    cut(home / "store/data.mdb", "to nothing")
    assert "is damaged" in moot("list").err


def test_a_sound_store_that_lacks_only_free_pages_opens(home):
    def put_and_drop(tables):
        tables.put("memory", "large", "x" * 2**20)
        tables.put("memory", "large", None)

    with closing(Database(home / "store")) as database:
        for number in range(5):
            database.write(lambda tables, key=str(number): tables.put("memory", key, "kept"))
        database.write(put_and_drop)
    assert (home / "store/data.mdb").stat().st_size < 2**20

    assert store().recall("4") == "kept"
    assert (home / "store/data.mdb").stat().st_size > 2**20


@pytest.mark.parametrize("how", [*CUTS, "overwritten"])
def test_a_damaged_notes_index_rebuilds_itself(home, search, how):
    before, data = in_a_child(*search).out, home / "notes-index/data.mdb"
    cut(data, how) if how in CUTS else data.write_bytes(b"damaged" * 2000)

    assert json.loads(before) and in_a_child(*search).out == before


def test_a_first_index_on_a_full_disk_says_so_and_works_once_there_is_room(home, search):
    index = home / "notes-index"
    index.mkdir()
    full = f"mount -t tmpfs -o size=8m none {index} && (cat /dev/zero >{index}/all 2>&-; true)"
    if sys.platform != "linux" or os.system(f"unshare -rm sh -c '{full}'"):
        pytest.skip("no small disk can be mounted here")
    twice = f'{full}; "$@"; rm {index}/all; "$@"'

    command = ["unshare", "-rm", "sh", "-c", twice, "-", sys.executable, "-m", "moot", *search]
    outcome = subprocess.run(command, capture_output=True, text=True)

    assert "The disk is full" in outcome.stderr and json.loads(outcome.stdout)


@pytest.mark.parametrize("how", ["to nothing", "by half", "by a byte"])
def test_a_truncated_encoder_cache_rebuilds_itself(tmp_path, monkeypatch, how):
    def doubled():
        return Runtime(1).run("result = Add(x, x)", {"x": np.ones(2, np.float32)}, 1).tolist()

    monkeypatch.setenv("MOOT_CACHE", str(tmp_path))
    doubled()
    (graph,) = (tmp_path / "encoders").iterdir()
    whole = graph.read_bytes()
    cut(graph, how)

    assert (doubled(), graph.read_bytes()) == ([2, 2], whole)


def test_a_truncated_page_of_a_scan_counts_as_unread(tmp_path, monkeypatch):
    readings = iter(("Boiler", "Again"))
    monkeypatch.setattr(recognition, "recognise", lambda _: [(next(readings), 0, 0, 9, 9)])
    monkeypatch.setattr(ocr, "renew_limits", lambda: None)
    scanner = ocr.Scanner(str(tmp_path / "pages"), 9, 9, 9, is_urgent=True)

    def read():
        return scanner.read(lambda: Image.new("RGB", (9, 9)), "page", 1)[0].text

    assert [read(), read()] == ["Boiler", "Boiler"]
    cut(next((tmp_path / "pages").iterdir()))
    assert read() == "Again"
