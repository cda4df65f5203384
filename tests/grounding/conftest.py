import pytest

from moot.grounding.web.services import searxng
from moot.grounding.web.services.pace import Pace
from tests.support.rig import PAGE
from tests.support.web import PageServer, article


@pytest.fixture
def site(monkeypatch):
    """It serves the harbour's page, and as a search service it is asked without pauses."""
    monkeypatch.setattr(searxng, "Pace", lambda *_, **options: Pace(1000, 1, **options))
    with PageServer() as server:
        server.serve("/harbour", article("Port Alder", PAGE))
        yield server
