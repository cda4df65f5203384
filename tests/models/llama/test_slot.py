import numpy as np
import pytest

from moot.models.files.header import BATCH
from moot.models.request import Cancelled


@pytest.mark.parametrize(
    ("count", "sizes"),
    [(0, []), (5, [5]), (512, [512]), (513, [449, 64]), (600, [512, 88]), (1030, [512, 454, 64])],
)
def test_a_prompt_is_read_in_full_batches_with_no_short_last_one(
    tiny, open_slot, batches, count, sizes
):
    slot = open_slot(tiny, 2048)
    tokens = [n % 256 for n in range(count)]
    slot.read(tokens, lambda: None)
    assert (batches, slot.tokens) == (sizes, tokens)


@pytest.mark.parametrize("error", [Cancelled, KeyboardInterrupt])
def test_reading_stops_inside_a_batch_and_the_watcher_is_then_left_alone(
    tiny, open_slot, batches, error
):
    stopped, fresh, calls = open_slot(tiny), open_slot(tiny), []

    def watch():
        calls.append(None)
        if len(calls) == 5:
            raise error

    with pytest.raises(error):
        stopped.read([1] * BATCH, watch)
    assert batches == [BATCH]
    stopped.clear()
    for slot in (stopped, fresh):
        slot.push([1, 2, 3])
    np.testing.assert_array_equal(stopped.logits(), fresh.logits())
    assert len(calls) == 5
