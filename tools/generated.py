"""The files that are generated from code. `python -m tools.generated` writes them anew."""

import json
import re
from pathlib import Path

from auditor.base.toml_files import toml_value
from auditor.game.built_in import SIDE_BETS
from auditor.game.pay_tables import FIRST_TWO
from auditor.game.rules import Rules
from auditor.logs.fields import FIELDS, Scope
from auditor.results.codes import Code
from tools.schemas import schemas

ROOT = Path(__file__).parent.parent


def generated_files():
    for name, schema in schemas().items():
        yield ROOT / "schemas" / f"{name}.schema.json", json.dumps(schema, indent=2) + "\n"
    pages = {"findings": _findings, "rules": _rules, "pay-tables": _side_bets, "logs": _columns}
    for page, text in pages.items():
        path = ROOT / "docs" / f"{page}.md"
        before, _, after = re.split(r"<!-- /?generated -->\n", path.read_text(encoding="utf-8"))
        yield path, f"{before}<!-- generated -->\n{text()}\n<!-- /generated -->\n{after}"


def _findings():
    rows = (f"| `{code}` | {code.severity} | {code.headline} |" for code in Code)
    return "\n".join(["| Code | Severity | Meaning |", "|---|---|---|", *rows])


def _rules():
    lines = ["| Key | Default | Other values | Meaning |", "|---|---|---|---|"]
    defaults = Rules().model_dump(mode="json")
    for key, about in Rules.model_json_schema()["properties"].items():
        default = defaults[key]
        if key in ("bonuses", "side_bets", "currencies"):  # The manual has a section for each.
            continue
        choices = [not default] if isinstance(default, bool) else about.get("enum", [])
        others = ", ".join(f"`{toml_value(each)}`" for each in choices if each != default)
        shown = "none" if default is None else f"`{toml_value(default)}`"
        lines.append(f"| `{key}` | {shown} | {others} | {about['description']} |")
    return "\n".join(lines)


def _side_bets():
    rows = ["| `NAME` | Cards | Keys, with their odds |", "|---|---|---|"]
    for name, bet in SIDE_BETS.items():
        cards = " and ".join(f"`{each}`" for each in bet.get("each", [bet.get("cards", FIRST_TWO)]))
        if any("cards" in line for line in bet["lines"]):
            cards = "By line"
        odds = ", ".join(f"`{line['key']}` {line['pays']}" for line in bet["lines"])
        rows.append(f"| `{name}` | {cards} | {odds} |")
    return "\n".join(rows)


def _other_names(field):
    further = [f"*{name}*" for name in field.further_names.split(", ") if name]
    return ", ".join(filter(None, [field.names, *further]))


def _columns():
    rows = (
        f"| `{name}` | {field.description} | {_other_names(field)} |"
        for name, field in FIELDS.items()
        if field.scope is not Scope.EVENT
    )
    return "\n".join(["| Column | Meaning | Also called |", "|---|---|---|", *rows])


if __name__ == "__main__":
    for path, text in list(generated_files()):
        path.write_text(text, encoding="utf-8", newline="\n")
