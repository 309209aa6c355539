"""Follow how a player's hand was played, and judge whether the house rules allow it."""

from collections.abc import Collection
from enum import auto
from functools import lru_cache
from typing import NamedTuple

from auditor.base.cards import ACE, BUST_TOTAL, TEN, Values, could_be_one_rank, total_of
from auditor.base.vocabulary import Decision, Decisions, QuickEnum
from auditor.game.bonuses import Claim, LiveHand, charlie_of, claims_of
from auditor.game.rules import Rules
from auditor.game.totals import BEST, is_ace_and_ten, is_unlisted, total

_DRAWS = (Decision.HIT, Decision.DOUBLE)
_RESCUE = (Decision.DOUBLE, Decision.SURRENDER)
_ONLY_HITS = frozenset({Decision.HIT})
_TAKE_NO_CARD = (Decision.STAND, Decision.CASH_OUT)
_CLOSES = (*_TAKE_NO_CARD, Decision.DOUBLE, Decision.SURRENDER, Decision.EVEN_MONEY)


# A cash-out may be known from the result alone, and then says nothing of the play before it.
_NOT_RECORDED = ((), (Decision.CASH_OUT,))

UNKNOWN_POINTS = 0
"""A hand has these points if the log says only that it busted."""


class State(QuickEnum):
    """The state of a hand once its player is done with it."""

    STANDS = auto()
    BLACKJACK = auto()
    BUST = auto()
    SURRENDERED = auto()
    EVEN_MONEY = auto()
    RESCUED = auto()
    CASHED_OUT = auto()
    BLACKJACK_CASHED_OUT = auto()


class Finish(NamedTuple):
    """All that settlement needs to know of a hand."""

    state: State
    points: int
    claims: tuple[Claim, ...] = ()
    """The first of these whose tests hold is the hand's bonus."""
    charlie: Claim | None = None


class Fault(QuickEnum):
    """The ways in which a play can be wrong, in order of precedence.

    The names go into the ids of findings, and must not change.
    """

    CARD_AFTER_BUST = auto()
    # The decisions do not explain the cards.
    DRAWS_DIFFER = auto()
    PLAYED_ON = auto()
    # The house rules forbid the play.
    BLACKJACK_DREW = auto()
    SPLIT_ACE_DREW = auto()
    DREW_ON_21 = auto()
    NOT_FIRST_DECISION = auto()
    DOUBLE_TOTAL = auto()
    DOUBLE_AFTER_SPLIT = auto()
    DOUBLE_FOR_MORE = auto()
    DOUBLE_FOR_LESS = auto()
    SURRENDER_NOT_OFFERED = auto()
    SURRENDER_AFTER_SPLIT = auto()
    EVEN_MONEY_NO_BLACKJACK = auto()
    EVEN_MONEY_NOT_OFFERED = auto()
    STOOD_BELOW_12 = auto()
    SPLIT_NOT_OFFERED = auto()
    SPLIT_NO_PAIR = auto()
    SPLIT_TOO_OFTEN = auto()
    ACES_RESPLIT = auto()
    CASH_OUT_NOT_OFFERED = auto()


class Play(NamedTuple):
    """How a hand finished, whether it was doubled, and what was wrong with its play."""

    finish: Finish
    doubled: bool
    fault: Fault | None
    """The first thing wrong with the play. The money is still judged as it was played."""
    free_double: bool = False
    free_hand: bool = False
    """The house has put up the opening bet of this hand of a split."""


def recorded_decisions(
    written: Decisions, double_staked: bool, surrendered: bool = False, cashed_out: bool = False
) -> Decisions:
    """Return a row's written decisions, with those that its other cells imply."""
    if cashed_out and Decision.CASH_OUT not in written:
        return (*recorded_decisions(written, double_staked), Decision.CASH_OUT)
    if double_staked and Decision.DOUBLE not in written:
        # Some logs write the double's card as a hit and leave the double to its own column.
        last = max((at for at, made in enumerate(written) if made is Decision.HIT), default=None)
        if last is None:
            splits = tuple(made for made in written if made is Decision.SPLIT)
            return (*splits, Decision.DOUBLE, *written[len(splits) :])
        return (*written[:last], Decision.DOUBLE, *written[last + 1 :])
    if not written and surrendered:
        return (Decision.SURRENDER,)
    return written


