"""Read a TOML file that a person wrote, say plainly what is wrong with it, and write TOML lines."""

import json
import re
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from auditor.base.errors import AuditError, not_a_choice, not_among
from auditor.base.phrases import Phrase, joined, quoted, say

Content = TypeVar("Content", bound=BaseModel)

_REMEDIES = {
    "bool_type": say("Write true or false, without quotes."),
    "int_type": say("Write a whole number, without quotes."),
    "string_type": say("Write text in double quotes."),
    "list_type": say('Write a list, such as ["one", "two"].'),
    "decimal_parsing": say(
        'Write an amount as "1000" or "2.50": no comma, no point for thousands.'
    ),
    "greater_than": say("It must be more than {gt}."),
    "greater_than_equal": say("It must be at least {ge}."),
    "less_than": say("It must be less than {lt}."),
    "less_than_equal": say("It must be at most {le}."),
    "ratio": say('Write a ratio of whole numbers in quotes, such as "3:2".'),
    "limits": say("min_bet is above max_bet; lower the one or raise the other."),
}
"""These replace pydantic's messages, which are English only. The key is the type of the fault."""
_SEE_THE_MANUAL = say("The manual shows what it takes.")


def read_toml(path: Path) -> dict[str, Any]:
    """Return the content of a TOML file, or raise an error that says why it cannot be read."""
    try:
        return tomllib.loads(_decode(path.read_bytes()), parse_float=Decimal)
    except OSError as error:
        raise AuditError(
            say(
                "{file} cannot be opened: {cause}. Check its path and your access to it.",
                file=path,
                cause=error.strerror,
            )
        ) from error
    except (ValueError, RecursionError) as error:
        raise AuditError(
            say(
                "{file} is not valid TOML: {cause}. Write one setting a line, with text in "
                'double quotes: key = "value"',
                file=path,
                cause=error,
            )
        ) from error


def _decode(raw: bytes) -> str:
    # Notepad and PowerShell save a BOM, UTF-16 or Windows-1252 without asking.
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        return raw.decode("utf-16")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252")


def validate(model: type[Content], content: Mapping[str, Any], source: str) -> Content:
    """Build a model from a file's content, or raise an error with a line for each wrong key."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        schema = model.model_json_schema()
        faults = {_keys_to(fault, content): fault for fault in reversed(error.errors())}
        lines = [_explain(fault, keys, schema) for keys, fault in reversed(faults.items())]
        raise AuditError(joined((joined([f"{source}:", line]) for line in lines), "\n")) from error


def _keys_to(fault: ErrorDetails, content: Any) -> tuple[str, ...]:
    """Return the keys that lead to a fault, without pydantic's names for a union's branches."""
    keys = []
    for key in fault["loc"]:
        if not isinstance(content, Mapping) or (key not in content and fault["type"] != "missing"):
            break
        keys.append(str(key))
        content = content.get(key)
    return tuple(keys)


def _explain(fault: ErrorDetails, keys: tuple[str, ...], schema: dict[str, Any]) -> Phrase:
    key = ".".join(keys)
    if fault["type"] == "extra_forbidden":
        valid = _described(schema, keys[:-1]).get("properties", {})
        return not_among(say("{key} is not a setting.", key=key), keys[-1], valid)
    if fault["type"] == "missing":
        return say("{key} is missing. Add it.", key=key)
    written = fault["input"]
    value = quoted(written) if isinstance(written, str) else str(written).lower()[:60]
    choices = _described(schema, keys).get("enum")
    if choices:
        return not_a_choice(key, str(written), value, choices)
    facts = fault.get("ctx", {})
    remedy = _REMEDIES.get(fault["type"], _SEE_THE_MANUAL).filled(facts)
    if fault["type"] == "value_error":
        (remedy,) = facts["error"].args
    if isinstance(written, Mapping):
        return joined([f"{key}:", remedy]) if key else remedy
    return say("{key} cannot be {value}. {remedy}", key=key, value=value, remedy=remedy)


def _described(schema: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    """Return the part of a JSON Schema that describes the setting under these keys."""
    node = schema
    for key in keys:
        node = node.get("properties", {}).get(key) or node.get("additionalProperties") or {}
        node = node.get("anyOf", [node])[0]
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rsplit("/", 1)[1]]
    return node


def toml_value(value: object) -> str:
    """Write a string, an integer or a boolean as TOML."""
    # JSON's strings, integers and booleans are TOML's too. A table's name may come from a log,
    # so what could steer a terminal or a CI runner is escaped as well.
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(
        r"[\x7f-\x9f\u202a-\u202e]|(?<=#)#|(?<=:):", lambda c: f"\\u{ord(c[0]):04x}", text
    )


def toml_line(key: str, value: object) -> str:
    """Write one setting as a line of TOML."""
    return f"{key} = {toml_value(value)}"
