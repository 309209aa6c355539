"""The published JSON Schemas, generated from the models."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, WithJsonSchema
from pydantic.json_schema import JsonSchemaMode

from auditor.base.vocabulary import Event
from auditor.config.rulebook import RulesFile
from auditor.logs.mapping import Mapping
from auditor.results.report import ReportFile

Cell = Annotated[str | None, WithJsonSchema({"type": ["string", "number", "null"]})]
ListCell = Annotated[str | None, WithJsonSchema({"type": ["string", "array", "null"]})]


class LogRow(BaseModel):
    """One row of a hand log: one bet on one hand. Other columns are ignored."""

    model_config = ConfigDict(
        use_attribute_docstrings=True,
        json_schema_extra={
            "allOf": [
                {"anyOf": [{"required": ["player_cards"]}, {"required": ["player_total"]}]},
                {"anyOf": [{"required": ["dealer_cards"]}, {"required": ["dealer_total"]}]},
                {"anyOf": [{"required": ["bet", "payout"]}, {"required": ["result"]}]},
            ]
        },
    )

    time: Cell = None
    """When the round was dealt. Tells apart rounds and shoes whose numbers start again."""
    date: Cell = None
    """The day, where `time` holds only the time of day."""
    table: Cell = None
    """With `shoe` and `round`, names a round. Chooses the rules of `[tables.NAME]`."""
    shoe: Cell = None
    """The shoe that the round was dealt from."""
    round: Cell
    """The round's number or id. Its rows need not be adjacent."""
    dealer: Cell = None
    """Carried into findings and summaries."""
    supervisor: Cell = None
    """Carried into findings."""
    shift: Cell = None
    """Carried into findings and summaries."""
    seat: Cell = None
    """The box. Without it, each row is a seat of its own."""
    hand: Cell = None
    """Tells a seat's split hands apart. Without it, their cards do."""
    player: Cell = None
    """Who placed the bet. Several players on one hand have a row each."""
    currency: Cell = None
    """Sums are kept apart by currency."""
    bet: Cell = None
    """The opening stake, before a double."""
    double: Cell = None
    """The extra stake. 0: this player declined. Empty with the decision `double`: the bet."""
    player_cards: ListCell = None
    """In the order dealt. A split hand starts with its card of the pair."""
    player_total: Cell = None
    """The hand's final total, or `BJ`. It stands in for cards that are not listed."""
    decisions: ListCell = None
    """`hit`, `stand`, `double`, `split`, `surrender`, `even-money` and `cash-out`, in order."""
    dealer_cards: ListCell = None
    """Up-card first, in the order drawn. On every row of the round, or on some."""
    dealer_total: Cell = None
    """The dealer's final total, or `BJ`. It stands in for cards that are not listed."""
    up_card: Cell = None
    """The dealer's first card, in a log that has `dealer_total` and no `dealer_cards`."""
    payout: Cell = None
    """The hand's net result, insurance apart: 30 won, 0 stand-off, -20 lost. Empty is not 0."""
    result: Cell = None
    """`win`, `blackjack`, `lose`, `bust`, `standoff`, `surrender`, `cash-out` or `void`."""
    insurance: Cell = None
    """The insurance stake. Empty or 0: none taken."""
    insurance_payout: Cell = None
    """The net result of the insurance."""
    note: Cell = None
    """Carried into findings."""
    unchecked_bet: Cell = None
    """The name of a bet that the audit cannot judge. It is counted under "Not checked"."""


class EventRow(BaseModel):
    """One row of an event log. It may also have the hand log's columns of time and names."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    round: Cell
    event: Event
    seat: Cell = None
    """The box, `dealer`, or empty."""
    hand: Cell = None
    """Empty is 1."""
    value: Cell = None
    """The stake, card, decision, payout or reason."""


_MODELS: dict[str, tuple[type[BaseModel], JsonSchemaMode]] = {
    "rules": (RulesFile, "validation"),
    "log-row": (LogRow, "validation"),
    "event-row": (EventRow, "validation"),
    "mapping": (Mapping, "validation"),
    "report": (ReportFile, "serialization"),
}


def schemas() -> dict[str, dict[str, Any]]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    made: dict[str, dict[str, Any]] = {
        name: dialect | model.model_json_schema(mode=mode)
        for name, (model, mode) in _MODELS.items()
    }
    # A rules file must not have unknown keys, but a later version's report may.
    for section in made["report"]["$defs"].values():
        if section.get("additionalProperties") is False:
            del section["additionalProperties"]
    return made
