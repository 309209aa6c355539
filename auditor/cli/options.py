"""Declare the options that several commands share, and read their defaults from bj-audit.toml."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from auditor.audit.tuning import load_arrow_without_pandas
from auditor.base.errors import AuditError, not_among
from auditor.base.phrases import Language, say
from auditor.cli.console import Run
from auditor.config.options import (
    SETTINGS_FILE,
    KeyOption,
    Options,
    PseudonymiseOption,
    ReadingFlags,
)
from auditor.config.privacy import Aliases, choose_aliases

Command = Callable[..., None]

OpenOption = Annotated[bool, typer.Option("--open", help="Open the HTML report in a browser.")]
BookOption = Annotated[Path, typer.Option(metavar="FOLDER", help="The casebook.")]
HouseOption = Annotated[str | None, typer.Option(metavar="NAME", help="The house's name.")]
ON_PRIVACY = ("pseudonymise", "key_file")


# Only `check` takes these defaults. They describe one audit, and `replay` has other uses for
# `--report` and `--open`.
_OF_CHECK_ALONE = ("first_day", "last_day", "report", "open", "format", "everything")
# As defaults, these would silently misdate or supersede every later log.
_OF_ONE_RUN = ("no_config", "day", "supersede")


def load_config(context: typer.Context, no_config: bool) -> None:
    """Make the working folder's rules file and bj-audit.toml the defaults of the options."""
    if not no_config:
        # A function is called only if its default is needed.
        context.default_map = {"rules": _rules_in_working_folder, **_settings_in_file(context)}


def _rules_in_working_folder() -> str:
    from auditor.config.rulebook import rules_files_in

    found = rules_files_in(Path())
    if len(found) > 1:
        raise AuditError(
            say(
                "Both {one} and {other} lie in this folder. Remove one, or choose with --rules.",
                one=found[0],
                other=found[1],
            )
        )
    return str(found[0]) if found else "european"


def _settings_in_file(context: typer.Context) -> dict[str, str | list[str]]:
    if not SETTINGS_FILE.is_file():
        return {}
    from auditor.base.toml_files import read_toml
    from auditor.results.report import Config

    # The file may set any flag of `check`, and the house's name. Each command takes what it has.
    root: Any = context.find_root().command
    house = [each for each in root.commands["desk"].params if each.name == "house"]
    options = {
        flag.removeprefix("--"): option
        for option in (*root.commands["check"].params, *house)
        for flag in option.opts
        if flag.startswith("--") and option.name not in _OF_ONE_RUN
    }
    defaults, stated = {}, {}
    for key, value in read_toml(SETTINGS_FILE).items():
        flag = key.replace("_", "-")
        if flag not in options:
            raise AuditError(
                not_among(
                    say("{file}: {key} is not a flag.", file=SETTINGS_FILE, key=key), flag, options
                )
            )
        option, texts = options[flag], _checked(key, value, options[flag], context)
        if context.info_name == "check" or option.name not in _OF_CHECK_ALONE:
            defaults[option.name] = stated[flag] = texts
    context.obj.config = Config(file=str(SETTINGS_FILE), settings=stated)
    return defaults


def _checked(key: str, value: Any, option: Any, context: typer.Context) -> str | list[str]:
    values = value if isinstance(value, list) and option.multiple else [value]
    texts = [str(each).lower() if isinstance(each, bool) else str(each) for each in values]
    try:
        if any(isinstance(each, list | dict) for each in values):
            raise typer.BadParameter("it takes a single value")
        option.process_value(context, texts if option.multiple else texts[0])
    except typer.BadParameter as error:
        raise AuditError(
            say(
                "{file}: {key} is not valid: {cause}",
                file=SETTINGS_FILE,
                key=key,
                cause=error.message,
            )
        ) from error
    return texts if option.multiple else texts[0]


def with_options(**builders: Callable[..., object]) -> Callable[[Command], Command]:
    """Add each builder's options to a command, which gets the builder's result as an argument."""

    def decorate(command: Command) -> Command:
        groups = {name: inspect.signature(build).parameters for name, build in builders.items()}
        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]

        @functools.wraps(command)
        def run(**options: Any) -> None:
            # The last builder runs first, since it sets the language of the others' errors.
            for name, group in reversed(groups.items()):
                options[name] = builders[name](**{key: options.pop(key) for key in group})
            command(**options)

        parameters = own + [each for group in groups.values() for each in group.values()]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def privacy_options(pseudonymise: PseudonymiseOption = None, key_file: KeyOption = None) -> Aliases:
    """Declare the options for pseudonymising, and return the aliases that they ask for."""
    return choose_aliases(pseudonymise, key_file)


def common_options(
    context: typer.Context,
    lang: Annotated[
        Language, typer.Option(help="The language of reports and messages.")
    ] = Language.ENGLISH,
    no_config: Annotated[
        bool,
        typer.Option(
            "--no-config",
            is_eager=True,
            callback=load_config,
            help="Ignore bj-audit.toml and rules.toml.",
        ),
    ] = False,
) -> Run:
    """Declare the options that every command has, and return the run with its language set."""
    run: Run = context.obj
    run.language = lang
    sources = {name: context.get_parameter_source(name) for name in context.params}
    run.named = [name for name, source in sources.items() if source and source.name != "DEFAULT"]
    return run


def audit_options(*names: str) -> Callable[[Command], Command]:
    """Give a command these flags of `Options` and those on reading, as `options`, and its `run`."""

    def build(**given: Any) -> Options:
        load_arrow_without_pandas()
        return Options(**given)

    fields = inspect.signature(Options).parameters
    flags = [fields[name] for name in (*names, *ReadingFlags.__annotations__)]
    build.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    return with_options(options=build, run=common_options)
