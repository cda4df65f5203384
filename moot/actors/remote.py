"""Plain classes as Ray actors, and Ray's results and failures as plain ones."""

from concurrent.futures import Future
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from moot.models.request import Completion, Conversation, Request, Watcher
from moot.scheduling.workers import WorkerLost

SUPERVISOR, ZULIP = "moot:supervisor", "moot:zulip"


def spawn(
    cls: type,
    name: str,
    *args: Any,
    label: str | None = None,
    threads: int = 8,
    environment: dict[str, str] | None = None,
) -> Any:
    """On this node, or on the one with the resource `label`.

    Ray neither restarts it nor retries its calls: a failed call may have run, and only the
    supervisor knows what is safe to repeat.
    """
    if label is None:
        here = ray.get_runtime_context().get_node_id()
        place: dict[str, Any] = {"scheduling_strategy": NodeAffinitySchedulingStrategy(here, False)}
    elif label in ray.cluster_resources():
        place = {"resources": {label: 0.001}}
    else:
        raise WorkerLost(f"no node of the cluster has the label {label}")
    if environment:
        place["runtime_env"] = {"env_vars": environment}
    actor_class: Any = ray.remote(cls)
    options = actor_class.options(name=name, num_cpus=0, max_concurrency=threads, **place)
    try:
        return options.remote(*args)
    except ValueError:
        # The name still belongs to an actor whose creator died a moment ago.
        ray.kill(ray.get_actor(name))
        return options.remote(*args)


class HostLostError(WorkerLost):
    """The process that died was the model's. The seat that reports it lives on."""


class RemoteModel:
    """A model in its host's process, as one turn sees it."""

    def __init__(self, host: Any, key: str, share: int) -> None:
        self.notices: list[str] = []
        self._host, self._turn = host, (key, share)

    def room(self, conversation: Conversation) -> int:
        return int(self._call("room", conversation))

    def complete(self, request: Request, watch: Watcher) -> Completion:
        completion: Completion = self._call("complete", request)
        return completion

    def close(self) -> None:
        """Its host decides that."""

    def _call(self, method: str, argument: object) -> Any:
        call = getattr(self._host, method).options(enable_task_events=False)
        try:
            return ray.get(call.remote(*self._turn, argument))
        except RayError as error:
            cause = plain_error(error)
            raise (HostLostError(str(cause)) if isinstance(cause, WorkerLost) else cause) from None


def plain_error(error: BaseException) -> BaseException:
    if isinstance(error, RayTaskError):
        error = error.cause
    if isinstance(error, (OutOfMemoryError, MemoryError)):
        return WorkerLost("the machine ran out of memory")
    if not isinstance(error, RayError):
        return error
    if "running low on memory" in str(error):
        return WorkerLost("the machine ran out of memory")
    if "node" in str(error).lower() and "Worker exit type" not in str(error):
        return WorkerLost("its node was lost")
    return WorkerLost("its process was killed or crashed, as happens when memory runs out")


def plain_future(reference: Any) -> Future[Any]:
    future: Future[Any] = Future()

    def settle(done: Future[Any]) -> None:
        if (error := done.exception()) is None:
            future.set_result(done.result())
        else:
            future.set_exception(plain_error(error))

    reference.future().add_done_callback(settle)
    return future
