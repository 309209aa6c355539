"""Write simulated rows as spreadsheets and other systems save them, without the reader's help."""

import csv
import io
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

import xlsxwriter

AMOUNTS = ("bet", "double", "payout", "insurance", "insurance_payout")
GERMAN_HEADERS = {
    "time": "Zeit", "table": "Tisch", "shoe": "Schlitten", "round": "Runde", "dealer": "Croupier",
    "supervisor": "Aufsicht", "shift": "Schicht", "seat": "Box", "hand": "Hand",
    "player": "Spieler", "bet": "Einsatz", "player_cards": "Spielerkarten",
    "decisions": "Entscheidungen", "double": "Verdopplung", "dealer_cards": "Bankkarten",
    "result": "Ergebnis", "payout": "Auszahlung", "insurance": "Versicherung",
    "insurance_payout": "Auszahlung Versicherung",
}  # fmt: skip
GERMAN_WORDS = {
    "hit": "Karte", "stand": "bleiben", "double": "doppeln", "split": "teilen", "win": "gewonnen",
    "lose": "verloren", "bust": "überkauft", "standoff": "Stand-off", "void": "ungültig",
    "blackjack": "Black Jack",
}  # fmt: skip
SUITS = {"S": ("♠", "Pik"), "H": ("♥", "Herz"), "D": ("♦", "Karo"), "C": ("♣", "Kreuz")}
GERMAN_RANKS = {"J": "B", "Q": "D", "T": "10"}
GERMAN_NAMES = {"J": "Bube", "Q": "Dame", "K": "König", "A": "As", "T": "10"}


def _german(number):
    return number.translate(str.maketrans(",.", ".,"))


def _german_letters(cards):
    ranks = [GERMAN_RANKS.get(rank, rank) for rank, _ in cards]
    return (" " if "".join(ranks).isdigit() else "").join(ranks)


def _swiss(n):
    return f"CHF {n:,.2f}".replace(",", "’").replace(".00", ".–")


HEADERS = {
    "plain": lambda name: name,
    "shouted": lambda name: f" {name.upper().replace('_', ' ')} ",
    "german": GERMAN_HEADERS.get,
}
NUMBERS = {
    "plain": lambda n: f"{n:.2f}",
    "german": lambda n: _german(f"{n:,.2f}") + "\u00a0€",
    "french": lambda n: f"{n:,.2f}".replace(",", " ").replace(".", ",").replace("-", "–"),
    "swiss": _swiss,
    "accounting": lambda n: f"(${-n:,.2f})" if n < 0 else f"${n:,.2f}",
    "ledger": lambda n: f"{-n:.2f}-" if n < 0 else f"+{n:.2f}",
}
TIMES = {
    "iso": lambda t: t.isoformat(),
    "german": lambda t: t.strftime("%d.%m.%Y %H:%M:%S"),
    "american": lambda t: f"{t.month}/{t.day}/{t.year} {t:%I:%M:%S %p}",
    "serial": lambda t: f"{(t - datetime(1899, 12, 30)).total_seconds() / 86400:.8f}",
    "unix": lambda t: f"{(t - datetime(1970, 1, 1)).total_seconds():.0f}",
}
CARDS = {
    "plain": lambda cards: " ".join(rank + suit for rank, suit in cards),
    "run together": lambda cards: "".join(rank + suit for rank, suit in cards).lower(),
    "python": lambda cards: str([rank + suit for rank, suit in cards]),
    "symbols": lambda cards: ", ".join(rank + SUITS[suit][0] for rank, suit in cards),
    "dashes": lambda cards: "-".join(rank for rank, _ in cards),
    "german letters": _german_letters,
    "german words": lambda cards: ", ".join(
        f"{SUITS[suit][1]} {GERMAN_NAMES.get(rank, rank)}" for rank, suit in cards
    ),
    "values": lambda cards: " ".join(
        {"A": "11"}.get(rank, rank if rank.isdigit() else "10") for rank, _ in cards
    ),
}


@dataclass
class Dialect:
    headers: str = "plain"
    numbers: str = "plain"
    times: str = "iso"
    cards: str = "plain"
    delimiter: str = ","
    line_end: str = "\n"
    encoding: str = "utf-8"
    quote_all: bool = False
    title: bool = False

    def cell(self, column, text):
        if not text:
            return text
        if column in AMOUNTS:
            return NUMBERS[self.numbers](Decimal(text))
        if column == "time":
            return TIMES[self.times](datetime.fromisoformat(text))
        if column.endswith("_cards"):
            return CARDS[self.cards]([(card[:-1], card[-1]) for card in text.split()])
        if column in ("decisions", "result") and self.headers == "german":
            return ", ".join(GERMAN_WORDS.get(word, word) for word in text.split())
        return text

    def text(self, rows):
        out = io.StringIO()
        quoting = csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL
        writer = csv.writer(
            out, delimiter=self.delimiter, lineterminator=self.line_end, quoting=quoting
        )
        if self.title:
            writer.writerows([["Shift log, pit 2"], []])
        writer.writerow(map(HEADERS[self.headers], rows[0]))
        writer.writerows([self.cell(*each) for each in row.items()] for row in rows)
        return out.getvalue()


def write_german_workbook(rows, path):
    """With a title, real numbers and dates, each round's cells merged, and a totals row."""
    words, columns = Dialect(headers="german", cards="german words"), list(rows[0])
    with xlsxwriter.Workbook(path) as book:
        book.set_properties({"created": datetime(2026, 3, 15)})
        sheet, bold = book.add_worksheet("Nachtschicht"), book.add_format({"bold": True})
        euros = book.add_format({"num_format": "#,##0.00 [$€-407]"})
        clock = book.add_format({"num_format": "dd.mm.yyyy hh:mm:ss"})
        sheet.write(0, 0, "Schichtprotokoll Black Jack (simuliert)", bold)
        sheet.write_row(2, 0, [GERMAN_HEADERS[column] for column in columns], bold)
        top = 3
        for at, row in enumerate(rows, 3):
            for place, (column, text) in enumerate(row.items()):
                if text and column in AMOUNTS:
                    sheet.write_number(at, place, float(text), euros)
                elif column == "time":
                    sheet.write_datetime(at, place, datetime.fromisoformat(text), clock)
                elif text:
                    sheet.write_string(at, place, words.cell(column, text))
            following = rows[at - 2] if at - 2 < len(rows) else {}
            if any(following.get(key) != row[key] for key in ("table", "round")):
                for key in ("table", "round", "dealer") if at > top else ():
                    sheet.merge_range(top, columns.index(key), at, columns.index(key), row[key])
                top = at + 1
        sheet.write(top, 0, "Summe", bold)
        sheet.write(
            top, columns.index("payout"), float(sum(Decimal(r["payout"]) for r in rows)), euros
        )
        sheet.set_column(0, len(columns), 18)
