"""Earlier releases' config keys, role-file keys, benches and roles."""

import re
import shutil
import subprocess

import pytest
import yaml

from tests.compatibility.harness import COMMAND, data_of, output, printed, stored

BUILT_IN = stored("built-in.json")
FILES = ("config.yaml", "ray_config.yaml", "roles/harbour-pilot.md")


@pytest.fixture(params=[1, 2], ids="release {}".format)
def every_key(home, request):
    (home / "roles").mkdir(parents=True)
    (home / "owners-notes").mkdir()
    for name in FILES:
        shutil.copyfile(data_of(request.param) / (home / name).name, home / name)


def benches():
    return {bench["name"]: bench for bench in printed("models")["benches"]}


def test_files_that_set_every_key_are_read(every_key):
    output("chat", "--no-web")

    bench = benches()["harbour"]
    assert (bench["default"], bench["problem"]) == (True, "")
    assert bench["description"] == "For questions about ships."
    assert set(bench["models"]) == {"pilot", "own", "Served"}


def test_each_retired_key_is_named_once_and_the_files_are_left_alone(every_key, home):
    texts = [(home / name).read_text() for name in FILES]
    retired = "guided|lookups|opener|(?:multilingual_)?reader(?:_languages)?|conflict_threshold"

    said = subprocess.run([*COMMAND, "models"], capture_output=True, text=True, check=True).stderr

    named = re.findall(r"`(\w+)` is no longer used", " ".join(said.split()))
    assert sorted(named) == sorted(set(re.findall(rf"(?m)^ *({retired}):", "".join(texts))))
    assert {"guided", "opener"} < set(named)
    assert [(home / name).read_text() for name in FILES] == texts


@pytest.mark.parametrize("name", FILES)
def test_an_unknown_key_is_refused(name, every_key, home):
    """Otherwise the test above would pass on a release that had dropped a key."""
    text = (home / name).read_text()
    (home / name).write_text(text.replace("\n", "\nno_such_key: 1\n", 1))

    if name.startswith("roles/"):
        assert "no_such_key" in benches()["harbour"]["problem"]
    else:
        output("chat", "--no-web", status=2)


def test_the_built_in_benches_can_be_seated():
    found = benches()

    assert [name for name in BUILT_IN["benches"] if found[name]["problem"]] == []


def test_the_built_in_roles_can_be_seated(home):
    def bench(role):
        researcher = "Analyst" if role in ("Skeptic", "Editor") else role
        return {"seats": [researcher, "Skeptic", "Editor"]}

    roles = [*BUILT_IN["roles"], "No Such Role"]
    home.mkdir()
    (home / "config.yaml").write_text(yaml.safe_dump({"benches": {r: bench(r) for r in roles}}))

    found = benches()

    assert [role for role in roles if found[role]["problem"]] == ["No Such Role"]
