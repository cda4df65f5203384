"""`ray_config.yaml`: how Ray is started or joined."""

from pathlib import Path

from pydantic import Field

from moot.config.settings import ConfigPath
from moot.config.settings_file import parse_settings, read_text
from moot.config.trust import RAY_FILE, ProjectFiles
from moot.paths import Places, try_lock
from moot.records import Record


class RayConfig(Record):
    dashboard: bool = Field(True, description="Serve Ray's dashboard, on loopback only.")
    dashboard_port: int = Field(
        8265, ge=1, le=65535, description="Its port. A free one is taken if this one is in use."
    )
    object_store_mb: int = Field(100, ge=80, description="Ray's shared memory for messages.")
    address: str | None = Field(
        None, description="`host:port` of a cluster to join. By default Ray starts embedded."
    )
    token_file: ConfigPath | None = Field(
        None, description="That cluster's token. By default `~/.ray/auth_token`."
    )
    placement: dict[str, str] = Field(
        {}, description="For a seat's name, the resource label of the node that it must run on."
    )


def load_ray_config(places: Places, project: Path) -> RayConfig:
    """From a trusted working directory, or else beside config.yaml, or else the defaults."""
    for path in (*ProjectFiles(places, project).usable(RAY_FILE), places.config / RAY_FILE):
        if path.is_file():
            return parse_settings(read_text(path), RayConfig, path)
    return RayConfig()


def ray_config_in_force(places: Places, project: Path) -> RayConfig:
    """A panel that is running keeps its own, although it may have started in another folder."""
    if places.running_ray_config.exists():
        lock = try_lock(places.supervisor_lock)
        if lock is None:
            return RayConfig.model_validate_json(places.running_ray_config.read_bytes())
        lock.close()
    return load_ray_config(places, project)
