"""Attachments, taps, folds and topics: what an owner with only a phone relies on."""

import pytest

from moot.paths import Places
from moot.render.marks import LEGEND
from tests.support.rendering import as_zulip
from tests.support.zulip_realm import BOT, OWNER, SECOND_OWNER, STRANGER
from tests.support.zulip_server import INTAKE, Fault

SOURCES = "**Source:** [Page](https://example.org/a)\n- **[1]** It reads:\n\n  ```sh\n  ls\n  ```"


def a_post(text, marks="one mark · another"):
    return f"{text}\n\n---\n\n{LEGEND}{marks}\n\n{SOURCES}"


def unfolded(message):
    return message.content.partition("spoiler")[0]


def texts(office):
    return [message.text for message in office.received]


def stored_files():
    return [path for path in Places.from_environment().attachments.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("/research How much notice?\n{link}", "/research How much notice?"),
        ("/research {link} How much notice?", "/research  How much notice?"),
        ("/research What does {link} say?", "/research What does Miete ä.pdf say?"),
        ("/research Notice? !{link}", "/research Notice?"),
        ("/research Notice? {site}{path}", "/research Notice?"),
        ("/source {link}", ""),
        ("{link}\n{link}", ""),
    ],
)
def test_an_attachment_is_downloaded_and_is_no_part_of_the_words(
    zulip, office, start, typed, words
):
    start()
    link = zulip.attach("Miete ä.pdf", b"%PDF-\xff")
    zulip.say(INTAKE, typed.format(link=link, site=zulip.url, path=link.partition("](")[2][:-1]))
    zulip.wait_for("Got")
    ((file,), (message,)) = stored_files(), office.received
    assert (message.text, message.attachments) == (words, (str(file),))
    assert (file.name, file.read_bytes()) == ("Miete ä.pdf", b"%PDF-\xff")
    assert not file.stat().st_mode & 0o077


def test_two_attachments_of_one_name_are_both_kept_through_an_outage(zulip, office, start):
    start()
    zulip.inject(Fault.ERROR_PAGE, "GET user_uploads")
    zulip.say(INTAKE, f"{zulip.attach('image.png', b'1')} {zulip.attach('image.png', b'2')}")
    zulip.wait_for("Got")
    assert sorted(file.read_bytes() for file in stored_files()) == [b"1", b"2"]


def test_only_an_owner_s_own_upload_on_this_site_is_fetched(zulip, office, start, settle):
    start()
    link = zulip.attach("a.pdf", b"1")
    zulip.say(INTAKE, f"/research {link}", sender=STRANGER)
    zulip.say(INTAKE, f"```quote\n{link}\n```\n/status")
    zulip.say(INTAKE, elsewhere := link.replace("](", "](https://chat.example.org"))
    settle()
    assert not any("user_uploads" in path for _, path, *_ in zulip.exchanges)
    assert texts(office)[-1] == elsewhere


@pytest.mark.parametrize(
    ("link", "why"),
    [
        (None, "larger than 1 MB"),
        ("[a.pdf](/user_uploads/2/gone/a.pdf)", "Invalid upload"),
        ("[a.pdf](/user_uploads/2/%2E%2E/a.pdf)", "not the address of an upload"),
    ],
)
def test_a_question_is_not_run_without_its_file(zulip, office, start, monkeypatch, link, why):
    monkeypatch.setattr("moot.channels.zulip.files.MAX_FILE_BYTES", 1_000_000)
    start()
    link = link or zulip.attach("a.pdf", bytes(1_000_001))
    zulip.say(INTAKE, f"/research Why? {zulip.attach('good.pdf', b'1')} {link}")
    assert "`a.pdf` could not be fetched" in zulip.wait_for(why).content
    assert (office.received, stored_files()) == ([], [])


def test_quotations_and_long_turns_are_folded_and_the_legend_comes_once(
    zulip, office, start, open_thread
):
    bridge = start()
    open_thread()
    long = "Long words. " * 60
    office.post(a_post("Short."), thread="t1", is_turn=True)
    short = zulip.wait_for("Short.")
    bridge.stop()
    start()
    office.post(a_post(f"Turn. {long}"), thread="t1", is_turn=True)
    office.post(a_post(f"Answer. {long}", "another · a third"), thread="t1")
    turn, answer = zulip.wait_for("Turn."), zulip.wait_for("Answer.")
    assert "Short." in unfolded(short) and "Source" not in unfolded(short)
    assert "Turn." not in unfolded(turn) and "Answer." in unfolded(answer)
    legends = [line for post in zulip.posts() for line in post.split("\n") if LEGEND in line]
    assert legends == [f"{LEGEND}one mark · another", f"{LEGEND}a third"]
    assert [pre.text_content() for pre in as_zulip(turn.content).iter("pre")] == ["ls\n"]
    assert turn.links == ["https://example.org/a"]


