"""Read decisions and results in the words of English, German and French tables."""

import re
from functools import lru_cache
from typing import TypeVar

from auditor.base.vocabulary import MONEY_EVENTS, Decision, Decisions, Event, Result
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import as_key, fold, squash

Word = TypeVar("Word", Decision, Event, Result)


def _spellings(words: dict[Word, str]) -> dict[str, Word]:
    return {squash(spelling): word for word, line in words.items() for spelling in line.split(",")}


_LETTERS = {
    "h": Decision.HIT,
    "s": Decision.STAND,
    "d": Decision.DOUBLE,
    "p": Decision.SPLIT,
    "r": Decision.SURRENDER,
    "e": Decision.EVEN_MONEY,
}
_CASH_OUT = "cash out, cashed out, early cash out"
_DECISIONS = _LETTERS | _spellings(
    {
        Decision.HIT: "hit, hits, auto hit, card, Karte, carte, ziehen, zieht, kaufen, kauft, "
        "tirer, tire",
        Decision.STAND: "stand, stay, no, no card, bleiben, bleibt, stehen, stehen bleiben, danke, "
        "nein, nein danke, keine Karte, Rest, pas, pas de carte, reste, rester, non, stands, "
        "stood, stick, auto stand, timeout, timed out, steht, bleibt stehen",
        Decision.DOUBLE: "double, doubles, doubled, double down, dd, doppeln, doppelt, Doppel, "
        "verdoppeln, verdoppelt, doubler, free double",
        Decision.SPLIT: "split, splits, sp, teilen, teilt, geteilt, splitten, splittet, séparer, "
        "partager, free split",
        Decision.SURRENDER: "surrender, surrenders, surrendered, aufgeben, gibt auf, abandon, "
        "abandonner, rescue",
        Decision.EVEN_MONEY: "even money",
        Decision.CASH_OUT: _CASH_OUT,
    }
)
_RESULTS = _spellings(
    {
        Result.WIN: "win, wins, won, w, dealer bust, gewonnen, Gewinn, gewinnt, Sieg, gagné, gain",
        Result.BLACKJACK: "blackjack, bj, natural",
        Result.LOSE: "lose, loses, lost, loss, l, verloren, Verlust, verliert, perdu, perte",
        Result.BUST: "bust, busts, busted, überkauft, uberkauft, verkauft, sauté, brûlé",
        Result.STANDOFF: "standoff, push, p, tie, draw, égalité, en carte, Punktegleichheit, "
        "tied, Punktgleichheit, unentschieden, Gleichstand, Patt, Remis",
        Result.SURRENDER: "surrender, surrendered, aufgegeben, Aufgabe, abandon",
        Result.VOID: "void, voided, cancelled, canceled, misdeal, ungültig, ungultig, storniert, "
        "annulliert, annulé",
        Result.CASH_OUT: _CASH_OUT,
    }
)
_EVENTS = _spellings(
    {
        Event.BET: "bet, wager, stake, Einsatz, mise",
        Event.INSURANCE: "insurance, Versicherung, assurance",
        Event.CARD: "card, deal, Karte, carte",
        Event.DECISION: "decision, action, Entscheidung",
        Event.PAYOUT: "payout, Auszahlung, paiement",
        Event.INSURANCE_PAYOUT: "insurance payout, Versicherungsauszahlung, paiement assurance",
        Event.BURN: "burn, verbrannt, brûlée",
        Event.VOID: "void, ungültig, Storno, annulé",
    }
)
PAYOUT_WORDS = ("payout", "auszahlung")
DEALER = ("dealer", "croupier", "bank", "banque", "geber")
_PLAYER = ("player", "guest", "spieler", "gast", "joueur")
_HOUSE = (*DEALER, "house", "haus", "casino")
# A result that is said of the house means this for the player.
_OF_THE_HOUSE = {
    Result.WIN: Result.LOSE,
    Result.BLACKJACK: Result.LOSE,
    Result.LOSE: Result.WIN,
    Result.BUST: Result.WIN,
}
_LONGEST_PHRASE = 3
# Such as HHS. With an E, or an R before the end, the letters are a word, such as "press".
_RUN_OF_LETTERS = re.compile(r"[hsdp]+r?")
_HOUSEKEEPING = re.compile(
    r"(new|re|of|round|game|shoe|table|shift|session|neuer?|runden?|spiel|schlitten|tisch|"
    r"shuffl(e|ed|ing)|(ge)?misch(en|t|ung)|start(ed|s)?|end(e|ed|s)?|open(ed)?|closed?|change)+"
)
_INSURANCE = r"\b(?:insurance|insure|versicherung|versichern|assurance)\b"
_NO_INSURANCE = re.compile(rf"\b(?:no|keine|pas d)[ '’_-]{_INSURANCE[2:]}")


