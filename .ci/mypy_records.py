"""A mypy plugin that gives `Record.but` the keywords and types of the record's own fields."""

from collections.abc import Callable

from mypy.nodes import ARG_NAMED_OPT, Var
from mypy.plugin import MethodSigContext, Plugin
from mypy.types import FunctionLike, Instance


class RecordsPlugin(Plugin):
    def get_method_signature_hook(
        self, fullname: str
    ) -> Callable[[MethodSigContext], FunctionLike] | None:
        return _with_fields if fullname.endswith(".but") else None


def _with_fields(context: MethodSigContext) -> FunctionLike:
    if not isinstance(record := context.type, Instance):
        return context.default_signature
    fields = {
        name: symbol.node.type
        for base in reversed(record.type.mro)
        if base.has_base("moot.records.Record")
        for name, symbol in base.names.items()
        if isinstance(symbol.node, Var) and symbol.node.type and not name.startswith("_")
    }
    return context.default_signature.copy_modified(
        arg_names=list(fields),
        arg_types=list(fields.values()),
        arg_kinds=[ARG_NAMED_OPT] * len(fields),
    )


def plugin(version: str) -> type[Plugin]:
    return RecordsPlugin
