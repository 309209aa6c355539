"""Describe what programs may rely on. Run as a script, it describes the installed bj-audit."""

import inspect
import json
from enum import EnumType
from typing import get_args

import typer

import auditor
from auditor.cli import app
from auditor.results.codes import Code


def surface():
    """Return every public name, flag, choice and default as a line of text."""
    lines = [f"name {name}" for name in auditor.__all__]
    lines += [f"member {name}" for name in dir(auditor.Report) if not name.startswith("_")]
    lines += [f"code {code}" for code in Code]
    for place, argument in enumerate(inspect.signature(auditor.check).parameters.values()):
        position = "keyword" if argument.kind is argument.KEYWORD_ONLY else place
        default = "" if argument.default is argument.empty else repr(argument.default)
        lines.append(f"argument {position} {argument.name}={default}")
    return lines + list(_flags("bj-audit", typer.main.get_command(app)))


def _flags(name, command):
    yield f"command {name}"
    arguments = inspect.signature(command.callback).parameters if command.params else {}
    for parameter in command.params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            yield f"flag {name} {flag}={parameter.default}"
            for choice in _choices(arguments[parameter.name].annotation):
                yield f"choice {name} {flag} {choice}"
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _flags(f"{name} {inner_name}", inner)


def _choices(annotation):
    if isinstance(annotation, EnumType):
        return list(annotation)
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


if __name__ == "__main__":
    print(json.dumps(surface(), indent=0))
