"""Read a cell of cards, as words in the file's notation or as objects with a rank and a suit."""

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
    values_of,
)
from auditor.logs.cells.flaws import Flaw, date_or
from auditor.logs.cells.text import TYPED, fold, trim

MOST_CARDS = 50

# Earlier keys are preferred, since a value that stands beside a rank is only what the card counts.
_RANK_KEYS = ("rank", "rang", "face", "value", "wert", "valeur", "number", "name")
_SUIT_KEYS = ("suit", "farbe", "couleur")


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
