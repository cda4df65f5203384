"""Checking all that a thread depends on, and naming the remedy for what fails."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from moot.config.panel import Panel
from moot.config.ray_config import load_ray_config
from moot.config.trust import ProjectFiles
from moot.errors import MootError, explain
from moot.setup.diagnosis import Diagnosis, nearest_existing
from moot.setup.gpu_check import check_gpu
from moot.setup.model_checks import check_judge, check_memory, check_models
from moot.vault.failures import require_parent
from moot.vault.git import Repository

Check = Callable[[Panel], Iterator[Diagnosis]]


def examine(make_panel: Callable[[], Panel], quick: bool = False) -> Iterator[Diagnosis]:
    """Each finding as soon as it is made. One check's failure does not stop the others."""
    try:
        panel = make_panel()
    except (MootError, OSError) as error:
        # Going on with the defaults would contact services that the owner has switched off.
        yield Diagnosis(check="config", status="failed", detail=explain(error))
        return
    checks: dict[str, Check] = {
        "config": _config,
        "models": partial(check_models, quick=quick),
        "judge": check_judge,
        "memory": check_memory,
        "gpu": check_gpu,
        "vault": _vault,
        "git": _git,
        "search": _search,
        "zulip": _zulip,
    }
    said: set[str] = set()
    for name, check in checks.items():
        try:
            yield from check(panel)
        except (MootError, OSError) as error:
            if (detail := explain(error)) in said:
                yield Diagnosis(
                    check=name, status="skipped", detail="Mend the failure above first."
                )
            else:
                yield Diagnosis(check=name, status="failed", detail=detail)
            said.add(detail)


def _config(panel: Panel) -> Iterator[Diagnosis]:
    roster, path = panel.roster, panel.places.config_file
    load_ray_config(panel.places, panel.project)
    bench = roster.bench(panel.bench, model=panel.model)
    source = f"{path} is sound" if path.is_file() else "There is no config file, so defaults apply"
    yield Diagnosis(check="config", status="ok", detail=f"{source}. The bench is {bench.name}.")
    if untrusted := ProjectFiles(panel.places, panel.project).notice():
        yield Diagnosis(check="config", status="warning", detail=untrusted)
    problems = {}
    for name in roster.benches:
        try:
            roster.models_of(name)
            roster.bench(name)
        except MootError as error:
            problems[str(error)] = Diagnosis(check="config", status="failed", detail=str(error))
    yield from problems.values()
    if not os.access(nearest_existing(panel.places.state), os.W_OK):
        raise MootError(f"{panel.places.state} cannot be written. Allow that, or set MOOT_HOME.")


def _vault(panel: Panel) -> Iterator[Diagnosis]:
    vault, existing = panel.vault, nearest_existing(panel.vault)
    for folder in panel.notes:
        if not folder.is_dir():
            detail = f"The notes folder {folder} does not exist. Correct `notes.folders`."
            yield Diagnosis(check="vault", status="failed", detail=detail)
    if not existing.is_dir():
        raise MootError(f"{existing} is a file. Set `vault` to a folder.")
    if not os.access(existing, os.W_OK):
        raise MootError(f"{existing} cannot be written. Allow that, or set `vault` to another.")
    if vault != existing:
        if vault != panel.places.default_vault.resolve():
            require_parent(vault)
        detail = f"{vault} will be made, as a git repository, at the first approval."
        yield Diagnosis(check="vault", status="ok", detail=detail)
    elif Repository(vault).exists():
        yield Diagnosis(check="vault", status="ok", detail=f"{vault} is in a git repository.")
    else:
        detail = f"{vault} is no git repository, so notes are not committed. Run `git init` there."
        yield Diagnosis(check="vault", status="warning", detail=detail)


def _git(panel: Panel) -> Iterator[Diagnosis]:
    existing = nearest_existing(panel.vault)
    repository = Repository(existing)
    if not existing.is_dir() or (existing == panel.vault and not repository.exists()):
        yield Diagnosis(check="git", status="skipped", detail="Nothing is committed to this vault.")
        return
    if not repository.has_identity():
        raise MootError(
            "git does not know who you are, so no note can be committed. Run "
            "`git config --global user.name NAME` and `git config --global user.email ADDRESS`."
        )
    if existing == panel.vault:
        repository.require_ready()
    yield Diagnosis(check="git", status="ok", detail="git knows who you are.")


def _search(panel: Panel) -> Iterator[Diagnosis]:
    from moot.grounding.web.fetch import Fetcher
    from moot.grounding.web.reach import Reach
    from moot.grounding.web.search import WebSearch

    web = panel.settings.web
    reach = Reach(web=panel.web, named_hosts=web.named_hosts())
    searches = WebSearch(web, Fetcher(web)).probe(reach)
    if not searches:
        why = "Every service is switched off" if panel.web else "The web is off, so none is asked"
        yield Diagnosis(check="search", status="skipped", detail=f"{why}.")
    # A thread goes on without one service, so only the loss of all is a failure.
    is_hopeless = all(search.outcome == "failed" for search in searches)
    for search in searches:
        if search.outcome != "failed":
            yield Diagnosis(check="search", status="ok", detail=f"{search.service} answers.")
            continue
        key = "web." + search.service.lower().replace(" ", "")
        detail = (
            f"{search.service}: {search.detail.rstrip('.')}. Check the network and "
            f"`{key}.address`, or set `{key}.enabled` to false."
        )
        yield Diagnosis(
            check="search", status="failed" if is_hopeless else "warning", detail=detail
        )


def _zulip(panel: Panel) -> Iterator[Diagnosis]:
    settings = panel.settings.zulip
    if settings.zuliprc is None:
        detail = "Not set up. Only `moot serve` needs it: set `zulip.zuliprc` and `zulip.owners`."
        yield Diagnosis(check="zulip", status="skipped", detail=detail)
        return

    from moot.channels.zulip.doctor import round_trip
    from moot.store.store import Store

    store = Store(panel.places) if panel.places.store.exists() else None
    yield Diagnosis(check="zulip", status="ok", detail=round_trip(settings, store))
