"""Which of the dashboard's processes Ray is told to start."""

import pytest
from ray._private import services

from moot.cluster.startup import _lean_dashboard


@pytest.mark.parametrize("grafana", [None, "http://127.0.0.1:3000"])
def test_the_metrics_page_is_started_only_for_an_owner_with_grafana(monkeypatch, grafana):
    monkeypatch.delenv("RAY_GRAFANA_HOST", raising=False)
    if grafana:
        monkeypatch.setenv("RAY_GRAFANA_HOST", grafana)
    monkeypatch.setattr(services, "start_ray_process", lambda command, _: command)
    with _lean_dashboard():
        (flag,) = services.start_ray_process([], "dashboard")
        assert services.start_ray_process([], "raylet") == []
    assert ("MetricsHead" in flag.split(",")) == bool(grafana)
    assert services.start_ray_process([], "dashboard") == []
