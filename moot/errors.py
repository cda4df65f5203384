"""Failures that the owner can act on."""

import errno

INTERRUPTED = 130
"""The exit status after Ctrl-C."""


class MootError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""

    exit_status = 1


class UsageError(MootError):
    """The owner asked for something that cannot be done as written."""

    exit_status = 2


class BlockedError(MootError):
    """The gate stands in the way."""

    exit_status = 3


def explain(error: BaseException) -> str:
    """One line for the owner about any exception."""
    if isinstance(error, MootError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory."
    if isinstance(error, OSError) and error.strerror:
        place = f" ({error.filename})" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"The disk is full{place}. Free some space and try again."
        return f"{error.strerror}{place}."
    if isinstance(error, ConnectionError) and str(error):
        return str(error)
    return f"{type(error).__name__}: {error}"
