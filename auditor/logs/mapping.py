"""Load a mapping file, which says how another system's layout becomes a hand log."""

import os
from collections.abc import Mapping as MappingOf
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, model_validator

from auditor.base.errors import AuditError, not_among
from auditor.base.phrases import quoted, say
from auditor.base.toml_files import read_toml, validate
from auditor.base.vocabulary import Basis
from auditor.logs.fields import FIELDS, is_side_bet
from auditor.logs.ledger_fields import NEEDED, OPTIONAL

SHIPPED_MAPPINGS = {
    path.stem: path for path in sorted((Path(__file__).parent / "mappings").glob("*.toml"))
}

ColumnName = str | Annotated[StrictInt, Field(ge=1)]
"""A column is named by its header, or by its number counted from 1."""


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class RoundStart(_Section):
    column: ColumnName
    value: str | StrictInt


class Mapping(_Section):
    """A bj-audit mapping file (TOML). Columns that it does not mention are recognised as usual."""

    query: str | None = None
    """One SELECT statement in DuckDB's SQL. Its result is the log, and must have `line`."""
    lines: StrictBool = False
    """The file is plain text, of which the query sees each line."""
    rows: str = ""
    """The path of a nested list, each of whose entries is a row, or a record for the query."""
    header: StrictBool = True
    """If false, the table has no header, and its columns are column1, column2 and so on."""
    columns: dict[str, ColumnName | Annotated[list[ColumnName], Field(min_length=1)]] = {}
    """For a field, its header or its number from 1. A list is joined: a card per column."""
    ignore: list[ColumnName] = []
    """Columns to leave out, whatever they are called."""
    constants: dict[str, str | StrictInt | Decimal] = {}
    """Fields that have one value throughout, such as a fixed bet."""
    words: dict[str, dict[str, str]] = {}
    """For a field, what its words stand for. An empty translation drops the word."""
    round_per_row: StrictBool = False
    """Each row is a round of its own; with `rows`, each record is."""
    round_starts: RoundStart | None = None
    """A round begins at each row where this column has this value."""
    split_lists: list[
        Literal["player_cards", "decisions", "bet", "double", "payout", "result"]
    ] = []
    """Fields that hold a list with an entry for each of the seat's hands."""
    payout: Basis | None = None
    """What the payout columns hold, unless --payout says otherwise."""
    minor_units: StrictBool = False
    """Amounts are in the currency's smallest unit, or in hundredths where no currency is named."""
    payout_is_seat_sum: StrictBool = False
    """A payout is the sum over a player's split hands, on one of their rows or on each."""
    payout_includes_insurance: StrictBool = False
    """A payout includes what the insurance won or lost."""
    bet_includes_double: StrictBool = False
    """A doubled hand's bet is its whole stake."""
    insurance_is_half_bet: StrictBool = False
    """The decision `insurance` stakes half the bet."""

    @model_validator(mode="after")
    def _names_fields(self) -> Self:
        for section in ("columns", "constants", "words"):
            for name in getattr(self, section):
                if name not in self._fields() and not is_side_bet(name):
                    objection = say("{key} is not a field.", key=f"{section}.{name}")
                    raise ValueError(not_among(objection, name, self._fields()))
        return self

    @staticmethod
    def _fields() -> list[str]:
        return list(FIELDS)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if twice := sorted(self.columns.keys() & self.constants.keys()):
            raise ValueError(
                say("{key} is both a column and a constant; remove one.", key=twice[0])
            )
        if listed := sorted(self.constants.keys() & set(self.split_lists)):
            raise ValueError(
                say(
                    "{key} is both a constant and in split_lists. A constant holds for every hand, "
                    "so remove it from one of them.",
                    key=listed[0],
                )
            )
        ways_to_rounds = [self.round_per_row, bool(self.round_starts), "round" in self.columns]
        if ways_to_rounds.count(True) > 1:
            raise ValueError(say("Keep only one of round_per_row, round_starts and columns.round."))
        if self.split_lists and "player_cards" not in self.split_lists:
            raise ValueError(say("Add player_cards to split_lists."))
        if self.insurance_is_half_bet and not self.payout_includes_insurance:
            raise ValueError(say("insurance_is_half_bet needs payout_includes_insurance = true."))
        if self.lines and not self.query:
            raise ValueError(say("lines = true needs a query, which makes hands of the lines."))
        return self

    @property
    def path_of_rows(self) -> str:
        """Return the path of the nested list that holds the rows. A query's result has none."""
        return "" if self.query else self.rows

    def columns_of(self, field: str) -> list[ColumnName]:
        """Return the columns that the mapping names for a field, if it names any."""
        named = self.columns.get(field, [])
        return named if isinstance(named, list) else [named]

    @property
    def made_fields(self) -> list[str]:
        """Return the fields that the mapping supplies without a column."""
        made = {
            "round": self.round_per_row or self.round_starts,
            "hand": self.split_lists,
            "insurance": self.insurance_is_half_bet,
        }
        return [*self.constants, *(field for field, supplied in made.items() if supplied)]

    @property
    def sums_seats(self) -> bool:
        """Return whether one payout covers all of a player's split hands."""
        one_payout_a_list = self.split_lists and "payout" not in self.split_lists
        return self.payout_is_seat_sum or bool(one_payout_a_list)


class LedgerMapping(Mapping):
    """The mapping of a wallet or of counts, which have other fields than a log."""

    @staticmethod
    def _fields() -> list[str]:
        return [field for kind in NEEDED for field in (*NEEDED[kind], *OPTIONAL[kind])]


NO_MAPPING = Mapping()


def load_mapping(
    source: str | os.PathLike[str] | MappingOf[str, Any], model: type[Mapping] = Mapping
) -> Mapping:
    """Return the mapping given by a dictionary, a built-in mapping's name or a file's path."""
    if isinstance(source, MappingOf):
        return validate(model, source, "mapping")
    name = os.fspath(source)
    path = SHIPPED_MAPPINGS.get(name, Path(name))
    if not path.is_file():
        raise AuditError(
            say(
                "{name} is neither a mapping file nor one of the built-in mappings: {shipped}.",
                name=quoted(name, 200),
                shipped=", ".join(SHIPPED_MAPPINGS),
            )
        )
    return validate(model, read_toml(path), name)
