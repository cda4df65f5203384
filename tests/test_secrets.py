"""Passwords and keys are used, and shown nowhere."""

import base64

import pytest

from moot.client.result import thread_result
from moot.deliberation.review import revision
from moot.errors import UsageError
from moot.export.runs import write_run
from moot.models.engine import EngineSettings
from moot.models.loader import ModelLoader
from moot.vault.filing import file_note
from tests.support.rig import FACT, PAGE, QUESTION, QUICK_CONFIG, Rig
from tests.support.scripted import ScriptedServer
from tests.support.search_services import KEY_VARIABLE, Catalogue, settings_for
from tests.support.web import Page, PageServer, article, redirect

SECRET = "inventedsesame"
LOGIN = "Basic " + base64.b64encode(f"owner:{SECRET}".encode()).decode()


def signed(url):
    return url.replace("://", f"://owner:{SECRET}@")


def guarded(page):
    return lambda request: page if request.headers["Authorization"] == LOGIN else Page("No", 401)


def all_that_is_shown(rig, thread):
    places = rig.panel.places
    thread = write_run(places, rig.store, thread.id)
    files = [*places.runs.rglob("*"), *rig.panel.vault.glob("*.md")]
    return " ".join(
        [
            thread_result(places, thread).model_dump_json(),
            *(entry.model_dump_json() for entry in rig.feed()),
            *(file.read_text() for file in files if file.is_file()),
        ]
    )


@pytest.mark.parametrize("in_question", [True, False])
def test_a_password_in_an_address_opens_the_page_and_is_shown_nowhere(home, in_question):
    rig = Rig(home)
    with PageServer() as web:
        web.serve("/harbour", guarded(article("Port Alder", PAGE)))
        web.serve("/old", guarded(redirect(web.url("/harbour"))))
        urls = [signed(web.url("/old")), signed(web.url("/gone"))]
        question = " ".join([QUESTION, *urls]) if in_question else QUESTION
        thread = rig.ask(question, [] if in_question else urls, rounds=1)
    assert FACT in thread.conclusion.citations[0].quote
    assert thread.source(thread.conclusion.citations[0].source).is_private
    assert [link.verdict for link in thread.gate.links] == ["ok"]
    file_note(rig.panel, thread.id, revision(thread), rig.panel.vault, None)
    shown = all_that_is_shown(rig, thread)
    assert "/gone" in shown and SECRET not in shown + " ".join(rig.loader.prompts())


@pytest.mark.parametrize(
    "typed",
    ["See {}", "@Analyst What of {}", "/onemoreround Read {}", "/plan add Why {}", "/source {}"],
)
def test_a_password_that_is_typed_later_is_shown_nowhere(home, typed):
    rig = Rig(home)
    thread = rig.ask(rounds=1, hold=True)
    with PageServer() as web:
        url = signed(web.serve("/tides", guarded(article("Tides", PAGE))))
        reply = rig.say(thread.id, typed.format(url))
        rig.run()
        rig.say(thread.id, "/conclude")
        rig.run()
    assert bool(web.requests) == typed.startswith("/source") != ("`/source`" in reply)
    assert SECRET not in all_that_is_shown(rig, thread) + " ".join(rig.loader.prompts())


def test_a_password_goes_to_its_own_server_alone(home):
    with PageServer() as web, PageServer() as other:
        web.serve("/old", guarded(redirect(other.serve("/harbour", article("Port Alder", PAGE)))))
        assert Rig(home).ask(sources=[signed(web.url("/old"))], rounds=1).conclusion.citations
    assert {request.headers["Authorization"] for request in other.requests} == {None}


def test_a_library_behind_a_password_is_read_and_cited_without_it(home):
    feed = "<rss><channel><item><link>/harbour</link></item></channel></rss>"
    with PageServer() as web:
        web.serve("/search", guarded(Page(feed)))
        web.serve("/harbour", guarded(article("Port Alder", PAGE)))
        rig = Rig(home, web=QUICK_CONFIG["web"] | {"kiwix": {"address": signed(web.url())}})
        thread = rig.ask(sources=[], rounds=1)
    assert not thread.source(thread.conclusion.citations[0].source).is_private
    assert [link.verdict for link in thread.gate.links] == ["ok"]
    assert SECRET not in all_that_is_shown(rig, thread)


def test_a_model_servers_password_is_shown_nowhere(home):
    with ScriptedServer() as server:
        options = {"model": signed(server.source.partition("#")[0])}
        rig = Rig(home, loader=ModelLoader(EngineSettings()), options=options)
        thread = rig.ask(rounds=1)
    assert thread.state == "ready" and SECRET not in all_that_is_shown(rig, thread)


@pytest.mark.parametrize("name", ["brave", "tavily"])
def test_a_search_key_is_neither_shown_nor_stored(home, monkeypatch, name):
    monkeypatch.setenv(KEY_VARIABLE, SECRET)
    with PageServer() as web:
        Catalogue(web, name, 1)
        rig = Rig(home, web=QUICK_CONFIG["web"] | settings_for(web, name))
        thread = rig.ask(bench="quick")
    shown = all_that_is_shown(rig, thread) + rig.panel.model_dump_json() + thread.model_dump_json()
    assert "[key] is invalid" in shown and SECRET not in shown + " ".join(rig.loader.prompts())


def test_a_key_that_is_pasted_in_place_of_its_variable_is_not_repeated(home):
    with pytest.raises(UsageError, match="environment variable") as refusal:
        Rig(home, web={"brave": {"api_key_variable": SECRET}})
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize("key", [SECRET, f"{SECRET}\nmore"])
def test_a_key_that_a_server_repeats_in_its_refusal_is_shown_nowhere(home, monkeypatch, key):
    monkeypatch.setenv("HARBOUR_KEY", key)
    with PageServer() as web:
        web.serve("/v1/models", lambda r: Page({"error": f"Bad {r.headers['Authorization']}"}, 401))
        models = {"mine": {"source": web.url("/v1"), "api_key_variable": "HARBOUR_KEY"}}
        rig = Rig(
            home, loader=ModelLoader(EngineSettings()), options={"model": "mine"}, models=models
        )
        thread = rig.ask(rounds=1)
    assert thread.state == "failed" and "key" in thread.reason
    assert SECRET not in all_that_is_shown(rig, thread)
