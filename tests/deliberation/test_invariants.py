"""Random orders of events, from workers and from the owner, against the core's invariants."""

import re
from typing import get_args

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from moot.deliberation import effects, events
from moot.deliberation.brief import Format
from moot.deliberation.closing import Filing, Inspection
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.review import revision
from moot.deliberation.states import CLOSED, WORKING
from moot.deliberation.thread import Thread
from moot.errors import MootError
from moot.evidence.records import LinkCheck
from moot.render import announce
from moot.tasks.drafting import ABSTAIN, UNCHANGED
from tests.support.scripted import grading, judging, plan, scripted
from tests.support.table import GROUNDS, RESEARCHERS, URL, Table, findings, source

SECRET = "My berth is number 77."
NOTE = findings((source("berth", "note", "/berth.md"), SECRET))
SEATS = st.sampled_from([*RESEARCHERS, "Skeptic", "Editor"])
ODD_DRAFTS = st.sampled_from(["", "No source.", ABSTAIN, UNCHANGED, "Yes. [S9]", "# Only this"])
WEB, NOTES = ({"action": "search", "query": "berth", "where": at} for at in ("web", "notes"))
ASK, WRITE = {"action": "ask", "question": "Which?"}, {"action": "write"}
BATCHES = st.lists(st.sampled_from([WEB, NOTES, ASK, WRITE]), min_size=1, max_size=3)
PLANS = st.sampled_from(
    [
        plan("How deep is the harbour?"),
        plan("Which berth?", "How deep is #1?"),
        plan("North quay?", {"question": "My berth?", "personal": True}, wide=True),
        plan("How deep is my berth?", concerns="owner"),
        "I would rather not.",
    ]
)
STEP_IDS = st.lists(st.sampled_from(["Q1", "Q2", "Q3"]), min_size=1, unique=True).map(tuple)
COMMANDS = st.one_of(
    st.just((events.Remarked, {"text": "Note this."})),
    st.just((events.RoundRequested, {"brief": "Again."})),
    st.just((events.StepAdded, {"question": "Is it tidal?"})),
    STEP_IDS.map(lambda ids: (events.StepsDropped, {"ids": ids})),
    st.sampled_from([URL, "/tides.md"]).map(lambda s: (events.SourceAdded, {"source": s})),
    st.just((events.ConcludeRequested, {})),
    st.just((events.RetryRequested, {})),
    st.just((events.LeaveGiven, {"allowed": False})),
    st.just((events.ResumeRequested, {})),
    st.booleans().map(lambda on: (events.ContextSwitched, {"on": on})),
    st.booleans().map(lambda rebuild: (events.ClaimsRequested, {"rebuild": rebuild})),
    st.tuples(st.integers(0, 3), st.booleans()).map(lambda v: (events.Decided, {"verdicts": (v,)})),
    SEATS.map(lambda seat: (events.SeatsAsked, {"seats": (seat,), "question": "Why?"})),
    SEATS.map(lambda seat: (events.CancelRequested, {"seat": seat})),
)
has_jobs = precondition(lambda self: wanted_jobs(self.table.thread))


def held_queries(thread):
    return [a.id for a in thread.evidence.actions if a.status in ("asking", "withheld")]


def search(query):
    return NOTE if "berth" in query else GROUNDS.but(excerpts=GROUNDS.excerpts[:1])


def revising(choice):
    def script(prompt):
        doubted = re.findall(r"^- ([KB]\d+)[:,]", prompt, re.M)
        answer = {"reason": "So.", "choice": choice, "text": "It is deep. [S1]"}
        return {"answers": [{"id": name, **answer} for name in doubted[-1:]]}

    return script


class Announcing(Table):
    def take(self, event):
        """What is to be shown is rendered in the same transaction, where an error undoes all."""
        caused = super().take(event)
        for show in (effect for effect in caused if isinstance(effect, effects.Show)):
            if show.what == "claims":
                assert announce.claims(self.thread)
            else:
                announce.show(self.thread, show)
        if isinstance(event, events.JobEvent) and not isinstance(event, events.TurnStarted):
            # Nothing would start it again.
            assert event.key not in [job.key for job in wanted_jobs(self.thread)]
        return caused

    def do(self, job):
        if job.kind == "appoint" and self.thread.bench.judge == "auto":
            is_new = self.thread.judge.who == "undecided"
            who, cases = ("on trial", 1) if is_new else ("model", 0)
            self.send(events.Appointed, key=job.key, who=who, cases=cases)
        else:
            super().do(job)


