"""Read a cell that holds a hand: as words in the file's notation, card objects or a total."""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from itertools import filterfalse
from typing import Any, NamedTuple

from auditor.base.cards import (
    ACE,
    BLACKJACK_TOTAL,
    BUST_TOTAL,
    CLUBS,
    DIAMONDS,
    HEARTS,
    JACK,
    KING,
    NO_SUIT,
    PICTURE,
    QUEEN,
    SPADES,
    TEN,
    Card,
    Cards,
    total_of,
    values_of,
)
from auditor.base.vocabulary import Result
from auditor.logs.cells.decisions import read_result
from auditor.logs.cells.flaws import Flaw, date_or
from auditor.logs.cells.text import TYPED, fold, squash, trim

MOST_CARDS = 50

# Earlier keys are preferred, since a value that stands beside a rank is only what the card counts.
_RANK_KEYS = ("rank", "rang", "face", "value", "wert", "valeur", "number", "name")
_SUIT_KEYS = ("suit", "farbe", "couleur")

POINTS = range(2, 32)
"""A total lies between a single card of two points and a ten that was drawn on 21."""

_MOST_FOR_THE_DEALER = 26  # He reaches this by drawing a ten on 16.
_MOST_FOR_ONE_CARD = 11
_NUMBER = re.compile(
    r"(?:(?:soft|hard|sum|total|summe):? ?|\d\d? ?/ ?)?(\d\d?)(?:[.,]0+)?", re.ASCII
)
_WORDS = {Result.BLACKJACK: BLACKJACK_TOTAL, Result.BUST: BUST_TOTAL}

TOTAL_BEHIND_CARDS = r"(?:=([^=]{1,20})|\(([^()]{1,20})\)) *$"
_WITH_TOTAL = re.compile(TOTAL_BEHIND_CARDS)


def _spellings(words: dict[int, str]) -> dict[str, int]:
    return {spelling: meaning for meaning, line in words.items() for spelling in line.split()}


_RANKS = {str(pips): pips for pips in range(2, 11)} | _spellings(
    {
        ACE: "a as ass ace",
        2: "two deuce zwei",
        3: "three drei",
        4: "four vier",
        5: "five fuenf",
        6: "six sechs",
        7: "seven sieben",
        8: "eight acht",
        9: "nine neun",
        TEN: "t ten zehn",
        JACK: "j b v jack bube valet",
        QUEEN: "q d queen dame",
        KING: "k r king koenig konig roi",
        PICTURE: "bild",
    }
)
_SUIT_NAMES = _spellings(
    {
        SPADES: "♠ ♤ pik spade spades pique",
        HEARTS: "♥ ♡ herz heart hearts coeur",
        DIAMONDS: "♦ ♢ karo diamond diamonds carreau",
        CLUBS: "♣ ♧ kreuz treff club clubs trefle",
    }
)
_SUIT_LETTERS = {"s": SPADES, "h": HEARTS, "d": DIAMONDS, "c": CLUBS}
_NUMBER_ACES = ("1", "11")
_SEPARATORS = re.compile(r"[\s_,;/|+\-–—\[\](){}'\"\ufe0e\ufe0f]+")
# The plus sign is left out: behind two cards it adds those that were drawn, and begins no new hand.
_BETWEEN_HANDS = [
    re.compile(mark) for mark in ("/", r"\|", ";", ",", "[-–—]", "[\n\t]", r"[\])}]", "  +", " ")
]
_BEFORE_SUIT_LETTER = re.compile(r"_(?=[shdc](?![^\W_]))")
_SUIT_FIRST = re.compile(r"(?<![^\W_])([shdc])_?(10|[2-9atjqk])(?![^\W_])")
_PIECES = re.compile(
    "|".join(sorted({*_RANKS, *_SUIT_NAMES} - {"as"}, key=len, reverse=True)) + r"|11|.", re.DOTALL
)
MAYBE_A_TOTAL = re.compile(r"[(\[] ?([0-9]{1,2}) ?[)\]]")
_LAST_APART = re.compile(rf"[^(\[]+{MAYBE_A_TOTAL.pattern}")
FACE_DOWN = re.compile(r"\*+|\?|x{1,2}|hidden|verdeckt|🂠")
"""Several question marks are none of these: they are what a wrong encoding leaves of a card."""
_NAMED_SUIT = re.compile("|".join(_SUIT_NAMES))


