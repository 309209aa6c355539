"""The published JSON Schemas, generated from the models."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema, create_model
from pydantic.json_schema import JsonSchemaMode

from auditor.base.vocabulary import Event
from auditor.config.rules_file import RulesFile
from auditor.logs.fields import FIELDS, Content, Scope
from auditor.logs.mapping import Mapping
from auditor.results.analysis import AnalysisReport
from auditor.results.bets import BetRecord
from auditor.results.casebook import CaseList, PeriodReport
from auditor.results.report import ReportFile

Cell = Annotated[str | None, WithJsonSchema({"type": ["string", "number", "null"]})]
ListCell = Annotated[str | None, WithJsonSchema({"type": ["string", "array", "null"]})]


def _cell(name: str) -> Any:
    field = FIELDS[name]
    kind = ListCell if field.holds in (Content.CARDS, Content.DECISIONS) else Cell
    return kind, Field(... if name == "round" else None, description=field.description)


LogRow = create_model(
    "LogRow",
    __doc__="One row of a hand log: one bet on one hand. Other columns are ignored.",
    __config__=ConfigDict(
        json_schema_extra={
            "allOf": [
                {"anyOf": [{"required": ["player_cards"]}, {"required": ["player_total"]}]},
                {"anyOf": [{"required": ["dealer_cards"]}, {"required": ["dealer_total"]}]},
                {"anyOf": [{"required": ["bet", "payout"]}, {"required": ["result"]}]},
            ]
        },
    ),
    **{name: _cell(name) for name, field in FIELDS.items() if field.scope is not Scope.EVENT},
)


_NAMED = [event.value for event in Event if event not in (Event.SIDE_BET, Event.SIDE_PAYOUT)]
_EVENTS = {"anyOf": [{"enum": _NAMED}, {"type": "string", "pattern": "^side_.+"}]}


class EventRow(BaseModel):
    """One row of an event log. It may also have the hand log's columns of time and names."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    round: Cell
    event: Annotated[str, WithJsonSchema(_EVENTS)]
    seat: Cell = None
    """The box, `dealer`, or empty."""
    hand: Cell = None
    """Empty is 1."""
    value: Cell = Field(None, description=FIELDS["value"].description)


_MODELS: dict[str, tuple[type[BaseModel], JsonSchemaMode]] = {
    "rules": (RulesFile, "validation"),
    "log-row": (LogRow, "validation"),
    "event-row": (EventRow, "validation"),
    "mapping": (Mapping, "validation"),
    "report": (ReportFile, "serialization"),
    "analysis": (AnalysisReport, "serialization"),
    "bets": (BetRecord, "serialization"),
    "cases": (CaseList, "serialization"),
    "period": (PeriodReport, "serialization"),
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