@pytest.mark.parametrize("paragraphs", [1, 13, 40])
def test_the_closing_message_is_one_and_starts_with_the_answer_however_long_that_is(
    zulip, office, start, open_thread, paragraphs
):
    zulip.realm.message_length = 900
    start()
    open_thread()
    answer = "\n\n".join(f"Paragraph {n} of the answer, which goes on." for n in range(paragraphs))
    office.post("Bear in mind.", thread="t1", mention=True, conclusion=a_post(answer))
    closing = zulip.wait_for("Bear in mind.")
    assert closing.content.startswith(f"**moot** @**|{OWNER}**\n\nParagraph 0")
    assert ("spoiler" in closing.content) == (paragraphs == 1)
    assert (answer in closing.content) != ("goes on in the post above" in closing.content)
    assert "report could not be attached" in closing.content


@pytest.mark.parametrize("while_down", [False, True])
@pytest.mark.parametrize(("emoji", "command"), [("👍", "/allow A2"), ("👎", "/refuse A2")])
def test_an_owner_s_first_tap_is_the_command(
    zulip, office, start, open_thread, settle, emoji, command, while_down
):
    bridge = start()
    open_thread()
    office.post("Withheld.", thread="t1", choices=("/allow A2", "/refuse A2"))
    offer = zulip.wait_for("Tap 👍 for `/allow A2` or 👎 for `/refuse A2`.")
    zulip.wait_until(lambda: [each["user_id"] for each in offer.reactions] == [BOT, BOT])
    if while_down:
        bridge.stop()
    zulip.tap(offer, "👎", sender=STRANGER)
    zulip.tap(offer, "🎉")
    zulip.tap(offer, emoji)
    if while_down:
        start()
    assert zulip.wait_for(f"Got {command}").stream is offer.stream
    zulip.tap(offer, "👍", sender=SECOND_OWNER)
    settle()
    assert [(m.text, m.thread) for m in office.received[1:]] == [(command, "t1")]


def test_a_tap_counts_even_before_the_bot_knows_that_its_post_landed(
    zulip, office, start, open_thread
):
    start()
    open_thread()
    zulip.inject(Fault.LOST_REPLY, containing="Holding")
    office.post("Holding.", thread="t1", choices=("/conclude",))
    zulip.tap(zulip.wait_for("Holding."), "🏁")
    zulip.wait_for("Got /conclude")


@pytest.mark.parametrize("use_streams", [True, False])
def test_posts_follow_a_topic_that_was_resolved_during_an_outage(
    zulip, office, start, open_thread, use_streams
):
    zulip.close_intake()
    bridge = start(stream_per_thread=use_streams)
    first = open_thread()
    bridge.stop()
    zulip.rename_topic(first.stream, first.topic, f"✔ {first.topic}")
    start(stream_per_thread=use_streams)
    office.post("Concluded.", thread="t1")
    assert zulip.wait_for("Concluded.").topic == first.topic


def test_an_answer_goes_where_it_was_asked_for_and_the_rest_where_the_owner_last_wrote(
    zulip, office, start, open_thread
):
    start()
    stream = open_thread().stream
    asked = zulip.say(stream, "@Skeptic why?", topic="doubts")
    zulip.say(stream, "/conclude", topic="the end")
    zulip.wait_for("Got /conclude")
    zulip.rename_topic(stream, "doubts", "old doubts")
    office.post("Because.", thread="t1", asked_in=f"zulip:{asked.id}")
    office.post("Concluded.", thread="t1")
    assert [zulip.wait_for(t).topic for t in ("Because.", "Concluded.")] == [
        "old doubts",
        "the end",
    ]


@pytest.mark.parametrize(("owners_name", "name"), [(None, "Two tides · t1"), ("Mine", "Mine")])
def test_the_planner_s_title_names_the_stream_unless_an_owner_has(
    zulip, office, start, open_thread, owners_name, name
):
    start()
    stream = open_thread("Why two a day?").stream
    assert {OWNER, SECOND_OWNER} <= set(stream.administrators)
    stream.name = owners_name or stream.name
    office.post("The plan.", thread="t1", title="Two tides")
    assert zulip.wait_for("The plan.").stream.name == name


@pytest.mark.parametrize("how", ["removed", "removed while down", "archived"])
def test_the_owner_is_told_once_that_the_bot_is_out_and_loses_no_post(
    zulip, office, start, open_thread, how
):
    bridge = start()
    stream = open_thread().stream
    if how == "removed":
        zulip.remove_bot(stream)
        zulip.wait_for("Removed from a stream")
    else:
        bridge.stop()
        stream.archived = how == "archived"
        stream.subscribers -= set() if stream.archived else {BOT}
        start()
    office.post("Concluded.", thread="t1")
    assert zulip.wait_for("Concluded.").readers == {BOT, OWNER}
    assert sum("Removed from a stream" in post for post in zulip.posts()) == 1
