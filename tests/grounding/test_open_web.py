"""Whole threads on the open web: what the owner is told, their scope, and counting sources."""

import pytest

import moot
from moot.config.panel import Ask, Panel
from moot.deliberation.provenance import same_source, shared_sources
from moot.errors import UsageError
from moot.evidence.records import Search
from moot.grounding.gatherer import failure_notices
from moot.grounding.retriever import OUT_OF_SCOPE
from tests.support import review
from tests.support.research import (
    act,
    essay,
    researching,
    search_web,
    sent_to,
    with_searxng,
    write_notes,
)
from tests.support.rig import FACT, QUESTION, QUICK_CONFIG, Rig, write_config
from tests.support.scripted import ScriptedServer, judging, scripted
from tests.support.search_services import ENGINES, KEY, KEY_VARIABLE, Catalogue, settings_for
from tests.support.web import article

TOLD = "The question and the panel's searches may go to: "


def prepared(**options):
    return Panel.from_options().prepare(Ask(question=QUESTION, **options), "terminal")[0]


def test_with_no_config_the_owner_is_told_of_every_service():
    services = "Wikipedia, Tavily, Stack Exchange, Europe PMC, arXiv, Crossref."
    assert prepared().search_notices == [TOLD + services]
    assert prepared(web=False).search_notices == []


def test_the_services_are_named_once_and_before_the_first_query(home, site):
    rig = Rig(home, web=with_searxng(site))
    rig.open(sources=[], rounds=1, since="2024")
    (opening,) = rig.feed()
    assert f"{TOLD}your SearXNG and the engines that it asks." in opening.body
    assert "dated before 2024-01-01" in opening.body and site.requests == []
    rig.run()
    assert site.requests and sum(TOLD in entry.body for entry in rig.feed()) == 1


def test_a_service_that_is_set_up_later_hears_nothing_of_an_open_thread(home, site):
    Rig(home).open(rounds=1)
    Rig(home, web=with_searxng(site)).run()
    assert site.requests == []


def test_a_rate_limit_that_counts_down_gives_one_notice():
    details = [f"its rate limit allows no request for {seconds} s" for seconds in (590, 412)]
    searches = [Search(service="Brave", query="x", outcome="failed", detail=d) for d in details]
    notices = {notice for search in searches for notice in failure_notices([search])}
    assert notices == {"Brave failed: its rate limit allows no request for now."}


def test_gathering_names_the_services_and_takes_a_scope(home, site, capsys):
    write_config(home, web=with_searxng(site, harbour="/harbour"))
    with ScriptedServer() as model:
        result = moot.gather(QUESTION, model=model.source, sites="gov.uk")
        assert TOLD in capsys.readouterr().err and result.passages == []
        flags = ("--avoid-site", "127.0.0.1", "--until", "2025", "--model", model.source)
        said = " ".join(review.moot("gather", QUESTION, *flags).err.split())
    assert said.count(TOLD) == 1 and "avoid 127.0.0.1; leave out pages dated after 2025" in said
    assert "site:gov.uk" in sent_to(site) and "/harbour" not in sent_to(site)


def test_chat_flags_join_the_settings_and_a_follow_up_inherits_them(home):
    rig = Rig(home, web=QUICK_CONFIG["web"] | {"since": 2020, "avoid_sites": ["www.a.org"]})
    earlier = rig.ask(rounds=1, until="2025-06", sites=("gov.uk",))
    reply = rig.say(earlier.id, "/followup And at low tide? —since 2024 --avoid-site=b.org,c.org")
    assert rig.store.thread(reply.split()[1]).brief.scope.model_dump(mode="json") == {
        "since": "2024-01-01",
        "until": "2025-06-30",
        "sites": ["gov.uk"],
        "avoid_sites": ["a.org", "b.org", "c.org"],
    }
    assert "`last` is not a date" in rig.say(None, "/research T :: Why? --since last year")


