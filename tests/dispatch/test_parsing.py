import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.dispatch import commands as c
from moot.dispatch.parsing import parse

SEATS = ("Analyst", "Skeptic", "Source", "Source scout", "token-economy analyst")
QUOTE = (
    "@_**Panel Bot|10** [schrieb](https://chat.example.org/#narrow/near/5):\n"
    "````quote\n/cancel\n```\ncode\n```\n````\n"
)


def research(title="Tides", question="Why two a day?", **options):
    return c.Research(title=title, question=question, **options)


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("/research Tides :: Why two a day?", {}),
        ("/RESEARCH Tides::Why two a day?", {}),
        ("\u200e/Research\u00a0Tides\u202f:: Why two\u00a0a day?\r\n", {}),
        ("/research Tides ：： Why two a day?", {}),
        ("`/research Tides :: Why two a day?`", {}),
        (f"{QUOTE}/research Tides :: Why two a day?", {}),
        ("@**Panel Bot** /research Tides :: Why two a day?", {}),
        ("/research --rounds 3 Tides :: Why two a day?", {"rounds": 3}),
        ("/research Tides :: Why two —Rounds=1 a day?", {"rounds": 1}),
        ("/research Tides :: Why two a day –rounds\u00a02?", {"rounds": 2}),
        ("/research Tides --context:: Why two a day?", {"context": True}),
        ("/research Tides ::—NOCONTEXT Why two a day?", {"context": False}),
        ("/research Tides :: Why two a day?—no‑web", {"web": False}),
        ("/research Tides :: Why two a day? —no-hold", {"hold": False}),
        ("/research Tides ::Why two a day?", {}),
        ("/research Why two a day?", {"title": ""}),
        ("/research:: Why two a day?", {"title": ""}),
        ("/research --rounds 1 Why two a day?", {"title": "", "rounds": 1}),
        ("/research Tides :: Why two a day? --bench “Fast”", {"bench": "fast"}),
        (
            "/research Tides :: Why two a day?\n-–validate --format = MEMO --validate",
            {"validate_requirements": True, "format": "memo"},
        ),
    ],
)
def test_research_is_understood_however_a_phone_spells_it(typed, options):
    assert parse(typed, ()) == research(**options)


@pytest.mark.parametrize(
    "question",
    [
        "Is std::vector faster than a::b?",
        "Tides — context matters – or does it - really?",
        "Is it the format—context aside—that counts?",
        "Is it —context aside— true, for —around 5%?",
        "What do `--rounds 2`, \"--context\", “--no-web” and '--validate' do?",
        "What does git push --force or ls -l do?",
        "Is https://example.org/a?--context right?",
        "Two lines,\n  the second indented?",
    ],
)
def test_prose_and_quoted_flags_stay_in_the_question(question):
    assert parse(f"/research Tides :: {question}", ()) == research(question=question)


@pytest.mark.parametrize(
    "question",
    ["std::vector or deque?", "Is File::Spec safe?", "What is ::1?", "What is `x :: Int`, or `?"],
)
def test_the_double_colon_of_code_parts_no_title_from_a_question(question):
    assert parse(f"/research {question}", ()) == research("", question)


def test_apostrophes_and_inches_do_not_hide_a_flag():
    command = parse("/research T :: Isn't 27\" --rounds 1 the users' pick, not 32\"?", ())
    assert command == research("T", "Isn't 27\" the users' pick, not 32\"?", rounds=1)


