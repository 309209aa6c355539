"""Read a TOML file that a person wrote, say plainly what is wrong with it, and write TOML lines."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from auditor.base.errors import AuditError, not_a_choice, not_among
from auditor.base.phrases import Phrase, joined, quoted, say, term

Content = TypeVar("Content", bound=BaseModel)

Place = tuple[str | int, ...]
"""The keys, and positions in lists, that lead to a value in a file."""
Objection = tuple[Place, Phrase]

_REMEDIES = {
    "bool_type": say("Write true or false, without quotes."),
    "int_type": say("Write a whole number, without quotes.").on_pages("Write a whole number."),
    "string_type": say("Write text in double quotes."),
    "list_type": say('Write a list, such as ["one", "two"].'),
    "decimal_parsing": say(
        'Write an amount as "1000" or "2.50": no comma, no point for thousands.'
    ).on_pages("Write an amount such as 1000 or 2.50, with no mark for thousands."),
    "greater_than": say("It must be more than {gt}."),
    "greater_than_equal": say("It must be at least {ge}."),
    "less_than": say("It must be less than {lt}."),
    "less_than_equal": say("It must be at most {le}."),
    "ratio": say('Write a ratio of whole numbers in quotes, such as "3:2".').on_pages(
        "Write odds such as 3:2."
    ),
    "pays": say('Write odds such as 19 or "3:2", 0 to let the stake stay, or "jackpot".'),
    "range": say("Write a whole number above 0, or a range such as [22, 26].").on_pages(
        "A number, or a range such as 22-26."
    ),
    "rank": say("The ranks are A, 2 to 10, J, Q and K."),
    "card": say(
        'There is no card "{card}". Write a rank (A, 2 to 10, J, Q, K, or * for any), then a suit '
        'if it matters (S, H, D, C), and a space between cards: "QH QH".'
    ),
    "selection": say("Name cards among {names}, with spaces between them."),
    "card_twice": say("Name each card once. dealer includes up and last."),
    "cards_and_each": say("Both cards and each say which cards are read. Keep one.").on_pages(
        "Give the cards that count, or several sets of cards, but not both."
    ),
    "tuple_type": say("Write a list in square brackets."),
    "model_type": say("Write a section, or keys in braces: {{ key = value }}."),
    "dict_type": say("Write a section, or keys in braces: {{ key = value }}."),
    "too_long": say("It takes {max_length} entries at most."),
    "limits": say("min_bet is above max_bet; lower the one or raise the other.").on_pages(
        "The minimum is above the maximum."
    ),
}
"""Stand-ins for pydantic's messages, which are English only, by the type of the fault."""
_SEE_THE_MANUAL = say("The manual shows what it takes.")


class WrongKeysError(AuditError):
    """The refusal of a file, with what it objects to at each place."""

    def __init__(self, phrase: Phrase, objections: Sequence[Objection] = ()) -> None:
        super().__init__(phrase)
        self.objections = objections


def wrong_keys(objections: Sequence[Objection], source: str, section: Place) -> AuditError:
    """Return the error for some keys of a section, with a line for each."""
    where = f"{source}, {dotted(section)}:" if section else f"{source}:"
    message = joined((joined([term(where, ""), why]) for _, why in objections), "\n")
    return WrongKeysError(message, [((*section, *keys), why) for keys, why in objections])


def remedy_for(fault: str) -> Phrase:
    """Return what to do about a type of fault in a value."""
    return _REMEDIES.get(fault, _SEE_THE_MANUAL)


def read_toml(path: Path) -> dict[str, Any]:
    """Return the content of a TOML file, or raise an error that says why it cannot be read."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise AuditError(
            say(
                "{file} cannot be opened: {cause}. Check its path and your access to it.",
                file=path,
                cause=error.strerror,
            )
        ) from error
    return toml_in(raw, str(path))


def toml_in(raw: bytes, name: str) -> dict[str, Any]:
    """Return the content of a TOML file that has been read, or say why it is none."""
    try:
        return parse_toml(raw.decode(encoding_of(raw)))
    except (ValueError, RecursionError) as error:
        raise AuditError(
            say(
                "{file} is not valid TOML: {cause}. Write one setting a line, with text in "
                'double quotes: key = "value"',
                file=name,
                cause=error,
            )
        ) from error


def parse_toml(text: str) -> dict[str, Any]:
    """Return the content of a TOML text, in which a number with a point is exact."""
    return tomllib.loads(text, parse_float=Decimal)


def encoding_of(raw: bytes) -> str:
    """Return the name of the encoding in which a person's editor has saved a file."""
    # Notepad and PowerShell save a BOM, UTF-16 or Windows-1252 without asking.
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    try:
        return "utf-8-sig" if raw.decode().startswith("\ufeff") else "utf-8"
    except UnicodeDecodeError:
        return "cp1252"