@pytest.mark.parametrize("web", [{"since": "spring"}, {"until": 1.5}, {"sites": ["two words"]}])
def test_a_bad_scope_in_the_settings_is_named(home, web):
    write_config(home, web=web)
    with pytest.raises(UsageError, match=f"web.{next(iter(web))}"):
        Panel.from_options()


def test_a_named_page_is_read_outside_the_scope_but_what_it_links_to_is_not(home, site):
    site.serve("/harbour", article("Port Alder", f'{FACT} See the <a href="/depth">depth</a>.'))
    script = researching(Analyst=[act("open", source=site.url("/depth"))])
    thread = Rig(home, script).ask(sources=[site.url("/harbour")], rounds=1, sites=("gov.uk",))
    assert FACT in thread.conclusion.citations[0].quote
    assert [search.detail for search in thread.evidence.searches if search.service == "read"] == [
        OUT_OF_SCOPE
    ]
    assert "/depth" not in sent_to(site)


@pytest.mark.parametrize("name", ENGINES)
def test_no_engine_hears_of_a_note_or_of_a_thread_without_the_web(home, site, name, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    Catalogue(site, name, 0)
    notes = write_notes(home.parent / "notes", harbour=f"{FACT} Zorvathine measured it.")
    script = researching(Analyst=[act("write"), search_web("Zorvathine harbour")])
    web = QUICK_CONFIG["web"] | settings_for(site, name) | {"search_seconds": 0.9}
    rig = Rig(home, script, options={"notes": (notes,)}, web=web)
    thread = rig.ask(sources=[], rounds=1)
    assert any(
        s.outcome == "withheld" and "Zorvathine" in s.query for s in thread.evidence.searches
    )
    assert "alder" in sent_to(site) and "zorvathine" not in sent_to(site)
    site.requests.clear()
    Rig(home, web=web).ask(bench="quick", web=False)
    assert site.requests == []


def test_of_two_pages_that_answer_alike_the_primary_one_comes_first(home, site):
    pages = [site.serve(f"/{n}", article("Harbour", f"{FACT} Page {n}.")) for n in ("a", "b")]
    for primary in pages:
        rig = Rig(home, web=QUICK_CONFIG["web"] | {"primary_sites": [primary]})
        thread = rig.ask(sources=pages, bench="quick")
        assert thread.source(thread.passage(thread.evidence.leads[0]).source).locator == primary


LONG = "The survey of last spring found the harbour at Port Alder to be 14 metres deep at low tide."


@pytest.mark.parametrize(
    ("pages", "sources", "is_shared"),
    [
        ([(f"First: {FACT}", essay(1)), (f"Reprinted: {FACT}", essay(1))], 1, True),
        ([(f"{LONG} So we hear.", essay(1)), (f"{LONG} Or so.", essay(2))], 2, True),
        ([(f"{FACT} So we hear.", essay(1)), (f"{FACT} Or so.", essay(2))], 2, False),
    ],
)
def test_seats_that_cite_copies_of_one_text_rest_on_one_source(
    home, site, pages, sources, is_shared
):
    urls = [site.serve(f"/{n}", article("Harbour", *page)) for n, page in enumerate(pages)]
    marks = [page[0].replace(LONG, "").replace(FACT, "").strip() for page in pages]
    claim = LONG if LONG in pages[0][0] else FACT
    script = researching(
        Analyst=[f"{claim} [{{{marks[0]}}}]"], Explorer=[f"{claim} [{{{marks[1]}}}]"]
    )
    benches = {"pair": {"seats": ["Analyst", "Explorer", "Skeptic", "Editor"]}}
    judge = judging(lambda sentence: ("stated", [f"{sentence.rpartition('[')[2][:-1]}.1"]))
    checker = {"languages": [], "judge": "model"}
    script = scripted(judge=judge, Analyst=script, Explorer=script)
    rig = Rig(home, script, benches=benches, checker=checker)
    thread = rig.ask(sources=urls, rounds=1, bench="pair")
    cited = {citation.source for post in thread.research for citation in post.citations}
    assert len(cited) == 2
    assert len({same_source(thread)[source] for source in cited}) == sources
    assert bool(shared_sources(thread)) is is_shared
