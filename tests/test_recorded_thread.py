"""What SmolLM3-3B wrote about SQLite's manual, played back through real retrieval and checking.

To record anew, open the same question in a `Session` whose loader is a `RecordingLoader`.
"""

import re
from pathlib import Path

import pytest

from moot.deliberation.review import revision
from moot.vault.filing import file_note
from tests.support.recording import Replay
from tests.support.rig import Rig

RECORDING = Path(__file__).with_name("recordings") / "sqlite-wal.jsonl"
MANUAL = Path("/usr/share/doc/sqlite3")
PAGES = [MANUAL / f"{name}.html" for name in ("wal", "backup", "lang_vacuum", "useovernet")]
QUESTION = (
    "I run a small web app on SQLite in WAL mode. Can I keep the database on an NFS share, "
    "how do I back it up while it is in use, and why does my -wal file keep growing?"
)
DECIDING = ("WAL does not work over a network filesystem", "backup", "checkpoint")


@pytest.mark.slow
@pytest.mark.skipif(not PAGES[0].is_file(), reason="Debian's sqlite3-doc is not installed")
def test_a_real_models_replies_become_a_note_that_answers_all_three_parts(home):
    rig = Rig(home, Replay(RECORDING), notes={}, checker={})

    thread = rig.ask(QUESTION, PAGES)

    assert (thread.state, thread.rounds, thread.missing) == ("ready", 2, [])
    assert [(r.text, r.outcome) for r in thread.gate.requirements] == [
        ("Can I keep the database on an NFS share", "answered"),
        ("how do I back it up while it is in use", "answered"),
        ("why does my -wal file keep growing?", "answered"),
    ]
    assert not any(post.abstains for post in thread.posts)
    claims = [claim.text for post in thread.posts for claim in post.claims]
    assert all(re.search("[A-Za-z]", text) and not re.search(r"\[[SK]\d", text) for text in claims)
    filed = file_note(rig.panel, thread.id, revision(thread), home / "vault", None)
    footnotes = "\n".join(re.findall(r"^\[\^\d+\]: .*", filed.filing.text, re.M))
    assert [words for words in DECIDING if words not in footnotes] == [], filed.filing.text
