import time
from types import SimpleNamespace

from benchmarks.pauses import Pauses
from benchmarks.speed_batch import writing
from benchmarks.speed_loops import Evaluation
from benchmarks.speed_panel import MemoryRun
from benchmarks.speed_report import Results, against_bare, floors, report
from benchmarks.speed_round import Written
from benchmarks.speed_workload import RecordingLoader, Turn, Workload, at_full_length
from moot.models.request import Move, Quotable, Usage
from tests.support.models import request
from tests.support.rig import FACT


def turn(source, shared, tail):
    tokens = {"shared": (1,) * shared, "tail": (2,) * tail}
    return Turn(source=source, stage="round 1", written=5, sampled=3, evaluated=0, **tokens)


def test_the_floor_is_what_is_shared_once_for_each_model_and_every_tail():
    turns = [turn("a", 100, 10), turn("b", 100, 20), turn("a", 150, 10), turn("a", 150, 30)]
    assert floors(turns) == [110, 120, 60, 30]
    assert floors([turns[0].but(shared=(3,) * 80), *turns]) == [90, 110, 120, 60, 30]


def test_a_full_length_thread_is_held_to_the_memory_limit_beside_the_short_ones():
    workload = Workload(
        model="m", rounds=3, evidence_tokens=2000, post_tokens=200, context=8192, threads=2
    )
    full = MemoryRun(workload=workload, model_bytes=500_000_000, peaks=(2_600_000_000,))
    short = full.but(peaks=(2_000_000_000, 2_100_000_000))
    lines = report(Results(workload=workload, peak=full, memory=short))
    assert [line for line in lines if line.startswith("The ")] == [
        "The highest is 2.60 (at most 2.50, one model with its context and 2 GB: MISSED).",
        "The highest is 2.10 (at most 2.50, one model with its context and 2 GB: met).",
        "The later threads peak at 1.05 × the earlier ones (at most 1.02: MISSED).",
    ]


def test_moot_is_held_to_the_faster_bare_loop():
    run = SimpleNamespace(
        seconds=120,
        load_seconds=1,
        turn_seconds=[118],
        bare_flash=[Evaluation(reading=50, writing=60)],
        bare_plain=[Evaluation(reading=70, writing=30)],
    )
    lines = "\n".join(against_bare(run))
    assert "1.20 × the faster | at most 1.15: MISSED" in lines
    assert "| 80.0 | moot takes 1.50 ×" in lines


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


def test_writing_is_timed_without_reading_or_loading_in_turn_and_in_a_batch():
    def written(started, *times):
        return Written(started=started, token_times=times, usage=Usage(model=""))

    assert writing([written(0, 10, 11, 12), written(20, 30, 31, 32)]) == (4, 4)
    assert writing([written(0, 10, 21, 22), written(1, 20, 21, 22)]) == (4, 2)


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