class Panel(RuleBasedStateMachine):
    @initialize(
        tuning=st.fixed_dictionaries(
            {
                "solo": st.booleans(),
                "steps": st.sampled_from([12, 1]),
                "actions": st.sampled_from([3, 0]),
                "judge": st.sampled_from(["encoder", "auto"]),
            }
        ),
        brief=st.fixed_dictionaries(
            {
                "rounds": st.integers(1, 2),
                "hold": st.sampled_from([True, False]),
                "format": st.sampled_from(get_args(Format)),
            }
        ),
        script=st.builds(
            scripted,
            planner=PLANS,
            judge=st.sampled_from(["stated", "contradicted"]).map(lambda v: judging(lambda _: v)),
            grader=st.sampled_from(["answered", "missing"]).map(grading),
            reviser=st.sampled_from(["rewrite", "withdraw", "keep"]).map(revising),
        ),
    )
    def open(self, tuning, brief, script):
        self.table = Announcing(
            None, tuning, script=script, search=search, reaches_web=True, **brief
        )
        self.kept, self.closed_as, self.allowed = {}, None, set()

    def pick(self, number):
        jobs = wanted_jobs(self.table.thread)
        return jobs[number % len(jobs)]

    @rule(numbers=st.lists(st.integers(0, 9), min_size=1, max_size=14))
    def work_succeeds(self, numbers):
        for number in numbers:
            if wanted_jobs(self.table.thread):
                self.table.do(self.pick(number))

    @rule(state=st.sampled_from(["discussing", "concluding", "gating", "ready"]))
    def work_goes_on_until(self, state):
        """Chance alone would seldom reach the later states."""
        self.table.run(lambda thread: thread.state == state)

    @has_jobs
    @rule(number=st.integers(0, 9), text=ODD_DRAFTS, how=st.sampled_from([3, 2, 1, 0]))
    def work_goes_wrong(self, number, text, how):
        table, job = self.table, self.pick(number)
        if job.kind == "inspect":
            dead = Inspection(links=(LinkCheck(url=URL, verdict="missing"),))
            table.send(events.Inspected, key=job.key, inspection=dead)
        elif job.kind == "act" and how:
            table.send(events.Acted, key=job.key, outcome="Nothing found.")
        elif job.kind == "source" and how:
            added = findings((source("tides", "file", "/tides.md"), "Tides reach 3 metres."))
            table.send(events.SourceRead, key=job.key, findings=added)
        elif job.kind == "turn" and how > 1:
            table.send(events.TurnStarted, key=job.key)
            table.take(table.reply(table.thread.turn(job.subject), text))
        elif job.kind == "turn" and how:
            table.send(events.TurnCrashed, key=job.key, reason="it died")
        elif job.kind != "timer":
            table.send(events.JobFailed, key=job.key, reason="It broke.")

    @rule(batches=st.just([[NOTES], [WEB, ASK]]) | st.lists(BATCHES, min_size=1, max_size=3))
    def a_seat_chooses_actions(self, batches):
        table = self.table
        for batch in batches if table.thread.state in WORKING else ():
            for job in (job for job in wanted_jobs(table.prepare().thread) if job.kind == "turn"):
                turn = table.thread.turn(job.subject)
                if isinstance(event := table.reply(turn, {"actions": batch}), events.ActionsChosen):
                    made = len(table.thread.evidence.actions)
                    table.take(event)
                    goes_out = any(a.may_go_out for a in table.thread.evidence.actions[made:])
                    assert not (goes_out and "number 77" in table.prompts[-1])
                    break

    @has_jobs
    @rule(number=st.integers(0, 9))
    def a_turn_begins(self, number):
        if (job := self.pick(number)).kind == "turn":
            self.table.send(events.TurnStarted, key=job.key)

    @precondition(lambda self: held_queries(self.table.thread))
    @rule(number=st.integers(0, 9), allowed=st.booleans())
    def owner_decides_on_a_query(self, number, allowed):
        held = held_queries(self.table.thread)
        name = held[number % len(held)]
        self.allowed |= {name} if allowed else set()
        self.table.tell(events.LeaveGiven, allowed=allowed, ids=(name,))

    @rule(command=COMMANDS)
    def owner_speaks_and_gets_one_reply(self, command):
        kind, fields = command
        if self.table.thread.bench.is_solo and kind is events.SeatsAsked:
            fields = fields | {"seats": ("Editor",)}
        caused = self.table.send(kind, **fields)
        replies = [
            e for e in caused if isinstance(e, effects.Reply) or e == effects.Show(what="claims")
        ]
        assert len(replies) == 1

    @rule()
    def announcements_arrive(self):
        for said in self.table.said():
            if said.receipt:
                self.table.send(events.Delivered, receipt=said.receipt)

    @rule(approve=st.booleans())
    def owner_reviews(self, approve):
        table, state = self.table, self.table.thread.state
        try:
            if approve:
                filing = Filing(path="/v/n.md", text="", revision=revision(table.thread))
                table.send(events.ApprovalBegan, filing=filing)
                table.send(events.Filed, commit=None)
                assert state == "ready"
            elif state == "blocked":
                table.send(events.Rejected, reason="")
        except MootError:
            assert state != "ready"

    @invariant()
    def the_effects_add_up_to_the_jobs_that_are_wanted(self):
        started = set()
        for effect in self.table.effects:
            if isinstance(effect, effects.Start):
                assert effect.job not in started
                started.add(effect.job)
            elif isinstance(effect, effects.Stop):
                started.remove(effect.job)
        assert started == set(wanted_jobs(self.table.thread))

    @invariant()
    def an_open_thread_is_working_or_visibly_waiting(self):
        thread = self.table.thread
        assert thread.state not in WORKING or thread.state == "held" or wanted_jobs(thread)

    @invariant()
    def no_finished_turn_is_lost_changed_or_doubled(self):
        posts = {post.id: post.raw for post in self.table.thread.posts if post.kind != "missing"}
        assert self.kept.items() <= posts.items()
        self.kept = posts
        slots = [
            (post.seat, post.round)
            for post in self.table.thread.posts
            if post.kind in ("turn", "missing") and post.role != "editor" and not post.asked
        ]
        assert len(slots) == len(set(slots))
        shows = (effect for effect in self.table.effects if isinstance(effect, effects.Show))
        shown = [show.ids for show in shows if show.what == "post"]
        assert len(shown) == len(set(shown))

    @invariant()
    def researchers_see_only_earlier_rounds_and_cite_or_abstain(self):
        thread = self.table.thread
        for post in thread.research:
            assert all(thread.post(seen).round < post.round for seen in post.saw)
            assert post.citations or all(claim.mark == "hypothesis" for claim in post.claims)

    @invariant()
    def no_answer_from_a_note_goes_out_without_leave(self):
        for action in self.table.thread.evidence.actions:
            assert not (action.may_go_out and "77" in action.arguments) or action.id in self.allowed

    @invariant()
    def a_draft_rests_on_research_and_its_state_agrees_with_the_gate(self):
        thread = self.table.thread
        if thread.state in ("ready", "blocked", "filed"):
            assert (thread.research or thread.bench.is_solo) and thread.conclusion.checked
            assert thread.gate.passed == (thread.state != "blocked")

    @invariant()
    def research_under_way_has_a_job_and_a_closed_thread_has_none(self):
        thread = self.table.thread
        kinds = {job.kind for job in wanted_jobs(thread)}
        actions = [a for a in thread.evidence.actions if a.status in ("due", "asking")]
        if thread.state in CLOSED:
            assert not (kinds or actions or thread.turns or any(s.is_open for s in thread.steps))
        elif thread.state != "failed":
            assert kinds or not (thread.is_researching or thread.turns or actions)
            assert kinds or all(post.checked for post in thread.posts)
        for turn in thread.turns:
            statuses = {action.status for action in actions if action.turn == turn.id}
            assert (turn.status == "acting") == ("due" in statuses)
            assert (turn.status == "waiting") == (statuses == {"asking"})
        assert all(thread.turn(a.turn) for a in actions if a.status == "asking")

    @invariant()
    def every_id_names_one_thing_and_every_reference_leads_to_it(self):
        thread = self.table.thread
        claims = [claim for post in thread.posts for claim in post.claims]
        ids = {claim.id for claim in claims}
        assert len(ids) == len(claims) and "" not in ids
        assert {origin for claim in claims for origin in claim.origins} | {
            *thread.review.claims
        } <= ids
        handles = {passage.handle for passage in thread.passages}
        assert {c.passage for claim in claims for c in claim.citations} <= handles

    @invariant()
    def a_closed_thread_stays_closed(self):
        assert self.closed_as in (None, self.table.thread.state)
        if self.table.thread.state in CLOSED:
            self.closed_as = self.table.thread.state

    def teardown(self):
        """From wherever it got to, a thread can be stored, read back and brought to an end."""
        if not hasattr(self, "table"):
            return
        table = self.table
        assert Thread.model_validate_json(table.thread.model_dump_json()) == table.thread
        for _ in range(40):
            if table.run().thread.state == "failed":
                table.tell(events.RetryRequested)
            self.announcements_arrive()
            for job in wanted_jobs(table.thread)[:1]:
                table.do(job)
            if table.thread.state not in (*WORKING, "failed") and not wanted_jobs(table.thread):
                assert all(post.shown for post in table.thread.posts if post.checked)
                return
        raise AssertionError(f"stuck in {table.thread.state}")


TestRandomOrders = Panel.TestCase
TestRandomOrders.settings = settings(
    max_examples=60, stateful_step_count=30, deadline=None, suppress_health_check=list(HealthCheck)
)
