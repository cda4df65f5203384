"""A kill inside a seat's loop loses no action and doubles none."""

from tests.support.research import act, search_web, with_searxng, write_notes
from tests.support.rig import PAGE, Rig
from tests.support.scripted import choosing, scripted
from tests.support.web import PageServer, article

BENCHES = {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}
LOOKING = choosing(
    [search_web("harbour tides"), act("calculate", expression="14 + 3")],
    [act("find", words="dredged"), act("list")],
    [act("open", source="log.md")],
)


def work_of(thread):
    actions = [(a.seat, a.name, a.status, a.outcome, a.handles) for a in thread.evidence.actions]
    posts = [(post.seat, post.round, post.raw) for post in thread.posts]
    searches = [(search.seat, search.query) for search in thread.evidence.searches]
    return thread.state, actions, posts, searches, thread.usages


def test_a_restart_at_every_step_gives_the_same_thread(home, tmp_path):
    notes = write_notes(tmp_path / "notes", log=PAGE)
    with PageServer() as site:
        site.serve("/tides", article("Tides", "Tides make the harbour 3 metres more deep."))
        web = with_searxng(site, tides="/tides") | {"trust_queries": True}
        options = {"notes": (notes,)}
        rig = Rig(home, scripted(chooser=LOOKING), options=options, web=web, benches=BENCHES)
        undisturbed = rig.ask(sources=[], rounds=1, bench="trio")
        prompts, thread_id = rig.loader.prompts(), rig.open(sources=[], rounds=1, bench="trio")
        seen = set()
        while jobs := frozenset(job.key for job in rig.store.read(lambda t: t.jobs())):
            turns = rig.supervisor._turns.running.values()
            # Once as each job is due, and once with its result in hand but not yet committed.
            moment = jobs, bool(rig.supervisor._errands or any(turn.draft for turn in turns))
            if moment not in seen:
                seen.add(moment)
                rig.restart()
            rig.supervisor.tick()
    assert len(seen) > 25
    assert work_of(rig.store.thread(thread_id)) == work_of(undisturbed)
    assert list(dict.fromkeys(rig.loader.prompts()[len(prompts) :])) == prompts
    assert sum(action.name == "open" for action in undisturbed.evidence.actions) == 3
