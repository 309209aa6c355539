"""Declare the columns of the two ledgers, and tell a ledger from a log by its header."""

import re
from collections.abc import Sequence

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.base.vocabulary import LedgerKind
from auditor.logs.cells.text import squash
from auditor.logs.fields import OF_PLAY, field_named, further_field_named, without_currency

NEEDED = {
    LedgerKind.WALLET: ("round", "player", "amount"),
    LedgerKind.COUNTS: ("table", "date", "opening", "closing", "drop"),
}
OPTIONAL = {
    LedgerKind.WALLET: ("type", "transaction", "reference", "time", "date", "table", "currency"),
    LedgerKind.COUNTS: ("fills", "credits", "currency"),
}
COUNTED = ("opening", "closing", "drop", "fills", "credits")
SUMS = ("amount", *COUNTED)
_FURTHER_NAMES = {
    "player": "user, account, customer, Konto, Kunde, Spielerkonto",
    "time": "created, created at, booked at, Buchungszeit",
    "date": "day, gaming day, Tag, Spieltag, Buchungsdatum",
    "amount": "sum, transaction amount, Betrag, Summe",
    "type": "kind, transaction type, Art, Typ, Buchungsart, Transaktionsart, Transaktionstyp",
    "transaction": "tx, txn, id, Transaktion, Transaktions, Buchung, Buchungs, Beleg",
    "reference": "ref, reference transaction, original transaction, Referenz, Bezug",
    "opening": "opener, opening balance, opening float, Anfangsbestand, Anfang, Eröffnung",
    "closing": "closer, closing balance, closing float, Endbestand, Ende, Schluss, Schlussbestand",
    "drop": "drop box, Einwurf, Geldeinwurf",
    "fills": "fill, Nachlage, Nachlagen, Auffüllung, Auffüllungen, Nachfüllung, Nachfüllungen",
    "credits": "credit, Ablage, Ablagen, Ablieferung, Ablieferungen, Abschöpfung, Abschöpfungen, "
    "Rückgabe, Rückgaben",
}
_FIELDS = {
    squash(title): field
    for field, titles in _FURTHER_NAMES.items()
    for title in (field, *titles.split(","))
}
DEBIT, CREDIT, ROLLBACK = "debit", "credit", "rollback"
_TYPES = {
    DEBIT: "bet wager stake withdraw withdrawal Belastung Abbuchung Einsatz Lastschrift Soll",
    CREDIT: "win payout deposit Gutschrift Gewinn Auszahlung Haben",
    ROLLBACK: "cancel cancellation refund reversal void Storno Stornierung Rückbuchung Erstattung",
}
TYPES = {squash(word): kind for kind, words in _TYPES.items() for word in (kind, *words.split())}
TITLES = {LedgerKind.WALLET: say("a wallet"), LedgerKind.COUNTS: say("the counts of tables")}


class IsALedgerError(AuditError):
    """A file that was given as a log is a ledger."""


def field_of_ledger(title: str) -> str | None:
    """Return the field of a ledger that a title names."""
    name = squash(without_currency(title))
    bare = re.sub(r"(id|no|nr|number|nummer)$", "", name)
    return field_named(title) or _FIELDS.get(name) or _FIELDS.get(bare)


def heads_play(header: Sequence[str]) -> bool:
    """Return whether a header is that of a log."""
    return any(further_field_named(title) in OF_PLAY for title in header)


def kind_of_ledger(header: Sequence[str]) -> LedgerKind | None:
    """Return which ledger has such a header, if any has."""
    fields = set(map(field_of_ledger, header))
    kinds = (kind for kind, needed in NEEDED.items() if fields.issuperset(needed))
    return None if heads_play(header) else next(kinds, None)


def named_as(kind: LedgerKind) -> Phrase:
    """Return the sentence that says what a file is, and how to give it."""
    return say("By its columns, this is {ledger}.", ledger=TITLES[kind]).with_flag(
        "Give it with --{flag}.", flag=kind.value
    )
