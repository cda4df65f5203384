"""Tables in files, typed by column and queried with SQL."""

from moot.grounding.tables.named import NamedTable, describe_tables, tables_of
from moot.grounding.tables.query import QueryResult, run_query

__all__ = ["NamedTable", "QueryResult", "describe_tables", "run_query", "tables_of"]
