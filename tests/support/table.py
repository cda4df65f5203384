"""The pure core and the tasks on a table top: jobs are done by hand, and nothing else runs."""

from datetime import UTC, datetime

from moot.deliberation import effects, events
from moot.deliberation.bench import Bench, Seat
from moot.deliberation.brief import Brief
from moot.deliberation.closing import Inspection
from moot.deliberation.jobs import job_for, wanted_jobs
from moot.deliberation.step import new_thread, step
from moot.evidence.records import Excerpt, Search, Source
from moot.models.spec import ModelSpec
from moot.tasks.desk import Desk
from moot.tasks.table import perform
from tests.support.scripted import ScriptedLoader, sensible, speaker

RESEARCHERS = ["Analyst", "Pragmatist", "Explorer", "Investigator"]
SPEAKING = ("round", "object", "answer", "conclude")
FACT = "The harbour is 14 metres deep."
URL = "http://harbour.example/depth"


def bench(solo=False, **tuning):
    """With no actions unless they are asked for, so that a turn is one request."""
    roles = {**dict.fromkeys(RESEARCHERS, "researcher"), "Skeptic": "critic", "Editor": "editor"}
    seats = [
        Seat(
            name=name,
            role=role,
            description="",
            prompt="Do your part.",
            model=ModelSpec(source=f"/models/{name}.gguf"),
            tools=("web", "ask_owner") if role == "researcher" else ("web",),
        )
        for name, role in roles.items()
    ]
    tuning = {"name": "test", "actions": 0, "judge": "encoder", **tuning}
    return Bench(**tuning, seats=tuple(seats[-1:] if solo else seats))


def source(id="page", kind="web", locator=URL, **more):
    when = datetime(2027, 1, 1, tzinfo=UTC)
    return Source(id=id, kind=kind, locator=locator, title=id, retrieved_at=when, sha256=id, **more)


