"""List a command's options in groups."""

from typing import Any

from typer.core import TyperCommand

from auditor.config.options import ReadingFlags

_GROUPS = {
    "Output": ("format", "report", "open", "everything", "fail_on", "require_coverage", "lang"),
    "What to check": (
        "rules", "first_day", "last_day", "day_starts", "select", "ignore", "check_gaps", "require",
    ),
    "Ledgers": ("wallet", "counts", "wallet_mapping", "counts_mapping"),
    "Casebook and reviews": ("book", "day", "supersede", "reviewed"),
    "Reading a log": (*ReadingFlags.__annotations__,),
    "Privacy": ("staff_statistics", "pseudonymise", "key_file"),
    "Running": ("jobs", "scheduler", "no_config", "help"),
}  # fmt: skip
_FEW = 12


class GroupedCommand(TyperCommand):
    """A command whose help has a section for each group of options, if it has many."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Write the arguments, without the Python types that Typer adds, and then the options."""
        parameters = self.get_params(ctx)
        groups = _GROUPS if len(parameters) > _FEW else {}
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        sections |= {title: [] for title in groups}
        for parameter in parameters:
            if not (record := parameter.get_help_record(ctx)):
                continue
            if parameter.param_type_name == "argument":
                sections["Arguments"].append((record[0].partition(" <")[0], record[1]))
            else:
                titles = (title for title in groups if parameter.name in groups[title])
                sections[next(titles, "Options")].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)
