"""What a seat can do. One class gives the schema, the prompt's line and the MCP tool."""

from moot.actions.base import Action
from moot.actions.calculate import Calculate
from moot.actions.find import Find
from moot.actions.listing import List
from moot.actions.open import Open
from moot.actions.query import Query
from moot.actions.search import Search

ACTIONS: dict[str, type[Action]] = {
    "search": Search,
    "open": Open,
    "find": Find,
    "list": List,
    "query": Query,
    "calculate": Calculate,
}
"""Those that look something up. `ask` and `write` steer the loop, and are defined with it."""
