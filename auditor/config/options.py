"""The options of an audit as a user gives them, and the settings that are made of them.

The command line, the API and the desk all fill in this one model. It is a dataclass, and imports
the readers late, since `--help` must not wait for pydantic or Arrow.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from auditor.base.errors import AuditError, not_a_choice
from auditor.base.phrases import Language, quoted, say
from auditor.base.vocabulary import Basis, CardLetters, DateOrder, DecimalMark
from auditor.config.privacy import choose_aliases
from auditor.config.settings import DAY_STARTS, Check, Settings, read_period
from auditor.game.built_in import DEFAULT_PRESET
from auditor.logs.options import ReadOptions
from auditor.results.codes import Code, FailOn, code_named

if TYPE_CHECKING:
    from auditor.results.report import Config

SETTINGS_FILE = Path("bj-audit.toml")
Choice = TypeVar("Choice", bound=StrEnum)
StaffOption = Annotated[bool, Option(help="Compare dealers, and look for patterns.")]
PseudonymiseOption = Annotated[bool | None, Option(help="Replace people's names by aliases.")]
KeyOption = Annotated[str | None, Option(metavar="FILE", help="The secret behind the aliases.")]


@dataclass
class ReadingFlags:
    """The options that say how to read a log. Each is annotated with its flag."""

    payout: Annotated[Basis | None, Option(help="What the payout columns hold. [default: net]")] = (
        None
    )
    results_only: Annotated[
        bool, Option("--results-only", help="Check the result words, and no money.")
    ] = False
    mapping: Annotated[
        str | None, Option(metavar="NAME|FILE", help="How to read another system's layout.")
    ] = None
    fill_down: Annotated[
        bool, Option("--fill-down", help="Carry round, table, time and dealer to empty cells.")
    ] = False
    sheet: Annotated[
        list[str] | None, Option(metavar="NAME", help="Read only this sheet. Repeatable.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Such as utf-8. [default: detected]")
    ] = None
    delimiter: Annotated[
        str | None,
        Option(metavar="CHAR", help="Or comma, semicolon, tab, pipe. [default: detected]"),
    ] = None
    decimal: Annotated[DecimalMark | None, Option(help="The decimal mark. [default: detected]")] = (
        None
    )
    date_order: Annotated[
        DateOrder | None, Option(help="Day, month or year first. [default: detected]")
    ] = None
    cards: Annotated[
        CardLetters | None,
        Option(help="Is KD the king of diamonds, or König and Dame? [default: detected]"),
    ] = None
    timezone: Annotated[
        str | None, Option(metavar="NAME", help="The house's clock, such as Europe/Berlin.")
    ] = None

    def laid_over(self, below: ReadOptions) -> ReadOptions:
        """Return the options for reading, changed by those flags that are set."""
        from auditor.logs.cells.times import house_zone
        from auditor.logs.mapping import load_mapping

        sheets = [self.sheet] if isinstance(self.sheet, str) else self.sheet or ()
        given: dict[str, Any] = {
            "payout": self.payout and choose(Basis, self.payout, "payout"),
            "results_only": self.results_only,
            "mapping": self.mapping and load_mapping(self.mapping),
            "fill_down": self.fill_down,
            "sheets": tuple(sheets),
            "encoding": self.encoding,
            "delimiter": self.delimiter,
            "decimal": self.decimal and choose(DecimalMark, self.decimal, "decimal"),
            "date_order": self.date_order and choose(DateOrder, self.date_order, "date_order"),
            "cards": self.cards and choose(CardLetters, self.cards, "cards"),
            "timezone": self.timezone and house_zone(str(self.timezone)),
        }
        return replace(below, **{name: value for name, value in given.items() if value})


@dataclass
class Options(ReadingFlags):
    """All the options. The API may also give a path, a date or a dict where a flag has a text."""

    rules: Annotated[
        str,
        Option(
            metavar="PRESET|FILE",
            help="The house rules; see `rules list`. [default: rules.toml, or else european]",
            show_default=False,
        ),
    ] = DEFAULT_PRESET
    first_day: Annotated[
        str | None, Option("--from", metavar="DAY", help="The first gaming day.")
    ] = None
    last_day: Annotated[str | None, Option("--to", metavar="DAY", help="The last gaming day.")] = (
        None
    )
    day_starts: Annotated[int, Option(metavar="HOUR", help="When a gaming day turns.")] = DAY_STARTS
    select: Annotated[
        list[str] | None, Option(metavar="CODE", help="Report only this code. Repeatable.")
    ] = None
    ignore: Annotated[
        list[str] | None, Option(metavar="CODE", help="Leave out this code. Repeatable.")
    ] = None
    check_gaps: Annotated[bool, Option(help="Report gaps in a table's round numbers.")] = False
    staff_statistics: StaffOption = True
    fail_on: Annotated[FailOn, Option(help="What gives exit code 1.")] = FailOn.ERROR
    require: Annotated[
        list[str] | None,
        Option(metavar="|".join(Check), help="Stop if this check cannot run. Repeatable."),
    ] = None
    jobs: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Spread files over processes. [default: all cores]"),
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread files over a Dask cluster.")
    ] = None
    pseudonymise: PseudonymiseOption = None
    key_file: KeyOption = None
    wallet: Annotated[
        list[str] | None, Option(metavar="FILE", help="The wallet's transactions. Repeatable.")
    ] = None
    counts: Annotated[
        list[str] | None, Option(metavar="FILE", help="The tables' counts of chips. Repeatable.")
    ] = None
    wallet_mapping: Annotated[str | None, Option(metavar="FILE", help="The wallet's columns.")] = (
        None
    )
    counts_mapping: Annotated[str | None, Option(metavar="FILE", help="The counts' columns.")] = (
        None
    )

    def __post_init__(self) -> None:
        # A mapping or a key may come through a pipe, so they are read once. The rules are read for
        # each audit, since the desk changes them.
        self.reading = self.laid_over(ReadOptions())
        self.aliases = choose_aliases(self.pseudonymise, self.key_file)
        self.period = read_period(self.first_day, self.last_day, self.day_starts)

    def settings(
        self, language: Language, config: "Config | None" = None, reading: ReadOptions | None = None
    ) -> Settings:
        """Return the settings for an audit, with the rules as their file has them now."""
        from auditor.config.rulebook import load_rulebook

        reading = reading or self.reading
        return Settings(
            rulebook=load_rulebook(self.rules, self.day_starts, reading.timezone),
            reading=reading,
            switched_off=self._switched_off(),
            require=frozenset(choose(Check, name, "--require") for name in _listed(self.require)),
            fail_on=choose(FailOn, self.fail_on, "fail_on"),
            language=language,
            period=self.period,
            check_gaps=self.check_gaps,
            staff_statistics=self.staff_statistics,
            aliases=self.aliases,
            jobs=self.jobs,
            scheduler=self.scheduler,
            config=config,
        )

    def _switched_off(self) -> frozenset[Code]:
        selected = set(map(code_named, _listed(self.select))) or set(Code)
        selected -= set(map(code_named, _listed(self.ignore)))
        if not selected:
            raise AuditError(
                say("Every selected code is also ignored, so nothing would be checked.")
            )
        return frozenset(Code) - selected


def choose(choices: type[Choice], value: str, option: str) -> Choice:
    """Return the enum member with this value, or raise an error that names the option."""
    try:
        return choices(value)
    except ValueError:
        raise AuditError(
            not_a_choice(option, str(value), quoted(str(value)), list(map(str, choices)))
        ) from None


def _listed(values: str | Iterable[str] | None) -> list[str]:
    """Return the values of an option that may be repeated or hold a comma-separated list."""
    texts = [values] if isinstance(values, str) else values or []
    return [value.strip() for text in texts for value in text.split(",") if value.strip()]
