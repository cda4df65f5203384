"""Where only one model may be loaded, the checker's takes its turn as that one."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Future

from moot.deliberation.effects import Job
from moot.deliberation.events import JobEvent
from moot.models.engine import Footprint
from moot.models.spec import ModelSpec
from moot.scheduling.leases import Want
from moot.scheduling.workers import LIBRARIAN, lane_of

_NEED_THE_CHECKER = ("review", "appoint")
_BESIDE_THE_SUPERVISOR = Footprint(need=0, budget=0, lane=lane_of(node=""))
"""It needs none of the budget, which leaves room for the librarian already."""


class CheckerLease:
    def __init__(self, model: str | None) -> None:
        """With no model, checks need no lease and run beside the turns."""
        self._model = ModelSpec(source=model) if model else None
        self._key: str | None = None
        self._unloading: list[Future[None]] = []
        self._check: Future[JobEvent] | None = None

    def wants(self, jobs: Iterable[Job]) -> list[Want]:
        """Urgent, since a post is not shown until it is checked."""
        return [
            Want(job.key, job.thread, LIBRARIAN, self._model, _BESIDE_THE_SUPERVISOR, urgent=True)
            for job in jobs
            if self._model and job.kind in _NEED_THE_CHECKER
        ]

    def take(self, key: str, unloading: list[Future[None]]) -> None:
        self._key, self._unloading, self._check = key, unloading, None

    def admits(self, job: Job) -> bool:
        if self._model is None or job.kind not in _NEED_THE_CHECKER:
            return True
        return job.key == self._key and self._has_room()

    def began(self, job: Job, errand: Future[JobEvent]) -> None:
        if job.key == self._key:
            self._check = errand

    def give_up_if_over(self, jobs: Mapping[str, Job]) -> str | None:
        """The key to release. A check that has begun holds on, even if its job is gone."""
        key = self._key
        is_over = self._check.done() if self._check else key not in jobs
        if not (is_over and self._has_room()):
            return None
        self._key = None
        return key

    def _has_room(self) -> bool:
        return all(future.done() for future in self._unloading)
