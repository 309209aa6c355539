"""Read decisions and results in the words of English, German and French tables."""

import re
from functools import lru_cache
from typing import TypeVar

from auditor.logs.cells import fold, squash
from auditor.logs.flaws import Flaw
from auditor.vocabulary import Decision, Decisions, Event, Result

Word = TypeVar("Word", Decision, Event, Result)


def _spellings(words: dict[Word, str]) -> dict[str, Word]:
    return {squash(spelling): word for word, line in words.items() for spelling in line.split(",")}


_LETTERS = dict(zip("hsdpre", Decision, strict=True))
_DECISIONS = _LETTERS | _spellings(
    {
        Decision.HIT: "hit, card, Karte, carte, ziehen, kaufen, tirer",
        Decision.STAND: "stand, stay, no, no card, bleiben, bleibt, stehen, stehen bleiben, danke, "
        "nein, nein danke, keine Karte, Rest, pas, pas de carte, reste, rester, non",
        Decision.DOUBLE: "double, double down, dd, doppeln, verdoppeln, doubler",
        Decision.SPLIT: "split, sp, teilen, splitten, séparer, partager",
        Decision.SURRENDER: "surrender, aufgeben, abandon, abandonner",
        Decision.EVEN_MONEY: "even money",
    }
)
_RESULTS = _spellings(
    {
        Result.WIN: "win, wins, won, w, dealer bust, gewonnen, Gewinn, gewinnt, Sieg, gagné, gain",
        Result.BLACKJACK: "blackjack, bj, natural",
        Result.LOSE: "lose, loses, lost, loss, l, verloren, Verlust, verliert, perdu, perte",
        Result.BUST: "bust, busted, überkauft, uberkauft, verkauft, sauté, brûlé",
        Result.STANDOFF: "standoff, push, p, tie, draw, égalité, en carte, Punktegleichheit, "
        "Punktgleichheit, unentschieden, Gleichstand, Patt, Remis",
        Result.SURRENDER: "surrender, surrendered, aufgegeben, Aufgabe, abandon",
        Result.VOID: "void, voided, cancelled, canceled, misdeal, ungültig, ungultig, storniert, "
        "annulliert, annulé",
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
DEALER = ("dealer", "croupier", "bank", "banque", "geber")
_LONGEST_PHRASE = 3
_INSURANCE = r"\b(?:insurance|insure|versicherung|versichern|assurance)\b"
_NO_INSURANCE = re.compile(rf"\b(?:no|keine|pas d)[ '’_-]{_INSURANCE[2:]}")


@lru_cache(maxsize=1 << 14)
def read_decisions(cell: str, insurance_apart: bool) -> Decisions | Flaw:
    """The word `insurance` passes only where its money stands in columns of its own."""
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
            if not set(words[0]) <= set(_LETTERS):
                return Flaw.NOT_A_DECISION
            decisions += [_LETTERS[letter] for letter in words[0]]
        del words[:length]
    return tuple(decisions)


def read_result(cell: str) -> Result | Flaw | None:
    word = squash(cell)
    return _RESULTS.get(word, Flaw.NOT_A_RESULT) if word else None


def read_event(cell: str) -> Event | None:
    return _EVENTS.get(squash(cell))


def takes_insurance(decisions: str) -> bool:
    return re.search(_INSURANCE, _NO_INSURANCE.sub(" ", fold(decisions))) is not None


def is_housekeeping(event: str) -> bool:
    """Words that are no event of the game, and that no mistyped one could be."""
    return re.search("shuffle|misch|shoe|start|end|open|close", squash(event)) is not None
