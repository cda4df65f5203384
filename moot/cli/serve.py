"""`moot serve`."""

import sys
import threading

from moot.cli import options


def serve(
    bench: options.Bench = None,
    model: options.Model = None,
    vault: options.Vault = None,
    notes: options.Notes = None,
    no_web: options.NoWeb = False,
) -> None:
    """Run the Zulip service."""

    from moot.channels.terminal_console import download_progress
    from moot.cli.service import run_service
    from moot.models.loader import ModelLoader

    def say(text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    panel = options.panel_from(bench, model, vault, notes, no_web)
    try:
        with download_progress() as report:
            run_service(panel, ModelLoader(panel.settings.engine), threading.Event(), say, report)
    except KeyboardInterrupt:
        say("Stopped. Open threads carry on when the service is started again.")
