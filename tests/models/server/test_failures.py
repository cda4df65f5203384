"""A server that is busy, broken, locked or gone."""

import socket
import threading
import time
from email.utils import formatdate
from itertools import count
from types import SimpleNamespace

import pytest

from moot.errors import MootError
from moot.models.request import Cancelled
from moot.models.server import ServerModel, connection, server_footprint, turn
from moot.models.spec import ModelSpec
from tests.support.model_server import CHAT, YES, Answer, chunk
from tests.support.models import request

LOGIN = "<!DOCTYPE html>\n<html><head><title>Sign in &amp; go</title></head></html>"


@pytest.fixture
def pauses(monkeypatch):
    """Each wait for a busy server, which here takes no time."""
    asked, pause, now = [], connection.Connection.pause, time.monotonic

    def skip(self, seconds, waiting_for):
        pause(self, 0.001, waiting_for)
        asked.append(seconds)

    monkeypatch.setattr(connection.Connection, "pause", skip)
    monkeypatch.setattr(time, "monotonic", lambda: now() + sum(asked))
    return asked


@pytest.mark.parametrize(
    ("status", "body", "kind", "message"),
    [
        (404, '{"error": {"message": "No model x."}}', MootError, r"answered 404: No model x\.$"),
        (400, '{"detail": "No good"}', MootError, r"answered 400: No good\.$"),
        (401, '{"error": "Bad key"}', MootError, "Bad key. The model's `api_key_variable`"),
        (307, "", MootError, "answered 307.* no redirect"),
        (200, LOGIN, MootError, "sent a web page titled “Sign in & go” where JSON was due"),
        (500, "Out of\x1b[2J\x07\nmemory", ConnectionError, r"answered 500: Out of\[2J memory$"),
        (502, "<html><title>Bad Gateway</title>", ConnectionError, "502: a web page titled “Bad"),
        (200, 'data: {"error": {"message": "No memory"}}\n', ConnectionError, "failed: No memory"),
        (200, 'error: {"message": "No memory"}\n', ConnectionError, "failed: No memory"),
        (200, chunk(content="It is"), ConnectionError, "hung up"),
        (200, 'data: {"choi', ConnectionError, "hung up"),
    ],
)
def test_a_failure_is_named_and_tried_again_only_if_that_may_help(
    server, status, body, kind, message
):
    server.will_send(body, status=status, Location="/elsewhere")
    with pytest.raises(kind, match=message):
        server.complete()
    assert server.bodies("/elsewhere") == []


def test_a_connection_that_breaks_off_is_tried_again(server):
    server.answers[CHAT] = Answer(YES, headers={"Content-Length": 1000})
    with pytest.raises(ConnectionError, match="hung up"):
        server.complete()


def test_a_server_that_is_not_running_is_named_by_its_turn():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        spec = ModelSpec(source=f"{address}/v1")
        assert server_footprint(spec, 0).width == 1
        with pytest.raises(MootError, match=f"{address} does not answer"):
            ServerModel(spec).complete(request(), lambda *_: None)


def test_a_port_that_is_no_number_is_named():
    with pytest.raises(MootError, match="is no address"):
        ServerModel(ModelSpec(source="http://127.0.0.1:port")).complete(request(), lambda *_: None)


@pytest.mark.parametrize(
    ("reply", "message"), [(LOGIN, "login page"), ({"hello": 1}, "not an OpenAI-compatible server")]
)
def test_some_other_web_server_is_recognised(server, reply, message):
    server.answers["/v1/models"] = reply
    with pytest.raises(MootError, match=message):
        server.complete()


def test_the_key_comes_from_the_named_variable_and_no_proxy_is_used(server, monkeypatch):
    with pytest.raises(MootError, match="key in the variable HARBOUR_KEY"):
        server.complete(api_key_variable="HARBOUR_KEY")
    monkeypatch.setenv("HARBOUR_KEY", "sesame")
    monkeypatch.setenv("http_proxy", server.source.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "example.invalid")
    server.complete(api_key_variable="HARBOUR_KEY")
    path, headers, _ = server.received[-1]
    # A proxy would have been sent the whole address.
    assert (path, headers["Authorization"]) == (CHAT, "Bearer sesame")


@pytest.mark.parametrize("path", [CHAT, "/v1/models"])
@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_left_alone_as_long_as_it_asks_and_the_owner_is_told(
    server, pauses, path, status
):
    busy = Answer("Loading", status, {"Retry-After": 60})
    server.in_turn(busy, busy, server.answers[path], path=path)
    doings = []
    completion = server.complete(watch=lambda doing, _: doings.append(doing))
    assert (completion.text, pauses) == ("Yes.", [60, 60])
    assert f"waiting for its busy server ({status}: Loading)" in doings
    assert [f"was busy ({status}: Loading)" in notice for notice in completion.notices] == [True]


def test_the_time_to_come_back_may_be_a_date(server, pauses):
    later = formatdate(time.time() + 200, usegmt=True)
    server.in_turn(Answer("", 503, {"Retry-After": later}), YES)
    server.complete()
    assert 100 < pauses[0] <= 200


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "soon"}, {"Retry-After": 0}])
def test_a_server_that_stays_busy_is_asked_ever_less_often_and_then_named(server, pauses, headers):
    server.answers[CHAT] = Answer("Loading", 503, headers)
    with pytest.raises(MootError, match=r"stays busy \(503: Loading\)"):
        server.complete(timeout=120)
    assert pauses == sorted(pauses) and 60 < sum(pauses) <= 120 and len(pauses) < 20


def test_a_wait_longer_than_moots_patience_is_not_begun(server, pauses):
    server.answers[CHAT] = Answer("Quota", 429, {"Retry-After": 3600})
    with pytest.raises(MootError, match="Try again in 3600 s"):
        server.complete()
    assert pauses == []


@pytest.mark.parametrize("is_busy", [True, False])
def test_a_turn_can_be_cancelled_while_the_server_is_busy_or_silent(server, is_busy):
    asked, release = threading.Event(), threading.Event()

    def answer(_):
        asked.set()
        release.wait(0 if is_busy else 200)
        return Answer("", 503, {"Retry-After": 200})

    def cancel(*_):
        if asked.is_set():
            raise Cancelled

    server.answers[CHAT] = answer
    with pytest.raises(Cancelled):
        server.complete(watch=cancel)
    release.set()


def test_a_silent_server_is_given_up(server):
    release = threading.Event()
    server.answers["/v1/models"] = lambda _: release.wait(200)
    with pytest.raises(ConnectionError, match=r"silent for 0\.1 s"):
        server.complete(timeout=0.1)
    release.set()


@pytest.mark.parametrize("filler", [": ping\n", chunk(), chunk(content=""), "data: {}\n"])
def test_keep_alive_lines_and_empty_chunks_do_not_hide_a_silent_model(server, monkeypatch, filler):
    server.will_send(chunk(content="It"), filler * 1000, YES)
    monkeypatch.setattr(turn, "time", SimpleNamespace(monotonic=count().__next__))
    with pytest.raises(ConnectionError, match="silent for 300 s"):
        server.complete()


def test_a_server_that_reports_how_far_it_has_read_is_not_silent(server, monkeypatch):
    read = (f'data: {{"prompt_progress": {{"processed": {n}}}}}\n' for n in range(1000))
    server.will_send(*read, YES)
    monkeypatch.setattr(turn, "time", SimpleNamespace(monotonic=count().__next__))
    assert server.complete().text == "Yes."
