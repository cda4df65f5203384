"""`moot mcp`."""

import signal

from moot.cli import options


def mcp(
    bench: options.Bench = None,
    model: options.Model = None,
    vault: options.Vault = None,
    notes: options.Notes = None,
    no_web: options.NoWeb = False,
) -> None:
    """Let another agent run threads and gather passages, by MCP on standard input and output."""
    from moot.channels.mcp import serve

    # An exception would wait for the SDK's reader, which waits for input. Dying at once is safe:
    # all state is committed, and Ray's host ends with its parent.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.SIG_DFL)
    serve(options.panel_from(bench, model, vault, notes, no_web))
