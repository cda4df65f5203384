"""Checks exchanges with the Zulip stand-in against Zulip's own API description."""

import functools
import json
import re
from pathlib import Path

import jsonschema
import yaml

DESCRIPTION = Path(__file__).resolve().parents[3] / "shared" / "data" / "zulip-openapi.yaml"

_EVENT = "get_events_200_response_allOf_events_inner"
_ERRORS = {"RATE_LIMIT_HIT": "RateLimitedError", "BAD_EVENT_QUEUE_ID": "BadEventQueueIdError"}
_passed = set()


def violations(method, path, parameters, status, reply):
    """What the description forbids in one exchange. `parameters` are the strings as sent."""
    path = re.sub(r"(?<=user_uploads/).+", "{realm_id_str}/{filename}", path)
    path = "/" + re.sub(r"(message|stream)s/\d+", r"\1s/{\1_id}", path)
    if path == "/user_uploads":
        parameters = {"filename": parameters["filename"]}
    # Exchanges that differ only in their numbers and prose are checked once.
    shape = json.dumps([method, path, parameters, status, reply])
    shape = re.sub(r'"content": "(?:[^"\\]|\\.)+"|\d+', "0", shape)
    if shape in _passed:
        return []
    operation = _description()["paths"].get(path, {}).get(method.lower())
    if operation is None:
        return [f"{method} {path} does not exist"]
    found = [*_in_request(operation, parameters), *_in_reply(operation, status, reply)]
    if not found:
        _passed.add(shape)
    return [f"{method} {path}: {each}" for each in found]


def _in_request(operation, parameters):
    schemas, required = {}, []
    for each in map(_resolved, operation.get("parameters", [])):
        if each["in"] == "query":
            schemas[each["name"]] = each.get("content", {}).get("application/json", each)["schema"]
            required += [each["name"]] * each.get("required", False)
    if "requestBody" in operation:
        (form,) = operation["requestBody"]["content"].values()
        body = _resolved(form["schema"])
        schemas |= body["properties"]
        required += body.get("required", [])
    yield from (f"{name} is required" for name in required if name not in parameters)
    for name, text in parameters.items():
        if name not in schemas:
            yield f"{name} is not a parameter"
        else:
            is_text = _resolved(schemas[name]).get("type") == "string"
            yield from _errors(text if is_text else json.loads(text), schemas[name])


def _in_reply(operation, status, reply):
    if status != 200:
        return _errors(reply, _schemas()[_ERRORS.get(reply["code"], "CodedError")])
    response = _resolved(operation["responses"]["200"])
    return _errors(reply, response["content"]["application/json"]["schema"])


def _errors(value, schema):
    root = {"allOf": [schema], "components": _description()["components"]}
    found = jsonschema.Draft4Validator(root).iter_errors(value)
    return [f"{error.json_path}: {error.message[:200]}" for error in found]


def _resolved(node):
    if "$ref" not in node:
        return node
    return functools.reduce(dict.get, node["$ref"].split("/")[1:], _description())


def _schemas():
    return _description()["components"]["schemas"]


@functools.cache
def _description():
    document = _as_json_schema(yaml.load(DESCRIPTION.read_bytes(), Loader=yaml.CSafeLoader))
    schemas = document["components"]["schemas"]
    # The description says integer, but servers send fractions.
    schemas["RateLimitedError"]["allOf"][1]["properties"]["retry-after"] = {"type": "number"}
    # Trying every kind of event in turn is slow, and the stand-in sends only these.
    schemas[_EVENT]["anyOf"] = [
        kind
        for kind in schemas[_EVENT]["anyOf"]
        if re.search(
            r'"(enum": \[|type": )"(message|update_message|heartbeat|reaction|subscription)"',
            json.dumps(schemas[kind["$ref"].split("/")[-1]], default=str),
        )
    ]
    return document


def _as_json_schema(node):
    """OpenAPI 3.0 spells null its own way, and the generator's `oneOf` branches overlap."""
    if isinstance(node, list):
        return [_as_json_schema(each) for each in node]
    if not isinstance(node, dict):
        return node
    converted = {
        "anyOf" if key == "oneOf" else str(key): _as_json_schema(value)
        for key, value in node.items()
    }
    if converted.get("nullable") is True and "type" in converted:
        converted["type"] = [converted["type"], "null"]
    return converted