@pytest.mark.parametrize("title", ["🌊 Tides 👩‍🔬", "x" * 200, "潮汐"])
def test_a_title_is_kept_whole(title):
    assert parse(f"/research {title} :: Why two a day?", ()) == research(title)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Look at Europe too.", c.Remark(text="Look at Europe too.")),
        ("/etc/fstab is the file", c.Remark(text="/etc/fstab is the file")),
        ("@Skeptic’s point holds", c.Remark(text="@Skeptic’s point holds")),
        (f"{QUOTE}I doubt that.", c.Remark(text="I doubt that.")),
        ("> /cancel\n\nNo.", c.Remark(text="No.")),
        ("/ALL Be brief", c.Remark(text="Be brief")),
        ("@**all** Be brief", c.Remark(text="Be brief")),
        ("@skeptic: why?", c.AskSeats(seats=("Skeptic",), question="why?")),
        ("@moot @Skeptic — why?", c.AskSeats(seats=("Skeptic",), question="why?")),
        ("@Skeptic -5 is low?", c.AskSeats(seats=("Skeptic",), question="-5 is low?")),
        (
            "@**Skeptic|7**, @ANALYST and @Skeptic why @Source?",
            c.AskSeats(seats=("Skeptic", "Analyst"), question="why @Source?"),
        ),
        (
            "@source-scout @Token economy analyst why?",
            c.AskSeats(seats=SEATS[3:], question="why?"),
        ),
        ("/OneMoreRound costs\nand risks", c.OneMoreRound(brief="costs\nand risks")),
        ("/context", c.MachineBlock()),
        ("/context ON.", c.MachineBlock(on=True)),
        ("/context off", c.MachineBlock(on=False)),
        ("/conclude. ", c.Conclude()),
        ("/claims", c.Claims()),
        ("/claims —Rebuild", c.Claims(rebuild=True)),
        ("/decide c12 = YES", c.Decide(verdicts=((12, True),))),
        (
            "/decide C1=y, C3=no —reason “it’s “old” news”",
            c.Decide(verdicts=((1, True), (3, False)), reason="it’s “old” news"),
        ),
        (
            '/decide --reason="C1=y erred" C1=n',
            c.Decide(verdicts=((1, False),), reason="C1=y erred"),
        ),
        ("/decide C2=n --reason too old", c.Decide(verdicts=((2, False),), reason="too old")),
        ("/status", c.ShowStatus()),
        ("/cancel", c.Cancel()),
        ("/cancel @**skeptic**", c.Cancel(seat="Skeptic")),
        ("/cancel source scout", c.Cancel(seat="Source scout")),
        ("/retry", c.Retry()),
        ("/allow", c.RuleOnQuery(allowed=True)),
        ("/Refuse a2 and 13.", c.RuleOnQuery(allowed=False, ids=("A2", "A13"))),
        ("/help research", c.Help()),
        ("/approve abc123", c.Approve()),
    ],
)
def test_each_command_is_understood(typed, expected):
    assert parse(typed, SEATS) == expected


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("", "`/help`"),
        (QUOTE, "no words of its own"),
        ("/reserch T :: Q", "Did you mean `/research`?"),
        ("/one more round costs", "Did you mean `/onemoreround`?"),
        ("/xyzzy", "`/help`"),
        ("/reject", "`moot reject ID`"),
        ("/research", "`/research <question>`"),
        ("/research --no-hold", "question is missing"),
        ("/research Q --nohold", "`--no-hold`"),
        ("/research Q --no hold", "`--no-hold`"),
        ("/allow all", "`/allow A2`"),
        ("/research T :: --validate", "question after"),
        ("/research T :: Q --round 2", "`--round`. Did you mean `--rounds 2`?"),
        ("/research T :: Q -rounds 2", "`-rounds`. Did you mean `--rounds 2`?"),
        ("/research T :: Q —noweb", "`--no-web`"),
        ("/research T :: Q --no web", "`--no-web`"),
        ("/research T :: Q --no-context", "`--nocontext`"),
        ("/research T :: Q --fromat memo", "`--format memo`"),
        ("/research T :: Q --memo", "`--format memo`"),
        ("/research T :: Q --validation", "`--validate`"),
        ("/research T :: Q --rounds2", "`--rounds 2`"),
        ("/research T :: Q --rounds 4", "not `4`"),
        ("/research T :: Q --rounds 2.5", "not `2.5`"),
        ("/research T :: Q --rounds", "needs a value"),
        ("/research T :: Q --bench --validate", "`--bench` needs a value"),
        ("/research T :: Q --format pdf", "not `pdf`"),
        ("/research T :: Q --context off", "takes no value"),
        ("/research T :: Q --validate=no", "takes no value"),
        ("/research T --context :: Q --nocontext", "contradict"),
        ("/research T --rounds 1 :: Q --rounds 2", "twice"),
        ("/all", "`/all <text>`"),
        ("@Sceptic why?", "Did you mean `@Skeptic`?"),
        ("@Skeptic @**Nobody** why?", "no seat `Nobody`"),
        ("@Skeptic", "`@Skeptic <question>`"),
        ("/onemoreround", "needs a brief"),
        ("/onemoreround costs --no-web", "only with `/research`"),
        ("/context maybe", "`/context on`"),
        ("/conclude but mention costs", "`/conclude` alone"),
        ("/claims --rebiuld", "`--rebuild`"),
        ("/claims C1", "`/claims --rebuild`"),
        ("/decide", "at least one verdict"),
        ("/decide C1=maybe", "`C1=maybe` is not a verdict"),
        ("/decide C1=y C1=n", "both"),
        ("/decide C1=n --reason", "needs a value"),
        ("/decide C1=n --reson old", "--reason"),
        ("/decide C1=n --reason old C2=y", "in quotes"),
        ('/decide C1=n --reason "a" C2=n --reason "b"', "twice"),
        ("/cancel that thought", "`/cancel @Seat`"),
    ],
)
def test_a_mistake_is_told_what_to_type(typed, advice):
    assert advice in parse(typed, SEATS).reply


