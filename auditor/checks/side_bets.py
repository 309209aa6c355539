"""Was each side bet settled at its odds?"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from auditor.base.columns import Column, Ints, judge
from auditor.base.money import as_net
from auditor.base.phrases import Phrase, say
from auditor.checks.comparing import (
    each_of,
    listed_bets,
    nearest_sums,
    report_missettled,
    report_out_of_bounds,
    widest,
)
from auditor.checks.ledger import Entries, Ledger, Setting
from auditor.checks.other_rules import as_ratio, setting
from auditor.checks.pairs import Pair, pairs_in_doubt
from auditor.checks.replay import Replay
from auditor.game.dealer import Draw, End
from auditor.game.rules import Odds, Rules, flat_settings
from auditor.game.settlement import Due, at_odds, in_chips
from auditor.game.side_bets import ON_THE_DEALER, NoOdds, bust_pays, deal_pays, ranks_pay, suits_of
from auditor.logs.fields import payout_of, side_field, side_fields
from auditor.results.codes import Code

Pays = Odds | NoOdds
_UNCHECKED = (NoOdds.CARDS_UNCLEAR, NoOdds.UNKNOWN_BET)


def check_side_bets(replay: Replay, ledger: Ledger) -> None:
    """Settle every side bet, and report those that were paid wrongly."""
    bets = replay.bets
    staked = {name: replay.played & (bets.units(side_field(name)) != 0) for name in bets.side_bets}
    if not staked:
        return
    pairs = pairs_in_doubt(replay, np.any(list(staked.values()), axis=0))
    for name in staked:
        paid_out = replay.played & (bets.units(payout_of(side_field(name))) != 0)
        rows = np.flatnonzero(staked[name] | paid_out)
        not_placed = ~staked[name][rows]
        lost: Column[tuple[Pays, ...]] = Column.repeating((NoOdds.LOST,), int(not_placed.sum()))
        possible = _possible(replay, name, rows, pairs).replaced(not_placed, lost)
        _settle(replay, ledger, name, rows, possible)


def _possible(
    replay: Replay, name: str, rows: Ints, pairs: dict[int, set[Pair]]
) -> Column[tuple[Pays, ...]]:
    """Return everything that each bet may pay, as far as the log shows the cards."""
    bets, rules = replay.bets, replay.rules.take(rows)
    if name == ON_THE_DEALER:
        return judge(_on_the_dealer, replay.ends.take(rows), rules)
    by_value, tables = replay.log.notation.tens_by_value, rules.map(lambda each: each.side_bets)
    cards = [each.take(rows) for each in (bets.first_cards, bets.second_cards, bets.up_cards)]
    # Three cards hardly repeat, but their ranks and the way that their suits agree do.
    suits = judge(partial(suits_of, name), *(each.map(lambda card: card.suit) for each in cards))
    ranks = (each.map(lambda card: card.rank) for each in cards)
    pays = judge(partial(ranks_pay, name, by_value), tables, suits, *ranks)

    odd = np.flatnonzero(np.isin(rows, list(pairs)))
    readings = (
        _in_order(deal_pays(name, *pair, up_card, by_value, own) for pair in pairs[at])
        for at, up_card, own in zip(
            rows[odd].tolist(), cards[2].at(odd), tables.at(odd), strict=True
        )
    )
    return pays.map(lambda each: _in_order([each])).replaced(odd, Column.listing(readings))


def _on_the_dealer(ends: frozenset[End], rules: Rules) -> tuple[Pays, ...]:
    return _in_order(bust_pays(end.bust, rules.side_bets) for end in ends)


def _in_order(pays: Iterable[Pays]) -> tuple[Pays, ...]:
    return tuple(sorted(set(pays), key=str)) or (NoOdds.CARDS_UNCLEAR,)


def _settle(
    replay: Replay, ledger: Ledger, name: str, rows: Ints, possible: Column[tuple[Pays, ...]]
) -> None:
    stakes, payouts = (replay.bets.units(field)[rows] for field in side_fields(name))
    paid = as_net(payouts, stakes, replay.log.basis, loss=-stakes)
    entries = Entries(say("Side bet {name}", name=name), rows, stakes, paid, None)
    whys = possible.map(lambda each: next((why for why in _UNCHECKED if why in each), None))
    for why in _UNCHECKED:
        ledger.unchecked_side_bets[name, why] = rows[whys.among(why)]
    waits = possible.where(lambda each: len(each) > 1 and name == ON_THE_DEALER)
    decided = ~whys.where() & ~waits
    ledger.entries.append(entries.take(~decided))

    choices = each_of(possible.take(waits))
    bounds = widest(replay.sums_due(rows[waits], _exactly, each, stakes[waits]) for each in choices)
    waiting = listed_bets(replay, entries.take(waits), bounds)
    ledger.wait(waiting)
    report_out_of_bounds(ledger, Code.SIDE_BET_PAYOUT, waiting, name)
    _check_decided(replay, ledger, name, entries.take(decided), possible.take(decided))


def _check_decided(
    replay: Replay, ledger: Ledger, name: str, entries: Entries, possible: Column[tuple[Pays, ...]]
) -> None:
    """Hold each sum against the reading that comes nearest to it."""
    pays, *others = each_of(possible)
    right = _right_sums(replay, entries, pays)
    for other in others:
        sums = _right_sums(replay, entries, other)
        off, other_off = abs(right - entries.paid), abs(sums - entries.paid)
        nearer = (other_off < off) | ((other_off == off) & (sums < right))
        right, pays = np.where(nearer, sums, right), pays.replaced(nearer, other.take(nearer))
    entries = entries._replace(due=right)
    ledger.entries.append(entries)

    wrong = entries.paid != right
    if name == ON_THE_DEALER:
        as_laid = wrong & replay.draws.take(entries.rows).where(lambda draw: draw.as_laid)
        some = entries.take(as_laid)
        laid = judge(_pays_as_laid, replay.draws.take(some.rows), replay.rules.take(some.rows))
        as_laid[as_laid] = _right_sums(replay, some, laid) == some.paid
        ledger.list_as_laid(listed_bets(replay, entries.take(as_laid)))
        wrong &= ~as_laid
    entries = entries.take(wrong)
    whys = judge(partial(_why, entries.title), pays.take(wrong), Column.of(entries.stakes != 0))
    columns = map(Column.of, (entries.stakes, entries.paid, entries.due))
    other_rules = judge(partial(_other_odds, name), *columns)
    report_missettled(ledger, Code.SIDE_BET_PAYOUT, whys, entries, name, other_rules)


def _right_sums(replay: Replay, entries: Entries, pays: Column[Pays]) -> Ints:
    """Return the sum due for each side bet. The exact win is right, and so is a rounded one."""
    _, rows, stakes, paid, _ = entries
    right = nearest_sums(replay.sums_due(rows, _exactly, pays, stakes), paid)
    off = np.flatnonzero(right != paid)
    rounded = replay.sums_due(rows[off], _in_chips, pays.take(off), stakes[off])
    fits = off[nearest_sums(rounded, paid[off]) == paid[off]]
    right[fits] = paid[fits]
    return right


def _exactly(pays: Pays, stakes: Ints, _: Rules, coin: int) -> Due[Ints]:
    return at_odds(stakes, pays, coin) if isinstance(pays, Odds) else Due(-stakes, -stakes)


def _in_chips(pays: Pays, stakes: Ints, rules: Rules, coin: int) -> Due[Ints]:
    return in_chips(stakes, pays, rules, coin) if isinstance(pays, Odds) else Due(-stakes, -stakes)


def _pays_as_laid(draw: Draw, rules: Rules) -> Pays:
    return bust_pays(bool(draw.as_laid and draw.as_laid.bust), rules.side_bets)


def _why(title: Phrase | None, pays: Pays, staked: bool) -> Phrase:
    if isinstance(pays, Odds):
        return say("{bet} pays {wins}:{per} here", bet=title, wins=pays.wins, per=pays.per)
    return say("{bet} has lost", bet=title) if staked else say("{bet} was not placed", bet=title)


def _other_odds(name: str, stake: int, paid: int, due: int) -> tuple[Setting, ...]:
    ratios = as_ratio(paid, stake) if stake and due > 0 else []
    keys = (key for key in flat_settings(Rules()) if key.startswith(f"side_bets.{name}."))
    return tuple(setting(**{key: ratio}) for key in keys for ratio in ratios)
