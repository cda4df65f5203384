import hashlib
import json
from pathlib import Path

import pytest

from moot.evidence.records import Check, LinkCheck
from tests.support.review import moot, ready_thread, store, stored
from tests.support.rig import FACT, PAGE, QUESTION, Rig
from tests.support.scripted import scripted
from tests.support.troubled_thread import with_conclusion


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "vault").mkdir()
    return tmp_path / "vault"


def test_the_list_puts_the_review_queue_first_and_the_newest_first():
    assert (moot("list").out, json.loads(moot("list", "--json").out)) == ("", [])
    for at, state in enumerate(["ready", "filed", "blocked", "discussing"]):
        stored(ready_thread(id=f"aaaaa{at}", state=state, created_at=1e9 + at))

    rows = json.loads(moot("list", "--json").out)

    assert [row["state"] for row in rows] == ["blocked", "ready", "discussing", "filed"]
    assert rows[0].keys() >= {"id", "title", "question", "state", "rounds", "bench"}
    assert [line.split()[0] for line in moot("list").out.splitlines()] == [r["id"] for r in rows]


def test_an_id_may_be_any_unique_prefix_or_latest():
    for thread_id in ("abc123", "abd456", "0fe789"):
        stored(ready_thread(id=thread_id))
    moot("reject", "abc")

    def found(given):
        return json.loads(moot("show", given, "--json").out)["id"]

    assert list(map(found, ["abc", "ABD", "0", "latest"])) == ["abc123", "abd456"] + ["0fe789"] * 2
    assert "abc123 or abd456" in moot("show", "ab").err


@pytest.mark.parametrize("command", ["show", "approve", "reject"])
def test_an_unknown_id_is_wrong_usage(command):
    assert moot(command, "latest").status == 2
    stored(ready_thread(id="abc123"))
    for given in ("zzz", "", "x" * 5000, "\udcff"):
        outcome = moot(command, given)
        assert (outcome.status, outcome.out) == (2, "")
        assert "`moot list`" in outcome.err


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("YES\n", 0), ("\n", 1), ("", 2)])
def test_only_a_yes_files_the_note(vault, answer, status):
    stored(ready_thread(vault=vault))
    assert moot("approve", "latest", stdin=answer).status == status
    assert len(list(vault.iterdir())) == (status == 0)


def test_a_thread_that_still_runs_can_be_shown_but_not_judged(home):
    Rig(home).open()

    assert "no conclusion" in moot("show", "latest").out
    assert json.loads(moot("show", "latest", "--json").out)["conclusion"] is None
    assert [moot("approve", "latest", "-y").status, moot("reject", "latest").status] == [1, 1]


def test_flags_refusals_and_missing_turns_come_before_the_question(home, vault):
    thread = Rig(home, scripted(Explorer=""), options={"vault": vault}).ask(rounds=1)
    first, *rest = thread.conclusion.sentences
    weak = first.but(check=Check(verdict="unsupported", by="model", reason="14 differs"))
    with_conclusion(thread, sentences=(weak, *rest))
    refusal = LinkCheck(url="https://example.org/walled", verdict="refused", detail="403")
    thread.closing.gate = thread.gate.but(links=(refusal,))
    thread.notices += ("The tide table could not be read.",)
    stored(thread)

    before_asking, asked, _ = moot("approve", "latest", stdin="n\n").err.partition("[y/N]")

    assert asked
    for text in (before_asking, moot("show", "latest").out):
        assert f"⚠ Doubted: {FACT} [1]" in text
        assert f"“{PAGE}”  \n  ⚠ 14 differs" in text
        assert "link refused: 403" in text
        assert "Missing turns: Explorer in round 1." in text
        assert "The tide table could not be read." in text


def test_show_with_posts_gives_the_discussion_first():
    stored(ready_thread())
    assert "Pragmatist finds" not in moot("show", "latest").out
    text = moot("show", "latest", "--posts").out
    assert text.index("Pragmatist finds") < text.index("Nothing backs") < text.index("Editor finds")


def test_the_json_has_the_promised_fields_and_real_quotations(home):
    Rig(home).ask()

    result = json.loads(moot("show", "latest", "--json").out)

    assert (result["question"], result["state"], result["rounds"]) == (QUESTION, "ready", 2)
    assert result.keys() >= {"id", "title", "bench", "notices"}
    assert Path(result["run_dir"], "state.json").is_file()
    assert isinstance(result["context"], bool)
    snapshots = {}
    for source in result["sources"]:
        assert source.keys() >= {"id", "kind", "locator", "title", "retrieved_at"}
        assert Path(source["snapshot"]).is_absolute()
        snapshots[source["id"]] = text = Path(source["snapshot"]).read_text()
        assert hashlib.sha256(text.encode()).hexdigest() == source["sha256"]
    counts = {"prompt_tokens", "evaluated_tokens", "completion_tokens"}
    for post in result["posts"]:
        assert post.keys() >= {"id", "seat", "role", "round", "kind", "text", "saw", "citations"}
        assert post["usage"].keys() >= {"model", "seconds", "stop_reason", *counts}
        assert set(post["saw"]) <= {other["id"] for other in result["posts"]}
        assert all(c["quote"] in snapshots[c["source"]] for c in post["citations"])
    assert result["conclusion"]["text"].startswith(f"{FACT} [1]")
    assert result["conclusion"]["citations"][0]["quote"] == PAGE
    assert result["gate"]["passed"] is True
    assert result["gate"].keys() >= {"links", "requirements"}


def test_lessons_are_listed_and_forgotten_one_by_one(home):
    assert json.loads(moot("lessons", "--json").out) == []
    rig = Rig(home)
    thread = rig.ask(rounds=1)
    rig.say(thread.id, "/claims")
    rig.say(thread.id, '/decide C1=n --reason "It silted up"')

    first, *others = json.loads(moot("lessons", "--json").out)

    assert (first["claim"], first["reason"], first["thread"]) == (FACT, "It silted up", thread.id)
    assert f"{first['id']}  {first['seat']}" in moot("lessons").out
    assert [moot("lessons", "forget", given).status for given in ("", "zz")] == [2, 2]
    assert moot("lessons", "forget", first["id"][:7]).status == 0
    assert {lesson.id for lesson in store().lessons()} == {other["id"] for other in others}
