"""Random orders of events, from workers and from the owner, against the core's invariants."""

from typing import get_args

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from moot.deliberation import effects, events
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.review import revision
from moot.deliberation.states import CLOSED, WORKING
from moot.deliberation.thread import Filing, Format, Inspection, Thread
from moot.errors import MootError
from moot.evidence.records import LinkCheck
from moot.prompts.task import ABSTAIN
from moot.render import announce
from tests.support.table import RESEARCHERS, URL, Table, findings, scripted, source

SEATS = st.sampled_from([*RESEARCHERS, "Skeptic", "Editor"])
ODD_DRAFTS = st.sampled_from(
    ["", "No source.", ABSTAIN, "ASK: Which?", "SEARCH: x", "Yes. [S9]", "R1: no", "[K1] No. [K2]"]
)
PLANS = st.sampled_from(
    [
        "I would rather not.",
        "1. How deep is the harbour?",
        "1. Which harbour?\n2. How deep is #1?",
        "Options: north quay; south quay",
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
    st.just((events.ResumeRequested, {})),
    st.booleans().map(lambda on: (events.ContextSwitched, {"on": on})),
    st.booleans().map(lambda rebuild: (events.ClaimsRequested, {"rebuild": rebuild})),
    st.tuples(st.integers(0, 3), st.booleans()).map(lambda v: (events.Decided, {"verdicts": (v,)})),
    SEATS.map(lambda seat: (events.SeatsAsked, {"seats": (seat,), "question": "Why?"})),
    SEATS.map(lambda seat: (events.CancelRequested, {"seat": seat})),
)
has_jobs = precondition(lambda self: wanted_jobs(self.table.thread))


class Announcing(Table):
    def send(self, kind, **fields):
        """What is to be shown is rendered in the same transaction, where an error undoes all."""
        caused = super().send(kind, **fields)
        for show in (effect for effect in caused if isinstance(effect, effects.Show)):
            if show.what == "claims":
                assert announce.claims(self.thread)
            else:
                assert announce.show(self.thread, show).heading
        return caused


class Panel(RuleBasedStateMachine):
    @initialize(
        tuning=st.fixed_dictionaries(
            {"guided": st.booleans(), "solo": st.booleans(), "steps": st.sampled_from([12, 1])}
        ),
        brief=st.fixed_dictionaries(
            {
                "rounds": st.integers(1, 2),
                "hold": st.booleans(),
                "format": st.sampled_from(get_args(Format)),
            }
        ),
        plan=PLANS,
    )
    def open(self, tuning, brief, plan):
        self.table = Announcing(None, tuning, script=scripted(planner=plan), **brief)
        self.kept, self.closed_as = {}, None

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
    @rule(number=st.integers(0, 9), text=ODD_DRAFTS, how=st.integers(0, 3))
    def work_goes_wrong(self, number, text, how):
        table, job = self.table, self.pick(number)
        if job.kind == "inspect":
            dead = Inspection(links=(LinkCheck(url=URL, verdict="missing"),))
            table.send(events.Inspected, key=job.key, inspection=dead)
        elif job.kind == "search" and how:
            table.send(events.Searched, key=job.key, findings=events.Findings())
        elif job.kind == "source" and how:
            added = findings((source("tides", "file", "/tides.md"), "Tides reach 3 metres."))
            by_step = tuple((step.id, added.excerpts) for step in table.thread.steps)
            table.send(events.SourceRead, key=job.key, findings=added, by_step=by_step)
        elif job.kind == "turn" and how > 1:
            turn = next(turn for turn in table.thread.turns if turn.id == job.subject)
            table.send(events.TurnStarted, key=job.key)
            table.send(events.Drafted, key=job.key, draft=table.draft(turn, text))
        elif job.kind == "turn" and how:
            table.send(events.TurnCrashed, key=job.key, reason="it died")
        elif job.kind != "timer":
            table.send(events.JobFailed, key=job.key, reason="It broke.")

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
        shown = [e.post for e in self.table.effects if isinstance(e, effects.Show) and e.post]
        assert len(shown) == len(set(shown))

    @invariant()
    def researchers_see_only_earlier_rounds_and_cite_or_abstain(self):
        thread = self.table.thread
        for post in thread.research:
            assert all(thread.post(seen).round < post.round for seen in post.saw)
            assert post.citations or post.abstains

    @invariant()
    def a_draft_rests_on_research_and_its_state_agrees_with_the_gate(self):
        thread = self.table.thread
        if thread.state in ("ready", "blocked", "filed"):
            assert (thread.research or thread.bench.is_solo) and thread.conclusion.checked
            assert thread.gate.passed == (thread.state != "blocked")

    @invariant()
    def research_under_way_has_a_job_and_a_closed_thread_has_none(self):
        thread = self.table.thread
        subjects = {job.subject for job in wanted_jobs(thread)}
        subjects |= {turn.subject for turn in thread.turns if turn.id in subjects}
        begun = {step.id for step in thread.plan if step.status in ("searching", "reading")}
        if thread.state != "failed":
            assert begun <= subjects
            assert bool(begun) == any(step.is_open for step in thread.plan)
            assert sum(step.status == "searching" for step in thread.plan) <= 1

    @invariant()
    def every_id_names_one_thing_and_every_reference_leads_to_it(self):
        thread = self.table.thread
        claims = [claim for post in thread.posts for claim in post.claims]
        ids = {claim.id for claim in claims}
        assert len(ids) == len(claims) and "" not in ids
        assert {origin for claim in claims for origin in claim.origins} | {*thread.claims} <= ids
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
    max_examples=100, stateful_step_count=40, deadline=None, suppress_health_check=list(HealthCheck)
)