@lru_cache(maxsize=1 << 17)
def follow_play(values: Values, decisions: Decisions, split: bool, rules: Rules) -> Play:
    """Replay a hand of two cards or more, or one that is known by its total.

    If no decisions are recorded, or only a cash-out, they need not explain the cards.
    """
    moves = _moves(decisions)
    recorded, doubled = decisions not in _NOT_RECORDED, Decision.DOUBLE in moves
    rescued = rules.rescue and moves[-2:] == _RESCUE and total(values).points <= BEST
    if rescued:
        moves = moves[:-1]
    fault = (
        _bust_fault(values)
        or (_record_fault(values, moves) if recorded else None)
        or _draw_fault(values, split, rules)
        or _move_fault(values, moves, split, rules)
        or _stand_fault(values, decisions, moves, rules)
        or _cash_out_fault(decisions, rules)
    )
    state, points = _finish(values, moves, split, rules)
    finish = Finish(State.RESCUED if rescued else state, points)
    if finish.state in (State.STANDS, State.BLACKJACK) and (rules.bonus_lines or rules.charlie):
        drawn = _shape_of(moves)[0] if recorded else None
        hand = LiveHand(
            tuple(sorted(values)), points, drawn, state is State.BLACKJACK, doubled, split
        )
        finish = Finish(state, points, claims_of(hand, rules), charlie_of(hand, rules))
    if Decision.CASH_OUT in decisions and state is not State.BUST:
        sold = State.BLACKJACK_CASHED_OUT if state is State.BLACKJACK else State.CASHED_OUT
        finish = finish._replace(state=sold)
    return Play(
        finish, doubled, fault, moves[:1] == (Decision.DOUBLE,) and doubles_free(values, rules)
    )


def doubles_free(values: Values, rules: Rules) -> bool:
    """Return whether the house puts up the stake for a double on a hand's first two cards."""
    return rules.free_double != "none" and ACE not in values[:2] and 9 <= sum(values[:2]) <= 11


def splits_free(values: Values, rules: Rules) -> bool:
    """Return whether the house puts up the further stakes of a split that this hand comes from."""
    return rules.has_free_splits and bool(values) and values[0] < TEN


def with_implied_moves(
    decisions: Decisions, values: Values, says_surrender: bool, rules: Rules
) -> Decisions:
    """Return a doubled hand's decisions, with what a log leaves out where the rules allow more.

    A log with a column for the double and none for decisions shows no hits before it, and shows a
    rescue only in the result.
    """
    if (
        rules.double_after_hit
        and _moves(decisions) == (Decision.DOUBLE,)
        and not is_unlisted(values)
    ):
        at = decisions.index(Decision.DOUBLE)
        decisions = (*decisions[:at], *[Decision.HIT] * (len(values) - 3), *decisions[at:])
    is_rescued = rules.rescue and says_surrender and total(values).points <= BEST
    if is_rescued and decisions[-1] is Decision.DOUBLE:
        return (*decisions, Decision.SURRENDER)
    return decisions


def drew_a_card(values: Values, decisions: Decisions) -> bool:
    """Return whether a hand is sure to have taken a third card."""
    if is_unlisted(values):
        return total(values).points > BEST or any(made in _DRAWS for made in decisions)
    return len(values) > 2