@lru_cache(maxsize=1 << 14)
def read_decisions(cell: str, insurance_apart: bool) -> Decisions | Flaw:
    """Return the decisions that a cell lists, or a flaw if it holds any other word.

    The word `insurance` is passed over only if its money stands in columns of its own.
    """
    text = _NO_INSURANCE.sub(" ", fold(cell))
    words = re.findall(r"[^\W_]+|\?", re.sub(_INSURANCE, " ", text) if insurance_apart else text)
    decisions: list[Decision] = []
    while words:
        for length in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
            phrase = "".join(words[:length])
            # Single letters are a decision each: "S P" is not "sp".
            if phrase in _DECISIONS and (length == 1 or len(words[0]) > 1):
                decisions.append(_DECISIONS[phrase])
                break
        else:
            if not _RUN_OF_LETTERS.fullmatch(words[0]):
                return Flaw.NOT_A_DECISION
            decisions += [_LETTERS[letter] for letter in words[0]]
        del words[:length]
    return tuple(decisions)


def read_result(cell: str) -> Result | Flaw | None:
    """Return the result that a cell names, None if it is empty, or a flaw if it is unknown."""
    word = squash(cell)
    if not word:
        return None
    return _RESULTS.get(word) or _said_of_a_side(word) or Flaw.NOT_A_RESULT


def _said_of_a_side(word: str) -> Result | None:
    """Read `dealer wins` or `player busts`. A side's name alone names the winner."""
    for side in (*_PLAYER, *_HOUSE):
        if word.startswith(side) and (said := _RESULTS.get(word.removeprefix(side) or "wins")):
            return said if side in _PLAYER else _OF_THE_HOUSE.get(said)
    return None


def read_event(cell: str) -> Event | None:
    """Return the kind of event that a cell names, or None if it names none."""
    if side := re.fullmatch(r"side_.+?(_payout)?", _as_side_field(cell)):
        return Event.SIDE_PAYOUT if side[1] else Event.SIDE_BET
    return _EVENTS.get(squash(cell))


def field_of_event(cell: str) -> str:
    """Return the field of a hand log that holds an event's sum, or "" if it has no sum."""
    event = read_event(cell)
    if event in (Event.SIDE_BET, Event.SIDE_PAYOUT):
        return _as_side_field(cell)
    return event.value if event and event in MONEY_EVENTS else ""


def _as_side_field(cell: str) -> str:
    return re.sub(rf"_({'|'.join(PAYOUT_WORDS)})$", "_payout", as_key(cell[:100]))


def takes_insurance(decisions: str) -> bool:
    """Return whether a cell of decisions says that the player took insurance."""
    return re.search(_INSURANCE, _NO_INSURANCE.sub(" ", fold(decisions))) is not None


def is_housekeeping(event: str) -> bool:
    """Return whether a word, such as `shuffle`, is surely no event of play, even a mistyped one."""
    return _HOUSEKEEPING.fullmatch(squash(event)[:40]) is not None
