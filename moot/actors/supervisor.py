"""The supervisor with Ray actors for its workers."""

from moot.actors.ray_workers import RayWorkers
from moot.cluster.launch import Launch
from moot.supervisor import Supervisor


class SupervisorActor(Supervisor):
    def __init__(self, launch: Launch) -> None:
        # Made here, so that the seats are this actor's children and die with it.
        workers = RayWorkers(launch.panel, launch.loader, launch.ray.placement)
        super().__init__(launch.panel, workers, launch.serving)
