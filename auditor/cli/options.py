"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from auditor.base.phrases import Language
from auditor.base.vocabulary import Basis
from auditor.cli.config import load_config
from auditor.cli.console import Run
from auditor.config.privacy import Aliases, choose_aliases
from auditor.logs.cells.zones import house_zone
from auditor.logs.options import CardLetters, DateOrder, DecimalMark, ReadOptions
from auditor.pipeline.tuning import load_arrow_without_pandas

Command = Callable[..., None]

RulesOption = Annotated[
    str, typer.Option(metavar="PRESET|FILE", help="The house rules; see `rules list`.")
]
OpenOption = Annotated[bool, typer.Option("--open", help="Open the HTML report in a browser.")]


def with_options(**builders: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command the options of each builder, and pass it what the builder makes of them."""

    def decorate(command: Command) -> Command:
        groups = {name: inspect.signature(build).parameters for name, build in builders.items()}
        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]

        @functools.wraps(command)
        def run(**options: Any) -> None:
            # The last builder sets the language, in which the others may have to object.
            for name, group in reversed(groups.items()):
                options[name] = builders[name](**{key: options.pop(key) for key in group})
            command(**options)

        parameters = own + [each for group in groups.values() for each in group.values()]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def privacy_options(
    pseudonymise: Annotated[
        bool | None, typer.Option(help="Replace people's names by stable aliases.")
    ] = None,
    key_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="The secret that the aliases depend on.")
    ] = None,
) -> Aliases:
    return choose_aliases(pseudonymise, key_file)


def common_options(
    context: typer.Context,
    lang: Annotated[
        Language, typer.Option(help="The language of reports and messages.")
    ] = Language.ENGLISH,
    no_config: Annotated[
        bool,
        typer.Option(
            "--no-config", is_eager=True, callback=load_config, help="Ignore bj-audit.toml."
        ),
    ] = False,
) -> Run:
    run: Run = context.obj
    run.language = lang
    return run


def reading_options(
    payout: Annotated[
        Basis | None, typer.Option(help="What the payout columns hold. [default: net]")
    ] = None,
    results_only: Annotated[
        bool, typer.Option("--results-only", help="Check the result words, and no money.")
    ] = False,
    mapping: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="How to read another system's layout.")
    ] = None,
    fill_down: Annotated[
        bool,
        typer.Option("--fill-down", help="Carry round, table, time and dealer to empty cells."),
    ] = False,
    sheet: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Read only this sheet. Repeatable.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as utf-8. [default: detected]")
    ] = None,
    delimiter: Annotated[
        str | None,
        typer.Option(metavar="CHAR", help="Or comma, semicolon, tab, pipe. [default: detected]"),
    ] = None,
    decimal: Annotated[
        DecimalMark | None, typer.Option(help="The decimal mark. [default: detected]")
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="Day or month first. [default: detected]")
    ] = None,
    cards: Annotated[
        CardLetters | None,
        typer.Option(help="Is KD the king of diamonds, or König and Dame? [default: detected]"),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The house's clock, such as Europe/Berlin."),
    ] = None,
) -> ReadOptions:
    load_arrow_without_pandas()
    from auditor.logs.mapping import load_mapping

    return ReadOptions(
        payout=payout,
        results_only=results_only,
        mapping=load_mapping(mapping) if mapping else None,
        fill_down=fill_down,
        sheets=tuple(sheet or ()),
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        date_order=date_order,
        cards=cards,
        timezone=house_zone(timezone) if timezone else None,
    )
