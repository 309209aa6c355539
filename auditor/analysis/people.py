"""Do a player's bets follow the count, or his play the hole card? Whose hands are voided?"""

from collections.abc import Iterator
from math import sqrt

import numpy as np
from scipy.special import bdtrc, ndtr

from auditor.analysis.leads import Trial, per_cent
from auditor.analysis.mistakes import Mistakes
from auditor.analysis.play import STIFF, VALUE_OF_CARD, PlayedRounds
from auditor.analysis.totals import Totals
from auditor.base.cards import ACE, TEN
from auditor.base.columns import Column, Ints, Mask, anywhere, firsts, group, judge, size
from auditor.base.phrases import say
from auditor.game.expected_win import INSURANCE
from auditor.game.rules import Rules
from auditor.game.strategy import VALUES, Floats, fresh_shoe
from auditor.game.totals import is_ace_and_ten, total
from auditor.logs.cells.times import HOUR
from auditor.reports.wording import LABELS

_HI_LO = np.array([0, -1, 1, 1, 1, 1, 1, 0, 0, 0, -1])
_FEWEST_SHOES, _FEWEST_ROUNDS_IN_A_SHOE, _FEWEST_HANDS = 20, 3, 50
_HONEST_CORRELATION = 0.15
"""Small cards lose hands and raise the count, so a bet that follows losses follows it a little."""
_TOLD_BY_THE_TABLE = 0.15
"""The cards on the table say this much about the hole card, in standard deviations."""
_FAR_MORE_OFTEN = 2


class Counters:
    """Correlates each player's bets with the Hi-Lo true count, shoe by shoe."""

    def __init__(self) -> None:
        self._players = Totals("player")

    def add(self, play: PlayedRounds) -> None:
        """Add some rounds."""
        shoes, true_count, is_counted = _true_counts(play)
        is_opening = play.is_hand & play.opens & play.has_result
        rows = np.flatnonzero(is_opening & is_counted[play.rounds])
        turns = group(play.rounds[rows], play.column("player").codes[rows])
        bets, rows = np.bincount(turns, play.sums("bet")[rows]), rows[firsts(turns)]
        sittings = group(shoes[play.rounds[rows]], play.column("player").codes[rows])
        rounds = np.bincount(sittings)
        x, y = (
            each - (np.bincount(sittings, each) / rounds)[sittings]
            for each in (bets, true_count[play.rounds[rows]])
        )
        spread = np.sqrt(np.bincount(sittings, x * x) * np.bincount(sittings, y * y))
        is_long = rounds >= _FEWEST_ROUNDS_IN_A_SHOE
        varies = is_long & (spread > 1e-9)
        excess = (
            np.bincount(sittings, x * y) / np.where(varies, spread, 1) - _HONEST_CORRELATION
        ) * varies
        sums = {
            "shoes": is_long * 1,
            "varied": varies * 1,
            "rising": (excess > 0) * 1,
            "excess": excess,
            "squares": excess**2,
        }
        self._players.add(play.names(rows[firsts(sittings)], "player") | sums)

    def trials(self) -> Iterator[Trial]:
        """Test each player. The sum is scaled by its own squares, which bounds its tail."""
        for row in (row for row in self._players.rows("player") if row["player"]):
            subject = {"player": row["player"]}
            if row["shoes"] < _FEWEST_SHOES:
                yield Trial(subject)
                continue
            message = say(
                "The bets of player {player} rose and fell with the count in {rising} of the "
                "{varied} shoes in which they varied; by chance, that is under half. Counting "
                "cards is skill, and not cheating.",
                player=row["player"],
                rising=row["rising"],
                varied=row["varied"],
            )
            yield Trial(subject, float(ndtr(-row["excess"] / sqrt(row["squares"] or 1))), message)


def _true_counts(play: PlayedRounds) -> tuple[Ints, Floats, Mask]:
    """Return for each round its shoe, the count for each card left, and whether that is known."""
    rows, dealt = play.first_rows, play.dealt
    rules, named = (
        play.rules.take(rows),
        group(*(play.column(key).codes[rows] for key in ("table", "shoe"))),
    )
    shoes = np.cumsum(
        np.append(False, (np.diff(named) != 0) | (np.diff(play.numbers("seconds")[rows]) > HOUR))
    )
    in_shoe = rules.numbers(lambda each: fresh_shoe(each).sum())
    balance = rules.numbers(lambda each: fresh_shoe(each) @ _HI_LO[1:]) / in_shoe
    cards = np.bincount(dealt.rounds, minlength=len(rows))
    counts = (
        np.bincount(dealt.rounds, _HI_LO[VALUE_OF_CARD[dealt.cards]], len(rows)) - balance * cards
    )

    def before(values: Floats | Ints) -> Floats:
        running = np.cumsum(values) - values
        return np.asarray(running - running[firsts(shoes)][shoes], float)

    is_known = rules.where(lambda each: each.counts_shoes) & play.column("shoe").take(rows).where()
    is_known &= np.bincount(shoes, cards)[shoes] <= in_shoe
    is_known &= ~anywhere(anywhere(play.cards.unlisted, play.rounds)[rows], shoes)
    return shoes, before(counts) / np.maximum(in_shoe - before(cards), 1), is_known