def findings(*pairs):
    """From (source, text) pairs."""
    return events.Findings(
        sources=tuple(dict.fromkeys(source for source, _ in pairs)),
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
        return found.but(searches=(asked,))

    return search


GROUNDS = findings(
    (source(), f"{FACT} It was dredged in 1987."),
    (source("machine", "machine", "machine"), "This computer has 2 cores."),
)


class Table:
    """It begins with the first searches done, or with `grounds=None` before anything is.

    `search` gives the findings for a query. Without it, moot's own searches find the grounds and
    the seats' find nothing. The encoder passes everything unchecked.
    """

    def __init__(
        self,
        grounds=GROUNDS,
        tuning=None,
        question="How deep is the harbour?",
        script=sensible,
        search=None,
        reaches_web=False,
        **brief,
    ):
        self.now, self.effects, self.grounds, self.reaches_web = 1000.0, [], grounds, reaches_web
        self.script, self.search, self.queries, self.prompts = script, search, [], []
        self.lessons, self.context_characters = (), 1_000_000
        brief = Brief(title="Harbour", question=question, **brief)
        self.thread = new_thread("abc123", brief, bench(**(tuning or {})), self.now)
        self.send(events.Opened)
        if grounds is not None:
            self.prepare()

    def prepare(self):
        """Do the searches and actions that turns wait for."""
        while self.thread.is_researching or any(t.status == "acting" for t in self.thread.turns):
            speaking = {turn.id for turn in self.thread.turns if turn.task in SPEAKING}
            self.do(next(j for j in wanted_jobs(self.thread) if j.subject not in speaking))
        return self

    def send(self, kind, **fields):
        """Returns the effects of this event alone."""
        return self.take(kind(**{"at": self.now + 1, **fields}))

    def take(self, event):
        self.now += 1
        self.thread, caused = step(self.thread, event)
        self.effects += caused
        return caused

    def tell(self, kind, **fields):
        (reply,) = [e for e in self.send(kind, **fields) if isinstance(e, effects.Reply)]
        return reply.text

    def job(self, kind):
        return next(job for job in wanted_jobs(self.thread) if job.kind == kind)

    def turn(self, seat, task=None):
        return next(t for t in self.thread.turns if t.seat == seat and task in (None, t.task))

    def key(self, seat, task=None):
        return job_for(self.thread, self.turn(seat, task)).key

    def reply(self, turn, text=None, stop_reason="stop"):
        """The event of the turn's next request. It is not sent."""

        def script(prompt):
            self.prompts.append(prompt)
            return self.script(prompt) if text is None else text

        loader = ScriptedLoader(script, None, 0, self.context_characters, stop_reason=stop_reason)
        model = loader.load(self.thread.bench.seat(turn.seat).model, 1)
        event = perform(Desk(self.thread, turn, model, lambda *_: None, self.lessons))
        usage = event.usage.but(seconds=1)
        return event.but(at=self.now + 1, key=job_for(self.thread, turn).key, usage=usage)

    def prompt(self, seat, task=None):
        """What the seat's next request would say."""
        self.reply(self.turn(seat, task))
        return self.prompts.pop()

    def prompts_of(self, name):
        return [prompt for prompt in self.prompts if speaker(prompt) == name]

    def write(self, seat, text=None, stop_reason="stop", task=None):
        """One request of a seat's turn, and the checks of the post if that made one."""
        if self.turn(seat, task).task in SPEAKING:
            self.prepare()
        turn = self.turn(seat, task)
        self.send(events.TurnStarted, key=job_for(self.thread, turn).key)
        self.take(self.reply(self.thread.turn(turn.id), text, stop_reason))
        while job := next(filter(self._is_a_check, wanted_jobs(self.thread)), None):
            self.do(job)

    def _is_a_check(self, job):
        turn = self.thread.turn(job.subject)
        return job.kind in ("appoint", "review") or (turn and turn.task == "judge")

    def do(self, job):
        """Finish any job, successfully."""
        key, thread = job.key, self.thread
        if job.kind == "survey":
            found = self.grounds or GROUNDS
            self.send(events.Surveyed, key=key, findings=found, reaches_web=self.reaches_web)
        elif job.kind == "source":
            self.send(events.SourceRead, key=key, findings=events.Findings())
        elif job.kind == "act":
            self.send(events.Acted, key=key, **self._act(thread.action(job.subject)))
        elif job.kind == "turn":
            self.take(self.reply(thread.turn(job.subject)))
        elif job.kind == "appoint":
            self.send(events.Appointed, key=key, who=thread.bench.judge)
        elif job.kind == "review":
            post = thread.post(job.subject)
            self.send(events.Reviewed, key=key, sentences=post.sentences, blocks=post.blocks)
        elif job.kind == "inspect":
            self.send(events.Inspected, key=key, inspection=Inspection())
        else:
            self.now = max(self.now, job.due)
            self.send(events.TimerFired, key=key)

    def _act(self, action):
        query = action.input.get("query", "")
        if action.input.get("where") == "web" and not action.may_go_out:
            return {"outcome": "Withheld.", "is_withheld": True}
        self.queries.append(query)
        grounds = events.Findings() if action.seat else self.grounds or GROUNDS
        found = grounds.but(excerpts=tuple(e for e in grounds.excerpts if e.source != "machine"))
        return {"outcome": "Done.", "findings": self.search(query) if self.search else found}

    def run(self, until=lambda thread: False):
        while not until(self.thread):
            jobs = [job for job in wanted_jobs(self.thread) if job.kind != "timer"]
            if not jobs:
                break
            self.do(jobs[0])
        return self

    def run_to(self, seat, round=None):
        def has_turn(thread):
            turns = (turn for turn in thread.turns if turn.task in SPEAKING)
            return any(turn.seat == seat and round in (None, turn.round) for turn in turns)

        return self.run(has_turn).prepare()

    def run_to_job(self, kind):
        return self.run(lambda thread: any(job.kind == kind for job in wanted_jobs(thread)))

    def run_to_turn(self, task):
        return self.run(lambda thread: any(turn.task == task for turn in thread.turns))

    def said(self):
        return [effect for effect in self.effects if isinstance(effect, effects.Say)]

    def shown(self):
        shows = [e for e in self.effects if isinstance(e, effects.Show) and e.what == "post"]
        return [self.thread.post(show.ids[0]) for show in shows]