def test_a_seat_named_outside_a_thread_is_explained():
    assert "seats belong to a thread" in parse("@Skeptic why?", ()).reply


def test_the_help_names_only_commands_that_exist():
    for name in re.findall(r"`(/\w+)", c.HELP):
        command = parse(name, SEATS)
        assert not (isinstance(command, c.Invalid) and "no command" in command.reply)


FRAGMENTS = st.sampled_from(
    [
        *re.findall(r"`([^`]+)`", c.HELP),
        *"-—–=:\n \"'“”`@*|>²٣İſ\x00\ud800",
        *("::", "--", "@**", "C1=y", "--reason", "Skeptic", QUOTE, "9" * 5000),
    ]
)


@settings(max_examples=500, deadline=None)
@given(st.lists(FRAGMENTS | st.text(max_size=4)), st.lists(st.text(max_size=5), max_size=3))
def test_the_parser_never_raises(fragments, seats):
    for text in ("".join(fragments), " ".join(fragments)):
        command = parse(text, [*seats, "Skeptic"])
        assert type(command).model_validate_json(command.model_dump_json()) == command


FLAGS = {
    "rounds 3": ("rounds", 3),
    "context": ("context", True),
    "nocontext": ("context", False),
    "bench deep": ("bench", "deep"),
    "no-web": ("web", False),
    "validate": ("validate_requirements", True),
    "format memo": ("format", "memo"),
}


@settings(max_examples=300, deadline=None)
@given(st.data(), st.lists(st.sampled_from(list(FLAGS)), unique=True, min_size=1))
def test_a_flag_is_never_dropped_silently(data, flags):
    prose = st.sampled_from(["why", "it's", "—", "a-b", "naïve", "🌊", "“so”", "`x`", "2", "a?"])
    words = ["Tides", "::", "How", *data.draw(st.lists(prose, max_size=6))]
    untouched = " ".join(words[2:])
    for flag in flags:
        dash = data.draw(st.sampled_from(["--", "—", "–", "––", "-–"]))
        case = data.draw(st.sampled_from([str.lower, str.upper, str.title]))
        gap = data.draw(st.sampled_from([" ", "=", "\u00a0", " = "]))
        words.insert(data.draw(st.integers(0, len(words))), dash + case(flag).replace(" ", gap))
    command = parse(" ".join(["/research", *words]), SEATS)
    if {"context", "nocontext"} <= set(flags):
        assert "contradict" in command.reply
    else:
        assert command == research(question=untouched, **dict(FLAGS[flag] for flag in flags))


