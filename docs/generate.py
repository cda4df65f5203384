"""Write the parts of the manual that come from the code.

python docs/generate.py           rewrite them
python docs/generate.py --check   exit with 1 if one is out of date
"""

import argparse
import inspect
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer.core import TyperArgument, TyperGroup, TyperOption

from moot.cli.main import app
from moot.config.ray_config import RayConfig
from moot.config.role_files import RoleHeader
from moot.config.settings import Settings
from moot.config.settings_file import nested_model
from moot.deliberation import states

DOCS = Path(__file__).parent
_GENERATED = "<!-- Written by docs/generate.py. Change the code, and run that. -->"
_STATES = re.compile(r"(?<=<!-- states -->).*?(?=<!-- /states -->)", re.DOTALL)

_CLI_OPENING = """\
Results go to standard output and progress to standard error. Exit statuses and JSON are described
in [Script it](integration.md). `moot --version` prints the version, and
`moot --install-completion` sets up completion for your shell."""

_CONFIG_OPENING = """\
moot works with no config file. `moot init` writes one, and `moot doctor` checks it.

| What | On Linux | On macOS | Moved by |
|---|---|---|---|
| `config.yaml`, `roles/`, `skills/` | `~/.config/moot` | {support} | `MOOT_HOME` |
| Threads, run directories, default vault | `~/.local/share/moot` | {support} | `MOOT_HOME` |
| Models and saved model state | `~/.cache/moot` | `~/Library/Caches/moot` | `MOOT_CACHE` |
| Ranking and checking models | `~/.cache/huggingface` | the same | `HF_HOME` |

A path may use `~` and `$VARIABLE`, and a relative one is taken from the file's own folder. A key
with no value keeps its default. An unknown key is an error, which names the likely fix.

Save these files as UTF-8 or UTF-16, with any line ending. Any other encoding is guessed, with a
warning. Tabs, no-break spaces, curly quotes around a value and a Markdown code fence are read as
they were meant, with a warning that names the line. Any other fault is an error.""".format(
    support="`~/Library/Application Support/moot`"
)


def cli_page() -> str:
    root: Any = typer.main.get_command(app)
    ask = root.commands["ask"]
    shared = _parameters(ask, [p for p in ask.params if _is_for_the_panel(p)])
    return _page("Command line", _CLI_OPENING, "## Panel options", shared, *_commands(root, "moot"))


def _is_for_the_panel(parameter: TyperArgument | TyperOption) -> bool:
    """Several commands take these, so they are listed once."""
    return parameter.rich_help_panel == "Panel options"


def _commands(group: Any, path: str) -> Iterator[str]:
    """typer keeps the base class of its commands private, hence Any."""
    for name, command in group.commands.items():
        is_group = isinstance(command, TyperGroup)
        if not is_group or command.invoke_without_command:
            yield from _command(command, f"{path} {name}")
        if is_group:
            yield from _commands(command, f"{path} {name}")


def _command(command: Any, path: str) -> Iterator[str]:
    arguments = [p for p in command.params if isinstance(p, TyperArgument)]
    options = [p for p in command.params if isinstance(p, TyperOption) and not p.hidden]
    own = [p for p in options if not _is_for_the_panel(p)]
    usage = [path, *map(_argument, arguments)]
    usage += ["[OPTIONS]"] * bool(own) + ["[PANEL OPTIONS]"] * (own != options)
    yield f"## {path}"
    yield inspect.cleandoc(command.help or "")
    yield f"```\n{' '.join(usage)}\n```"
    if arguments or own:
        yield _parameters(command, [*arguments, *own])


def _parameters(command: Any, parameters: Sequence[TyperArgument | TyperOption]) -> str:
    context = typer.Context(command)
    names = (
        _option(p, context) if isinstance(p, TyperOption) else _argument(p) for p in parameters
    )
    rows = ((f"`{name}`", p.help or "") for name, p in zip(names, parameters, strict=True))
    return _table(("Argument", "Meaning"), rows)


def _argument(argument: TyperArgument) -> str:
    name = str(argument.name).upper()
    return argument.metavar or (name if argument.required else f"[{name}]")


