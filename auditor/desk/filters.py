"""Narrow the list of cases by what its form asks for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from auditor.base.phrases import Language, say
from auditor.config.privacy import Aliases
from auditor.config.settings import DAY_STARTS, Period, read_period
from auditor.logs.fields import FIELDS
from auditor.notebook.cases import Case
from auditor.results.codes import Code, code_named

CHOSEN = {"table": FIELDS["table"].title, "dealer": FIELDS["dealer"].title, "code": say("Finding")}
"""These filters offer the values that the cases have."""
_HEADLINES: dict[str, object] = {code.value: code_named(code).headline for code in Code}
_KEYS = (*CHOSEN, "find", "from", "to", "all")


class CaseFilter(NamedTuple):
    """This holds the filters that are set, as the address has them."""

    values: dict[str, str]
    aliases: Aliases

    @classmethod
    def of(cls, arguments: Mapping[str, str], aliases: Aliases) -> "CaseFilter":
        """Return the filter that the arguments of an address describe."""
        values = {key: arguments.get(key, "").strip() for key in _KEYS}
        return cls({key: value for key, value in values.items() if value}, aliases)

    @property
    def period(self) -> Period:
        """The cases are of these gaming days."""
        return read_period(self.values.get("from"), self.values.get("to"), DAY_STARTS)

    def lets_through(self, case: Case) -> bool:
        """Return whether a case fits. A player or an id is found only by its whole name."""
        if any(self.values[key] != self._shown(case, key) for key in CHOSEN.keys() & self.values):
            return False
        bets = [case.finding, *case.finding["hands"]]
        names = [case.id, *(self.aliases.of(bet.get("player") or "") for bet in bets)]
        sought = self.values.get("find")
        return not sought or sought.casefold() in map(str.casefold, names)

    def choices(self, key: str, cases: Sequence[Case], language: Language) -> list[tuple[str, str]]:
        """Return each value that a filter can have with its title, in the order of the titles."""
        values = {self._shown(case, key) for case in cases} | {self.values.get(key, "")}
        titles = {
            value: _HEADLINES.get(value, value) if key == "code" else value for value in values
        }
        worded = ((value, language.show(title)) for value, title in titles.items() if value)
        return sorted(worded, key=lambda choice: choice[1].casefold())

    def _shown(self, case: Case, key: str) -> str:
        value = case.finding.get(key) or ""
        return self.aliases.of(value) if key == "dealer" else value
