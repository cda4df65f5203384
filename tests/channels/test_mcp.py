import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from moot.actions import ACTIONS
from tests.support.research import with_searxng
from tests.support.rig import FACT, QUESTION, Rig, write_config, write_page
from tests.support.scripted import ScriptedServer
from tests.support.web import PageServer

COMMAND = [sys.executable, "-m", "moot", "mcp"]
HOUSEHOLD = Path(__file__).parents[1] / "cases" / "household"


def converse(directory, conversation, *flags):
    async def connected():
        parameters = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], *flags], env=dict(os.environ), cwd=directory
        )
        with anyio.fail_after(600):
            async with Client(parameters) as client:
                return await conversation(client)

    return anyio.run(connected)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.slow
def test_an_agent_starts_polls_and_reads_and_an_interrupted_thread_carries_on(home, tmp_path):
    (tmp_path / "ray_config.yaml").write_text("dashboard: false")
    benches = {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}
    page = write_page(tmp_path / "pages")

    async def conversation(client):
        started = await call(client, "start", question=QUESTION, rounds=1, sources=[str(page)])
        assert (started["state"], started["done"]) == ("grounding", False)
        await call(client, "poll", id=interrupted)
        for thread_id in (started["id"], interrupted):
            while not (await call(client, "poll", id=thread_id, wait_seconds=20))["done"]:
                pass
        return await call(client, "read", id=started["id"])

    with ScriptedServer() as server:
        rig = Rig(
            home, options={"model": server.source, "web": False}, bench="trio", benches=benches
        )
        interrupted = rig.open(rounds=1)
        thread = converse(tmp_path, conversation, "--no-web", "--model", server.source)
    assert (thread["state"], rig.store.thread(interrupted).state) == ("ready", "ready")
    assert FACT in thread["conclusion"]["citations"][0]["quote"]
    assert [post["seat"] for post in thread["posts"]] == ["Analyst", "Skeptic", "Editor"]
    assert thread["note"] is None and not (home / "vault").exists()


def test_an_agent_reads_stored_threads_is_told_its_mistakes_and_cannot_approve(home, tmp_path):
    thread = Rig(home).ask(rounds=1)

    async def conversation(client):
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["start", "poll", "read", "gather", "audit", *ACTIONS]
        (tmp_path / "text.md").write_text(f"{FACT} It is calm.[1]")
        audited = await call(client, "audit", file=str(tmp_path / "text.md"))
        assert [row["verdict"] for row in audited["sentences"]] == ["uncited", "unread"]
        assert "Could not read" in await refusal(client, "audit", file="absent.md")
        assert "approve" in await refusal(client, "approve", id=thread.id)
        assert "question is empty" in await refusal(client, "start", question=" ")
        assert "mean 'small'?" in await refusal(client, "start", question="Why?", bench="smal")
        assert "neither a file" in await refusal(client, "start", question="Why?", sources=["x"])
        for tool in ("start", "gather"):
            assert "not a date" in await refusal(client, tool, question="Why?", since="spring")
            both = {"sites": ["a.org"], "avoid_sites": ["a.org"]}
            assert "both kept to" in await refusal(client, tool, question="Why?", **both)
        assert "no thread 'zz'" in await refusal(client, "poll", id="zz")
        assert (await call(client, "poll", id="latest"))["done"]
        return await call(client, "read", id=thread.id[:4], posts=False)

    result = converse(tmp_path, conversation, "--no-web")
    assert (result["id"], result["posts"]) == (thread.id, [])
    assert FACT in result["conclusion"]["text"]


def test_an_agent_gathers_passages_without_a_thread(home, tmp_path):
    write_config(home)
    page = write_page(tmp_path / "pages")

    async def conversation(client):
        assert "question is empty" in await refusal(client, "gather", question=" ")
        result = await call(client, "gather", question=QUESTION, sources=[str(page)])
        assert "no thread" in await refusal(client, "poll", id="latest")
        return result

    with ScriptedServer() as server:
        result = converse(tmp_path, conversation, "--no-web", "--model", server.source)
    (step,), (source,), (passage,) = result["plan"], result["sources"], result["passages"]
    assert (step["id"], step["outcome"], step["answer"]) == ("Q1", "answered", FACT)
    assert (passage["source"], passage["for"]) == (source["id"], ["Q1"])
    assert FACT in passage["text"] and source["locator"] == str(page)


def test_an_agent_takes_a_seats_actions_on_the_notes_with_no_thread_model_or_web(home, tmp_path):
    notes = Path(shutil.copytree(HOUSEHOLD, tmp_path / "notes"))

    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        for name, action in ACTIONS.items():
            fields = tools[name].input_schema["properties"]
            own = action.model_json_schema()["properties"]
            assert tools[name].description == action.__doc__
            assert fields.keys() == own.keys() - {"action", "reason", "where"}
            assert all(own[n] == field | {"title": own[n]["title"]} for n, field in fields.items())

        assert "Finance/bank-2026.csv" in (await call(client, "list"))["detail"]
        week = await call(client, "list", under="Daily", since="2026-12-21", until="2026-12-27")
        assert week["outcome"].startswith("3 notes")
        sql = "SELECT count(*) FROM \"Finance/bank-2026.csv\" WHERE Category = 'Rent'"
        assert (await call(client, "query", sql=sql))["passages"][0]["text"].endswith("\n12")
        found = await call(client, "search", query="rent a month", under="Home", where="web")
        rent = next(passage for passage in found["passages"] if "1,080" in passage["text"])
        assert (rent["source"], rent["date"]) == (str(notes / "Home/Lease 2022.md"), "2022-04-11")
        year = await call(client, "calculate", expression="€1080 * 12", passages=[rent["handle"]])
        assert "12960" in year["outcome"].replace(",", "")
        assert "From Lease 2022: The rent is" in year["passages"][0]["text"]

        (notes / "Home/Lease 2022.md").rename(notes / "Home/Old lease.md")
        lease = await call(client, "open", source=rent["handle"])
        assert "written consent" in lease["passages"][-1]["text"]
        moved = await call(client, "find", words="written consent")
        assert [passage["title"] for passage in moved["passages"]] == ["Old lease"]

        assert "SELECT" in await refusal(client, "query", sql="DROP TABLE notes")
        assert "not a date" in await refusal(client, "list", since="spring")
        assert "query" in await refusal(client, "search", query="")
        assert "not opened" in await refusal(client, "open", source=site.url("/harbour"))
        assert "no thread" in await refusal(client, "poll", id="latest")

    with PageServer() as site:
        write_config(home, web=with_searxng(site))
        converse(tmp_path, conversation, "--notes", str(notes), "--model", "absent.gguf")
    assert site.requests == [] and not list(home.glob("runs/*"))


@pytest.mark.parametrize("ending", ["input ends", "terminated"])
def test_it_writes_nothing_but_protocol_and_ends_when_told(home, tmp_path, ending):
    write_config(home)
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "--no-web"], cwd=tmp_path, **pipes) as process:
        print(json.dumps(request), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "moot"
        (process.terminate if ending == "terminated" else process.stdin.close)()
        process.wait(300)
        assert process.stdout.read() == ""
