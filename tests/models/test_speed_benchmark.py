from benchmarks.speed_report import floors
from benchmarks.speed_workload import Turn, at_full_length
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
    assert completion.text.startswith(f"{FACT} [S1]")
    assert 100 <= completion.usage.completion_tokens <= 110