class CardNotation(NamedTuple):
    """How one file writes its cards."""

    suit_letters: bool = True
    """S, H, D and C after a rank are suits. Otherwise `As` is an ace and `KD` two cards."""
    spaced_suits: bool = False
    """The suit letter stands apart from its rank, so that `10 D` is one card."""
    number_aces: bool = False
    """Every rank is written as its value, so 1 and 11 are aces."""
    suits_first: bool = False
    """The suit letter stands before its rank, so that `D10` is one card."""


class Clue(Enum):
    """A single word can give these clues to the notation of its file."""

    ANY_WORD = auto()
    SUIT_LETTER = auto()
    SPACED_SUIT = auto()
    SUIT_FIRST = auto()
    GERMAN_RANK = auto()
    RUN_WITHOUT_SUITS = auto()
    ENGLISH_RANK = auto()
    DOUBTFUL_D = auto()
    SPACED_D = auto()
    """In `KD 9D` the D is a suit, since a log that sets cards apart does not also join them."""
    LETTER_RANK = auto()
    PICTURE = auto()
    PICTURE_NUMBER = auto()


def words_of(cell: str) -> list[str]:
    """Split a cell of cards into lower-case words, without separators, `of` and `de`."""
    text = fold(trim(cell))
    if cell.endswith(TYPED):
        # A German spreadsheet takes the cards 10,7 for a number, and loses nothing by it.
        text = re.sub(r"^(\d+)\.([2-9])$", r"\1 \2", text)
    if "_" in text:
        # In 8_S and S_8 the underscore joins one card, and in 10_9 it separates two.
        text = _SUIT_FIRST.sub(r"\1\2", _BEFORE_SUIT_LETTER.sub("", text))
    return [word for word in _SEPARATORS.split(text) if word not in ("", "of", "de")]


@lru_cache(maxsize=1 << 16)
def read_cards(cell: str, notation: CardNotation) -> Cards | Flaw:
    """Return the cards that a cell lists, or the flaw that makes it unreadable."""
    words = words_of(cell)
    if any(map(FACE_DOWN.fullmatch, words)):
        return Flaw.FACE_DOWN
    if notation.suits_first:
        words = [_SUIT_FIRST.sub(r"\2\1", word) for word in words]
    if notation.spaced_suits and all(word in _SUIT_LETTERS for word in words[1::2]):
        words = ["".join(words[at : at + 2]) for at in range(0, len(words), 2)]
    if any(word.isdigit() and word not in _RANKS and word not in _NUMBER_ACES for word in words):
        return date_or(Flaw.TOTAL if len(words) == 1 else Flaw.NOT_CARDS, trim(cell))
    letters = notation.suit_letters and not any(_NAMED_SUIT.search(word) for word in words)
    pieces = [piece for word in words for piece in _pieces(word, letters)]
    cards = _a_card_a_word(words, notation) or _pair_up(pieces)
    if cards is None or len(cards) > MOST_CARDS:
        return date_or(Flaw.NOT_CARDS, trim(cell))
    if not notation.number_aces and any(piece in _NUMBER_ACES for piece in pieces):
        return Flaw.NUMBER_FOR_ACE
    if len(cards) > 3 and _has_two_groups(cell, notation):
        return Flaw.TWO_HANDS
    return Flaw.WITH_TOTAL if _ends_with_its_total(cell, cards) else cards


def up_card_beside_hole_card(cell: str, notation: CardNotation) -> Cards:
    """Return the one card that a cell shows beside one face-down card, or else nothing."""
    words = words_of(cell)
    face_up = list(filterfalse(FACE_DOWN.fullmatch, words))
    cards = read_cards(" ".join(face_up), notation)
    if isinstance(cards, Flaw) or len(cards) != 1 or len(words) - len(face_up) != 1:
        return ()
    return cards


def _has_two_groups(cell: str, notation: CardNotation) -> bool:
    """Return whether some mark parts a cell into several groups of cards, as in `8 3 / 8 9`."""
    dealt, plus, drawn = cell.partition("+")
    if plus and len(words_of(dealt)) > 2 and len(words_of(drawn)) > 1:
        return True
    for mark in _BETWEEN_HANDS:
        groups = [group for group in mark.split(cell) if words_of(group)]
        if len(groups) > 1:
            read = [read_cards(group, notation) for group in groups]
            if sum(not isinstance(cards, Flaw) and len(cards) > 1 for cards in read) > 1:
                return True
    return False


