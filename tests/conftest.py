from pathlib import Path

import pytest
from hypothesis import settings

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
STARTS_RAY = (
    "tests/system/",
    "tests/cluster/",
    "tests/compatibility/",
    "tests/channels/test_mcp.py",
    "tests/test_api.py",
)

# A commit passes or fails for good. `--hypothesis-profile=fresh` looks for new failing inputs.
settings.register_profile("fresh", derandomize=False)
settings.register_profile("repeatable", derandomize=True)
settings.load_profile("repeatable")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With several workers, only one starts Ray, which has fixed ports, and one loads models."""
    for item in items:
        if item.get_closest_marker("slow"):
            group = "ray" if item.nodeid.startswith(STARTS_RAY) else "models"
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the owner's config or state. The model cache is shared, to download once."""
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))
    # Nor does any ask the model servers that run on this machine.
    monkeypatch.setenv("MOOT_SERVERS", "")
    return tmp_path / "home"


@pytest.fixture(scope="session")
def reference_data():
    """Other people's data, which is kept beside the checkout and never in it."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the third-party reference data is not beside this checkout")
    return REFERENCE_DATA
