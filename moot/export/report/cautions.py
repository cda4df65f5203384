"""The thread's cautions, and those that only writing the report brings to light."""

from collections.abc import Iterable

from moot.deliberation import cautions as core
from moot.deliberation.thread import Thread
from moot.export.report.statements import Quotation


def cautions(thread: Thread, unverifiable: Iterable[Quotation]) -> list[core.Caution]:
    unusable = dict.fromkeys(
        core.Caution("snapshot", f"The snapshot of {quotation.source.title} {quotation.fault}.")
        for quotation in unverifiable
    )
    return [*core.cautions(thread), *unusable]
