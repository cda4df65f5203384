"""Fetching the ranking and checking models before they are needed, so that it is announced."""

from contextlib import suppress

from moot.config.settings import Settings
from moot.errors import MootError
from moot.models.files.progress import Report


def fetch_encoders(settings: Settings, report: Report, checking: bool = True) -> None:
    for key, name in settings.encoders.items():
        from moot.models.files.hub import fetch_encoder, find_encoder

        # A thread can do without these, and says so when it has to.
        with suppress(MootError):
            if (checking or key != "checker.model") and find_encoder(name) is None:
                fetch_encoder(name, report)
