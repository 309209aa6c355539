"""Count how often each situation of the rules occurred, for those who test an engine."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from auditor.base.cards import ACE
from auditor.base.columns import Mask, cases
from auditor.base.phrases import Phrase, joined, say
from auditor.checks.checked import Checked
from auditor.checks.reasons import line_named
from auditor.checks.replay import Replay
from auditor.game.bonuses import CHARLIE
from auditor.game.built_in import AT_EVERY_TABLE
from auditor.game.dealer import LOWEST_BUST, End, passes_soft_17
from auditor.game.pay_tables import Line
from auditor.game.play import State
from auditor.game.rules import Rules
from auditor.game.settlement import Outcome, Ruling
from auditor.game.values import odds
from auditor.logs.fields import side_fields

_Situation = tuple[str, Phrase, object, Mask]
"""A key, a title, whether the rules provide for it, and the rows on which it occurred."""


def count_situations(
    checked: Checked, counted: Mask, of_counted_round: Mask
) -> Counter[tuple[str, str]]:
    """Return the count of every situation that the rules of some rows allow, 0 included."""
    replay, situations = checked.replay, Counter[tuple[str, str]]()
    rounds = checked.hands.opens_round & of_counted_round & ~replay.bets.void
    for (rules,), rows in cases(replay.rules):
        of_hands = (*_of_hands(replay, rules), *_of_pay_tables(checked, rules))
        for among, listed in (
            (rounds, _of_dealer(replay, rules)),
            (counted & replay.played, of_hands),
        ):
            for key, title, is_possible, occurred in listed if counted[rows].any() else ():
                if is_possible:
                    situations[key, title.json] += int((occurred & among)[rows].sum())
    return situations


def _of_dealer(replay: Replay, rules: Rules) -> Iterator[_Situation]:
    soft_17 = replay.bets.dealer_values.where(passes_soft_17)
    yield "dealer-soft-17", say("The dealer's soft 17"), True, soft_17
    busts = replay.ends.where(lambda ends: all(end.bust for end in ends))
    yield "dealer-bust", say("The dealer busts"), True, busts
    on_22 = replay.ends.among({End(LOWEST_BUST)})
    yield "dealer-22", say("The dealer's 22"), rules.dealer_22 != "bust", on_22
    yield "dealer-blackjack", say("The dealer's blackjack"), True, replay.dealer_blackjack


def _of_hands(replay: Replay, rules: Rules) -> Iterator[_Situation]:
    bets, split, doubled, against = (
        replay.bets,
        replay.split,
        replay.doubled,
        replay.dealer_blackjack,
    )
    splits, doubles = rules.split_by != "none", rules.double_on != "none"
    blackjack, aces = replay.in_state(State.BLACKJACK), split & (replay.first_values == ACE)
    points = replay.finishes.numbers(lambda finish: finish.points)
    ties = replay.in_state(State.STANDS) & replay.certain & ~against
    ties &= points == replay.draws.numbers(lambda draw: draw.total.points)
    insured, again, drew = bets.units("insurance") > 0, replay.hand_count > 2, bets.cards.count > 2
    stakes, gave_up = replay.settlement.stakes, replay.in_state(State.SURRENDERED)
    plays_on = rules.hole_card != "peek"

    def ended(outcome: Outcome) -> Mask:
        return (
            replay.settlement.rulings.where(lambda each: each.outcome is outcome) & replay.certain
        )

    yield "win", say("A hand wins"), True, ended(Outcome.WIN)
    yield "loss", say("A hand loses"), True, ended(Outcome.LOSE)
    yield "bust", say("A hand busts"), True, ended(Outcome.BUST)
    yield "tie", say("Equal totals"), True, ties
    yield "blackjack", say("A blackjack wins"), True, ended(Outcome.BLACKJACK)
    yield (
        "blackjack-against-blackjack",
        say("Blackjack against blackjack"),
        True,
        blackjack & against,
    )
    yield "double", say("A double"), doubles, doubled
    for_less = (
        doubled & (stakes.whole < 2 * replay.opening_bets) & (stakes.whole > replay.opening_bets)
    )
    yield "double-for-less", say("Double for less"), doubles and rules.double_for_less, for_less
    late = doubled & (bets.cards.count > 3)
    yield "double-after-hit", say("Double after a hit"), doubles and rules.double_after_hit, late
    yield "rescue", say("Rescue after a double"), doubles and rules.rescue, ended(Outcome.RESCUE)
    free = replay.plays.where(lambda play: play.free_double)
    yield "free-double", say("Free double"), doubles and rules.free_double != "none", free
    yield "split", say("A split"), splits, split
    may = splits and doubles and rules.double_after_split
    yield "double-after-split", say("Double after a split"), may, split & doubled
    yield (
        "resplit",
        say("A split hand is split again"),
        splits and rules.max_hands > 2,
        split & again,
    )
    yield "split-aces", say("Split aces"), splits, aces
    may = splits and rules.max_hands > 2 and rules.resplit_aces
    yield "resplit-aces", say("Split aces are split again"), may, aces & again
    yield "hit-split-aces", say("A split ace draws"), splits and rules.hit_split_aces, aces & drew
    yield "21-after-split", say("Ace and ten after a split"), splits, split & ~drew & (points == 21)
    yield "free-split", say("Free split"), splits and rules.has_free_splits, replay.free_splits.free
    title = say("A double against the dealer's blackjack")
    yield "double-against-blackjack", title, doubles and plays_on, doubled & against
    title = say("A split against the dealer's blackjack")
    yield "split-against-blackjack", title, splits and plays_on, split & against
    yield "surrender", say("Surrender"), rules.surrender != "none", gave_up
    may = rules.surrender == "early" or (rules.surrender == "late" and plays_on)
    title = say("A surrender against the dealer's blackjack")
    yield "surrender-against-blackjack", title, may, gave_up & against
    yield "insurance-won", say("An insurance wins"), rules.insurance, insured & against
    yield "insurance-lost", say("An insurance loses"), rules.insurance, insured & ~against
    yield "even-money", say("Even money"), rules.even_money != "none", ended(Outcome.EVEN_MONEY)
    yield "cash-out", say("Cash-out"), rules.cash_out, replay.cashed_out
    yield (
        "charlie",
        say("Charlie"),
        rules.charlie,
        replay.settlement.rulings.among(Ruling(Outcome.WIN, CHARLIE)),
    )


def _of_pay_tables(checked: Checked, rules: Rules) -> Iterator[_Situation]:
    replay = checked.replay
    bonuses = replay.settlement.rulings.map(lambda each: each.bonus and each.bonus[:2])
    for number, bonus in enumerate(rules.bonus_lines, 1):
        earned = bonuses.among((bonus.name, bonus.pays)) & replay.certain
        yield f"bonuses.{bonus.name or number}", _title(say("Bonus"), bonus), True, earned
    for name, table in rules.pay_tables.items():
        is_offered = name in replay.bets.side_bets or name not in AT_EVERY_TABLE
        settled = [each for each in checked.collector.entries if each.field == side_fields(name)[1]]
        for number, line in enumerate(table.lines, 1):
            won = np.zeros(len(replay.bets), np.bool_)
            for entries in settled:
                if win := entries.win:
                    won[entries.rows] = line.name in win.lines or (
                        not line.name and odds(line.pays) == win.odds
                    )
            yield (
                f"side_bets.{name}.{line.key or number}",
                _title(table.title, line),
                is_offered,
                won,
            )


def _title(bet: object, line: Line) -> Phrase:
    return joined([bet, line_named(line.name) if line.name else line.pays], ": ")