def validate(
    model: type[Content], content: Mapping[str, Any], source: str, section: Place = ()
) -> Content:
    """Build a model from a file's content, or raise an error with a line for each wrong key."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        schema = model.model_json_schema()
        faults = {_keys_to(fault, content): fault for fault in reversed(error.errors())}
        # A check on several keys at once may say under "at" which of them to mend.
        lines = [
            (fault.get("ctx", {}).get("at", keys), _explain(fault, keys, schema))
            for keys, fault in reversed(faults.items())
        ]
        raise wrong_keys(lines, source, section) from error


def _keys_to(fault: ErrorDetails, content: Any) -> Place:
    """Return the keys that lead to a fault, without pydantic's names for a union's branches."""
    keys: list[str | int] = []
    for key in fault["loc"]:
        if isinstance(content, list | tuple) and isinstance(key, int):
            content = content[key]
        elif isinstance(content, Mapping) and (key in content or fault["type"] == "missing"):
            content, key = content.get(key), str(key)
        else:
            break
        keys.append(key)
    return tuple(keys)


def dotted(place: Place) -> str:
    """Write a place as `side_bets.ladies.lines[3].pays`. The entries of a list count from 1."""
    steps = (f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in place)
    return "".join(steps).removeprefix(".")


def _explain(fault: ErrorDetails, keys: Place, schema: dict[str, Any]) -> Phrase:
    key = dotted(keys)
    if fault["type"] == "extra_forbidden":
        valid = _described(schema, keys[:-1]).get("properties", {})
        return not_among(say("{key} is not a setting.", key=key), str(keys[-1]), valid)
    if fault["type"] == "missing":
        return say("{key} is missing. Add it.", key=key).on_pages("Fill this field in.")
    written = fault["input"]
    value = quoted(written) if isinstance(written, str) else str(written).lower()[:60]
    choices = _described(schema, keys).get("enum")
    if choices:
        return not_a_choice(key, str(written), value, choices)
    facts = fault.get("ctx", {})
    remedy = remedy_for(fault["type"]).filled(facts)
    if fault["type"] == "value_error":
        (remedy,) = facts["error"].args
    if isinstance(written, Mapping):
        return joined([term(f"{key}:", ""), remedy]) if key else remedy
    return wrong_value(key, value, remedy)


def wrong_value(key: str, value: str, remedy: Phrase) -> Phrase:
    """Return the objection to a key's value. A page has the field's label in place of the key."""
    why = say("{key} cannot be {value}. {remedy}", key=key, value=value, remedy=remedy)
    is_as_typed = not value.startswith("[")
    return (
        why.on_pages("{value} will not do. {remedy}") if is_as_typed else why.on_pages("{remedy}")
    )


def _described(schema: dict[str, Any], keys: Place) -> dict[str, Any]:
    """Return the part of a JSON Schema that describes the setting under these keys."""
    node = schema
    for key in keys:
        others = node.get("items" if isinstance(key, int) else "additionalProperties")
        node = node.get("properties", {}).get(key) or (others if isinstance(others, dict) else {})
        node = node.get("anyOf", [node])[0]
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rsplit("/", 1)[1]]
    return node


def toml_value(value: object) -> str:
    """Write a value as TOML, on one line."""
    if isinstance(value, Mapping):
        pairs = ", ".join(toml_line(toml_key(key), each) for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, date | Decimal):
        return value.isoformat() if isinstance(value, date) else f"{value:f}"
    # JSON's strings, integers and booleans are TOML's too. A table's name may come from a log,
    # so what could steer a terminal or a CI runner is escaped as well.
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(
        r"[\x7f-\x9f\u202a-\u202e]|(?<=#)#|(?<=:):", lambda c: f"\\u{ord(c[0]):04x}", text
    )


def toml_key(key: str) -> str:
    """Write one step of a key, in quotes if TOML needs them."""
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_line(key: str, value: object) -> str:
    """Write one setting as a line of TOML."""
    return f"{key} = {toml_value(value)}"


def as_toml(keys: Mapping[str, Any]) -> str:
    """Return some keys as a TOML text, with a line for each."""
    return "".join(f"{toml_line(key, value)}\n" for key, value in sorted(keys.items()))