def _a_card_a_word(words: list[str], notation: CardNotation) -> Cards | None:
    """Read each word as one whole card, so that no suit goes to a neighbour, or return None."""
    cards: list[Card] = []
    for word in words:
        read = _pair_up(_pieces(word, notation.suit_letters and not _NAMED_SUIT.search(word)))
        if not read or len(read) > 1:
            return None
        cards += read
    return tuple(cards)


def _spell_card(rank: str, suit: str) -> str | None:
    """Write a rank and a suit as one word that is clear in any notation, or None for no card."""
    rank, suit = fold(trim(rank)), fold(trim(suit)).rstrip("\ufe0e\ufe0f")
    if rank not in _RANKS and rank not in ("1", "11", "12", "13"):
        return None
    # Systems number their suits in different orders, and a colour is no suit.
    if suit in ("", "red", "black") or suit.isdigit():
        return rank.upper()
    known = _SUIT_NAMES.get(suit) or _SUIT_LETTERS.get(suit)
    return rank.upper() + " ♠♥♦♣"[known] if known else None


def _ends_with_its_total(cell: str, cards: Cards) -> bool:
    """Return whether what was read as the last card is the total of the others, as in `5 4 (9)`."""
    apart = _LAST_APART.fullmatch(trim(cell))
    return bool(apart and len(cards) > 2 and int(apart[1]) == sum(values_of(cards[:-1])))


def _pieces(word: str, suit_letters: bool) -> list[str | int]:
    """Split a word into ranks, as text, and suits, as numbers."""
    pieces: list[str | int] = []
    for piece in _PIECES.findall(word):
        after_rank = bool(pieces) and isinstance(pieces[-1], str)
        if piece in _SUIT_NAMES:
            pieces.append(_SUIT_NAMES[piece])
        elif suit_letters and after_rank and piece in _SUIT_LETTERS:
            pieces.append(_SUIT_LETTERS[piece])
        elif piece == "s" and pieces[-1:] == ["a"]:
            pieces[-1] = "as"
        else:
            pieces.append(piece)
    return pieces


def _pair_up(pieces: list[str | int]) -> Cards | None:
    # "Pik As Herz 10" names the suit first; read backwards, it is the usual order.
    step = -1 if pieces and isinstance(pieces[0], int) else 1
    cards: list[Card] = []
    for piece in pieces[::step]:
        if isinstance(piece, int):
            if not cards or cards[-1].suit != NO_SUIT:
                return None
            cards[-1] = Card(cards[-1].rank, piece)
        elif piece in _RANKS or piece in _NUMBER_ACES:
            cards.append(Card(_RANKS.get(piece, ACE)))
        else:
            return None
    return tuple(cards[::step])


@lru_cache(maxsize=1 << 16)
def clues_in(word: str) -> frozenset[Clue]:
    """Return what one word of a cell of cards shows about the file's notation."""
    if word in ("s", "h", "c"):
        return frozenset({Clue.SPACED_SUIT})
    if word == "bj":
        return frozenset()
    if _SUIT_FIRST.fullmatch(word) and not word.startswith("d"):
        return clues_in(word[1:] + word[0]) | {Clue.SUIT_FIRST, Clue.SUIT_LETTER}
    if word.rstrip("♠♥♦♣") in ("12", "13"):
        return frozenset({Clue.PICTURE_NUMBER})
    pieces = _pieces(word, suit_letters=not _NAMED_SUIT.search(word))
    cards = _pair_up(pieces)
    if not cards or word.isdigit():
        return frozenset()
    ranks = [piece for piece in pieces if isinstance(piece, str)]
    lettered = [] if _NAMED_SUIT.search(word) else [card for card in cards if card.suit]
    sure = [card for card in lettered if card.suit != DIAMONDS and card != Card(ACE, SPADES)]
    shown = {
        Clue.SUIT_LETTER: sure,
        Clue.DOUBTFUL_D: not sure and any(card.suit == DIAMONDS for card in lettered),
        Clue.GERMAN_RANK: not sure and {"b", "d", "ass", "bube", "dame", "bild"} & set(ranks),
        Clue.RUN_WITHOUT_SUITS: not sure and len(cards) > 1 and not all(c.suit for c in cards),
        Clue.ENGLISH_RANK: {"j", "q"} & set(ranks),
        Clue.PICTURE: any(card.rank > TEN for card in cards),
        Clue.LETTER_RANK: not all(rank.isdigit() for rank in ranks),
    }
    return frozenset(clue for clue, seen in shown.items() if seen)