@given(st.sampled_from(list(FLAGS)), st.data())
def test_a_flag_with_one_letter_missing_or_doubled_is_refused_by_name(flag, data):
    name, _, value = flag.partition(" ")
    at = data.draw(st.integers(0, len(name) - 1))
    typo = name[:at] + name[at] * data.draw(st.sampled_from([0, 2])) + name[at + 1 :]
    assert f"`--{typo}`" in parse(f"/research T :: Q --{typo} {value}", ()).reply


PAGE = "https://example.org/a_(b)?c=1"


@pytest.mark.parametrize(
    ("typed", "command"),
    [
        ("/Plan.", c.ShowPlan()),
        ("/plan Add: Is it tidal?", c.AddStep(question="Is it tidal?")),
        ("/plan\u00a0add\nIs it tidal?", c.AddStep(question="Is it tidal?")),
        ("/PLAN drop q2.", c.DropSteps(ids=("Q2",))),
        ("/plan remove Q2, #3 and 04 & Q2", c.DropSteps(ids=("Q2", "Q3", "Q4"))),
        (f"/Source {PAGE}", c.AddSource(source=PAGE)),
        (f"/source <{PAGE}>", c.AddSource(source=PAGE)),
        (f"/source [A page]({PAGE})", c.AddSource(source=PAGE)),
        ("/source “~/My notes/tides.md”", c.AddSource(source="~/My notes/tides.md")),
        ("/source /srv/tides.md", c.AddSource(source="/srv/tides.md")),
        ("/Followup and on Windows?", c.FollowUp(title="", question="and on Windows?")),
        (
            "/follow-up: and on Windows? —format Report –no-web",
            c.FollowUp(title="", question="and on Windows?", format="report", web=False),
        ),
    ],
)
def test_the_commands_of_research_are_understood_however_a_phone_spells_them(typed, command):
    assert parse(typed, SEATS) == command


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("/plan add", "/plan add <question>"),
        ("/plan drop", "/plan drop Q2"),
        ("/plan drop the second", "/plan drop Q2"),
        ("/plan Is it tidal?", "/plan add <question>"),
        ("/source", "one file or URL"),
        (f"/source {PAGE} {PAGE}", "one file or URL"),
        ("/followup —no-web", "needs a question"),
        ("/follow up and on Windows?", "`/followup`"),
        ("/followup Why? --format essay", "`report`"),
    ],
)
def test_a_wrong_command_of_research_is_told_what_to_type(typed, told):
    assert told in parse(typed, SEATS).reply


def test_dates_and_sites_are_flags_that_a_phone_can_type():
    line = "/research T :: Why? –since 2024-03 --UNTIL=30d --site .gov.uk --site https://a.org/x/"
    assert parse(f"{line} --avoid-site: b.org", ()) == c.Research(
        title="T",
        question="Why?",
        since="2024-03",
        until="30d",
        sites=("gov.uk", "https://a.org/x"),
        avoid_sites=("b.org",),
    )


@pytest.mark.parametrize(
    "question",
    ["It leaks —since the storm", "Is it on -site today?", "Is --suite fast?", "`--since 2d`?"],
)
def test_an_everyday_word_after_a_dash_stays_prose(question):
    assert parse(f"/research T :: {question}", ()) == c.Research(title="T", question=question)


def test_a_misspelt_site_flag_is_refused_by_name():
    assert "`--site gov.uk`" in parse("/research T :: Why? --sites a.org", ()).reply
