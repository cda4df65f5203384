"""`ray_config.yaml`: how Ray is started or joined."""

from pathlib import Path

from pydantic import Field

from moot.config.settings import ConfigPath
from moot.config.settings_file import parse_settings, read_text
from moot.paths import Places
from moot.records import Record

FILE_NAME = "ray_config.yaml"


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
    """From the working directory, or else beside config.yaml, or else the defaults."""
    for path in (project / FILE_NAME, places.config / FILE_NAME):
        if path.is_file():
            return parse_settings(read_text(path), RayConfig, path)
    return RayConfig()