def is_card(value: Any) -> bool:
    """Return whether a value is an object with a rank and a suit, or with a rank alone."""
    return isinstance(value, dict) and names_a_card(value)


def names_a_card(keys: Iterable[str]) -> bool:
    """Return whether an object with these keys is meant as a card."""
    known = {str(key).lower() for key in keys}
    if not known.isdisjoint(("round", "event")):
        return False  # It is a row of an event log that deals a card.
    # Any object may have a value or a name, so those need a suit beside them.
    if known.isdisjoint(_SUIT_KEYS):
        return "rank" in known and known <= {"rank", "value"}
    return not known.isdisjoint(_RANK_KEYS)


def _spelt(card: dict[Any, Any]) -> str | None:
    given = {str(key).lower(): str(value) for key, value in card.items() if value is not None}
    rank = next((key for key in _RANK_KEYS if key in given), None)
    suit = next((key for key in _SUIT_KEYS if key in given), None)
    if rank is None or (suit is None and rank != "rank"):
        return None
    return _spell_card(given[rank], given[suit] if suit else "")


def with_cards_spelt(cell: str) -> str:
    """Write out the card objects in a cell. A cell that holds other objects stays as it is."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return _written_out(parse(cell))
    return cell


def _written_out(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_written_out, value)) + "]"
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and (card := _spelt(value)):
        return card
    raise ValueError


class Held(NamedTuple):
    """The cards that a cell lists, and the total that it states."""

    cards: Cards
    total: Card | None = None
    """The total that is written behind the cards, if there is one."""


def read_total(cell: str) -> Card | Flaw | None:
    """Read `19`, `soft 17`, `7/17`, `BJ` or `bust`. An empty cell and 0 give None."""
    text = fold(trim(cell))
    if number := _NUMBER.fullmatch(text):
        points = int(number[1])
        if points == 0:
            return None
        return total_of(points) if points in POINTS else Flaw.NOT_A_TOTAL
    if not squash(text):
        return None
    result = read_result(text)
    return _WORDS.get(result, Flaw.NOT_A_TOTAL) if isinstance(result, Result) else Flaw.NOT_A_TOTAL


def read_dealer_total(cell: str) -> Card | Flaw | None:
    """Read the dealer's total, and return a flaw if no lawful draw reaches it.

    Such a total hides the one on which he had to stand.
    """
    stated = read_total(cell)
    beyond_reach = isinstance(stated, Card) and stated > total_of(_MOST_FOR_THE_DEALER)
    return Flaw.BEYOND_THE_DEALERS_REACH if beyond_reach else stated


def read_up_card(cell: str, notation: CardNotation) -> Card | Flaw | None:
    """Return the one card in a cell, None if it is empty, or a flaw for anything else."""
    cards = read_cards(cell, notation)
    if isinstance(cards, Flaw):
        return cards
    if len(cards) > 1:
        return Flaw.NOT_ONE
    return cards[0] if cards else None


@lru_cache(maxsize=1 << 16)
def read_held(cell: str, notation: CardNotation) -> Held | Flaw:
    """Read a cell of cards, which may also be `BJ`, or end with its total as in `10 9 = 19`."""
    if fold(trim(cell)).replace(" ", "") in ("bj", "blackjack"):
        return Held((BLACKJACK_TOTAL,))
    cards = read_cards(cell, notation)
    if not isinstance(cards, Flaw):
        return Held(cards)
    behind = _WITH_TOTAL.search(cell)
    if not behind:
        return cards
    before = read_cards(cell[: behind.start()], notation)
    stated = read_total(behind[1] or behind[2])
    if isinstance(before, Flaw) or not before or not isinstance(stated, Card):
        return cards
    # In brackets, a small number may as well be one more card.
    may_be_a_card = behind[2] and total_of(POINTS[0]) <= stated <= total_of(_MOST_FOR_ONE_CARD)
    return cards if may_be_a_card else Held(before, stated)


def dealer_stand_in(up_card: Card | Flaw | None, stated: Card | Flaw | None) -> Cards:
    """Return what is known of the dealer's hand where the log lists none of his cards."""
    known = tuple(each for each in (up_card, stated) if isinstance(each, Card))
    if len(known) == 2 and known[1] == total_of(known[0].value if known[0].value > 1 else 11):
        return known[:1]  # He took no second card.
    return known
