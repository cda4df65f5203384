"""What the scripts that pin a release have in common."""

import json
import os
import shutil
import subprocess
import tarfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import yaml
from harness import data_of, environment, front_matter, output, printed, root_of

import moot


@contextmanager
def running(release, commit, settings, ray_config, role_header, nested_model):
    """In an empty home, once the checkout is that release and the pinned files set all its keys."""

    def require_every_key(model, values):
        for name, field in model.model_fields.items():
            given = [value[name] for value in values if isinstance(value, dict) and name in value]
            assert given, f"no stored file sets {model.__name__}.{name}"
            if inner := nested_model(field.annotation):
                if field.annotation is not inner:
                    given = [v for g in given for v in (g.values() if isinstance(g, dict) else g)]
                require_every_key(inner, given)

    checkout, data, root = Path(moot.__file__).parents[1], data_of(release), Path(root_of(release))
    unchanged = ["git", "-C", checkout, "diff", "--quiet", commit, "moot", "tests/support"]
    if subprocess.run(unchanged).returncode:
        raise SystemExit(f"{checkout} is not release {release}. Put a checkout on PYTHONPATH.")
    require_every_key(settings, [yaml.safe_load((data / "config.yaml").read_text())])
    require_every_key(ray_config, [yaml.safe_load((data / "ray_config.yaml").read_text())])
    require_every_key(role_header, [front_matter((data / "harbour-pilot.md").read_text())])

    root.mkdir()
    os.environ.update(environment(root), PYTHONPATH=str(checkout))
    os.chdir(root)
    try:
        with mock.patch("moot.grounding.gatherer.describe_machine", return_value="Cores: 2."):
            yield
    finally:
        shutil.rmtree(root)


def save(path, value):
    """A line for each entry."""
    lines = (f" {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in value.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def pin_home(rig, release):
    """The home, its backup, its filed note, and what the commands print of it."""
    data, root = data_of(release), Path(root_of(release))
    threads = {row["title"]: printed("show", row["id"]) for row in printed("list")}
    save(data / "threads.json", threads)
    save(data / "printed.json", {name: printed(name) for name in ("list", "lessons", "stats")})
    shutil.copyfile(threads["filed"]["note"], data / "note.md")
    shutil.copyfile(output("backup", root).strip(), data / "backup.tar.gz")

    compact = root / "compact"
    compact.mkdir(mode=0o700)
    rig.store.database.copy_to(compact)
    with tarfile.open(data / "home.tar.xz", "w:xz") as archive:
        archive.add(compact, "home/store", filter=_impersonal)
        archive.add(root / "pages", "pages", filter=_impersonal)
        names = ("config.yaml", "ray_config.yaml", "roles", "skills", "runs", "vault")
        for name in (*names, "notes-index"):
            archive.add(root / "home" / name, f"home/{name}", filter=_impersonal)


def _impersonal(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if member.name.endswith((".sample", ".lock")) else member
