"""Starting Ray so that it talks to nothing but loopback.

Left to itself, Ray asks cloud metadata addresses who is hosting it, even with usage statistics
off. It skips that when it finds a cluster config in HOME, so its processes get a HOME of moot's
own. Nothing in Ray is patched, but it does not document this, which is why its minor version is
pinned and a test traces every connection.
"""

import os
import secrets
import socket
from pathlib import Path
from typing import Any

from moot.cluster.cpu_policy import QUIET_TIMERS
from moot.config.ray_config import RayConfig
from moot.errors import MootError
from moot.paths import Places, private_directory, write_atomically

LOG_BYTES = 5 * 2**20


def token_file(places: Places, config: RayConfig) -> Path:
    if config.address:
        return config.token_file or Path.home() / ".ray" / "auth_token"
    return places.state / "ray" / ".ray" / "auth_token"


def ray_environment(places: Places, config: RayConfig) -> dict[str, str]:
    """The environment for the process that starts Ray, and so for all of Ray's own."""
    home = private_directory(private_directory(places.state) / "ray")
    write_atomically(home / "ray_bootstrap_config.yaml", "{}")
    token = token_file(places, config)
    if not token.is_file():
        if config.address:
            raise MootError(f"To join {config.address}, put that cluster's token in {token}.")
        private_directory(token.parent)
        write_atomically(token, secrets.token_hex(32))
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    environment = {
        # What was found through the real HOME must stay where it is.
        "HF_HOME": str(user_cache / "huggingface"),
        "PYTHONUSERBASE": str(Path.home() / ".local"),
        # glibc gives each thread a heap of its own, and each would keep a model's freed memory.
        "MALLOC_ARENA_MAX": "1",
        # On a busy machine, Ray's own limits of a minute or less are too short.
        "RAY_gcs_server_port_wait_time_s": "120",
        "RAY_worker_register_timeout_seconds": "300",
        # Ray's fixed ports would show one home the metrics of another.
        "DASHBOARD_METRIC_PORT": str(_free_port(0)),
        "AUTOSCALER_METRIC_PORT": str(_free_port(0)),
        **QUIET_TIMERS,
        **os.environ,
        "MOOT_CACHE": str(places.cache),
        "HOME": str(home),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:1",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN_PATH": str(token),
        "RAY_ROTATION_MAX_BYTES": str(LOG_BYTES),
        "RAY_ROTATION_BACKUP_COUNT": "1",
        # Ray would remember 100,000 of each, and so grow for months.
        "RAY_task_events_max_num_task_in_gcs": "500",
        "RAY_maximum_gcs_destroyed_actor_cached_count": "100",
        # With no CPUs to go by, Ray would start the actors' processes one after another.
        "RAY_worker_maximum_startup_concurrency": "4",
        # Ray would give its workers the lowest priority, and here they are the whole point.
        "RAY_worker_niceness": "0",
        # Asking for no GPU must not hide the GPUs from llama.cpp.
        "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    }
    if not config.address or config.address.startswith(("127.", "localhost")):
        # Despite its name, this keeps Ray on loopback on Linux too.
        environment["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    for inherited in ("RAY_ADDRESS", "RAY_AUTH_TOKEN"):
        environment.pop(inherited, None)
    return environment


def start_ray(config: RayConfig, scratch: Path) -> str | None:
    """Returns the dashboard's address. Only for a process that has `ray_environment`."""
    if not (Path.home() / "ray_bootstrap_config.yaml").is_file():
        raise RuntimeError("Ray may only be started in the environment that moot prepares for it.")

    import ray

    # Several owners may share a cluster, and each has a seat called Analyst.
    common: dict[str, Any] = {
        "namespace": scratch.name,
        "log_to_driver": False,
        "logging_level": "WARNING",
    }
    if config.address:
        _require_listener(config.address)
        context = ray.init(address=config.address, **common)
    else:
        context = ray.init(
            address="local",
            include_dashboard=config.dashboard,
            dashboard_host="127.0.0.1",
            dashboard_port=_free_port(config.dashboard_port),
            # Seats reserve no CPUs, and Ray would keep an idle worker for each one it had.
            num_cpus=0,
            num_gpus=0,
            object_store_memory=config.object_store_mb * 2**20,
            # Ray opens its folder to every user, so that lies inside a private one.
            _temp_dir=str(scratch / "r"),
            **common,
        )
    url = getattr(context, "dashboard_url", None)
    return f"http://{url.removeprefix('http://')}" if url else None


def _require_listener(address: str) -> None:
    """Ray would keep trying for minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host, int(port)), timeout=5).close()
    except (OSError, ValueError) as error:
        raise MootError(
            f"No Ray cluster answers at {address}. Check `address` in ray_config.yaml."
        ) from error


def _free_port(preferred: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
