"""A thread built by hand, with one of every mark and of every fault that a report must show."""

from moot.deliberation.bench import Bench, Seat
from moot.deliberation.brief import Brief
from moot.deliberation.closing import Grading, Inspection, SourceCheck, Verdict
from moot.deliberation.discussion import Comparison, Conflict, Discussion, Dispute, Post
from moot.deliberation.evidence import Evidence
from moot.deliberation.gate import judge_conclusion
from moot.deliberation.plan import Plan, Step
from moot.deliberation.thread import Thread
from moot.evidence.records import Block, Check, LinkCheck, Passage, Search, Sentence
from moot.models.request import Usage
from moot.models.spec import ModelSpec
from moot.store.snapshots import Snapshots, new_source

START = 1_800_000_000.0
SURVEY_URL, GAZETTE_URL = "https://survey.invalid/alder", "https://gazette.invalid/ferries"
DEPTH = "The harbour at Port Alder is 14 metres deep at low water."
DREDGED = "It was last dredged in 1987."
FERRIES = "Ferries leave from the north quay twice a day."
FILLER = "Soundings were taken from a launch along lines laid out between the two piers. " * 40
SURVEY = f"The survey begins here. {FILLER}{DEPTH} {DREDGED} {FILLER}The survey ends here."
ROLES = dict.fromkeys(("Analyst", "Explorer", "Scholar", "Pragmatist"), "researcher")
ROLES |= {"Skeptic": "critic", "Editor": "editor"}


def troubled_thread(places, extra="", locator=SURVEY_URL):
    """The thread and its snapshots. `extra` goes into every text that moot does not write."""
    model = ModelSpec(source="maker/small-GGUF", name=f"small{extra}")
    seats = [Seat(name=n, role=r, description="", prompt="", model=model) for n, r in ROLES.items()]
    asks = (f"How deep is the harbour at Port Alder?{extra}", f"What does a berth cost?{extra}")
    failed = Search(service="wikipedia", query=f"alder{extra}", outcome="failed", step="Q2")
    thread = Thread(
        id="a1b2c3",
        created_at=START,
        updated_at=START + 900,
        brief=Brief(title=f"The harbour at Port Alder{extra}", question=" ".join(asks)),
        bench=Bench(name="small", seats=tuple(seats), notices=("All seats share one model.",)),
        notices=(f"A page could not be read.{extra}",),
        plan=Plan(requirements=asks),
        evidence=Evidence(is_surveyed=True, searches=(failed,)),
        discussion=Discussion(rounds=1, remarks=(f"Mind the tides.{extra}",)),
    )
    snapshots = Snapshots(places, thread)
    for url, title, text in (
        (locator, f"Harbour survey{extra}", SURVEY.replace(DEPTH, f"{extra}{DEPTH}{extra}")),
        (GAZETTE_URL, "The Alder Gazette", f"{FERRIES} Tickets are sold on board."),
        (f"{GAZETTE_URL}?utm_source=feed", "Gazette feed", FERRIES),
        ("https://almanac.invalid/", "Tide almanac", "Spring tides reach four metres."),
    ):
        source = new_source("web", url, title, text)
        snapshots.save(source, text)
        thread.evidence.sources += (source,)
    _discuss(thread, snapshots, extra)
    _judge(thread, locator, extra)
    return thread, snapshots


def with_conclusion(thread, **changes):
    old = thread.conclusion
    thread.discussion.posts = tuple(p.but(**changes) if p is old else p for p in thread.posts)
    return thread


