"""One real, typed request to a model, for `moot doctor`.

A file is loaded by this module run as a program, since llama.cpp may abort on a strange one.
"""

import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

from moot.deliberation.bench import Bench
from moot.errors import MootError, explain
from moot.models.asking import decide
from moot.models.engine import EngineSettings
from moot.models.loader import ModelLoader
from moot.models.request import Budget, Conversation, Message, Model
from moot.models.server import ServerModel
from moot.models.spec import ModelSpec
from moot.records import Record
from moot.setup.diagnosis import Diagnosis
from moot.text.words import counted

_BUSY_SECONDS = 10
_CHARACTERS_PER_TOKEN = 3


class _Reply(Record):
    is_wet: bool


def try_model(spec: ModelSpec, bench: Bench, settings: EngineSettings) -> Diagnosis:
    seats = ", ".join(seat.name for seat in bench.seats if seat.model == spec)
    try:
        if spec.kind == "server":
            found, doubts = _try_server(spec, bench, settings)
        else:
            found, doubts = f"{spec.label} is here, loads and answers.", _try_file(spec, settings)
    except (MootError, OSError) as error:
        detail = f"{spec.label} does not work. {explain(error).rstrip('.')}."
        if Path(spec.source).name.startswith("sha256-"):
            detail += " Some of Ollama's files run only in Ollama: start it, and run `moot init`."
        finding = Diagnosis(check="models", status="failed", detail=detail)
    else:
        status = "warning" if doubts else "ok"
        finding = Diagnosis(check="models", status=status, detail=" ".join([found, *doubts]))
    return finding.but(detail=f"{finding.detail} Seats: {seats}.") if seats else finding


def _try_server(spec: ModelSpec, bench: Bench, settings: EngineSettings) -> tuple[str, list[str]]:
    model = ServerModel(spec, settings.stall_seconds, _BUSY_SECONDS)
    model.require_listed()
    doubts = _ask(model)
    assert model.kind and model.served
    needed = (
        bench.evidence_characters // _CHARACTERS_PER_TOKEN
        + bench.post_tokens * len(bench.seats)
        + bench.thinking_tokens
    )
    if model.context < needed:
        doubts.append(f"This bench needs about {needed:,}, so its prompts will be trimmed.")
    context = f"{model.context:,} tokens of context"
    if not model.served.context:
        context = f"it reports no context, so moot assumes {model.context:,} tokens"
    slots = counted(spec.slots or model.served.slots or 1, "slot")
    return f"The server of {spec.label} answers: {model.kind.name}, {slots}, {context}.", doubts


def _try_file(spec: ModelSpec, settings: EngineSettings) -> list[str]:
    settings = settings.but(state_cache_gb=0)
    command = [sys.executable, "-P", "-m", __name__, spec.model_dump_json()]
    try:
        child = subprocess.run(
            [*command, settings.model_dump_json()],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=settings.stall_seconds,
        )
    except subprocess.TimeoutExpired as error:
        raise MootError(f"It gave no reply in {settings.stall_seconds:g} seconds.") from error
    if child.returncode < 0:
        raise MootError("It crashed llama.cpp, or memory ran out. Choose another model or file.")
    if child.returncode:
        raise MootError(child.stdout.strip() or child.stderr.strip().rpartition("\n")[2])
    return child.stdout.splitlines()


def _ask(model: Model) -> list[str]:
    """What the owner should know."""
    asked = Message(role="user", text="Is water wet?")
    conversation = Conversation(system="Be brief.", messages=(asked,), today=date.today())
    decision = decide(model, conversation, _Reply, Budget(max_tokens=40), lambda *_: None)
    if not (decision.text or decision.usage.completion_tokens):
        raise MootError("Its reply was empty. Check that it is a chat model.")
    doubts = [*model.notices, *decision.notices]
    if decision.value is None:
        doubts.append(f"It gave no usable JSON ({decision.problem}), so it cannot plan or search.")
    return doubts


def _main(spec: str, settings: str) -> None:
    loader = ModelLoader(EngineSettings.model_validate_json(settings))
    try:
        with closing(loader.load(ModelSpec.model_validate_json(spec), 1)) as model:
            print(*_ask(model), sep="\n", end="")
    except (MootError, OSError) as error:
        print(explain(error))
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
