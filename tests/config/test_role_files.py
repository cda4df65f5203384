from pathlib import Path

import pytest

from moot.config.role_files import Library
from moot.errors import UsageError
from moot.paths import Places
from tests.support.rig import Rig

PILOT = """\
---
name: Harbour Pilot
description: Knows ships, tides and moorings.
tools:
  - web
skills: [plain-english]
---
You have brought ten thousand ships in.
"""


def library():
    return Library(Places.from_environment(), Path.cwd())


def test_a_projects_role_goes_before_the_users_and_that_before_the_built_in(home, save, moot):
    assert library().find("Analyst").path.is_relative_to(Path(__file__).parents[2] / "moot")
    save(home / "roles" / "analyst.md", "The user's.")
    assert library().find("Analyst").prompt == "The user's."
    save(Path(".moot/roles/other.md"), "---\nname: analyst\n---\nThe project's.")
    moot("trust", "--yes")
    assert library().find("Analyst").prompt == "The project's."


def test_a_users_skill_replaces_the_editors_style_guide(home, save):
    save(home / "skills" / "plain-english.md", "---\nname: x\n---\nWrite in verse.\n")
    assert library().skills_of(library().find("Editor")) == ("Write in verse.",)


def test_a_file_that_replaces_the_critic_is_still_the_critic(home, save):
    save(home / "roles" / "skeptic.md", "Doubt everything.")
    assert library().find("Skeptic").role == "critic"


def test_other_files_in_a_roles_folder_are_no_roles(home, save):
    before = set(library().roles)
    for name in ("README.md", "._pilot.md", "~$pilot.md", "pilot.txt", "old.md/pilot.md"):
        save(home / "roles" / name, PILOT)
    assert set(library().roles) == before


@pytest.mark.parametrize(
    "saved",
    [
        PILOT.encode("utf-8-sig"),
        PILOT.encode("utf-16"),
        PILOT.replace("\n", "\r\n"),
        PILOT.replace("  ", "\t"),
        PILOT.replace(" ", "\xa0"),
        PILOT.replace("---\n", "--- \n"),
        PILOT.replace(":\n  - web", ": Web"),
        PILOT.replace("name: Harbour Pilot", "role: Researcher"),
        f"\n\n{PILOT}",
    ],
)
def test_a_role_reads_the_same_however_it_was_saved(home, save, saved):
    save(home / "roles" / "harbour_pilot.md", PILOT)
    expected = library().find("harbour pilot")
    save(home / "roles" / "harbour_pilot.md", saved)
    assert library().find("Harbour Pilot") == expected
    assert (expected.tools, expected.prompt) == (("web",), PILOT.splitlines()[-1])


@pytest.mark.parametrize(
    ("content", "key", "fix"),
    [
        (PILOT.replace("- web", "- shell"), "'tools'", "cannot have the tool 'shell'. Remove it"),
        (PILOT.replace("description", "descripton"), "'descripton'", "mean 'description'?"),
        (PILOT.replace("name:", "role:"), "'role'", "'researcher', 'critic' or 'editor'"),
        (PILOT.replace("plain-english", "plain-englsh"), "'skills'", "mean 'plain-english'?"),
        ("\n" + PILOT.replace("ships,", "ships:"), "line 4", "put quotes around"),
        (PILOT.replace("---\nYou", "You"), "front matter", "two lines of `---`"),
        (PILOT.replace("---", "—"), "front matter", "two lines of `---`"),
        (f"# Pilot\n\n{PILOT}", "front matter", "at the very top"),
        (PILOT.partition("You")[0], "prompt", "Write it below"),
    ],
)
def test_a_fault_is_reported_with_the_file_the_key_and_the_fix(home, save, content, key, fix):
    path = save(home / "roles" / "pilot.md", content)
    with pytest.raises(UsageError) as raised:
        library().skills_of(library().find("pilot"))
    assert str(raised.value).startswith(str(path))
    assert key in str(raised.value) and fix in str(raised.value)


def test_two_files_of_one_level_may_not_share_a_name(home, save):
    save(home / "roles" / "a.md", PILOT)
    save(home / "roles" / "b.md", PILOT)
    with pytest.raises(UsageError, match=r"b\.md: 'name' is Harbour Pilot, as in .*a\.md"):
        library()


def test_one_new_markdown_file_named_in_a_bench_seats_a_specialist(home, save):
    save(home / "roles" / "pilot.md", PILOT)
    rig = Rig(home, benches={"sea": {"seats": ["Harbour Pilot", "Skeptic", "Editor"]}})
    thread = rig.ask(bench="sea", rounds=1)
    assert thread.state == "ready"
    assert [post.seat for post in thread.research] == ["Harbour Pilot"]
    assert "ten thousand ships" in rig.loader.prompts("Harbour Pilot")[0]
