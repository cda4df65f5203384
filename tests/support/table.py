"""The pure core on a table top: events go in by hand, and nothing else runs."""

from datetime import UTC, datetime

from moot.deliberation import effects, events
from moot.deliberation.bench import Bench, Seat
from moot.deliberation.jobs import job_for, wanted_jobs
from moot.deliberation.step import new_thread, step
from moot.deliberation.thread import Brief, Inspection
from moot.evidence.records import Excerpt, Search, Source
from moot.models.request import Completion, Usage
from moot.models.spec import ModelSpec
from moot.prompts.briefing import assign
from moot.prompts.drafts import read_draft
from tests.support.scripted import sensible, speaker, whole

RESEARCHERS = ["Analyst", "Pragmatist", "Explorer", "Investigator"]
RESEARCH = ("plan", "read")
FACT = "The harbour is 14 metres deep."
URL = "http://harbour.example/depth"


def bench(solo=False, **tuning):
    roles = {**dict.fromkeys(RESEARCHERS, "researcher"), "Skeptic": "critic", "Editor": "editor"}
    seats = [
        Seat(
            name=name,
            role=role,
            description="",
            prompt="Do your part.",
            model=ModelSpec(source=f"/models/{name}.gguf"),
            tools=("web", "ask_owner") if role == "researcher" else (),
        )
        for name, role in roles.items()
    ]
    return Bench(**{"name": "test", **tuning}, seats=tuple(seats[-1:] if solo else seats))


def source(id="page", kind="web", locator=URL, **more):
    when = datetime(2027, 1, 1, tzinfo=UTC)
    return Source(id=id, kind=kind, locator=locator, title=id, retrieved_at=when, sha256=id, **more)


def findings(*pairs):
    """From (source, text) pairs."""
    return events.Findings(
        sources=tuple(source for source, _ in pairs),
        excerpts=tuple(Excerpt(source=s.id, start=0, text=t) for s, t in pairs),
    )


def many_passages(count, length):
    return findings(*((source(f"p{n}"), f"Fact {n} ".ljust(length, "x")) for n in range(count)))


def library(**pages):
    """A `search` that finds each page whose name is in the query, and nothing else."""

    def search(query):
        names = [name for name in pages if name.lower() in query.lower()]
        found = findings(*((source(n, locator=f"http://{n}.example"), pages[n]) for n in names))
        asked = Search(service="web", query=query, outcome="found" if names else "nothing")
        return found.but(likely=found.excerpts, searches=(asked,))

    return search


GROUNDS = findings(
    (source(), f"{FACT} It was dredged in 1987."),
    (source("machine", "machine", "machine"), "This computer has 2 cores."),
)


def scripted(**replies):
    """A script with other replies for some speakers: each a text, or a function of the prompt."""

    def script(prompt):
        reply = replies.get(speaker(prompt), sensible)
        return reply(prompt) if callable(reply) else reply

    return script