def _is_stiff(up: int, hole: int) -> bool:
    points, is_soft = total((up, hole))
    return points in STIFF and not is_soft


def _chance_of_stiff(up: int, rules: Rules) -> float:
    cards = fresh_shoe(rules) * [not is_ace_and_ten((up, hole)) for hole in VALUES]
    return float(cards @ [_is_stiff(up, hole) for hole in VALUES] / cards.sum())


class HoleCards:
    """Holds the hands that were played otherwise than their cards advise against the hole card.

    He who sees it stands more when the dealer is stiff, draws more when not, and insures a ten.
    """

    def __init__(self) -> None:
        self._players = Totals("player")

    def add(self, play: PlayedRounds, mistakes: Mistakes) -> None:
        """Add some rounds."""
        holes, ups = (
            play.dealer_cards.nth(1).map(lambda card: card.value),
            Column.of(play.up_values),
        )
        blackjack = play.dealer_cards.values.where(is_ace_and_ten)
        is_played = play.is_hand & mistakes.known & holes.where() & ~blackjack & ~play.is_void
        is_insured = play.column("kind").among(INSURANCE) & (play.up_values == ACE) & ~play.is_void
        of_stiff = judge(_chance_of_stiff, ups, play.rules)
        of_ten = play.rules.map(
            lambda rules: float(fresh_shoe(rules)[TEN - 1] / fresh_shoe(rules).sum())
        )
        chance = np.where(
            is_insured, *(np.array(each.values)[each.codes] for each in (of_ten, of_stiff))
        )
        came = np.where(is_insured, blackjack, judge(_is_stiff, ups, holes).where())
        rows = np.flatnonzero(is_played | is_insured)
        bet_on_it = np.where(is_insured, 1, -mistakes.further_cards)[rows]
        weights = bet_on_it * np.sqrt(chance * (1 - chance))[rows]
        # A player's hands in one round face the same card.
        turns = group(play.rounds[rows], play.column("player").codes[rows], is_insured[rows] * 1)
        sums = {
            "hands": is_played[rows] * 1,
            "unusual": (weights != 0) * 1,
            "right": (weights != 0) * ((bet_on_it > 0) == came[rows]) * 1,
            "by_chance": (weights != 0) * np.where(bet_on_it > 0, chance[rows], 1 - chance[rows]),
            "excess": bet_on_it * (came - chance)[rows] - _TOLD_BY_THE_TABLE * abs(weights),
            "variance": weights * np.bincount(turns, weights)[turns],
        }
        self._players.add(play.names(rows, "player") | sums)

    def trials(self) -> Iterator[Trial]:
        """Test each player. The log does not say who decided on a hand with a bet behind."""
        for row in (row for row in self._players.rows("player") if row["player"]):
            subject = {"player": row["player"]}
            if row["hands"] < _FEWEST_HANDS:
                yield Trial(subject)
                continue
            message = say(
                "The hands of player {player} departed from the best play {unusual} times, and the "
                "dealer's hole card proved that right {right} times; chance gives {by_chance}. "
                "Have a look at how that card is dealt.",
                player=row["player"],
                unusual=row["unusual"],
                right=row["right"],
                by_chance=round(row["by_chance"]),
            )
            yield Trial(subject, float(ndtr(-row["excess"] / sqrt(row["variance"] + 1))), message)


class Voids:
    """Counts the rounds in which each dealer and each player had a hand voided."""

    def __init__(self) -> None:
        self._rounds = {role: Totals(role) for role in ("dealer", "player")}

    def add(self, play: PlayedRounds) -> None:
        """Add some rounds."""
        for role, totals in self._rounds.items():
            turns = group(play.rounds, play.column(role).codes)
            voided = np.bincount(turns, play.is_void & play.is_hand) > 0
            hands, rounds = np.bincount(turns, play.is_hand), np.ones(size(turns), np.int64)
            totals.add(
                play.names(firsts(turns), role)
                | {"rounds": rounds, "hands": hands, "voided": voided * 1}
            )

    def trials(self) -> Iterator[Trial]:
        """Test whether someone's rate is over twice that of the others, by rounds and by hands."""
        for role, totals in self._rounds.items():
            rows = [row for row in totals.rows(role) if row[role]]
            rounds, hands, voided = (
                sum(row[key] for row in rows) for key in ("rounds", "hands", "voided")
            )
            for row in rows if len(rows) > 1 else ():
                share, others = (
                    max(row["rounds"] / rounds, row["hands"] / hands),
                    rounds - row["rounds"],
                )
                chance = _FAR_MORE_OFTEN * share / (_FAR_MORE_OFTEN * share + 1 - share)
                p = bdtrc(row["voided"] - 1, voided, chance) if row["voided"] else 1
                message = say(
                    "Hands were voided in {voided} of {rounds} rounds ({who}); for the others, in "
                    "{rate}% of theirs.",
                    voided=row["voided"],
                    rounds=row["rounds"],
                    who=LABELS[role].filled({"name": row[role]}),
                    rate=per_cent((voided - row["voided"]) / others),
                )
                yield Trial({role: row[role]}, float(p), message)
