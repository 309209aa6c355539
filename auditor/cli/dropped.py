"""The Windows launcher runs this hidden command to audit the files that were dropped on it."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, say

_FROM_EXPLORER = re.compile(r'.*?\s/c\s+""(?P<launcher>[^"]+)"(?P<paths>.*)"\s*', re.IGNORECASE)
_PATH = re.compile(r'"([^"]+)"|([^ "]+)')


def dropped(
    context: typer.Context,
    rules: Annotated[str, typer.Option()],
    lang: Annotated[Language, typer.Option()],
    arguments: Annotated[list[str] | None, typer.Argument()] = None,
) -> None:
    """Audit logs, and put an HTML and an Excel report beside the first."""
    context.obj.language = lang
    line, launcher = (os.environ.get(f"BJ_AUDIT_{name}", "") for name in ("DROP", "LAUNCHER"))
    paths = paths_dropped(line, launcher) or arguments
    if not paths:
        raise AuditError(say("Drop a log on this file to audit it."))
    first = Path(paths[0]).resolve()
    report = f"{first.with_suffix('')}-{lang.word(say('report'))}"
    flags = [f"--rules={rules}", f"--lang={lang}", f"--report={report}.html", "--open"]
    flags.append(f"--report={report}.xlsx")
    if Path(f"{report}.xlsx").exists():
        # Notes in the last Excel report are carried into the new one.
        flags.append(f"--reviewed={report}.xlsx")
    command = context.find_root().command
    command.main(["check", *flags, *paths], "bj-audit", obj=context.obj)


def paths_dropped(command_line: str, launcher: str) -> list[str]:
    """Return the paths in the line with which Explorer started the launcher, if it did.

    Explorer quotes a path only if it has a space, so cmd.exe cuts R&D.csv at the ampersand before
    the launcher sees its arguments.
    """
    found = _FROM_EXPLORER.fullmatch(command_line)
    if not found or found["launcher"].casefold() != launcher.casefold():
        return []
    return [quoted or bare for quoted, bare in _PATH.findall(found["paths"])]
