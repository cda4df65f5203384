"""One key turns the web off, whichever way moot is entered."""

import json

import pytest

from moot.config.panel import Ask, Panel
from moot.grounding.web.transport import FetchError, Transport
from tests.support.review import moot
from tests.support.rig import QUESTION, QUICK_CONFIG, Rig, write_config
from tests.support.web import PageServer


@pytest.fixture(autouse=True)
def looked_up(monkeypatch):
    """Hosts other than loopback that moot tried to find. None is found."""
    hosts = []

    def resolve(self, host, deadline):
        if host == "127.0.0.1":
            return [host]
        hosts.append(host)
        raise FetchError("no such host")

    monkeypatch.setattr(Transport, "resolve", resolve)
    return hosts


@pytest.mark.parametrize("off", [False, {"enabled": False}])
def test_a_new_thread_is_told_of_no_service_whatever_it_asks_for(home, off):
    write_config(home, web=off)

    brief, _ = Panel.from_options(web=True).prepare(Ask(question=QUESTION, web=True), "terminal")

    assert (brief.web, brief.services) == (False, ())


def test_a_thread_that_was_opened_before_searches_no_more(home):
    with PageServer() as site:
        web = QUICK_CONFIG["web"] | {"searxng": {"address": site.url()}}
        thread_id = Rig(home, web=web).open(bench="quick")
        rig = Rig(home, web=web | {"enabled": False})
        rig.run()

    assert (rig.store.thread(thread_id).state, site.requests) == ("ready", [])


@pytest.mark.parametrize("command", ["check", "audit"])
def test_no_link_is_followed(home, tmp_path, looked_up, command):
    write_config(home, web=False, checker={})
    (text := tmp_path / "text.md").write_text("The quay is long ([a](https://quay.invalid/a)).")

    (row,) = json.loads(moot(command, text, "--json").out)

    assert "the web is off" in str(row) and looked_up == []
