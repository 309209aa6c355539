"""The fields of a log, and what headers call them in English, German and French."""

import re
from functools import lru_cache
from itertools import takewhile

from auditor.base.vocabulary import PEOPLE
from auditor.logs.cells.amounts import currency_named, is_currency
from auditor.logs.cells.text import fold, squash, trim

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

FURTHER_NAMES = {
    "currency": "bet currency, wager currency, stake currency",
    "bet": "wager amount, stake amount, bet stake",
    "payout": "payout amount, payout net",
    "insurance": "insurance stake, insurance amount",
    "result": "winner, Gewinner, Sieger, gagnant",
    "player_cards": "cards player, guest cards, hands player, Karten Gast",
    "dealer_cards": "cards dealer, cards bank, hands dealer, dealer hand cards, "
    "bank hand, house cards, croupier cards, Karten Dealer, Karten Geber",
    "player_total": "player total, player score, player value, player sum, "
    "hand total, hand score, hand value, score player, total player, Spielerpunkte, "
    "Punkte Spieler, Werte Spieler, Wert Spieler",
    "dealer_total": "dealer total, dealer score, dealer value, dealer sum, "
    "dealer hand total, dealer hand value, bank total, bank sum, score dealer, total dealer, "
    "Bankpunkte, Punkte Bank, Punkte Dealer, Werte Dealer, Wert Bank",
    "up_card": "up card, dealer up card, dealer up, offene Karte",
    "unchecked_bet": "unchecked bet",
}
"""Names that version 1.0 ignored. In a log that it could read, they must never do any harm."""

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
# Objects that only group a record's fields, so that `player.bet` and `meta.table` are recognised.
_GROUPS = {
    "player", "guest", "spieler", "gast", "joueur", "hand", "seat", "box",
    "round", "game", "runde", "spiel", "meta", "metadata", "info", "data", "details",
}  # fmt: skip
# Under these, `player` and `dealer` are no people, but their totals or their cards.
_RESULT_GROUPS = {"result", "outcome", "settlement", "ergebnis"}

FIELDS = tuple(SYNONYMS | FURTHER_NAMES)
_NAMES = {
    squash(name) + ending: field
    for field, names in SYNONYMS.items()
    for name in (field, *names.split(","))
    for ending in (("", "id", "no", "nr", "number", "nummer") if field in _NUMBERED else ("",))
}


_FURTHER = {
    squash(name): field for field, names in FURTHER_NAMES.items() for name in names.split(",")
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


@lru_cache(maxsize=1 << 12)
def further_field_named(title: str, rows: str = "") -> str | None:
    """Return the field that a header or a nested path names, by any name that is known.

    `rows` is the path of the list whose entries are the rows. Its steps only group fields too.
    """
    steps = title.split(".")
    within = depth_in_rows(title, rows)
    steps[:within] = [re.sub(r"(?<=x)es$|s$", "", step) for step in steps[:within]]
    of_result = False
    for place, step in enumerate(steps):
        rest = " ".join(steps[place:])
        if field := field_named(rest) or _FURTHER.get(squash(rest)):
            # Under a group, an action is as likely the last one alone as all of them.
            unclear = (of_result and field in PEOPLE) or (
                place > within and squash(rest) == "action"
            )
            return None if unclear else field
        of_result |= squash(step) in _RESULT_GROUPS
        if place >= within and squash(step) not in _GROUPS | _RESULT_GROUPS:
            break
    return None


def depth_in_rows(path: str, rows: str) -> int:
    """Return how many steps of the path `rows` lead to a field."""
    pairs = zip(path.split(".")[:-1], rows.split("."), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


CARRIED_INTO_FINDINGS = ("table", "shoe", "round", "seat", "hand", "player", "note")
