"""What `moot init` suggests for a machine, and the config file that it writes."""

import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from moot.models.spec import ModelSpec
from moot.paths import Places, private_directory, write_atomically
from moot.setup.discovery import FoundModel
from moot.setup.search_setup import Engine

OWN_BENCH = "mine"
"""The bench made of models that the owner has already."""
_OWN_SEATS = ("Analyst", "Pragmatist", "Explorer", "Investigator", "Skeptic", "Editor")
_LEAST_BUDGET = {"deep": 80e9, "fast": 36e9, "small": 8e9, "starter": 0}
"""Room for a bench's largest model and its context, since models are loaded in turn."""
_ENGINES = {
    "tavily": "{api_key_file: ~/.config/moot/tavily.key}",
    "brave": "{api_key_variable: BRAVE_API_KEY}",
    "searxng": '{address: "http://localhost:8888"}',
}


def suggest_bench(budget: int) -> str:
    """The strongest built-in bench for this many bytes of memory for models."""
    return next(name for name, least in _LEAST_BUDGET.items() if budget >= least)


def own_bench_models(found: list[FoundModel], budget: int) -> list[ModelSpec]:
    """The largest model of each family that fits. Very small ones serve only if all are.

    A server's models go before files, and do not mix with them: moot cannot count their memory.
    """
    fitting = [model for model in found if model.need <= budget]
    fitting = [model for model in fitting if not model.is_tiny] or fitting
    specs = [model.spec for model in fitting]
    by_family: dict[str, ModelSpec] = {}
    for spec in [spec for spec in specs if spec.kind == "server"] or specs:
        by_family.setdefault(spec.lineage, spec)
    return list(by_family.values())[: len(_OWN_SEATS)]


@dataclass(frozen=True)
class Suggestion:
    bench: str
    vault: Path
    notes: tuple[Path, ...]
    zuliprc: Path | None
    owners: tuple[int | str, ...]
    contact: str
    engine: Engine | None
    found: list[FoundModel]
    own_bench: list[ModelSpec]

    def write(self, places: Places) -> Path | None:
        """Returns where the config file that was there before has been kept."""
        private_directory(places.config)
        path, kept = places.config_file, None
        if path.exists():
            names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
            kept = next(name for name in names if not name.exists())
            write_atomically(kept, path.read_bytes())
        if self.engine and self.engine.key:
            write_atomically(self.engine.key_file(places), self.engine.key + "\n")
        # The file may be a link into the owner's dotfiles.
        write_atomically(path.resolve(), self._text(places))
        return kept

    def _text(self, places: Places) -> str:
        return f"""\
# moot's settings. Every key is optional, and docs/configuration.md lists them all.
# After a change, `moot doctor` checks the file.

# The panel that answers unless you give --bench. `moot models` lists the benches.
bench: {self.bench}
# rounds: 2

# Approved notes are filed here. It is also searched when you ask a question.
vault: {_yaml(self.vault)}

notes:
  # More folders to search. moot only reads them.
  {_optional("folders", self.notes, "[~/Documents/notes]")}
  # What is never read:
  # excluded_folders: [Journal]
  # excluded_tags: [private]

web:
  # enabled: false  # contact only hosts that you name, as with --no-web
  # Wikipedia and Crossref allow more requests if they know whom to write to.
  {_optional("contact", self.contact, "you@example.org")}
  # The open web is searched through Tavily's trial, unless you name an engine.
{self._engines(places)}

zulip:
  # For `moot serve`: the bot's zuliprc file, and who is obeyed (user ids or email addresses).
  {_optional("zuliprc", self.zuliprc, "~/.config/moot/zuliprc")}
  {_optional("owners", self.owners, "[8]")}

# Models by a name of your choice: a GGUF path, a hub name or a server's address.
models:
{self._models()}

# A seat is the name of a role. Put roles of your own in the folder `roles` beside this file.
benches:
{self._benches()}
"""

    def _engines(self, places: Places) -> str:
        lines = {name: f"  # {name}: {example}" for name, example in _ENGINES.items()}
        if engine := self.engine:
            settings = engine.settings(engine.key_file(places))
            lines[engine.section] = f"  {engine.section}: {_yaml(settings)}"
        return "\n".join(lines.values())

    def _models(self) -> str:
        lines = [
            f"  {_yaml(model.spec.name)}: {_yaml(_source(model.spec))}  # {model.origin}"
            for model in self.found
        ]
        return "\n".join(lines) or "  # my-model: ~/models/my-model.gguf"

    def _benches(self) -> str:
        models = _yaml(tuple(spec.name for spec in self.own_bench) or ("my-model",))
        lines = (
            f"{OWN_BENCH}:",
            "  description: Models that were on this machine already.",
            f"  seats: [{', '.join(_OWN_SEATS)}]",
            f"  models: {models}  # dealt to the seats in turn",
        )
        return "\n".join(f"  {line}" if self.own_bench else f"  # {line}" for line in lines)


def _source(spec: ModelSpec) -> Path | str:
    return spec.source if spec.kind == "server" else Path(spec.source)


def _optional(key: str, value: Path | str | tuple[object, ...] | None, example: str) -> str:
    return f"{key}: {_yaml(value)}" if value else f"# {key}: {example}"


def _yaml(value: object) -> str:
    """JSON is YAML too, and quotes whatever a path may hold."""
    return json.dumps(value, default=_from_home, ensure_ascii=False)


def _from_home(path: Path) -> str:
    home = Path.home()
    return f"~/{path.relative_to(home)}" if home in path.parents else str(path)
