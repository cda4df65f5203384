import os
import shutil
import subprocess
import sys

import lmdb
import pytest

from moot.config.notes import NotesSettings
from moot.grounding.notes.index import NotesIndex

INDEX_BY_KEYWORDS = """
import sys
from pathlib import Path
from moot.grounding.notes.index import NotesIndex
from moot.config.notes import NotesSettings
from moot.grounding.ranking.ranker import Ranker

settings = NotesSettings(embedding_model="")
index = NotesIndex(Path(sys.argv[1]), settings, Ranker(settings, 1))
index.refresh([Path(sys.argv[2])])
print(len(index.search("boiler", [Path(sys.argv[2])], 500)))
"""


def write_many(vault, count):
    for number in range(count):
        vault.write(f"{number}.md", f"Boiler number {number}.")


def test_a_hit_points_into_the_text_of_its_note_even_after_an_edit(vault):
    vault.write("Home/Heating.md", "# Roof\nSlate.\n\n## Service\nThe **boiler**\nis old.")
    [hit] = vault.search("boiler")
    vault.write("Home/Heating.md", "Gone.")
    vault.refresh()
    assert (hit.folder, hit.path, hit.title) == (vault.folder, "Home/Heating.md", "Heating")
    assert (hit.excerpt.heading, hit.excerpt.text) == ("Service", "The boiler is old.")
    assert hit.note_text[hit.excerpt.start :] == hit.excerpt.text


def test_edits_renames_and_deletions_show_after_the_next_refresh(vault):
    edited, renamed, deleted = (vault.write(f"{name}.md", "A boiler.") for name in "abc")
    assert vault.paths("boiler") == ["a.md", "b.md", "c.md"]
    edited.write_text("A heat pump.")
    renamed.rename(vault.folder / "d.md")
    deleted.unlink()
    assert vault.paths("boiler") == ["d.md"]
    assert vault.paths("pump") == ["a.md"]


def test_an_edit_that_keeps_size_and_modification_time_is_noticed(vault):
    note = vault.write("a.md", "A boiler.")
    before = note.stat()
    vault.refresh()
    note.write_text("A cellar.")
    # The file system's clock ticks coarsely.
    while True:
        os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
        if note.stat().st_ctime_ns != before.st_ctime_ns:
            break
    assert vault.paths("cellar") == ["a.md"]


def test_an_unchanged_folder_is_not_read_again_by_a_later_run(vault):
    write_many(vault, 3)
    vault.refresh()
    vault.index.close()
    vault.configure()
    steps = []
    vault.refresh(lambda *step: steps.append(step))
    assert steps == []
    assert len(vault.paths("boiler")) == 3


def test_only_new_text_is_embedded_after_an_edit(vault):
    note = vault.write("a.md", "Same.\n\n# Cost\nLow.")
    vault.refresh()
    vault.ranker.embedded.clear()
    note.write_text("Same.\n\n# Cost\nHigh.")
    vault.refresh()
    assert vault.ranker.embedded == ["a · Cost\nHigh."]


def test_a_long_file_waits_for_the_short_ones_shows_progress_and_is_embedded_in_part(vault):
    vault.configure(embedded_passages_per_file=300)
    vault.write("a.md", "".join(f"# H\nBoiler {n}.\n" for n in range(400)) + "# H\nA zebra.")
    vault.write("b.md", "A roof.")
    steps = []
    [warning] = vault.refresh(lambda done, total: steps.append(done))
    assert "keywords alone" in warning
    assert (vault.ranker.embedded[0], len(vault.ranker.embedded)) == ("A roof.", 301)
    assert len(steps) > 3
    assert steps == sorted(steps)
    assert vault.paths("zebra") == ["a.md"]


def test_a_note_is_listed_by_its_names_and_gives_all_its_passages(vault):
    file = vault.write("x/Boiler.md", "---\ntitle: Heat\naliases: [Betsy]\n---\nOne.\n# B\nTwo.")
    vault.refresh()
    assert vault.index.titles([vault.folder]) == {file: ("Heat", "Boiler", "Betsy")}
    hits = vault.index.passages_of(file, [vault.folder])
    assert [hit.excerpt.text for hit in hits] == ["One.", "Two."]
    assert vault.index.passages_of(vault.folder / "absent.md", [vault.folder]) == []


