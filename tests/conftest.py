from pathlib import Path

import pytest

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the owner's config or state. The model cache is shared, to download once."""
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def reference_data():
    """Other people's data, which is kept beside the checkout and never in it."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the third-party reference data is not beside this checkout")
    return REFERENCE_DATA
