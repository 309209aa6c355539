"""Which column holds what, told from a header in English, German or French."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from auditor.errors import AuditError
from auditor.logs.amounts import is_currency
from auditor.logs.cells import fold, squash, trim
from auditor.phrases import quoted, say

SYNONYMS = {
    "time": "timestamp, date time, Zeit, Uhrzeit, Zeitstempel, Zeitpunkt, Datum Uhrzeit, "
    "Datum Zeit, heure, horodatage, date heure",
    "date": "Datum",
    "table": "table name, Tisch, Spieltisch",
    "shoe": "Schlitten, Schuh, Kartenschlitten, sabot",
    "round": "game, game round, Runde, Runden, Spiel, Spielrunde, coup, tour, manche, partie",
    "dealer": "dealer name, Croupier, Croupière, Geber",
    "supervisor": "pit boss, inspector, Aufsicht, Tischchef, Saalchef, chef de table, superviseur",
    "shift": "Schicht, équipe",
    "seat": "box, spot, position, Platz, Sitz, Sitzplatz, case, place, siège",
    "hand": "split hand, Blatt, main",
    "player": "player name, guest, patron, Spieler, Gast, joueur, client",
    "currency": "Währung, devise, monnaie",
    "note": "notes, comment, comments, remark, Notiz, Bemerkung, Kommentar, remarque, commentaire",
    "bet": "wager, stake, bet amount, initial bet, Einsatz, mise",
    "double": "double bet, double amount, double down, Doppel, Verdoppelung, Verdopplung",
    "player_cards": "player hand, cards, Spielerkarten, Karten Spieler, Karten, Gastkarten, "
    "cartes joueur, cartes du joueur, cartes",
    "decisions": "decision, actions, action, moves, Entscheidungen, Entscheidung, Aktionen",
    "dealer_cards": "dealer hand, bank cards, Bankkarten, Karten Bank, Croupierkarten, "
    "Karten Croupier, Dealerkarten, Geberkarten, cartes croupier, cartes du croupier, "
    "cartes banque, cartes de la banque",
    "payout": "net, profit, net win, net result, net payout, win loss, Auszahlung, Gewinn, "
    "Netto, Gewinn Verlust, paiement, gain",
    "result": "outcome, Ergebnis, Resultat, Ausgang",
    "insurance": "insurance bet, Versicherung, assurance",
    "insurance_payout": "insurance net, Versicherung Auszahlung, Versicherungsauszahlung, "
    "Auszahlung Versicherung, paiement assurance",
}
_NUMBERED = ("table", "shoe", "round", "dealer", "supervisor", "shift", "seat", "hand", "player")
_FIELDS = {
    squash(name) + ending: field
    for field, names in SYNONYMS.items()
    for name in (field, *names.split(","))
    for ending in (("", "id", "no", "nr", "number", "nummer") if field in _NUMBERED else ("",))
}
_STAKES = ("bet", "double", "insurance")
_PAYOUTS = ("payout", "insurance_payout")


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...]
    fields: Mapping[str, str]
    """For each field, its column in a block: the file's own are named by their place, from 0."""
    ignored: tuple[str, ...]

    def cells(self, block: pa.RecordBatch, field: str) -> pa.Array:
        """A field's cells; empty ones if the log has no such column."""
        if field in self.fields:
            return block[self.fields[field]]
        return pa.repeat("", block.num_rows)

    def title(self, field: str) -> str:
        """What the file calls a field."""
        column = self.fields.get(field, field)
        return self.header[int(column)] if column.isdigit() else column

    @property
    def play(self) -> tuple[str, ...]:
        """The fields that tell a row of play from a title or a total."""
        return ("player_cards", "dealer_cards", "decisions", "result")

    @property
    def key(self) -> str:
        """The field that no row of play leaves empty."""
        return self.play[0]

    @property
    def side_bets(self) -> list[str]:
        sides = (field for field in self.fields if field.startswith("side_"))
        return list(dict.fromkeys(field[5:].removesuffix("_payout") for field in sides))

    @property
    def amounts(self) -> list[str]:
        return [f for f in self.fields if f in _STAKES + _PAYOUTS or f.startswith("side_")]


def field_named(title: str) -> str | None:
    # "Einsatz (€)" and "Einsatz in CHF" are the bet; "Payout (gross)" must not pass unnoticed.
    unit = re.fullmatch(r"(.+?)(?:\s+in\s+|[\s_(\[]+)([^\s()\[\]]+)[)\]]?", trim(title))
    if unit and is_currency(unit[2]):
        title = unit[1]
    words = re.findall(r"[^\W_]+", fold(title))
    if len(words) > 1 and words[0] == "side":
        return "_".join(words)
    return _FIELDS.get(squash(title))


def find_layout(header: Sequence[str], results_only: bool) -> Layout:
    header = tuple(map(trim, header))
    fields: dict[str, str] = {}
    for place, title in enumerate(header):
        field = field_named(title)
        if field in fields:
            raise AuditError(
                say(
                    "Two columns claim to be {field}: {one} and {other}. Rename or remove one.",
                    field=field,
                    one=quoted(header[int(fields[field])]),
                    other=quoted(title),
                )
            )
        if field:
            fields[field] = str(place)
    if results_only:
        fields = {f: at for f, at in fields.items() if f not in _PAYOUTS and f[:5] != "side_"}
    _require_columns(fields, header, results_only)
    used = set(fields.values())
    ignored = tuple(title for place, title in enumerate(header) if str(place) not in used and title)
    return Layout(header, fields, ignored)


def _require_columns(fields: Mapping[str, str], header: Sequence[str], results_only: bool) -> None:
    needed = ["round", "player_cards", "dealer_cards"]
    with_money = not results_only and ("bet" in fields or "payout" in fields)
    needed += ["bet", "payout"] if with_money else ["result"]
    missing = [field for field in needed if field not in fields]
    found = ", ".join(quoted(title, 30) for title in header[:40] if title)
    if missing == ["payout"] and "result" in fields:
        raise AuditError(
            say(
                "The log has a bet column but no payout column, so no money can be checked. Its "
                "columns are {found}. Rename the one with the payouts to payout, or use "
                "--results-only to check the results alone.",
                found=found,
            )
        )
    if missing:
        raise AuditError(
            say(
                "No column for {missing}. The log's columns are {found}. A log needs round, "
                "player_cards, dealer_cards, and either bet with payout, or result "
                "(--results-only). Rename the columns.",
                missing=", ".join(missing),
                found=found,
            )
        )


def count_fields(cells: Sequence[str]) -> int:
    return len({field_named(cell[:100]) for cell in cells} - {None})