def test_an_index_in_an_earlier_format_is_rebuilt(vault):
    vault.write("a.md", "A boiler.")
    vault.refresh()
    vault.index.close()
    with lmdb.open(str(vault.index_directory), max_dbs=5) as environment:
        state, listing = (environment.open_db(name) for name in (b"state", b"listing"))
        with environment.begin(write=True) as transaction:
            transaction.put(b"format", b"1", db=state)
            for key in list(transaction.cursor(listing).iternext(values=False)):
                transaction.put(key, b'{"path": "a.md", "stamp": "", "warning": ""}', db=listing)
    vault.configure()
    assert vault.paths("boiler") == ["a.md"]


def test_the_vectors_of_a_deleted_note_are_not_kept(vault):
    for _ in range(2):
        note = vault.write("a.md", "A boiler.")
        vault.refresh()
        note.unlink()
        vault.refresh()
    assert vault.ranker.embedded == ["A boiler."] * 2


def test_another_embedding_model_embeds_everything_again(vault):
    vault.write("a.md", "A boiler.")
    vault.refresh()
    vault.configure(embedding_model="another")
    vault.refresh()
    assert vault.ranker.embedded == ["A boiler."] * 2


def test_notes_indexed_without_the_model_are_searchable_and_embedded_later(vault):
    vault.write("a.md", "A boiler.")
    vault.ranker.has_model = False
    assert vault.paths("boiler") == ["a.md"]
    vault.ranker.has_model = True
    vault.refresh()
    assert vault.ranker.embedded == ["A boiler."]


def test_interrupted_indexing_carries_on_where_it_stopped(vault):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    write_many(vault, 150)
    with pytest.raises(KeyboardInterrupt):
        vault.refresh(interrupt)
    remaining = 150 - len(vault.ranker.embedded)
    steps = []
    vault.refresh(lambda *step: steps.append(step))
    assert 0 < remaining < 150
    assert (steps[0], steps[-1]) == ((0, remaining), (remaining, remaining))
    assert len(vault.paths("boiler")) == len(vault.ranker.embedded) == 150


def test_two_processes_index_at_once_and_a_third_sees_their_work(vault):
    write_many(vault, 200)
    vault.configure(embedding_model="")
    assert vault.index.search("boiler", [vault.folder], 500) == []
    command = [sys.executable, "-c", INDEX_BY_KEYWORDS, vault.index_directory, vault.folder]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [process.communicate()[0].strip() for process in processes] == ["200", "200"]
    assert len(vault.index.search("boiler", [vault.folder], 500)) == 200


def test_closing_one_index_leaves_another_on_the_same_directory_open(vault):
    vault.write("a.md", "A boiler.")
    NotesIndex(vault.index_directory, NotesSettings(), vault.ranker).close()
    assert vault.paths("boiler") == ["a.md"]


def test_only_the_folders_asked_for_are_searched_and_each_note_comes_once(vault):
    vault.write("a.md", "A boiler.")
    inner = vault.write("inner/b.md", "A boiler.").parent
    folders = [vault.folder, inner, vault.folder]
    vault.index.refresh(folders)
    assert [hit.path for hit in vault.index.search("boiler", [inner], 9)] == ["b.md"]
    assert [hit.path for hit in vault.index.search("boiler", folders, 9)].count("a.md") == 1
    assert len(vault.index.search("boiler", folders, 9)) == 2


def test_a_folder_that_is_gone_gives_a_warning_and_no_hits(vault):
    vault.write("a.md", "A boiler.")
    vault.refresh()
    shutil.rmtree(vault.folder)
    assert vault.refresh() == [f"{vault.folder}: there is no such folder."]
    assert vault.search("boiler") == []


def test_only_the_owner_can_read_the_index(vault):
    files = [vault.index_directory, *vault.index_directory.iterdir()]
    assert [file.stat().st_mode & 0o077 for file in files] == [0, 0, 0]