def hands_behind_21(decisions: Decisions) -> list[Values]:
    """Return what an unsplit 21 may be, where a log gives its total and no cards.

    The first is the likeliest. Decisions that are recorded show how many cards were drawn.
    """
    drawn = sum(made in _DRAWS for made in decisions)
    unknown = decisions in _NOT_RECORDED
    hands: list[Values] = []
    if unknown or drawn:
        hands.append((total_of(BEST).rank,))
    if not drawn:
        hands.append((ACE, TEN))
    return hands


@lru_cache(maxsize=1 << 12)
def _moves(decisions: Decisions) -> Decisions:
    """Return the decisions without the leading splits and the closing stands or cash-outs."""
    moves = list(decisions)
    while moves and moves[0] is Decision.SPLIT:
        del moves[0]
    while moves and moves[-1] in _TAKE_NO_CARD:
        del moves[-1]
    return tuple(moves)


def _finish(values: Values, moves: Decisions, split: bool, rules: Rules) -> tuple[State, int]:
    points = total(values).points
    if rules.doubled_ace_counts_1 and Decision.DOUBLE in moves and 9 <= sum(values[:2]) <= 11:
        points = total((sum(values[:2]), *values[2:])).points
    if points > BEST:
        if values == (BUST_TOTAL.rank,):
            return State.BUST, UNKNOWN_POINTS
        while _bust_fault(values):
            values = values[:-1]
        return State.BUST, total(values).points
    if Decision.SURRENDER in moves:
        return State.SURRENDERED, points
    if Decision.EVEN_MONEY in moves:
        return State.EVEN_MONEY, points
    blackjack = is_ace_and_ten(values) and not split
    return State.BLACKJACK if blackjack else State.STANDS, points


def _bust_fault(values: Values) -> Fault | None:
    return Fault.CARD_AFTER_BUST if total(values[:-1]).points > BEST else None


def _record_fault(values: Values, moves: Decisions) -> Fault | None:
    draws, closed_early = _shape_of(moves)
    if is_unlisted(values):
        return Fault.PLAYED_ON if closed_early else None
    if draws != len(values) - 2:
        return Fault.DRAWS_DIFFER
    chose_after_bust = total(values).points > BEST and moves[-1] not in _DRAWS
    return Fault.PLAYED_ON if closed_early or chose_after_bust else None


@lru_cache(maxsize=1 << 12)
def _shape_of(moves: Decisions) -> tuple[int, bool]:
    """Return how many cards the moves ask for, and whether any move follows a closing one."""
    return sum(move in _DRAWS for move in moves), any(move in _CLOSES for move in moves[:-1])


def _draw_fault(values: Values, split: bool, rules: Rules) -> Fault | None:
    if len(values) <= 2:
        return None
    if not split and is_ace_and_ten(values[:2]):
        return Fault.BLACKJACK_DREW
    if split and values[0] == ACE and not rules.hit_split_aces:
        return Fault.SPLIT_ACE_DREW
    if rules.no_card_on_21 and any(total(values[:n]).points == BEST for n in range(len(values))):
        return Fault.DREW_ON_21
    return None


def _move_fault(values: Values, moves: Decisions, split: bool, rules: Rules) -> Fault | None:
    if _ONLY_HITS.issuperset(moves):
        return None
    if (
        rules.double_after_hit
        and moves[-1] is Decision.DOUBLE
        and _ONLY_HITS.issuperset(moves[:-1])
    ):
        return _double_fault(values[: len(moves) + 1], split, rules)
    if not _ONLY_HITS.issuperset(moves[1:]):
        return Fault.NOT_FIRST_DECISION
    match moves:
        case (Decision.DOUBLE,):
            return _double_fault(values[:2], split, rules)
        case (Decision.SURRENDER,) if rules.surrender == "none":
            return Fault.SURRENDER_NOT_OFFERED
        case (Decision.SURRENDER,) if split:
            return Fault.SURRENDER_AFTER_SPLIT
        case (Decision.EVEN_MONEY,) if split or not is_ace_and_ten(values):
            return Fault.EVEN_MONEY_NO_BLACKJACK
    return None


