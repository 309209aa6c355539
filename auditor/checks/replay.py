"""Replay the bets on columns: how each hand was played, how it ended, and what it is due.

Every check takes these facts from here, so that each is derived once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from auditor.base.cards import ACE, TEN, Cards, Values
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    Selection,
    anywhere,
    cases,
    group_sizes,
    grouped,
    judge,
)
from auditor.base.money import as_net
from auditor.base.threads import lazy
from auditor.base.vocabulary import Decision, Decisions, Result
from auditor.checks.seating import most_telling_first
from auditor.checks.splits import Splits
from auditor.game.bonuses import narrowed
from auditor.game.card_tests import seen
from auditor.game.dealer import BLACKJACK, Draw, End, follow_draw, has_seen_blackjack
from auditor.game.play import (
    Finish,
    Play,
    State,
    drew_a_card,
    follow_play,
    may_be_doubled,
    recorded_decisions,
    with_implied_moves,
)
from auditor.game.rules import Rules
from auditor.game.settlement import (
    WINS,
    Due,
    Possibility,
    Ruling,
    Stakes,
    Unchecked,
    due,
    possibilities,
    size_of_double,
    stakes_of,
    surrender_waits,
)
from auditor.game.totals import is_ace_and_ten, is_unlisted
from auditor.logs.fields import AMOUNTS
from auditor.logs.table.rows import Row, by_content


class Settlement(NamedTuple):
    """What some bets are due, under one reading of how they were played and how they ended."""

    rows: Selection
    plays: Column[Play]
    rulings: Column[Ruling]
    stakes: Stakes[Ints]
    due: Due[Ints]


class BetReading(NamedTuple):
    """One way in which a bet may have been staked, played and ended."""

    play: Play
    ruling: Ruling
    waits: bool
    """Whether it assumes a card that the dealer has not drawn."""
    bet: int
    """The opening bet if it is not the row's own, and else 0."""


class Bet(NamedTuple):
    """One row with the facts of its replay, for a check that looks at a few bets together."""

    at: int
    row: Row
    seat: int
    hand: int
    played: bool
    whole: bool
    hand_count: int
    split: bool
    maybe_split: bool
    values: Values
    decisions: Decisions
    play: Play
    stakes: Stakes[int]
    ruling: Ruling
    spared: bool
    draw: Draw
    rules: Rules


Hand = list[Bet]
Seat = list[Hand]


