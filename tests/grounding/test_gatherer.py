"""Searching by a plan: hops, links, filed notes, and a crash on the way."""

from moot.deliberation.passages import most_useful
from moot.deliberation.review import revision
from moot.render.announce import decision
from moot.scheduling.workers import WorkerLost
from moot.text.words import terms
from moot.vault.filing import file_note
from tests.support.research import act, researching, search_web, sent_to, with_searxng, write_notes
from tests.support.rig import FACT, Rig, settled, write_page
from tests.support.web import article

QUESTION = "Where does the painter of Harbour at Dusk live?"
PLAN = ("Who painted Harbour at Dusk?", "Where does #1 live?")
PAINTER = "Harbour at Dusk was painted by Ysolde Kvarnby."
HOME = "Ysolde Kvarnby keeps a cottage beside Tarnwick lighthouse."
ANSWERS = {"Who painted": "Ysolde Kvarnby", "Kvarnby": "Tarnwick lighthouse"}


def quick(rig, question=QUESTION, sources=(), **options):
    return rig.ask(question, sources, bench="quick", **options)


def shown(thread):
    return [thread.passage(handle).text for handle in most_useful(thread, thread.steps, 10_000)]


def test_a_hop_finds_a_note_with_no_word_of_the_question_and_none_of_its_words_leaves(
    home, tmp_path, site
):
    notes = write_notes(tmp_path / "notes", one=PAINTER, two=HOME, three="Bread needs salt.")
    script = researching(
        PLAN,
        ANSWERS,
        Analyst=[act("write"), search_web("Tarnwick cottage")],
        Explorer=[f"{HOME} [{{Tarnwick}}]"],
    )
    rig = Rig(home, script, options={"notes": (notes,)}, web=with_searxng(site))
    thread = rig.ask(QUESTION, [], rounds=2)

    assert not terms(HOME) & terms(QUESTION)
    assert HOME not in [thread.passage(handle).text for handle in thread.evidence.leads]
    assert thread.steps[1].text == "Where does Ysolde Kvarnby live?"
    assert HOME in [thread.passage(handle).text for handle in thread.steps[1].passages]
    assert thread.state == "ready" and HOME in shown(thread)
    assert "dusk" in sent_to(site)
    assert not terms(HOME) & terms(sent_to(site))
    withheld = {
        search.seat or search.step
        for search in thread.evidence.searches
        if search.outcome == "withheld"
    }
    assert {"Q2", "Analyst"} <= withheld


def test_a_name_learnt_from_a_page_is_searched_for(home, site):
    site.serve("/painting", article("A painting", PAINTER))
    site.serve("/cottage", article("A cottage", HOME))
    web = with_searxng(site, dusk="/painting", kvarnby="/cottage")
    thread = quick(Rig(home, researching(PLAN, ANSWERS), web=web))
    assert thread.steps[0].citations[0].quote == PAINTER
    assert HOME in [thread.passage(handle).text for handle in thread.steps[1].passages]


def test_a_wiki_link_of_a_good_passage_is_followed(home, tmp_path):
    notes = write_notes(
        tmp_path / "notes",
        harbour=f"{FACT} See [[log-7|the survey]].",
        other="Nobody went ashore.",
        **{"log-7": "Silt took away two fathoms."},
    )
    thread = Rig(home, options={"notes": (notes,)}).ask(sources=[], bench="quick")
    assert "Silt took away two fathoms." in shown(thread)
    assert "Nobody went ashore." not in shown(thread)


def test_a_web_link_of_a_good_passage_is_followed_once_and_that_of_a_note_never(
    home, tmp_path, site
):
    survey = "A survey found the harbour at Port Alder less deep at low tide."
    site.serve("/harbour", article("Port Alder", f'{FACT} See <a href="/survey">more</a>.'))
    site.serve("/survey", article("Survey", survey))
    notes = write_notes(tmp_path / "notes", mine=f"{FACT} See [mine]({site.url('/mine')}).")
    plan = ("How deep is the harbour at Port Alder?", "How deep is Port Alder harbour?")
    rig = Rig(home, researching(plan), options={"notes": (notes,)})
    thread = rig.ask(sources=[site.url("/harbour")], bench="quick", web=False)
    assert survey in shown(thread)
    assert [(s.query, s.step) for s in thread.evidence.searches if s.service == "link"] == [
        (site.url("/survey"), "Q1")
    ]
    assert "/mine" not in sent_to(site)


def test_a_crash_resumes_at_its_step(home, tmp_path):
    notes = write_notes(tmp_path / "notes", one=PAINTER, two=HOME)
    rig = Rig(home, researching(PLAN, ANSWERS), options={"notes": (notes,)})
    thread_id = rig.open(QUESTION, [], bench="quick")
    rig.run(lambda: [s.status for s in rig.store.thread(thread_id).steps] == ["done", "searching"])
    rig.restart()
    errand, done = rig.workers.errand, []

    def killed():
        raise WorkerLost("its process was killed")

    def dying_once(job, thread):
        done.append(job)
        return errand(job, thread) if len(done) > 1 else settled(killed)

    rig.workers.errand = dying_once
    rig.run()
    thread = rig.store.thread(thread_id)
    assert [thread.action(job.subject).step for job in done if job.kind == "act"] == ["Q2"] * 2
    assert all(job.kind != "survey" for job in done)
    assert (len(rig.loader.prompts("planner")), len(rig.loader.prompts("reader"))) == (1, 1)
    assert HOME in shown(thread)


def test_a_filed_note_takes_one_passage_and_leads_back_to_what_it_cited(home, tmp_path):
    def on(subject):
        return " ".join(f"The {subject} of Port Alder got survey number {n}." for n in range(12))

    conclusion = f"{FACT} [S1]\n\n## Ferries\n\n{on('ferries')}\n\n## Cranes\n\n{on('cranes')}"
    plan = ["How deep is the harbour at Port Alder?"]
    rig = Rig(home, researching(plan, Editor=[conclusion]))
    first = rig.ask(bench="quick")
    file_note(rig.panel, first.id, revision(first), rig.panel.vault, "for the test")
    plan += ["Which survey did the Alder ferries get?", "Which survey did the Alder cranes get?"]

    thread = rig.ask(sources=[], rounds=1)
    sources = [thread.source(passage.source) for passage in thread.passages]
    assert sum(bool(source.panel_output_of) for source in sources) == 1
    assert first.source(first.conclusion.citations[0].source) in sources


def test_notes_that_could_not_be_read_are_said_with_the_conclusion(home, tmp_path):
    notes = write_page(tmp_path / "notes").parent
    (notes / "scan.pdf").write_bytes(b"%PDF-1.4 torn off")
    rig = Rig(home, options={"notes": (notes,)})
    thread = rig.ask(sources=[], bench="quick")
    assert thread.evidence.unread_notes == 1
    assert any("scan.pdf" in notice for notice in thread.notices)
    assert "1 file among your notes could not be read" in told(rig, thread)


def told(rig, thread):
    return "\n".join([decision(thread), *(entry.body for entry in rig.feed())])