def _stand_fault(
    values: Values, decisions: Decisions, moves: Decisions, rules: Rules
) -> Fault | None:
    if not rules.must_hit_below_12 or total(values).points >= 12 or Decision.CASH_OUT in decisions:
        return None
    # With no decision recorded, a third card may have been a double's.
    may_have_doubled = not decisions and may_be_doubled(values, rules)
    closed = may_have_doubled or any(move is not Decision.HIT for move in moves)
    return None if closed else Fault.STOOD_BELOW_12


def _cash_out_fault(decisions: Decisions, rules: Rules) -> Fault | None:
    is_forbidden = Decision.CASH_OUT in decisions and not rules.cash_out
    return Fault.CASH_OUT_NOT_OFFERED if is_forbidden else None


def may_be_doubled(values: Values, rules: Rules) -> bool:
    """Return whether a hand has as many cards as a doubled one may have."""
    return len(values) == 3 or is_unlisted(values) or (rules.double_after_hit and len(values) > 3)


def _double_fault(held: Values, split: bool, rules: Rules) -> Fault | None:
    if split and not rules.double_after_split:
        return Fault.DOUBLE_AFTER_SPLIT
    if is_unlisted(held):
        return Fault.DOUBLE_TOTAL if rules.double_on == "none" else None
    totals = {"any": range(2, 21), "9-11": range(9, 12), "10-11": range(10, 12), "none": range(0)}
    return None if sum(held) in totals[rules.double_on] else Fault.DOUBLE_TOTAL


def double_stake_fault(bet: int, double: int, rules: Rules) -> Fault | None:
    """Return what is wrong with the size of a double, if anything is.

    A double of 0 is no fault, because a player who bets behind may decline it.
    """
    if double > bet:
        return Fault.DOUBLE_FOR_MORE
    return Fault.DOUBLE_FOR_LESS if 0 < double < bet and not rules.double_for_less else None


def up_card_fault(finish: Finish, up_card: int, rules: Rules) -> Fault | None:
    """Return a fault if the house does not offer a hand's choice against this up-card."""
    even_money_against = {"ace": (ACE,), "ace-or-ten": (ACE, TEN), "none": ()}[rules.even_money]
    if finish.state is State.EVEN_MONEY and up_card not in even_money_against:
        return Fault.EVEN_MONEY_NOT_OFFERED
    return None


def split_fault(ranks: Collection[int], hands: int, rules: Rules) -> Fault | None:
    """Judge a seat's split by the ranks that its hands begin with, as far as they are known."""
    if rules.split_by == "none":
        return Fault.SPLIT_NOT_OFFERED
    if rules.split_by == "rank":
        paired = all(could_be_one_rank(one, other) for one in ranks for other in ranks)
    else:
        paired = len({min(rank, TEN) for rank in ranks}) <= 1
    if not paired:
        return Fault.SPLIT_NO_PAIR
    if hands > rules.max_hands:
        return Fault.SPLIT_TOO_OFTEN
    return Fault.ACES_RESPLIT if hands > 2 and ACE in ranks and not rules.resplit_aces else None


def offered_moves(values: Values, split: bool, up_card: int, rules: Rules) -> dict[str, Decisions]:
    """Return each double, surrender, rescue or even money that a hand's cards allow, by name.

    Each comes with all the decisions that the hand then had.
    """
    hits = (Decision.HIT,) * (len(values) - 3) if rules.double_after_hit else ()
    ways = {
        "double": (*hits, Decision.DOUBLE),
        "surrender": (Decision.SURRENDER,),
        "rescue": (*hits, *_RESCUE),
        "even-money": (Decision.EVEN_MONEY,),
    }
    plays = {name: follow_play(values, moves, split, rules) for name, moves in ways.items()}
    return {
        name: ways[name]
        for name, play in plays.items()
        if not (play.fault or up_card_fault(play.finish, up_card, rules))
    }
