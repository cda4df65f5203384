"""Release 1's Python names and MCP tools."""

import inspect
import subprocess
import sys

import pydantic
import pytest

import moot
from tests.compatibility.harness import FACT, differences, mcp, schema_fields, stored
from tests.compatibility.marks import thread_differences

PYTHON = stored("python.json")


def test_the_names_are_exported():
    assert set(PYTHON["names"]) <= set(moot.__all__)
    assert all(hasattr(moot, name) for name in [*PYTHON["names"], "__version__"])


@pytest.mark.parametrize("function", PYTHON["parameters"])
def test_a_function_keeps_its_parameters_and_defaults(function):
    parameters = dict(inspect.signature(getattr(moot, function)).parameters)
    order = list(parameters)

    for place, (name, kind, default) in enumerate(PYTHON["parameters"][function]):
        now = parameters.pop(name)
        assert now.kind.name in (kind, "POSITIONAL_OR_KEYWORD")
        assert kind == "KEYWORD_ONLY" or order[place] == name
        assert default in ("required", repr(now.default))
    for added in parameters.values():
        assert added.default is not added.empty or added.kind.name.startswith("VAR_")


def test_a_thread_keeps_its_attributes():
    assert issubclass(moot.ThreadResult, pydantic.BaseModel)
    schema = moot.ThreadResult.model_json_schema(by_alias=False, mode="serialization")
    assert set(PYTHON["ThreadResult"]) - schema_fields(schema) == set()


def test_a_checked_claim_keeps_its_attributes(threads):
    """The stored config turns the checker's model off."""
    support = moot.check_claim(FACT, FACT)

    assert [name for name in PYTHON["check_claim"] if not hasattr(support, name)] == []
    assert support.quote == FACT


def test_a_question_that_cannot_work_raises_moot_error():
    with pytest.raises(moot.MootError):
        moot.research("", web=False)


def test_importing_moot_loads_nothing_heavy():
    code = "import sys, moot; sys.exit(bool({'ray', 'torch', 'llama_cpp'} & set(sys.modules)))"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_mcp_tools_keep_their_arguments_and_results(threads):
    filed = threads["filed"]
    with mcp() as request:

        def call(name, **arguments):
            return request("tools/call", name=name, arguments=arguments)

        tools = {tool["name"]: tool for tool in request("tools/list")["tools"]}
        status = call("poll", id=filed["id"], wait_seconds=1)["structuredContent"]
        whole = call("read", id=filed["id"])["structuredContent"]
        short = call("read", id=filed["id"], posts=False)["structuredContent"]
        mistakes = call("read", id="zzz"), call("start", question="")

    for name, promised in stored("mcp.json").items():
        takes, gives = tools[name]["inputSchema"], tools[name]["outputSchema"]
        defaults = {key: each.get("default") for key, each in takes["properties"].items()}
        assert set(promised["arguments"]) - schema_fields(takes) == set()
        assert set(takes.get("required", ())) <= set(promised["required"])
        assert differences(promised["defaults"], defaults) == []
        assert set(promised["result"]) - schema_fields(gives) == set()
    expected = {key: filed[key] for key in ("id", "state", "reason", "notices")}
    expected |= {"done": True, "progress": "", "posts": len(filed["posts"])}
    assert differences(expected, status) == []
    assert (
        thread_differences(filed, whole) == thread_differences(filed | {"posts": []}, short) == []
    )
    assert all(mistake["isError"] for mistake in mistakes)