def _discuss(thread, snapshots, extra):
    def cited(text, source, quote, check):
        start, handle = snapshots.text(source).index(quote), f"S{len(thread.passages) + 1}"
        where = {"source": source.id, "start": start, "page": 3}
        passage = Passage(handle=handle, text=quote, heading=f"Depths{extra}", **where)
        thread.evidence.passages += (passage,)
        return Sentence(text=text + extra, mark="cited", citations=(passage.quoted(),), check=check)

    def post(seat, *sentences, kind="turn", **fields):
        number = len(thread.posts) + 1
        usage = Usage(model="small", evaluated_tokens=1200, seconds=7.0 * number)
        fields |= {"role": ROLES[seat], "round": 1, "kind": kind, "at": START + number}
        fields["blocks"] = (Block(),) * (sentences[-1].block + 1)
        fields["sentences"] = tuple(
            s if s.mark == "remark" else s.but(id=f"K{number}{place}")
            for place, s in enumerate(sentences)
        )
        fields |= {"stage": "checked", "shown": True}
        thread.discussion.posts += (Post(id=f"p{number}", seat=seat, usage=usage, **fields),)

    survey, gazette, feed, _ = thread.sources
    good = Check(verdict="stated", by="encoder", score=0.93)
    weak = good.but(
        verdict="unsupported", score=0.04, reason=f"the passage says 1987, not 1997{extra}"
    )
    unread = good.but(verdict=None, score=None, reason="the language is unknown")
    deep = cited("The harbour is 14 metres deep at low water.", survey, DEPTH + extra, good)
    late = cited("It was dredged in 1997.", survey, DREDGED, weak)
    ferries = cited("Two ferries sail each day.", gazette, FERRIES, unread)
    shallow = Sentence(text=f"The harbour is too shallow for ferries.{extra}", mark="inference")
    absent = Sentence(text="This turn is missing: it was empty.", mark="remark")
    post("Analyst", deep, late)
    post("Explorer", ferries)
    post("Scholar", cited("Ferries use the north quay.", feed, FERRIES, good))
    post("Pragmatist", absent, kind="missing", discarded=(f"Well,{extra}",))
    post("Skeptic", shallow, recalled=(f"https://recalled.invalid/{extra}",))
    post(
        "Editor",
        deep.but(origins=("K10",)),
        late.but(origins=("K11",)),
        ferries.but(origins=("K20",)),
        Sentence(text="So most coasters can enter at any tide.", mark="inference", block=1),
        Sentence(text="Berths may be cheaper in winter.", mark="hypothesis", block=1),
        Sentence(text="No pilot is needed.", mark="inference", block=1),
    )
    thread.discussion.transcript, thread.closing.conclusion_id = ("p1", "p2", "p3", "p5"), "p6"
    first, second = (p.refer_to(p.sentences[0]) for p in map(thread.post, ("p2", "p5")))
    thread.discussion.comparison = Comparison(
        conflicts=(Conflict(first=first, second=second),),
        disputes=(Dispute(first=late.citations[0], second=ferries.citations[0]),),
    )
    found = deep.but(text=f"14 metres{extra}")
    depth, cost = (
        Step(id=f"Q{index + 1}", question=ask, requirement=index, status="done")
        for index, ask in enumerate(thread.plan.requirements)
    )
    thread.plan.steps = (depth.but(passages=("S1", "S2"), findings=(found,)), cost)


def _judge(thread, locator, extra):
    why = f"the port requires one{extra}"
    rejected = Verdict(claim="No pilot is needed.", accepted=False, reason=why, seats=())
    thread.review.verdicts = (rejected,)
    thread.closing.inspection = Inspection(
        links=(
            LinkCheck(url=locator, verdict="refused", detail=f"HTTP 403{extra}"),
            LinkCheck(url=GAZETTE_URL, verdict="missing", detail="HTTP 404"),
        ),
        sources=(SourceCheck(source=thread.sources[0].id, changed=True),),
    )
    thread.closing.grades = (Grading(grade="pass", claims=("K60",)), Grading(grade="fail"))
    thread.closing.gate, _ = judge_conclusion(thread, START + 125)
    thread.state, thread.reason = "blocked", " ".join(thread.gate.failures)
    began = {"grounding": 0, "discussing": 4, "concluding": 84, "gating": 110, "blocked": 125}
    thread.history = tuple((state, START + seconds) for state, seconds in began.items())
