"""Reply types in which a model can name only what it was shown."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, TypeVar, get_origin

from pydantic import BaseModel, Field, create_model

Reply = TypeVar("Reply", bound=BaseModel)


def narrowed(reply_type: type[Reply], **choices: Collection[str]) -> type[Reply]:
    """Each field that is named, a string or a list of them, takes only these values."""
    fields: dict[str, Any] = {}
    for name, values in choices.items():
        field = reply_type.model_fields[name]
        one: Any = Literal[tuple(values)] if values else str
        fields[name] = (list[one] if get_origin(field.annotation) is list else one, field)
    return _derived(reply_type, fields)


def naming(
    reply_type: type[Reply], items: str, item_type: type[BaseModel], **choices: Collection[str]
) -> type[Reply]:
    """The same for the members of the list `items`."""
    item: Any = narrowed(item_type, **choices)
    return _derived(reply_type, {items: (list[item], reply_type.model_fields[items])})


def with_at_most(reply_type: type[Reply], items: str, most: int) -> type[Reply]:
    field = reply_type.model_fields[items]
    members: Any = field.annotation
    return _derived(reply_type, {items: (Annotated[members, Field(max_length=most)], field)})


def _derived(base: type[Reply], fields: dict[str, Any]) -> type[Reply]:
    return create_model(base.__name__, __base__=base, __doc__=base.__doc__, **fields)