def _option(option: TyperOption, context: typer.Context) -> str:
    names = ", ".join([*option.opts, *option.secondary_opts])
    return names if option.is_flag else f"{names} {option.metavar or option.display_type(context)}"


def configuration_page() -> str:
    return _page(
        "Configuration",
        _CONFIG_OPENING,
        "## config.yaml",
        *_settings(Settings),
        "## ray_config.yaml",
        "moot looks for it in a trusted working directory, and then beside `config.yaml`.",
        *_settings(RayConfig),
        "## Role front matter",
        "[Choose models](choose-models.md) has an example, and says where the files go.",
        *_settings(RoleHeader),
    )


def _settings(model: type[BaseModel], path: str = "") -> Iterator[str]:
    """A table of the model's plain keys, and then a section for each key that holds more."""
    sections = {
        name: inner
        for name, field in model.model_fields.items()
        if (inner := nested_model(field.annotation))
    }
    yield _table(
        ("Key", "Default", "Meaning"),
        (
            (f"`{name}`", _default(field), _description(model, name))
            for name, field in model.model_fields.items()
            if name not in sections or field.is_required()
        ),
    )
    for name, inner in sections.items():
        container = get_origin(model.model_fields[name].annotation)
        key = path + name + (".NAME" if container is dict else "[]" if container is tuple else "")
        yield f"### {key}"
        yield " ".join(f"{_description(model, name)} {inner.__doc__ or ''}".split())
        yield from _settings(inner, f"{key}.")


def _description(model: type[BaseModel], name: str) -> str:
    if not (description := model.model_fields[name].description):
        raise SystemExit(f"{model.__name__}.{name} needs a `Field(description=...)`.")
    return description


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value in (None, "", (), {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def state_diagram() -> str:
    """The moves that any state may make would bury the rest, so they are given in words."""
    moves = [(old, *move) for old, table in states.TRANSITIONS.items() for move in table.items()]
    drawn = [m for m in moves if "failed" not in (m[0], m[2]) and m[2] != "cancelled"]
    arrows = [f"    {old} --> {new}: {trigger}" for old, trigger, new in drawn]
    diagram = "\n".join(["stateDiagram-v2", f"    [*] --> {states.WORKING[0]}", *arrows])
    sources: dict[tuple[str, str], list[str]] = {}
    for old, trigger, new in (move for move in moves if move not in drawn):
        sources.setdefault((trigger, new), []).append(f"`{old}`")
    rows = ((trigger, ", ".join(olds), new) for (trigger, new), olds in sources.items())
    return f"\n```mermaid\n{diagram}\n```\n\n{_table(('Also', 'From', 'To'), rows)}\n"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(c.split()).replace("|", "\\|") for c in cells) + " |"

    return "\n".join([line(headings), "|" + "---|" * len(headings), *map(line, rows)])


def _page(title: str, *blocks: str) -> str:
    return "\n\n".join([f"# {title}", _GENERATED, *blocks]) + "\n"


def pages(folder: Path) -> dict[Path, str]:
    """What each file should hold."""
    wanted = {folder / "cli.md": cli_page(), folder / "configuration.md": configuration_page()}
    if (architecture := folder / "architecture.md").is_file():
        text = architecture.read_text(encoding="utf-8")
        wanted[architecture], found = _STATES.subn(lambda _: state_diagram(), text)
        if not found:
            raise SystemExit(f"{architecture} lacks <!-- states --> and <!-- /states -->.")
    return wanted


def main() -> int:
    parser = argparse.ArgumentParser(description="Write the generated parts of the manual.")
    parser.add_argument("--check", action="store_true", help="only say what is out of date")
    parser.add_argument("folder", nargs="?", type=Path, default=DOCS, help="where the pages are")
    arguments = parser.parse_args()
    stale = {
        path: text
        for path, text in pages(arguments.folder).items()
        if not path.is_file() or path.read_text(encoding="utf-8") != text
    }
    for path, text in stale.items():
        if arguments.check:
            print(f"{path} is out of date. Run: python docs/generate.py", file=sys.stderr)
        else:
            path.write_text(text, encoding="utf-8")
            print(f"Wrote {path}")
    return 1 if stale and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
