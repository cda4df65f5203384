"""The editor answers doubts once, and the owner is told of every change."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.deliberation import events
from moot.deliberation.provenance import caveats
from moot.tasks.revise import Answer
from tests.support.scripted import grading, judging, scripted, to_judge
from tests.support.table import Table, findings, source

WARNING = "The boiler must not be restarted while the red lamp is lit."
WRONG, RIGHT = "You can restart the boiler now.", "Wait until the lamp is out."
SOUND = "The lamp is red."
NOTE = findings((source("boiler", "note", "/boiler.md"), WARNING))
JUDGE = judging(lambda text: ("contradicted" if "can restart" in text else "follows", ["S1.1"]))


def answering(choice, text="", about="K1"):
    return {"answers": [{"id": about, "reason": "I misread it.", "choice": choice, "text": text}]}


def boiler(reviser, text=f"{WRONG} [S1] {SOUND} [S1]", actions=0, **replies):
    script = scripted(**{"Editor": text, "judge": JUDGE, "reviser": reviser, **replies})
    return Table(NOTE, {"solo": True, "judge": "model", "actions": actions}, script=script)


def changes(table):
    return [(change.was, change.now) for change in table.thread.conclusion.changes]


@pytest.mark.parametrize("cited", [" [S1]", ""])
@pytest.mark.parametrize(
    "reviser", [answering("keep"), answering("rewrite"), {"answers": []}, "Gladly!"]
)
def test_a_contradicted_sentence_that_is_kept_blocks_after_going_back_once(reviser, cited):
    thread = boiler(reviser, f"{WRONG}{cited} {SOUND} [S1]").run().thread

    assert [state for state, _ in thread.history].count("concluding") == 2
    assert thread.state == "blocked" and WRONG in thread.reason and WARNING in thread.reason
    assert thread.gate.requirements[0].outcome == "inconclusive"
    assert (thread.conclusion.claims[0].text, thread.conclusion.changes) == (WRONG, ())


def test_the_author_sees_its_whole_text_the_question_and_the_reason():
    (prompt,) = boiler(answering("keep")).run().prompts_of("reviser")
    doubts = prompt.rpartition("[user]")[2]
    assert SOUND in prompt and "How deep is the harbour?" in prompt
    assert all(part in doubts for part in ("K1", WRONG, "It is contradicted", WARNING))


def test_a_rewrite_is_judged_and_listed_and_only_then_is_the_conclusion_shown():
    table = boiler(answering("rewrite", f"{RIGHT} [S1]")).run()

    conclusion = table.thread.conclusion
    assert (table.thread.state, conclusion.words) == ("ready", f"{RIGHT} {SOUND}")
    (change,) = conclusion.changes
    assert (change.was, change.now, change.reason) == (WRONG, RIGHT, "I misread it.")
    assert change.claims == (conclusion.claims[0].id,)
    assert list(to_judge(table.prompts_of("judge")[1]).values()) == [f"{RIGHT} [S1]"]
    assert table.shown() == [conclusion]


def test_a_rewrite_that_is_contradicted_too_blocks():
    table = boiler(answering("rewrite", "Surely you can restart it.")).run()
    assert (table.thread.state, len(table.prompts_of("reviser"))) == ("blocked", 1)


def test_a_withdrawn_sentence_is_listed():
    table = boiler(answering("withdraw")).run()
    assert (table.thread.state, table.thread.conclusion.words) == ("ready", SOUND)
    assert changes(table) == [(WRONG, "")]


def test_an_unsupported_sentence_that_is_kept_is_a_doubt_and_does_not_block():
    thread = boiler(answering("keep"), judge=judging(lambda _: "unsupported")).run().thread
    assert thread.state == "ready" and WRONG in thread.gate.doubts[0]


def test_a_sentence_that_nobody_doubted_cannot_be_changed():
    table = boiler(answering("withdraw", about="K2")).run()
    assert SOUND in table.thread.conclusion.words


def test_the_author_may_look_things_up_first():
    table = boiler(answering("rewrite", f"{RIGHT} [S2]"), actions=2).run_to_turn("revise")
    table.search = lambda _: findings((source("manual"), RIGHT))
    table.write("Editor", {"look_up_first": True, "answers": []})
    table.write("Editor", {"actions": [{"action": "search", "query": "lamp"}]})
    assert table.run().thread.conclusion.claims[0].handles == ["S2"]


def test_a_rewritten_cell_stays_in_its_place():
    text = f"| Case | Advice |\n|-|-|\n| Red | {WRONG} [S1] |\n| Green | {SOUND} [S1] |"
    claim = boiler(answering("rewrite", "Wait [S1]"), text).run().thread.conclusion.claims[0]
    assert (claim.statement, claim.block, claim.cell) == ("Red, Advice: Wait", 1, 1)


@pytest.mark.parametrize("written", ["reset --soft", "```sh\nreset --soft\n```"])
def test_code_that_no_source_has_goes_back_and_its_change_is_listed(written):
    text = f"{SOUND} [S1]\n\n```sh\nreset --sofft\n```"
    table = boiler(answering("rewrite", written, "B1"), text).run_to_job("review")
    post = table.thread.conclusion
    blocks = (post.blocks[0], post.blocks[1].but(unsourced=("--sofft",)))
    table.send(
        events.Reviewed, key=table.job("review").key, sentences=post.sentences, blocks=blocks
    )

    assert table.run().thread.conclusion.blocks[1].text == "reset --soft"
    assert changes(table) == [("reset --sofft", "reset --soft")]


def test_a_seat_that_goes_on_after_a_revision_remembers_it():
    table = boiler(answering("rewrite", f"{RIGHT} [S1]")).run()
    table.tell(events.SeatsAsked, seats=("Editor",), question="Why?")
    assert RIGHT in table.prompt("Editor")


PIECES = ["{} [S1]", "{}", "\n\n- {} [S1]", "\n\n**{}** [S9]\n\n", "\n\n```\n{}\n```\n\n"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4)
VERDICTS = st.sampled_from(["stated", "follows", "unsupported", "contradicted"])
CHOICES = st.sampled_from(["keep", "rewrite", "withdraw"])


def wording(post):
    for index, block in enumerate(post.blocks):
        yield from [block.text] if block.text else (s.text for s in post.in_block(index))


@settings(max_examples=40, deadline=None)
@given(TEXTS, TEXTS, st.lists(st.tuples(VERDICTS, CHOICES), min_size=1), st.booleans())
def test_no_path_changes_a_conclusion_without_listing_it(first, added, fates, has_gap):
    def text(pieces, word):
        return " ".join(piece.format(f"{word} {n} holds.") for n, piece in enumerate(pieces))

    def fate(name):
        return fates[int(re.search(r"\d+", name)[0]) % len(fates)]

    def reviser(prompt):
        answers = [
            answering(fate(name)[1], f"New {name} holds. [S1] So it does.", name)["answers"][0]
            for name in re.findall(r"^- (K\d+)", prompt, re.M)
        ]
        return {"answers": answers} | ({"addition": text(added, "Extra")} if has_gap else {})

    judge = judging(lambda said: (fate(f"{said}0")[0], ["S1.1"]))
    grader = grading("missing" if has_gap else "answered")
    table = boiler(reviser, text(first, "Point"), judge=judge, grader=grader).run()

    expected = " ".join(f"Point {n} holds." for n in range(len(first)))
    for was, now in changes(table):
        assert was in expected
        expected = expected.replace(was, now) if was else f"{expected} {now}"
    assert " ".join(wording(table.thread.conclusion)).split() == expected.split()


@pytest.mark.parametrize(
    ("first", "written", "now"),
    [
        (WRONG, "30. Juni ist der letzte Tag. [S1]", "30. Juni ist der letzte Tag."),
        (f"1. {WRONG}", f"1. {RIGHT} [S1]", RIGHT),
    ],
)
def test_a_number_that_opens_a_rewrite_stays_unless_it_is_its_list_items(first, written, now):
    assert changes(boiler(answering("rewrite", written), f"{first} [S1]").run()) == [(WRONG, now)]


def test_a_rewrite_that_does_not_fit_its_place_goes_back_and_is_not_cut_to_fit():
    def reviser(prompt):
        is_told = "could not be used" in prompt
        return answering("rewrite", f"{RIGHT} [S1]" if is_told else "Run:\n```sh\nstop\nreset\n```")

    assert changes(boiler(reviser).run()) == [(WRONG, RIGHT)]
    with pytest.raises(ValueError, match="only the code"):
        Answer(id="B1", reason="", choice="rewrite", text="Back up first.\n```sh\nreset\n```")


def test_the_owner_reads_why_the_editor_keeps_a_doubted_sentence():
    reviser = {"answers": [{"id": "K1", "reason": "The note is outdated.", "choice": "keep"}]}
    thread = boiler(reviser).run().thread
    assert f"The editor keeps “{WRONG}”: The note is outdated." in caveats(thread)
