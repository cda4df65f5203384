import json
import threading
from collections import Counter

import pytest
import typer
from typer.testing import CliRunner

from moot.cli.models_bench import bench
from moot.errors import UsageError
from moot.models.engine import EngineSettings, Footprint
from moot.models.loader import ModelLoader, measurements_file
from moot.models.measure import Meter, save
from moot.models.request import Completion, Usage
from moot.models.spec import ModelSpec
from tests.support.model_server import StandIn, chunk

SHORT = ("--prompt-tokens", "30", "--post-tokens", "8")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path / "cache"))


class Machine:
    """A loader whose models take set times, on a clock that only they move."""

    def __init__(self, slowdown_when_shared=1.0, writing=None, budget=100):
        self.slowdown, self.budget = slowdown_when_shared, budget
        self.writing = {None: 10, "lookup": 10, **(writing or {})}
        self._elapsed = Counter()

    def clock(self):
        return self._elapsed[threading.get_ident()]

    def spend(self, seconds):
        self._elapsed[threading.get_ident()] += seconds

    def measure(self, spec, report):
        return Footprint(need=10, budget=self.budget, lane="")

    def load(self, spec, share):
        self.spend(3)
        return TimedModel(self, self.writing[spec.draft], self.slowdown if share > 1 else 1)

    def bench(self, draft=None, threads=6):
        settings = EngineSettings(threads=threads)
        meter = Meter(settings, lambda *_: None, 200, 51, lambda _: self, self.clock)
        return meter.measure([ModelSpec(source="/model.gguf", draft=draft)])


class TimedModel:
    def __init__(self, machine, writing, slowdown):
        self.notices = []
        self._machine, self._writing, self._slowdown = machine, writing, slowdown

    def room(self, prompt):
        return 1000

    def complete(self, request, watch):
        self._machine.spend(2 * self._slowdown)
        watch("writing", "A")
        self._machine.spend(self._writing * self._slowdown)
        usage = Usage(model="", evaluated_tokens=200, completion_tokens=request.budget.max_tokens)
        return Completion(text="A", usage=usage)

    def close(self):
        pass


def test_loading_reading_and_writing_are_timed_apart():
    (figures,) = Machine().bench().models
    assert figures.load_seconds == 3
    assert (figures.reading_tokens_per_second, figures.writing_tokens_per_second) == (100, 5)


@pytest.mark.parametrize(
    ("writing", "best"),
    [
        ({"lookup": 9.5, "/draft.gguf": 12}, None),
        ({"lookup": 8, "/draft.gguf": 12}, "lookup"),
        ({"lookup": 8, "/draft.gguf": 5}, "/draft.gguf"),
    ],
)
def test_a_drafter_is_advised_only_for_a_clear_gain(writing, best):
    assert Machine(writing=writing).bench(draft="/draft.gguf").models[0].best_draft == best


@pytest.mark.parametrize(("slowdown", "width"), [(1.2, 2), (1.6, 1), (2, 1)])
def test_turns_run_together_only_if_a_whole_round_gains(tiny, slowdown, width):
    save(Machine(slowdown).bench())
    footprint = ModelLoader(EngineSettings()).measure(ModelSpec(source=str(tiny)), lambda *_: None)
    assert footprint.width == width


def test_no_more_turns_are_tried_at_once_than_memory_and_cores_allow():
    assert list(Machine().bench().models[0].parallel_gains) == [2, 3]
    assert list(Machine(budget=25).bench().models[0].parallel_gains) == [2]
    assert Machine().bench(threads=1).parallel_turns == 1


def write_config(home, **settings):
    home.mkdir(exist_ok=True)
    (home / "config.yaml").write_text(json.dumps(settings))


def run(*arguments):
    app = typer.Typer()
    app.command()(bench)
    return CliRunner().invoke(app, [*map(str, arguments), *SHORT], catch_exceptions=False)


def test_the_command_measures_the_models_that_are_here_and_saves_its_finding(home, tiny, tmp_path):
    write_config(home, models={"mine": {"source": str(tiny)}}, engine={"threads": 2})
    result = json.loads(run("--json").stdout)
    (figures,) = result["models"]
    assert figures["name"] == "mine"
    assert figures["reading_tokens_per_second"] > 0
    assert (list(figures["draft_gains"]), list(figures["parallel_gains"])) == (["lookup"], ["2"])
    assert json.loads(measurements_file().read_text()) == result
    assert not (tmp_path / "cache" / "model-state").exists()


def test_a_model_that_cannot_run_does_not_stop_the_others(home, tiny, tmp_path):
    write_config(home, engine={"threads": 1})
    result = run(tmp_path / "absent.gguf", tiny)
    assert result.exit_code == 1
    assert "absent was not measured. The model file" in result.stderr
    assert "prompt lookup" in result.stdout
    assert "one model at a time" in result.stdout


def test_a_server_is_timed_but_says_nothing_about_this_machine():
    with StandIn() as server:
        server.will_send(chunk(content="Objects"), chunk("stop", content=" have types."))
        result = run(server.source)
    assert "writes" in result.stdout
    assert "memory" not in result.stdout
    assert not measurements_file().exists()


def test_with_no_model_on_the_machine_nothing_is_downloaded():
    with pytest.raises(UsageError, match="No model is on this machine yet"):
        run()