class Replay(Splits):
    """Derives each fact when it is first asked for. They mean nothing on rows not `played`."""

    @lazy
    def dealt(self) -> Mask:
        """The hands that have two cards or a total."""
        return self.bets.values.where(lambda values: len(values) > 1 or is_unlisted(values))

    @lazy
    def played(self) -> Mask:
        """The bets that are settled."""
        return self.bets.seated & self.dealt

    @lazy
    def lacks_only_its_cards(self) -> Mask:
        """The rows that cannot be replayed, but that still show the dealer and the insurance."""
        bets = self.bets
        of_hand = ("player_cards", "player_total")
        others = bets.spoilt(*(field for field in bets.bad_cells if field not in of_hand))
        rows = bets.spoilt(*of_hand) & bets.damaged & ~others & bets.dealer_values.where()
        return rows & ~bets.dealer_in_doubt & ~bets.results.among(Result.VOID)

    @lazy
    def decisions(self) -> Column[Decisions]:
        """The decisions that each row records, in whichever of its cells."""
        bets = self.bets
        doubled = Column.of(bets.units("double") > 0)
        cashed_out = bets.results.map(lambda result: result is Result.CASH_OUT)
        surrendered = Column.of(self._surrendered())
        recorded = judge(recorded_decisions, bets.decisions, doubled, surrendered, cashed_out)
        rows = recorded.where(lambda made: Decision.DOUBLE in made)
        rows &= self.rules.where(lambda rules: rules.double_after_hit or rules.rescue)
        says_surrender = Column.of(bets.results.among(Result.SURRENDER))
        columns = (recorded, bets.values, says_surrender, self.rules)
        return recorded.replaced(
            rows, judge(with_implied_moves, *(each.take(rows) for each in columns))
        )

    def _surrendered(self) -> Mask:
        """Return where the result says so, and the sum is not one that ordinary play gives."""
        bets, says_so = self.bets, self.bets.results.among(Result.SURRENDER)
        if not says_so.any():
            return says_so
        stakes, payouts = bets.units("bet"), bets.amounts["payout"]
        net = as_net(payouts.units, stakes, self.log.basis, loss=0)
        too_late = self.rules.where(surrender_waits) & bets.dealer_values.where(is_ace_and_ten)
        shows_size = (stakes != 0) & payouts.given & self.log.shows_losses
        unusual = (abs(net) != stakes) & (net != 0)
        surrendered: Mask = says_so & np.where(shows_size, unusual | too_late, payouts.units == 0)
        return surrendered

    @lazy
    def plays(self) -> Column[Play]:
        """How each hand was played."""
        return self.follow(slice(None), self.decisions)

    @lazy
    def plays_if_split(self) -> Column[Play]:
        """The other reading of the hands that are `maybe_split`, and the only one of the rest."""
        if not self.maybe_split.any():
            return self.plays
        return self.follow(slice(None), self.decisions, as_split=True)

    def follow(
        self, rows: Selection, decisions: Column[Decisions], as_split: bool = False
    ) -> Column[Play]:
        """Return how some hands were played, if they had these decisions."""
        bets, split = self.bets, self.split | self.maybe_split if as_split else self.split
        hands = bets.values.take(rows), decisions, Column.of(split[rows]), self.rules.take(rows)
        plays = judge(follow_play, *hands)
        free = self.free_splits.free[rows]
        plays = plays.replaced(
            free, plays.take(free).map(lambda play: play._replace(free_hand=True))
        )

        # The values decide most bonuses, and only the other hands have their cards looked at.
        unclear = plays.where(lambda play: any(claim.unclear for claim in play.finish.claims))
        if not unclear.any():
            return plays
        unclear &= ~bets.cards.unlisted[rows]
        cards = Column.listing(bets.cards.at(np.arange(len(bets))[rows][unclear]))
        return plays.replaced(unclear, judge(self._with_cards, plays.take(unclear), cards))

    def _with_cards(self, play: Play, cards: Cards) -> Play:
        shown = tuple(sorted(seen(card, self.log.notation.tens_by_value) for card in cards))
        return play._replace(
            finish=play.finish._replace(claims=narrowed(play.finish.claims, shown))
        )

    @lazy
    def finishes(self) -> Column[Finish]:
        """How each hand ended."""
        return self.plays.map(lambda play: play.finish)

    def in_state(self, *states: State) -> Mask:
        """Return the hands that ended in one of these states."""
        return self.finishes.where(lambda finish: finish.state in states)

    def played_on(self, among: Mask) -> Mask:
        """Return which of some bets drew or were split, which a peek at a blackjack rules out."""
        rows = among & self.played
        drew = judge(drew_a_card, self.bets.values.take(rows), self.decisions.take(rows)).where()
        rows[rows] = drew | self.split[rows]
        return rows

    @lazy
    def up_values(self) -> Column[int]:
        """The value of the dealer's up-card, or 0 where it is unknown."""
        return self.bets.up_cards.map(lambda card: card.value)

    @lazy
    def peeked(self) -> Mask:
        """The rounds in which a dealer with a blackjack knew of it before play."""
        return judge(has_seen_blackjack, self.up_values, self.rules).where()

    @lazy
    def _only_peeked(self) -> Mask:
        alone = self.bets.dealer_values.where(lambda values: values in ((ACE,), (TEN,)))
        return alone & self.peeked

    @lazy
    def _went_on_after_peek(self) -> Mask:
        late = self.rules.where(surrender_waits)
        gave_up = late & self.in_state(State.SURRENDERED) & self.played & self._only_peeked
        return anywhere(self.played_on(self._only_peeked) | gave_up, self.bets.rounds)

    @lazy
    def draws(self) -> Column[Draw]:
        """The dealer's cards in each row's round, as the rules read them."""
        went_on = Column.of(self._went_on_after_peek)
        return judge(follow_draw, self.bets.dealer_values, self.rules, went_on)

    @lazy
    def draw_in_doubt(self) -> Mask:
        """The rounds in which an unreadable row may show that the dealer's hand is complete."""
        stopped = self._only_peeked & ~self._went_on_after_peek
        return self.bets.dealer_in_doubt | (stopped & anywhere(self.bets.damaged, self.bets.rounds))

    @lazy
    def ends(self) -> Column[frozenset[End]]:
        """The end of the dealer's hand, or each that it could still reach."""
        return self.draws.map(lambda draw: draw.ends)

    @lazy
    def dealer_blackjack(self) -> Mask:
        """The rounds in which the dealer has a blackjack."""
        return self.ends.among({BLACKJACK})

    @lazy
    def spared(self) -> Mask:
        """The rounds in which the dealer has a blackjack that may take less than every stake."""
        takes_less = self.rules.where(lambda rules: rules.dealer_blackjack_takes != "all")
        return self.dealer_blackjack & takes_less

    @lazy
    def possible(self) -> Column[tuple[Possibility, ...]]:
        """Each way in which a hand may have ended, if it was played as the log says."""
        return judge(possibilities, self.finishes, self.ends, self.rules)

    @lazy
    def _may_double_free(self) -> Mask:
        """The hands whose total does not show whether a double on them would be free."""
        return (
            self.rules.where(lambda rules: rules.free_double != "none") & self.bets.cards.unlisted
        )

    @lazy
    def _may_have_declined(self) -> Mask:
        """Events show a declined double only by the size of a sum, which a free hand may lack."""
        if not self.log.layout.of_events:
            return np.zeros(len(self.bets), np.bool_)
        paid_for = self.plays.where(lambda play: play.doubled and not play.free_double)
        not_won = self.possible.where(lambda each: each[0].ruling.outcome not in WINS)
        is_shared: Mask = group_sizes(self.bets.hands) > 1
        return self.free_splits.free & paid_for & not_won & is_shared

    @lazy
    def open_facts(self) -> Column[Unchecked | None]:
        """What the log leaves open about each hand's play or stake, apart from any cards."""
        reasons = {
            Unchecked.FREE_STAKE: self.free_splits.unclear | (self._may_double_free & self.doubled),
            Unchecked.DOUBLE_UNCLEAR: self._may_have_declined,
            Unchecked.SPLIT_UNCLEAR: self.maybe_split,
        }
        if not any(rows.any() for rows in reasons.values()):
            return Column.repeating(None, len(self.bets))
        return Column(np.select(list(reasons.values()), [1, 2, 3]), [None, *reasons])

    @lazy
    def certain(self) -> Mask:
        """The bets whose ruling the cards decide."""
        return self.possible.where(lambda each: len(each) == 1 and not each[0].ruling.is_jackpot)

    @lazy
    def lacks_a_sum(self) -> Mask:
        """The hands whose payout cannot be judged, as a cell that it needs is unreadable."""
        log, bets = self.log, self.bets
        if not log.has_money:
            return bets.spoilt("result")
        rows, bad_double = bets.spoilt("bet", "payout"), bets.spoilt("double")
        if bad_double.any():
            rows |= bad_double & judge(may_be_doubled, bets.values, self.rules).where()
        rows |= bets.spoilt("insurance") & log.mapping.payout_includes_insurance
        if not log.shows_losses:
            rows |= bets.spoilt("result") & (bets.units("payout") == 0)
        return rows

    @lazy
    def lacks_its_stake(self) -> Mask:
        """The free hands with a bet of 0, whose opening bet stands on no other row."""
        unstated = self.free_splits.unclear & self.split & (self.opening_bets == 0)
        return np.asarray(unstated & self.log.has_money)

    def readings(
        self, rows: Ints, ends: Column[frozenset[End]], made: Column[Decisions] | None = None
    ) -> Column[tuple[BetReading, ...]]:
        """Return every reading of some bets, against these ends of the dealer's hand.

        They were played as the log says, unless other decisions are given.
        """
        if made is None:
            ways = [self.plays.take(rows), self.plays_if_split.take(rows)]
        else:
            ways = [self.follow(rows, made), self.follow(rows, made, as_split=True)]
        stakes = judge(
            _OpenStake,
            Column.of(self.free_splits.unclear[rows]),
            Column.of(self._may_double_free[rows]),
            Column.of(self._may_have_declined[rows]),
            self._possible_bets(rows),
        )
        return judge(_readings, stakes, ends, self.rules.take(rows), *ways)

    def _possible_bets(self, rows: Ints) -> Column[tuple[int, ...]]:
        """Return for a hand that may be free, and that the log gives as 0, the bets beside it."""
        bets, splits = self.bets.units("bet"), self.free_splits
        unstated = splits.unclear & (bets == 0)
        beside: dict[int, set[int]] = defaultdict(set)
        for at in np.flatnonzero(anywhere(unstated, splits.accounts) & (bets != 0)).tolist():
            beside[int(splits.accounts[at])].add(int(bets[at]))
        accounts = Column.of(np.where(unstated[rows], splits.accounts[rows], -1))
        return accounts.map(lambda account: tuple(sorted(beside[account])))

    @lazy
    def doubled(self) -> Mask:
        """The bets that were doubled."""
        return self.plays.where(attrgetter("doubled"))

    @lazy
    def cashed_out(self) -> Mask:
        """The hands that were sold at the house's price."""
        return self.played & self.in_state(State.CASHED_OUT, State.BLACKJACK_CASHED_OUT)

    @lazy
    def settlement(self) -> Settlement:
        """What every bet is due as it was played, if it has the first of its possible outcomes."""
        return self.settle(slice(None), self.plays, self.possible.map(lambda each: each[0].ruling))

    def settle_by(self, rows: Ints, readings: Column[BetReading]) -> Settlement:
        """Return what some bets are due under one reading of each."""
        bets, others = self.opening_bets[rows], readings.where(attrgetter("bet"))
        bets[others] = [each.bet for each in readings.at(others)]
        plays, ended = (readings.map(attrgetter(name)) for name in ("play", "ruling"))
        return self.settle(rows, plays, ended, bets)

    def settle(
        self, rows: Selection, plays: Column[Play], ended: Column[Ruling], bets: Ints | None = None
    ) -> Settlement:
        """Return what some bets are due if they were played and ended so."""
        bets = self.opening_bets[rows] if bets is None else bets
        doubles = self.bets.amounts["double"].take(rows)
        flags = (plays.where(attrgetter(name)) for name in ("doubled", "free_double", "free_hand"))
        doubled, free_double, free_hand = flags
        is_stated = doubles.given
        if self.log.layout.of_events and free_hand.any():
            # Events show a declined double only by a sum the size of the bet. On a free hand, a
            # double that did not win has that size too.
            is_stated = is_stated & ~(
                free_hand & ended.where(lambda each: each.outcome not in WINS)
            )
        double = size_of_double(bets, doubles.units, is_stated)
        stakes = stakes_of(bets, double, doubled, free_double, free_hand)
        return Settlement(rows, plays, ended, stakes, self.hands_due(rows, ended, stakes))

    def hands_due(self, rows: Selection, ended: Column[Ruling], stakes: Stakes[Ints]) -> Due[Ints]:
        """Return what the stakes on some hands are due under their rulings."""

        def due_to(ruling: Ruling, own: Ints, rules: Rules, coin: int) -> Due[Ints]:
            return due(ruling, Stakes(*(each.take(own) for each in stakes)), rules, coin)

        return self.sums_due(rows, due_to, ended)

    def sums_due(
        self, rows: Selection, rule: Callable[..., Due[Ints]], verdicts: Column[Any]
    ) -> Due[Ints]:
        """Ask `rule(verdict, positions, rules, coin)` for the sums, once for each case."""
        least, most = np.zeros((2, len(verdicts.codes)), self.bets.units("bet").dtype)
        columns = verdicts, self.rules.take(rows), self.bets.coins.take(rows)
        for (verdict, rules, coin), own in cases(*columns):
            least[own], most[own] = rule(verdict, own, rules, coin)
        return Due(least, most)

    def bets_at(self, rows: Ints) -> list[Bet]:
        """Return some rows as plain values, sorted by their content."""
        bets = self.bets
        arrays = (bets.seats, bets.hands, self.played, bets.whole, self.hand_count)
        found = map(
            Bet,
            rows.tolist(),
            map(_with_bet, bets.rows(rows), self.opening_bets[rows].tolist()),
            *(array[rows].tolist() for array in (*arrays, self.split, self.maybe_split)),
            *(column.at(rows) for column in (bets.values, self.decisions, self.plays)),
            map(Stakes, *(each[rows].tolist() for each in self.settlement.stakes)),
            self.settlement.rulings.at(rows),
            self.spared[rows].tolist(),
            self.draws.at(rows),
            self.rules.at(rows),
        )
        return sorted(found, key=lambda bet: by_content(bet.row))

    def together(self, rows: Mask, groups: Ints) -> Iterable[list[Bet]]:
        """Return all the rows of each group that has one of these rows, sorted by their content."""
        bets = self.bets_at(np.flatnonzero(anywhere(rows, groups))) if rows.any() else []
        return grouped(bets, lambda bet: groups[bet.at]).values()


