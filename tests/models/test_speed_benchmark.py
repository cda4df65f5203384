import time
from types import SimpleNamespace

from benchmarks.pauses import Pauses
from benchmarks.speed_report import floors
from benchmarks.speed_workload import RecordingLoader, Turn, at_full_length
from moot.models.request import Move, Quotable
from tests.support.models import request
from tests.support.rig import FACT


def turn(source, shared, tail):
    tokens = {"shared": (1,) * shared, "tail": (2,) * tail}
    return Turn(source=source, stage="round 1", written=5, sampled=3, evaluated=0, **tokens)


def test_the_floor_is_what_is_shared_once_for_each_model_and_every_tail():
    turns = [turn("a", 100, 10), turn("b", 100, 20), turn("a", 150, 10), turn("a", 150, 30)]
    assert floors(turns) == [110, 120, 60, 30]


def test_a_model_writes_a_whole_post_however_soon_it_would_stop(tiny, load):
    terse = request(
        moves=(Move(tokens=1, sentences=1),), quotables=(Quotable(handle="S1", text=FACT),)
    )
    completion = load(tiny).complete(at_full_length(terse, 100), lambda *_: None)
    assert completion.text.startswith(f"In short: {FACT} [S1]")
    assert 100 <= completion.usage.completion_tokens <= 110


def test_the_recorded_batches_are_those_of_the_output_alone(tiny, load, batches, tmp_path):
    loader = SimpleNamespace(load=lambda *_: load(tiny))
    recorder = RecordingLoader(loader, 50, tmp_path / "turns.jsonl")
    recorder.load(SimpleNamespace(source="tiny"), 1).complete(request(), lambda *_: None)
    (taken,) = recorder.turns()
    assert 0 < sum(taken.batches) == sum(batches) - taken.usage.evaluated_tokens


def test_a_pause_is_taken_off_only_as_far_as_it_falls_between_the_two_times(monkeypatch):
    monkeypatch.setattr("psutil.Process.children", lambda *_, **__: [])
    pauses, clock = Pauses(), iter([10, 14, 20, 30])
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: next(clock))
        for _ in range(2):
            with pauses.of_children():
                pass
    spans = [(0, 40), (12, 25), (14, 20), (21, 29)]
    assert [pauses.running(*span) for span in spans] == [26, 6, 6, 0]