class Table:
    """It begins with the research done, or with `grounds=None` before anything is.

    `search` gives the findings for a query. Without it, the plan's searches find the grounds again
    and the seats' find nothing.
    """

    def __init__(
        self,
        grounds=GROUNDS,
        tuning=None,
        question="How deep is the harbour?",
        script=sensible,
        search=None,
        **brief,
    ):
        self.now, self.effects, self.grounds = 1000.0, [], grounds
        self.script, self.search, self.queries = script, search, []
        brief = Brief(title="Harbour", question=question, **brief)
        self.thread = new_thread("abc123", brief, bench(**(tuning or {})), self.now)
        self.send(events.Opened)
        if grounds is not None:
            self.prepare()

    def prepare(self):
        """Do the research and the lookups that turns wait for."""
        while self.thread.is_researching or any(t.status == "looking" for t in self.thread.turns):
            speaking = {turn.id for turn in self.thread.turns if turn.purpose not in RESEARCH}
            jobs = wanted_jobs(self.thread)
            self.do(next(j for j in jobs if j.kind == "lookup" or j.subject not in speaking))
        return self

    def send(self, kind, **fields):
        """Returns the effects of this event alone."""
        self.now += 1
        self.thread, caused = step(self.thread, kind(**{"at": self.now, **fields}))
        self.effects += caused
        return caused

    def tell(self, kind, **fields):
        (reply,) = [e for e in self.send(kind, **fields) if isinstance(e, effects.Reply)]
        return reply.text

    def job(self, kind):
        return next(job for job in wanted_jobs(self.thread) if job.kind == kind)

    def turn(self, seat, purpose=None):
        return next(t for t in self.thread.turns if t.seat == seat and purpose in (None, t.purpose))

    def key(self, seat):
        return job_for(self.thread, self.turn(seat)).key

    def prompt(self, seat, purpose=None, lessons=()):
        return whole(assign(self.thread, self.turn(seat, purpose), lessons).prompt)

    def draft(self, turn, text=None, stop_reason="stop"):
        assignment = assign(self.thread, turn)
        text = self.script(whole(assignment.prompt)) if text is None else text
        usage = Usage(
            model="m", completion_tokens=5, seconds=1, stop_reason=stop_reason, attempts=1
        )
        return read_draft(assignment, Completion(text=text, usage=usage))

    def write(self, seat, text=None, stop_reason="stop", purpose=None):
        """One attempt at a seat's turn, and the check of the post if it was accepted."""
        if self.turn(seat, purpose).purpose not in RESEARCH:
            self.prepare()
        turn = self.turn(seat, purpose)
        key = job_for(self.thread, turn).key
        self.send(events.TurnStarted, key=key)
        self.send(events.Drafted, key=key, draft=self.draft(turn, text, stop_reason))
        for job in wanted_jobs(self.thread):
            if job.kind == "review":
                self.do(job)

    def do(self, job):
        """Finish any job, successfully."""
        key, thread = job.key, self.thread
        if job.kind == "ground":
            self.send(events.Grounded, key=key, findings=self.grounds or GROUNDS)
        elif job.kind == "search":
            found = self._find(thread.sub_question(job.subject).text, self.grounds or GROUNDS)
            self.send(events.Searched, key=key, findings=found)
        elif job.kind == "source":
            self.send(events.SourceRead, key=key, findings=events.Findings())
        elif job.kind == "turn":
            turn = next(turn for turn in thread.turns if turn.id == job.subject)
            self.send(events.Drafted, key=key, draft=self.draft(turn))
        elif job.kind == "review":
            self.send(
                events.Reviewed, key=key, sentences=thread.written(job.subject).sentences, links=()
            )
        elif job.kind == "lookup":
            owed = next(turn for turn in thread.turns if turn.id == job.subject).owed_lookups
            found = tuple(self._find(lookup.target, events.Findings()) for lookup in owed)
            self.send(events.LookedUp, key=key, findings=found)
        elif job.kind == "compare":
            self.send(events.Compared, key=key, conflicts=())
        elif job.kind == "inspect":
            self.send(events.Inspected, key=key, inspection=Inspection())
        else:
            self.now = max(self.now, job.due)
            self.send(events.TimerFired, key=key)

    def _find(self, query, otherwise):
        self.queries.append(query)
        if self.search:
            return self.search(query)
        found = tuple(excerpt for excerpt in otherwise.excerpts if excerpt.source != "machine")
        return otherwise.but(excerpts=found, likely=found)

    def run(self, until=lambda thread: False):
        while not until(self.thread):
            jobs = [job for job in wanted_jobs(self.thread) if job.kind != "timer"]
            if not jobs:
                break
            self.do(jobs[0])
        return self

    def run_to(self, seat, round=None):
        def has_turn(thread):
            turns = (turn for turn in thread.turns if turn.purpose not in RESEARCH)
            return any(turn.seat == seat and round in (None, turn.round) for turn in turns)

        return self.run(has_turn).prepare()

    def run_to_job(self, kind):
        return self.run(lambda thread: any(job.kind == kind for job in wanted_jobs(thread)))

    def run_to_turn(self, purpose):
        return self.run(lambda thread: any(turn.purpose == purpose for turn in thread.turns))

    def said(self):
        return [effect for effect in self.effects if isinstance(effect, effects.Say)]

    def shown(self):
        shows = [e for e in self.effects if isinstance(e, effects.Show) and e.what == "post"]
        return [self.thread.post(show.post) for show in shows]
