"""Define the kinds of value that a rules file holds: odds, amounts, ranges and ranks."""

import re
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, NamedTuple

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    WithJsonSchema,
    model_serializer,
)
from pydantic_core import PydanticCustomError

from auditor.base.cards import RANKS_BY_NAME
from auditor.base.money import PLACES

JACKPOT = "jackpot"
UNSET = "none"
"""The word that takes away a limit that an earlier part of the rules has set."""

_RATIO = r"^[1-9][0-9]{0,3}:[1-9][0-9]{0,3}$"
_PAYS = rf"^((0|[1-9][0-9]{{0,5}}):[1-9][0-9]{{0,3}}|{JACKPOT})$"
_TWO_READINGS = r",|^[1-9][0-9]{0,2}(\.[0-9]{3})+$"


class Section(BaseModel):
    """A part of a rules file, in which an unknown key is an error."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, serialize_by_alias=True
    )


class SparseSection(Section):
    """A part of a rules file that is written back with only the keys that were given."""

    @model_serializer(mode="wrap")
    def _given_keys(self, serialise: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # A return type would replace the section's own schema in that of the report.
        fields = type(self).model_fields
        absent = {fields[name].alias or name for name in fields.keys() - self.model_fields_set}
        return {
            key: UNSET if value is None else value
            for key, value in serialise(self).items()
            if key not in absent
        }


class Odds(NamedTuple):
    """A bet at these odds wins `wins` for each `per` that is staked."""

    wins: int
    per: int

    def __str__(self) -> str:
        return f"{self.wins}:{self.per}"


@cache
def odds(ratio: str) -> Odds:
    """Return the odds that a ratio such as "3:2" stands for, or the least that a jackpot pays."""
    if ratio == JACKPOT:
        return Odds(0, 1)
    wins, per = ratio.split(":")
    return Odds(int(wins), int(per))


def _matching(written: object, pattern: str, fault: Any) -> str:
    ratio = f"{written}:1" if type(written) is int else str(written).replace(" ", "")
    if not re.match(pattern, ratio):
        raise PydanticCustomError(fault, "not a ratio")
    return ratio


def _as_ratio(written: object) -> str:
    return _matching(written, _RATIO, "ratio")


def as_pays(written: object) -> str:
    """Return what a line pays, as a ratio or as the word for a jackpot."""
    return _matching(written, _PAYS, "pays")


def _text_or_number(pattern: str, least: int) -> dict[str, Any]:
    return {
        "anyOf": [{"type": "string", "pattern": pattern}, {"type": "integer", "minimum": least}]
    }


PAYS_SCHEMA = _text_or_number(_PAYS, 0)
Ratio = Annotated[str, BeforeValidator(_as_ratio), WithJsonSchema(_text_or_number(_RATIO, 1))]
Pays = Annotated[str, BeforeValidator(as_pays), WithJsonSchema(PAYS_SCHEMA)]


def _as_amount(written: object) -> object:
    if re.search(_TWO_READINGS, str(written)):
        raise PydanticCustomError("decimal_parsing", "an amount with two readings")
    return written


def _unless_unset(written: object) -> object:
    return None if written == UNSET else written


_AMOUNT, _OR_UNSET = BeforeValidator(_as_amount), BeforeValidator(_unless_unset)
_AMOUNT_SCHEMA = WithJsonSchema({"type": ["string", "number"]}, mode="validation")
_Positive = Annotated[Decimal, Field(gt=0, lt=10**15, decimal_places=PLACES)]
Chip = Annotated[_Positive, Field(le=10**6), _AMOUNT]
Limit = Annotated[Annotated[_Positive, _AMOUNT] | None, _OR_UNSET, _AMOUNT_SCHEMA]
Tolerance = Annotated[
    Decimal, Field(ge=0, lt=10**15, decimal_places=PLACES), _AMOUNT, _AMOUNT_SCHEMA
]
BetStep = Annotated[Chip | None, _OR_UNSET, _AMOUNT_SCHEMA]
CardCount = Annotated[
    Annotated[int, Field(strict=True, ge=3, le=21)] | None,
    _OR_UNSET,
    WithJsonSchema(
        {"anyOf": [{"type": "integer", "minimum": 3, "maximum": 21}, {"const": UNSET}]},
        mode="validation",
    ),
]


def _as_range(written: Any) -> object:
    ends = written if isinstance(written, list | tuple) else [written, written]
    if len(ends) != 2 or any(type(end) is not int for end in ends) or not 0 < ends[0] <= ends[1]:
        raise PydanticCustomError("range", "not a range")
    return written


Range = Annotated[int | tuple[int, int], BeforeValidator(_as_range)]


def _as_rank(written: object) -> str:
    name = str(written).upper()
    if name not in RANKS_BY_NAME:
        raise PydanticCustomError("rank", "not a rank")
    return name


Rank = Annotated[str, BeforeValidator(_as_rank), WithJsonSchema({"type": ["string", "integer"]})]
