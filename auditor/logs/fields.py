"""Declare each field of a log once, with what headers call it in English, German and French.

The other modules' lists of fields, the schema of a row and the manual's table follow from `FIELDS`.
"""

import re
import string
from collections.abc import Collection, Mapping
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from auditor.base.phrases import Phrase, joined, say, term
from auditor.logs.cells.amounts import currency_named, is_currency
from auditor.logs.cells.decisions import PAYOUT_WORDS
from auditor.logs.cells.text import as_key, squash, trim


class Content(Enum):
    """What the cells of a field hold."""

    TIME = auto()
    ID = auto()
    """An id tells rounds, hands or bets apart, so a row cannot be read if its id is spoilt."""
    NAME = auto()
    """A name is only carried into findings."""
    REMARK = auto()
    """A remark is carried too, but may name anyone, so pseudonymised output withholds it."""
    CURRENCY = auto()
    STAKE = auto()
    PAYOUT = auto()
    CARDS = auto()
    CARD = auto()
    TOTAL = auto()
    DECISIONS = auto()
    RESULT = auto()
    OTHER_BET = auto()
    EVENT = auto()
    VALUE = auto()


class Scope(Enum):
    """What a field belongs to."""

    ROUND = auto()
    SEAT = auto()
    HAND = auto()
    BET = auto()
    EVENT = auto()


class Field(NamedTuple):
    """A column that a log may have."""

    title: Phrase
    holds: Content
    scope: Scope
    description: str
    names: str = ""
    """Headers call the field by these names, or by its own if it has any of these."""
    further_names: str = ""
    """Less sure names, which count only where no column has one of the `names`."""
    is_person: bool = False


