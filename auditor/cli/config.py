"""A bj-audit.toml in the working folder sets defaults for the flags."""

from pathlib import Path
from typing import Any

import typer

from auditor.base.errors import AuditError, not_among
from auditor.base.phrases import say

FILE = Path("bj-audit.toml")
# They say what one run is about, and `replay` means something else by the last three.
_OF_CHECK_ALONE = ("first_day", "last_day", "report", "open", "format")


def load_config(context: typer.Context, no_config: bool) -> None:
    if no_config or not FILE.is_file():
        return
    from auditor.base.toml_files import read_toml
    from auditor.results.report import Config

    # The flags of `check` are the settings; the other commands take those that they share.
    root: Any = context.find_root().command
    options = {
        flag.removeprefix("--"): option
        for option in root.commands["check"].params
        for flag in option.opts
        if flag.startswith("--") and option.name != "no_config"
    }
    defaults, stated = {}, {}
    for key, value in read_toml(FILE).items():
        flag = key.replace("_", "-")
        if flag not in options:
            raise AuditError(
                not_among(say("{file}: {key} is not a flag.", file=FILE, key=key), flag, options)
            )
        option, texts = options[flag], _checked(key, value, options[flag], context)
        if context.info_name == "check" or option.name not in _OF_CHECK_ALONE:
            defaults[option.name] = stated[flag] = texts
    context.default_map = defaults
    context.obj.config = Config(file=str(FILE), settings=stated)


def _checked(key: str, value: Any, option: Any, context: typer.Context) -> str | list[str]:
    values = value if isinstance(value, list) and option.multiple else [value]
    texts = [str(each).lower() if isinstance(each, bool) else str(each) for each in values]
    try:
        if any(isinstance(each, list | dict) for each in values):
            raise typer.BadParameter("it takes a single value")
        option.process_value(context, texts if option.multiple else texts[0])
    except typer.BadParameter as error:
        raise AuditError(
            say("{file}: {key} is not valid: {cause}", file=FILE, key=key, cause=error.message)
        ) from error
    return texts if option.multiple else texts[0]
