"""Running pieces of work at once, for a caller that follows and stops them from its own thread."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import TypeVar

from moot.models.request import Cancelled

_LOOK_SECONDS = 0.1
_Say = Callable[[str], None]
_Result = TypeVar("_Result")


def side_by_side(work: Sequence[Callable[[_Say], _Result]], say: _Say) -> list[_Result]:
    """Each piece says often what it is doing. If `say` raises, all of them stop."""
    if len(work) == 1:
        return [work[0](say)]
    news: SimpleQueue[str] = SimpleQueue()
    stopped = threading.Event()

    def tell(doing: str) -> None:
        if stopped.is_set():
            raise Cancelled
        news.put(doing)

    with ThreadPoolExecutor(len(work)) as pool:
        try:
            futures = [pool.submit(piece, tell) for piece in work]
            while wait(futures, _LOOK_SECONDS).not_done or not news.empty():
                for _ in range(news.qsize()):
                    say(news.get())
        finally:
            stopped.set()
    return [future.result() for future in futures]