FIELDS = {
    "time": Field(
        say("Time"), Content.TIME, Scope.ROUND,
        "When the round was dealt. Tells apart rounds and shoes whose numbers start again.",
        names="timestamp, date time, Zeit, Uhrzeit, Zeitstempel, Zeitpunkt, Datum Uhrzeit, "
        "Datum Zeit, heure, horodatage, date heure",
    ),
    "date": Field(
        say("Date"), Content.TIME, Scope.ROUND,
        "The day, where `time` holds only the time of day.",
        names="Datum",
    ),
    "table": Field(
        say("Table"), Content.ID, Scope.ROUND,
        "With `shoe` and `round`, names a round. Chooses the rules of `[tables.NAME]`.",
        names="table name, Tisch, Spieltisch",
    ),
    "shoe": Field(
        say("Shoe"), Content.ID, Scope.ROUND,
        "The shoe that the round was dealt from.",
        names="Schlitten, Schuh, Kartenschlitten, sabot",
    ),
    "round": Field(
        say("Round"), Content.ID, Scope.ROUND,
        "The round's number or id. Its rows need not be adjacent.",
        names="game, game round, Runde, Runden, Spiel, Spielrunde, coup, tour, manche, partie",
    ),
    "dealer": Field(
        say("Dealer"), Content.NAME, Scope.ROUND,
        "Carried into findings and summaries.",
        names="dealer name, Croupier, Croupière, Geber",
        is_person=True,
    ),
    "supervisor": Field(
        say("Supervisor"), Content.NAME, Scope.ROUND,
        "Carried into findings.",
        names="pit boss, inspector, Aufsicht, Tischchef, Saalchef, chef de table, superviseur",
        is_person=True,
    ),
    "shift": Field(
        say("Shift"), Content.NAME, Scope.ROUND,
        "Carried into findings and summaries.",
        names="Schicht, équipe",
    ),
    "seat": Field(
        say("Seat"), Content.ID, Scope.SEAT,
        "The box. Without it, each row is a seat of its own.",
        names="box, spot, position, Platz, Sitz, Sitzplatz, case, place, siège",
    ),
    "hand": Field(
        say("Hand"), Content.ID, Scope.HAND,
        "Tells a seat's split hands apart. Without it, their cards do.",
        names="split hand, Blatt, main",
    ),
    "player": Field(
        say("Player"), Content.ID, Scope.BET,
        "Who placed the bet. Several players on one hand have a row each.",
        names="player name, guest, patron, Spieler, Gast, joueur, client",
        is_person=True,
    ),
    "currency": Field(
        say("Currency"), Content.CURRENCY, Scope.BET,
        "Sums are kept apart by currency.",
        names="Währung, devise, monnaie",
        further_names="bet currency, wager currency, stake currency",
    ),
    "bet": Field(
        say("Bet"), Content.STAKE, Scope.BET,
        "The opening stake, before a double.",
        names="wager, stake, bet amount, initial bet, Einsatz, mise",
        further_names="wager amount, stake amount, bet stake",
    ),
    "double": Field(
        say("Extra stake of a double"), Content.STAKE, Scope.BET,
        "The extra stake. 0: this player declined. Empty with the decision `double`: the bet.",
        names="double bet, double amount, double down, Doppel, Verdoppelung, Verdopplung",
    ),
    "player_cards": Field(
        say("Player cards"), Content.CARDS, Scope.HAND,
        "In the order dealt. A split hand starts with its card of the pair.",
        names="player hand, cards, Spielerkarten, Karten Spieler, Karten, Gastkarten, "
        "cartes joueur, cartes du joueur, cartes",
        further_names="cards player, guest cards, hands player, Karten Gast",
    ),
    "player_total": Field(
        say("Player total"), Content.TOTAL, Scope.HAND,
        "The hand's final total, or `BJ`. It stands in for cards that are not listed.",
        further_names="player total, player score, player value, player sum, hand total, "
        "hand score, hand value, score player, total player, Spielerpunkte, Punkte Spieler, "
        "Werte Spieler, Wert Spieler",
    ),
    "decisions": Field(
        say("Decisions"), Content.DECISIONS, Scope.HAND,
        "`hit`, `stand`, `double`, `split`, `surrender`, `even-money` and `cash-out`, in order.",
        names="decision, actions, action, moves, Entscheidungen, Entscheidung, Aktionen",
    ),
    "dealer_cards": Field(
        say("Dealer cards"), Content.CARDS, Scope.ROUND,
        "Up-card first, in the order drawn. On every row of the round, or on some.",
        names="dealer hand, bank cards, Bankkarten, Karten Bank, Croupierkarten, Karten Croupier, "
        "Dealerkarten, Geberkarten, cartes croupier, cartes du croupier, cartes banque, "
        "cartes de la banque",
        further_names="cards dealer, cards bank, hands dealer, dealer hand cards, bank hand, "
        "house cards, croupier cards, Karten Dealer, Karten Geber",
    ),
    "dealer_total": Field(
        say("Dealer total"), Content.TOTAL, Scope.ROUND,
        "The dealer's final total, or `BJ`. It stands in for cards that are not listed.",
        further_names="dealer total, dealer score, dealer value, dealer sum, dealer hand total, "
        "dealer hand value, bank total, bank sum, score dealer, total dealer, Bankpunkte, "
        "Punkte Bank, Punkte Dealer, Werte Dealer, Wert Bank",
    ),
    "up_card": Field(
        say("Up-card"), Content.CARD, Scope.ROUND,
        "The dealer's first card, in a log that has `dealer_total` and no `dealer_cards`.",
        further_names="up card, dealer up card, dealer up, offene Karte",
    ),
    "payout": Field(
        say("Payout"), Content.PAYOUT, Scope.BET,
        "The hand's net result, insurance apart: 30 won, 0 stand-off, -20 lost. Empty is not 0.",
        names="net, profit, net win, net result, net payout, win loss, Auszahlung, Gewinn, Netto, "
        "Gewinn Verlust, paiement, gain",
        further_names="payout amount, payout net",
    ),
    "result": Field(
        say("Result"), Content.RESULT, Scope.BET,
        "`win`, `blackjack`, `lose`, `bust`, `standoff`, `surrender`, `cash-out` or `void`.",
        names="outcome, Ergebnis, Resultat, Ausgang",
        further_names="winner, Gewinner, Sieger, gagnant",
    ),
    "insurance": Field(
        say("Insurance"), Content.STAKE, Scope.BET,
        "The insurance stake. Empty or 0: none taken.",
        names="insurance bet, Versicherung, assurance",
        further_names="insurance stake, insurance amount",
    ),
    "insurance_payout": Field(
        say("Insurance payout"), Content.PAYOUT, Scope.BET,
        "The net result of the insurance.",
        names="insurance net, Versicherung Auszahlung, Versicherungsauszahlung, "
        "Auszahlung Versicherung, paiement assurance",
    ),
    "note": Field(
        say("Note"), Content.REMARK, Scope.BET,
        "Carried into findings.",
        names="notes, comment, comments, remark, Notiz, Bemerkung, Kommentar, remarque, "
        "commentaire",
    ),
    "unchecked_bet": Field(
        say("Bet that is not checked"), Content.OTHER_BET, Scope.BET,
        'The name of a bet that the audit cannot judge, which makes an `unchecked-bet`.',
        further_names="unchecked bet",
    ),
    "event": Field(
        say("Event"), Content.EVENT, Scope.EVENT,
        "What the row of an event log records.",
        names="event type, Ereignis, événement",
    ),
    "value": Field(
        say("Value of the event"), Content.VALUE, Scope.EVENT,
        "The stake, card, decision, payout or reason.",
        names="Wert, valeur",
    ),
}  # fmt: skip
"""The schema, the manual and `bj-audit hands` list the fields in this order."""


