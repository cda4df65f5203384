"""A research panel of local language models.

Names are imported when first used, so that `import moot` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from moot.api import audit, gather, research
    from moot.auditing.audit import AuditedSentence
    from moot.checking.support import check_claim
    from moot.client.result import GatherResult, ThreadResult
    from moot.errors import MootError

__all__ = [
    "AuditedSentence",
    "GatherResult",
    "MootError",
    "ThreadResult",
    "audit",
    "check_claim",
    "gather",
    "research",
]

_HOMES = {
    "audit": "moot.api",
    "AuditedSentence": "moot.auditing.audit",
    "GatherResult": "moot.client.result",
    "gather": "moot.api",
    "MootError": "moot.errors",
    "ThreadResult": "moot.client.result",
    "check_claim": "moot.checking.support",
    "research": "moot.api",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("moot")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'moot' has no attribute {name!r}")
