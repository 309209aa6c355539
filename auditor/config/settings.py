"""Everything that an audit can be told."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from auditor.base.errors import AuditError, not_a_choice
from auditor.base.phrases import Language, quoted, say
from auditor.config.periods import Period
from auditor.config.privacy import Aliases
from auditor.logs.options import ReadOptions
from auditor.results.codes import Code, code_named

if TYPE_CHECKING:
    from auditor.config.rulebook import Rulebook
    from auditor.results.report import Config

Choice = TypeVar("Choice", bound=StrEnum)


class FailOn(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"


class Check(StrEnum):
    """The checks that depend on optional columns, and can be required."""

    MONEY = "money"
    DECISIONS = "decisions"
    SHOE = "shoe"
    SIDE_BETS = "side-bets"


class Wanted(NamedTuple):
    """Rounds to retell, with or without findings. What is None may be anything."""

    round: str | None
    at: str | None
    table: str | None
    shoe: str | None


@dataclass(frozen=True)
class Settings:
    rulebook: "Rulebook"
    reading: ReadOptions = field(default_factory=ReadOptions)
    switched_off: frozenset[Code] = frozenset()
    require: frozenset[Check] = frozenset()
    fail_on: FailOn = FailOn.ERROR
    language: Language = Language.ENGLISH
    period: Period = field(default_factory=Period)
    check_gaps: bool = False
    staff_statistics: bool = True
    aliases: Aliases = field(default_factory=Aliases)
    jobs: int = 1
    scheduler: str | None = None
    config: "Config | None" = None
    draw_rounds: bool = False
    """Keep the rounds of the largest findings, for a report that draws them."""
    wanted: Wanted | None = None


def listed(values: str | Iterable[str] | None) -> list[str]:
    """An option may be repeated, or hold several values with commas between them."""
    texts = [values] if isinstance(values, str) else values or []
    return [value.strip() for text in texts for value in text.split(",") if value.strip()]


def codes_switched_off(
    select: Iterable[str] | None, ignore: Iterable[str] | None
) -> frozenset[Code]:
    selected = set(map(code_named, listed(select))) or set(Code)
    selected -= set(map(code_named, listed(ignore)))
    if not selected:
        raise AuditError(say("Every selected code is also ignored, so nothing would be checked."))
    return frozenset(Code) - selected


def choose(choices: type[Choice], value: str, option: str) -> Choice:
    try:
        return choices(value)
    except ValueError:
        raise AuditError(
            not_a_choice(option, str(value), quoted(str(value)), list(map(str, choices)))
        ) from None