class _OpenStake(NamedTuple):
    """What is open about a bet's stake."""

    free_hand: bool
    free_double: bool
    declined_double: bool
    bets: tuple[int, ...]


def _readings(
    stake: _OpenStake, ends: frozenset[End], rules: Rules, *played: Play
) -> tuple[BetReading, ...]:
    plays = list(played)
    if stake.bets:
        plays = [play._replace(free_hand=True) for play in plays]  # Nobody stakes 0 of his own.
    elif stake.free_hand:
        plays += [play._replace(free_hand=not play.free_hand) for play in plays]
    if stake.free_double:
        plays += [play._replace(free_double=play.doubled) for play in plays]
    if stake.declined_double:
        plays += [play._replace(doubled=False) for play in plays]
    readings = (
        BetReading(play._replace(finish=finish), ruling, waits, bet)
        for play in plays
        for finish, ruling, waits in possibilities(play.finish, ends, rules)
        for bet in stake.bets or [0]
    )
    return tuple(dict.fromkeys(readings))


def _with_bet(row: Row, opening: int) -> Row:
    """Return a row without its bad sums, and with the opening bet of a free hand."""
    if row.damage and row.is_playable:
        blanks: dict[str, Any] = {field: None for field in AMOUNTS if field in row.damage.fields}
        row = row._replace(**blanks)
    return row._replace(bet=opening) if opening and row.bet == 0 else row


def seats_in(bets: Iterable[Bet]) -> list[Seat]:
    """Return the played bets of a box, grouped by seat and then by hand."""
    seats = []
    for own in grouped((bet for bet in bets if bet.played), attrgetter("seat")).values():
        own.sort(key=lambda bet: most_telling_first(bet.row))
        seats.append(_with_its_player(list(grouped(own, attrgetter("hand")).values())))
    return seats


def _with_its_player(seat: Seat) -> Seat:
    """With one bet on each hand, a player need be named on one of his rows only."""
    names = {bet.row.player for hand in seat for bet in hand}
    if len(names) != 2 or "" not in names or any(len(hand) > 1 for hand in seat):
        return seat
    return [[bet._replace(row=bet.row._replace(player=max(names)))] for (bet,) in seat]


def first_bet(bets: Iterable[Bet]) -> Bet:
    """Return the bet that stands first in the file."""
    return min(bets, key=lambda bet: bet.row.line)
