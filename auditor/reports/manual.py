"""Describe the tool's own finding codes, presets and rules."""

from decimal import Decimal
from functools import cache

from auditor.base.phrases import Language, joined, say
from auditor.config.rulebook import load_rulebook
from auditor.config.rules_in_words import where_and_when
from auditor.game.built_in import AT_EVERY_TABLE, DEFAULT_PRESET, PRESETS, SIDE_BETS
from auditor.game.edge import house_edge
from auditor.game.pay_tables import PayTable
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules, changed_settings
from auditor.game.strategy import strategy_for
from auditor.reports.document import ReportTable, Verbatim
from auditor.reports.printer import Printer
from auditor.reports.rules_files import in_brief
from auditor.reports.wording import SEVERITIES
from auditor.results.codes import Code


def list_codes(out: Printer) -> None:
    """Print a table of every finding code with its severity and meaning."""
    rows = [[code, SEVERITIES[code.severity], code.headline] for code in Code]
    out.table(ReportTable([say("Code"), say("Severity"), say("Meaning")], rows, left=3))
    out.line()
    out.line(say("`bj-audit explain CODE` gives the rule and an example."))


def explain_code(out: Printer, code: Code) -> None:
    """Print what a finding code means, with an example log."""
    out.line(joined([code, " (", SEVERITIES[code.severity], "): ", code.headline], ""), "bold")
    out.line()
    out.line(code.meaning)
    out.show([Verbatim(say("Example"), code.example.log)])
    if code.example.arguments:
        out.verbatim(f"  bj-audit check log.csv {code.example.arguments}")
    if code.example.ledger:
        out.show([Verbatim(joined(["ledger.csv"]), code.example.ledger)])
    if code.example.earlier:
        out.show([Verbatim(say("The log that was checked before"), code.example.earlier)])
    if code.example.rules:
        out.line(say("Rules: {source}", source=code.example.rules), indent=2)


def list_presets(out: Printer) -> None:
    """Print each preset with the settings in which it differs, and the built-in side bets."""
    for name in PRESETS:
        out.line(name, "bold")
        for key, value in changed_settings(load_rulebook(name).house, Rules()).items():
            out.line(in_brief(key, value), indent=2)
        if name == DEFAULT_PRESET:
            out.line(
                say("The default: six decks, no hole card, soft 17 stands, blackjack pays 3:2."),
                indent=2,
            )
    out.heading(say("Side bets"))
    out.line(say("At every table: {names}", names=", ".join(AT_EVERY_TABLE)), indent=2)
    others = ", ".join(name for name in SIDE_BETS if name not in AT_EVERY_TABLE)
    out.line(say("Where the rules name them: {names}", names=others), indent=2)
    out.line()
    out.line(say("`bj-audit rules show NAME` prints a preset or a side bet, to copy and change."))


def list_edges(out: Printer, rulebook: Rulebook) -> None:
    """Print the house edge of each bet, and again wherever and whenever it is another."""
    out.line(
        say(
            "The house edge of the main game and of each side bet, in per cent of the opening "
            "stake:"
        )
    )
    _edges(out, _edges_under(rulebook.house, out.language))
    for table, since, rules, before in rulebook.departures():
        now, earlier = (_edges_under(each, out.language) for each in (rules, before))
        if differing := {name: edge for name, edge in now.items() if edge != earlier.get(name)}:
            out.heading(where_and_when(table, since))
            _edges(out, differing)


@cache
def _edges_under(rules: Rules, language: Language) -> dict[str, str]:
    sides = {name: _edge(table, rules, language) for name, table in rules.pay_tables.items()}
    return {"main": _per_cent(strategy_for(rules).edge, language)} | sides


def _edge(table: PayTable, rules: Rules, language: Language) -> str:
    try:
        edge = house_edge(table, rules)
    except OverflowError:
        return language.word(say("no figure, as it reads too many cards"))
    if edge is None:
        return language.word(say("no figure, as it pays a jackpot"))
    return _per_cent(edge.mean, language)


def _per_cent(edge: float, language: Language) -> str:
    return language.show(Decimal(round(edge * 10**6)).scaleb(-4)).rjust(8)


def _edges(out: Printer, edges: dict[str, str]) -> None:
    width = max(map(len, edges))
    for name, edge in edges.items():
        out.line(f"{name.ljust(width)}  {edge}", indent=2)