def fields_holding(*kinds: Content, of: Scope | None = None) -> tuple[str, ...]:
    """Return the fields that hold any of these kinds, and belong to `of` if that is given."""
    return tuple(
        name for name, field in FIELDS.items() if field.holds in kinds and of in (None, field.scope)
    )


PEOPLE = tuple(name for name, field in FIELDS.items() if field.is_person)
TEXTS = fields_holding(Content.ID, Content.NAME, Content.REMARK)
"""Fields that are carried into findings as they are written."""
TEXTS_OF_THE_ROUND = fields_holding(Content.NAME, Content.REMARK, of=Scope.ROUND)
"""Fields that hold for a whole round, and may be written on one of its rows only."""
REMARKS = fields_holding(Content.REMARK)
AMOUNTS = fields_holding(Content.STAKE, Content.PAYOUT)
PAYOUTS = fields_holding(Content.PAYOUT)
OF_PLAY = fields_holding(Content.CARDS, Content.TOTAL, Content.EVENT)
"""Every log has one of these fields, and hardly any other table does."""

_NO_BETS = {
    "total", "gesamt", "sum", "summe", "gross", "brutto", "net", "netto", "main", "base",
    "round", "hand", "game", "player", "max", "min", "average", "expected", "actual",
}  # fmt: skip
"""A title such as `total payout` restates or sums up other columns."""
_STAKE_WORDS = ("", "bet", "stake", "einsatz")
_STAKE_ENDING = re.compile(rf"[ _-]+({'|'.join(_STAKE_WORDS[1:])})$", re.IGNORECASE)
_NUMBERED = fields_holding(Content.ID, Content.NAME)
_NUMBER_ENDINGS = ("id", "no", "nr", "number", "nummer")
# Words that often mean something else, and so give way to any other name for the same field.
_VAGUE = {
    "game", "spiel", "partie", "cards", "karten", "cartes", "action", "position", "place", "client",
}  # fmt: skip
_WITH_UNIT = re.compile(r"^(.{1,80}?)(?:\s+in\s+|[\s_(\[]+)([^\s()\[\]]+)[)\]]?$")
# Objects that only group a record's fields, so that `player.bet` and `meta.table` are recognised.
_GROUPS = {
    "player", "guest", "spieler", "gast", "joueur", "hand", "seat", "box",
    "round", "game", "runde", "spiel", "meta", "metadata", "info", "data", "details",
}  # fmt: skip
# Under these, `player` and `dealer` do not name people, but hold their totals or their cards.
_RESULT_GROUPS = {"result", "outcome", "settlement", "ergebnis"}

_NAMES = {
    squash(title) + ending: name
    for name, field in FIELDS.items()
    if field.names
    for title in (name, *field.names.split(","))
    for ending in ("", *_NUMBER_ENDINGS)
    if not ending or name in _NUMBERED
}
_FURTHER = {
    squash(title): name
    for name, field in FIELDS.items()
    for title in (name, *field.further_names.split(","))
    if title and squash(title) not in _NAMES
}


def is_amount(field: str) -> bool:
    """Return whether a field holds a stake or a payout, be it a side bet's."""
    return field in AMOUNTS or is_side_bet(field)


def side_field(name: str) -> str:
    """Return the field that holds the stake of a side bet."""
    return f"side_{name}"


def payout_of(stake: str) -> str:
    """Return the field that holds the payout of an insurance or a side bet, given its stake's."""
    return f"{stake}_payout"


def partner_of(field: str) -> str:
    """Return the payout's field for the stake's of an insurance or a side bet, and vice versa."""
    return field.removesuffix("_payout") if field.endswith("_payout") else payout_of(field)


