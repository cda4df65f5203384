import json

from moot.export.stats import bench_stats
from tests.support.review import moot
from tests.support.rig import Rig
from tests.support.scripted import scripted


def test_each_seat_is_counted_over_the_threads_of_its_bench(home):
    rig = Rig(home, scripted(Explorer=""))
    first, _ = rig.ask(rounds=1), rig.ask(rounds=2)
    rig.ask(rounds=1, bench="fast")
    rig.say(first.id, "/claims")
    rig.say(first.id, "/decide C1=n")
    (verdict,) = rig.store.thread(first.id).review.verdicts

    fast, small = json.loads(moot("stats", "--json").out)
    assert (fast["threads"], small["threads"], small["states"]) == (1, 2, {"ready": 2})
    seats = {seat["seat"]: seat for seat in small["seats"]}
    analyst, explorer = seats["Analyst"], seats["Explorer"]
    assert (analyst["model"], analyst["posts"], analyst["cited_share"]) == ("gemma-e2b", 3, 1)
    assert analyst["words_per_post"] == len(first.research[0].words.split())
    assert (explorer["rejected_attempts"], explorer["missing_turns"]) == (6, 3)
    assert (explorer["posts"], explorer["cited_share"]) == (0, None)
    assert {name for name in seats if seats[name]["rejected_claims"]} == set(verdict.seats)

    table = moot("stats", "--bench", "SMALL").out
    assert table.startswith("small: 2 threads (2 ready)") and "fast" not in table
    row = next(line for line in table.splitlines() if line.startswith("Explorer"))
    assert row.split()[2:7] == ["0", "-", "-", "6", "3"]


def test_time_is_the_models_and_a_change_of_model_starts_a_new_row(home):
    threads = [Rig(home).ask(rounds=1), Rig(home, options={"model": "a/other"}).ask(rounds=1)]
    for thread, seconds in zip(threads, (2, 4), strict=True):
        thread.discussion.posts = tuple(
            p.but(usage=p.usage.but(seconds=seconds)) for p in thread.posts
        )
    (bench,) = bench_stats(threads)
    rows = [(s.model, s.seconds_per_turn) for s in bench.seats if s.seat == "Analyst"]
    assert rows == [("gemma-e2b", 2), ("other", 4)]
    assert bench.seconds_per_thread == 3 * len(threads[0].posts)


def test_with_no_threads_it_says_so():
    assert "No threads yet" in moot("stats").err
    assert json.loads(moot("stats", "--json").out) == []
