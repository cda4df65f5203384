"""The questions of `moot init`. What a flag has answered is not asked."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from moot.config.roster import built_in
from moot.config.settings_file import did_you_mean
from moot.errors import UsageError
from moot.models.capacity import memory_budget
from moot.models.engine import EngineSettings
from moot.models.files.progress import gigabytes
from moot.paths import Places, expand_home
from moot.setup.diagnosis import nearest_existing
from moot.setup.discovery import FoundModel, find_models
from moot.setup.running_servers import find_servers
from moot.setup.search_setup import OFFER, Engine, read_contact, read_engine
from moot.setup.suggestion import OWN_BENCH, Suggestion, own_bench_models, suggest_bench
from moot.text.words import counted

_Answer = TypeVar("_Answer")
_CONTACT = "Your email address, for which Wikipedia and Crossref allow more searches, if you like"
_ENGINE = "A Tavily or Brave key, or your SearXNG's address, if any"


@dataclass(frozen=True)
class Interview:
    say: Callable[[str], None]
    ask: Callable[[str], str] | None
    """Returns the line that the owner typed. With None, every suggestion is taken."""

    def require_consent_to_replace(self, path: Path) -> None:
        answer = self.ask(f"{path} exists. Replace it, and keep a copy? [y/N]") if self.ask else ""
        if not _is_yes(answer):
            raise UsageError(f"{path} was left as it is. Edit it, or add --force to replace it.")

    def plan(
        self,
        places: Places,
        bench: str | None,
        vault: str | None,
        notes: list[str],
        zuliprc: str | None,
        owners: list[str],
        addresses: list[str],
        contact: str | None,
        searxng: str | None,
    ) -> Suggestion:
        budget = memory_budget(EngineSettings())
        servers, problems = find_servers(addresses)
        for problem in problems:
            self.say(f"Passed over: {problem}")
        found = find_models(set(built_in().models), servers)
        own = own_bench_models(found, budget)
        benches = {name: config.description for name, config in built_in().benches.items()}
        if own:
            benches[OWN_BENCH] = f"Your own: {', '.join(spec.name for spec in own)}."
        self._describe(budget, found, {} if bench else benches)
        # A server that the owner runs or names is what they want used, if it can seat a panel.
        families = sum(spec.kind == "server" for spec in own)
        best = OWN_BENCH if families > (0 if addresses else 1) else suggest_bench(budget)
        bench = self._settle(bench, "Default bench", best, lambda name: _bench(name, list(benches)))
        folder = self._settle(vault, "Folder for approved notes", str(places.default_vault), _vault)
        account = self._settle(zuliprc, "Your Zulip bot's zuliprc file, if any", "", _zuliprc)
        named = ",".join(owners) or (None if account else "")
        return Suggestion(
            bench=bench,
            vault=folder,
            notes=tuple(map(_notes, notes)),
            zuliprc=account,
            owners=self._settle(named, "Who is obeyed (Zulip user ids or emails)", "", _owners),
            contact=self._settle(contact, _CONTACT, "", read_contact),
            engine=self._engine(searxng),
            found=found,
            own_bench=own,
        )

    def _engine(self, given: str | None) -> Engine | None:
        """One that fails its trial is asked for again, unless the owner wants it all the same."""
        if given is None:
            self.say(OFFER)
        while engine := self._settle(given, _ENGINE, "", read_engine):
            failure = engine.failure()
            self.say(failure or "A search with it worked.")
            if not failure or given or not self.ask or _is_yes(self.ask("Keep it anyway? [y/N]")):
                break
        return engine

    def _describe(self, budget: int, found: list[FoundModel], benches: dict[str, str]) -> None:
        self.say(f"Models may use {gigabytes(budget)} of this machine's memory.")
        models = counted(len(found), "chat model")
        self.say(f"Found {models} on running servers, or in the hub cache, LM Studio or Ollama.")
        for model in found:
            fit = "" if model.need <= budget else ", too large for this machine"
            self.say(f"  {model.spec.name} ({model.origin}{fit})")
        if self.ask and benches:
            self.say("Benches:")
            for name, description in benches.items():
                self.say(f"  {name:<8} {description}")

    def _settle(
        self, given: str | None, question: str, suggestion: str, read: Callable[[str], _Answer]
    ) -> _Answer:
        if given is not None or self.ask is None:
            return read(suggestion if given is None else given)
        while True:
            typed = self.ask(
                f"{question} [{suggestion}]:" if suggestion else f"{question}:"
            ).strip()
            try:
                return read(typed or suggestion)
            except UsageError as error:
                if not typed:
                    raise
                self.say(str(error))


def _is_yes(answer: str) -> bool:
    return answer.strip().lower() in ("y", "yes")


def _bench(name: str, known: list[str]) -> str:
    if name.lower() not in known:
        raise UsageError(f"There is no bench '{name}'. {did_you_mean(name, known)}")
    return name.lower()


def _path(typed: str) -> Path:
    """As typed, or as a terminal writes a file that is dragged onto it."""
    text = typed.strip("'\"“”").replace("\\ ", " ")
    try:
        return expand_home(text).absolute()
    except RuntimeError as error:
        raise UsageError(f"{text} is nobody's home. Write ~/{text[1:]}") from error


def _vault(typed: str) -> Path:
    path = _path(typed)
    if not (existing := nearest_existing(path)).is_dir():
        raise UsageError(f"{existing} is a file. Name a folder for the vault.")
    if path != Places.from_environment().default_vault and not path.parent.is_dir():
        raise UsageError(f"{path.parent} does not exist. Check the spelling, or make that folder.")
    return path


def _notes(typed: str) -> Path:
    if not (path := _path(typed)).is_dir():
        raise UsageError(f"The notes folder {path} does not exist.")
    return path


def _zuliprc(typed: str) -> Path | None:
    if typed.lower() in ("", "n", "no", "none"):
        return None
    if not (path := _path(typed)).is_file():
        raise UsageError(
            f"There is no file {path}. Download the zuliprc from Personal settings > Bots in "
            "Zulip, or do without for now."
        )
    return path


def _owners(typed: str) -> tuple[int | str, ...]:
    owners = re.findall(r"[^,;\s]+", typed)
    for owner in owners:
        if not owner.isdecimal() and "@" not in owner[1:]:
            raise UsageError(f"'{owner}' is neither a Zulip user id nor an email address.")
    return tuple(int(owner) if owner.isdecimal() else owner for owner in owners)