def side_fields(name: str) -> tuple[str, str]:
    """Return the fields that hold the stake and the payout of a side bet."""
    return side_field(name), payout_of(side_field(name))


def is_side_bet(field: str) -> bool:
    """Return whether a field is the stake or the payout of a side bet."""
    return field.startswith("side_")


def side_bet_term(name: str, titles: Mapping[str, str] = {}) -> Phrase:
    """Return the name of a side bet or of the insurance, which pages show by its title."""
    title = FIELDS[name].title if name in FIELDS else string.capwords(name.replace("_", " "))
    return term(name, titles.get(name, title))


def field_term(field: str) -> Phrase:
    """Return a field's name, which pages show by its title."""
    if not is_side_bet(field):
        return term(field, FIELDS[field].title)
    bet = side_bet_term(field.removeprefix("side_").removesuffix("_payout"))
    half = FIELDS["payout" if field.endswith("_payout") else "bet"]
    return term(field, joined([bet, " (", half.title, ")"], ""))


def is_vague(title: str) -> bool:
    """Return whether a title often means something other than its field."""
    return squash(title) in _VAGUE


def without_currency(title: str) -> str:
    """Return a title such as "Bet (EUR)" without its currency."""
    return _WITH_UNIT.sub(r"\1", trim(title)) if currency_in(title) else title


def currency_in(title: str) -> str:
    """Return the currency that a title such as "Bet (EUR)" ends with, or an empty text."""
    unit = _WITH_UNIT.fullmatch(trim(title))
    return currency_named(unit[2]) if unit and is_currency(unit[2]) else ""


@lru_cache(maxsize=1 << 12)
def field_named(title: str) -> str | None:
    """Return the field that a title names, by its main names alone."""
    # "Einsatz (€)" and "Einsatz in CHF" are the bet; "Payout (gross)" must not pass unnoticed.
    title = without_currency(title)
    return as_key(title) if is_side_bet(as_key(title)) else _NAMES.get(squash(title))


def side_field_named(title: str, side_bets: Mapping[str, str]) -> str | None:
    """Return the field of a known side bet that a title names without the word "side".

    The side bets come with their titles, by their names. Either will do.
    """
    title = without_currency(title)
    # Two bets may have one title, so the names come first.
    for name, called in (*zip(side_bets, side_bets, strict=True), *side_bets.items()):
        for field, words in zip(side_fields(name), (_STAKE_WORDS, PAYOUT_WORDS), strict=True):
            if any(squash(title) in (squash(called) + w, w + squash(called)) for w in words):
                return field
    return None


def bets_named_by(titles: Collection[str]) -> dict[str, str]:
    """Return the side bets that a header shows by a title `X` beside a title `X payout`."""
    bets: dict[str, str] = {}
    payouts = [title for title in titles if any(word in squash(title) for word in PAYOUT_WORDS)]
    for title in titles if payouts else ():
        called = _STAKE_ENDING.sub("", without_currency(title))
        bet, (stake, payout) = {as_key(called): called}, side_fields(as_key(called))
        is_bet = is_side_bet(stake) and squash(called) not in _NO_BETS
        if is_bet and any(side_field_named(each, bet) == payout for each in payouts):
            bets |= bet
    return bets


@lru_cache(maxsize=1 << 12)
def further_field_named(title: str, rows: str = "") -> str | None:
    """Return the field that a header or a nested path names, by any name that is known.

    `rows` is the path of the list whose entries are the rows. Its steps only group fields too.
    """
    steps = title.split(".")
    within = depth_in_rows(title, rows)
    steps[:within] = [re.sub(r"(?<=x)es$|s$", "", step) for step in steps[:within]]
    of_result = False
    for position, step in enumerate(steps):
        rest = " ".join(steps[position:])
        if field := field_named(rest) or _FURTHER.get(squash(rest)):
            # Under a group, an action is as likely the last one alone as all of them.
            is_unclear_action = position > within and squash(rest) == "action"
            is_no_person = of_result and field in PEOPLE
            return None if is_unclear_action or is_no_person else field
        of_result |= squash(step) in _RESULT_GROUPS
        if position >= within and squash(step) not in _GROUPS | _RESULT_GROUPS:
            break
    return None


def depth_in_rows(path: str, rows: str) -> int:
    """Return how many steps of the path `rows` lead to a field."""
    pairs = zip(path.split(".")[:-1], rows.split("."), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
