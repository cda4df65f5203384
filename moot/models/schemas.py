"""A reply's type, as a schema that every back end can enforce, and in words for the prompt."""

import json
import re
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_PORTABLE = ("type", "enum", "required", "minItems", "maxItems")
"""The rest is left to validation. Above all `maxLength`: a grammar would cut a string mid-word."""
_LIMITS = {
    "minItems": "{} or more",
    "maxItems": "no more than {}",
    "maxLength": "at most {} characters",
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "above {}",
    "exclusiveMaximum": "below {}",
    "pattern": "matching {}",
    "format": "format: {}",
}
_FENCED = re.compile(r"(?s)```(?:json)?\s*(\{.*\})\s*```")


def portable_schema(reply_type: type[BaseModel]) -> str:
    """JSON text, with the fields in the order in which they are to be written."""
    return json.dumps(_portable(_schema(reply_type)), ensure_ascii=False)


def describe(reply_type: type[BaseModel]) -> str:
    """No back end shows the model a schema, so the prompt must."""
    form = "\n".join(_lines(_schema(reply_type)))
    return f"Reply with one JSON object of this form, and nothing else:\n{form}"


def unfenced(text: str) -> str:
    """A model that no grammar holds tends to put its JSON in a code block."""
    fenced = None if text.lstrip().startswith("{") else _FENCED.search(text)
    return fenced[1] if fenced else text


def _schema(reply_type: type[BaseModel]) -> Schema:
    """Without references, and with one spelling for a choice of values and one for a union."""
    whole = reply_type.model_json_schema()

    def inlined(schema: Schema, inside: tuple[str, ...]) -> Schema:
        schema = dict(schema)
        if name := schema.pop("$ref", "").rpartition("/")[2]:
            if name in inside:
                raise TypeError(f"{name} holds itself, which not every back end can enforce.")
            return inlined(whole["$defs"][name] | schema, (*inside, name))
        if "const" in schema:
            schema["enum"] = [schema.pop("const")]
        if members := schema.pop("oneOf", None) or schema.get("anyOf"):
            schema["anyOf"] = [inlined(member, inside) for member in members]
        if fields := schema.get("properties"):
            schema["properties"] = {key: inlined(each, inside) for key, each in fields.items()}
        for key in ("items", "additionalProperties"):
            if isinstance(schema.get(key), dict):
                schema[key] = inlined(schema[key], inside)
        return schema

    return inlined(whole, ())


def _portable(schema: Schema) -> Schema:
    bounds = ("minimum", "maximum") if schema.get("type") == "integer" else ()
    kept = {key: schema[key] for key in (*_PORTABLE, *bounds) if key in schema}
    if "anyOf" in schema:
        kept["anyOf"] = [_portable(member) for member in schema["anyOf"]]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            kept[key] = _portable(schema[key])
    if "properties" in schema:
        fields = {name: _portable(each) for name, each in schema["properties"].items()}
        kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return kept


def _lines(schema: Schema, name: str = "", comma: str = "") -> list[str]:
    """As JSON with a type in place of each value, and what else is to be said in comments."""
    limits = [words.format(schema[key]) for key, words in _LIMITS.items() if key in schema]
    said = " ".join(schema.get("description", "").split())
    remark = f"{said} ({', '.join(limits)})".strip() if limits else said
    first, *rest = _form(schema)
    if rest:
        rest[-1] += comma
        value, _, inner = first.partition(" // ")
        remark = f"{remark} {inner}".strip()
    else:
        value = first + comma
    return [f"{name}{value} // {remark}" if remark else name + value, *rest]


def _form(schema: Schema) -> list[str]:
    if "enum" in schema:
        return [" or ".join(json.dumps(value, ensure_ascii=False) for value in schema["enum"])]
    if "anyOf" in schema:
        lines: list[str] = []
        for member in schema["anyOf"]:
            first, *rest = _lines(member) if "properties" in member else _form(member)
            lines[-1:] = [" or ".join([*lines[-1:], first]), *rest]
        return lines
    if fields := schema.get("properties"):
        commas = [","] * (len(fields) - 1) + [""]
        pairs = zip(fields.items(), commas, strict=True)
        inner = [line for (key, each), comma in pairs for line in _lines(each, f'"{key}": ', comma)]
        return ["{", *(f" {line}" for line in inner), "}"]
    if "items" in schema:
        inner = _lines(schema["items"], comma=", ...")
        if len(inner) == 1 and " // " not in inner[0]:
            return [f"[{inner[0]}]"]
        return ["[", *(f" {line}" for line in inner), "]"]
    return [schema.get("type", "any value").replace("boolean", "true or false")]
