"""The fields of a log, and what headers call them in English, German and French."""

import re
from functools import lru_cache

from auditor.logs.amounts import currency_named, is_currency
from auditor.logs.cells import fold, squash, trim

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
    "event": "event type, Ereignis, événement",
    "value": "Wert, valeur",
}
_NUMBERED = ("table", "shoe", "round", "dealer", "supervisor", "shift", "seat", "hand", "player")
# Words that often mean something else, and so give way to any other name for the same field.
_VAGUE = {
    "game",
    "spiel",
    "partie",
    "cards",
    "karten",
    "cartes",
    "action",
    "position",
    "place",
    "client",
}
_WITH_UNIT = re.compile(r"^(.{1,80}?)(?:\s+in\s+|[\s_(\[]+)([^\s()\[\]]+)[)\]]?$")
FIELDS = tuple(SYNONYMS)
_NAMES = {
    squash(name) + ending: field
    for field, names in SYNONYMS.items()
    for name in (field, *names.split(","))
    for ending in (("", "id", "no", "nr", "number", "nummer") if field in _NUMBERED else ("",))
}


def is_side_bet(field: str) -> bool:
    return field.startswith("side_")


def is_vague(title: str) -> bool:
    return squash(title) in _VAGUE


def currency_in(title: str) -> str:
    unit = _WITH_UNIT.fullmatch(trim(title))
    return currency_named(unit[2]) if unit and is_currency(unit[2]) else ""


@lru_cache(maxsize=1 << 12)
def field_named(title: str) -> str | None:
    # "Einsatz (€)" and "Einsatz in CHF" are the bet; "Payout (gross)" must not pass unnoticed.
    if currency_in(title):
        title = _WITH_UNIT.sub(r"\1", trim(title))
    words = re.findall(r"[^\W_]+", fold(title))
    if len(words) > 1 and words[0] == "side":
        return "_".join(words)
    return _NAMES.get(squash(title))
