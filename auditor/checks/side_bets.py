"""Was each side bet settled at the odds of its pay table?"""

import numpy as np

from auditor.base.columns import Column, Ints, Mask, cases, judge
from auditor.base.money import as_net
from auditor.base.phrases import Phrase, joined, say
from auditor.checks.comparing import (
    each_of,
    listed_bets,
    nearest_sums,
    report_out_of_bounds,
    widest,
)
from auditor.checks.deals import Deals, deals_of
from auditor.checks.ledger import Entries, Ledger, Setting
from auditor.checks.other_rules import as_ratio
from auditor.checks.pay_lines import verdicts
from auditor.checks.reasons import Signs, line_named, missettled, missettled_at_odds
from auditor.checks.replay import Replay
from auditor.checks.settings import setting
from auditor.game.rules import Rules
from auditor.game.settlement import Due, at_odds, in_chips
from auditor.game.side_bets import PayTable, Verdict, Win
from auditor.game.unchecked import Unchecked
from auditor.logs.fields import side_field, side_fields
from auditor.results.codes import Code

Wins = Column[Win | None]


def check_side_bets(replay: Replay, ledger: Ledger) -> None:
    """Settle every side bet, and report those that were paid wrongly."""
    bets = replay.bets
    staked = {name: replay.played & (bets.units(side_field(name)) != 0) for name in bets.side_bets}
    if not staked:
        return
    deals = deals_of(replay, np.any(list(staked.values()), axis=0))
    for name in staked:
        stakes, payouts = map(bets.units, side_fields(name))
        not_placed = replay.played & (stakes == 0) & (payouts != 0)
        tables = replay.rules.map(lambda rules: rules.pay_tables.get(name))  # noqa: B023
        for table in tables.values:
            rows = tables.among(table)
            bet = _SideBet(
                replay, ledger, name, table, deals.take((staked[name] & rows)[deals.rows])
            )
            bet.check(np.flatnonzero(not_placed & rows))


class _SideBet:
    """This checks one side bet on the rows at which it has one pay table."""

    def __init__(
        self, replay: Replay, ledger: Ledger, name: str, table: PayTable | None, deals: Deals
    ) -> None:
        self._replay, self._ledger, self._name = replay, ledger, name
        self._table, self._deals = table, deals
        self._title = table.title if table else name

    def check(self, not_placed: Ints) -> None:
        """Settle the stakes, and report a payout on a row that has none."""
        if len(not_placed):
            self._settle(not_placed, Column.repeating(Verdict(), len(not_placed)))
        if self._table is None:
            rows = np.unique(self._deals.rows)
            self._settle(
                rows, Column.repeating(Verdict(unchecked=Unchecked.UNKNOWN_BET), len(rows))
            )
        else:
            self._settle(*verdicts(self._replay, self._table, self._deals))

    def _settle(self, rows: Ints, found: Column[Verdict]) -> None:
        replay, ledger = self._replay, self._ledger
        stakes, payouts = (replay.bets.units(field)[rows] for field in side_fields(self._name))
        # Where payouts hold winnings alone, a stake that stays shows as 0, just as a lost one does.
        stays = found.where(lambda each: any(win and not win.odds.wins for win in each.wins))
        paid = as_net(payouts, stakes, replay.log.basis, loss=-stakes * ~stays)
        entries = Entries(say("Side bet {name}", name=self._title), rows, stakes, paid, None)
        whys, waits = found.map(lambda each: each.unchecked), found.where(lambda each: each.waits)
        ledger.unchecked += [(self._name, why, rows[whys.among(why)]) for why in Unchecked]
        decided, possible = ~whys.where() & ~waits, found.map(lambda each: each.wins)
        ledger.entries.append(entries.take(~decided))

        ledger.wait(listed_bets(replay, entries.take(waits & whys.where())))
        waits &= ~whys.where()
        some = entries.take(waits)
        bounds = widest(self._exact_sums(some, each) for each in each_of(possible.take(waits)))
        waiting = listed_bets(replay, some, bounds)
        ledger.wait(waiting)
        report_out_of_bounds(ledger, Code.SIDE_BET_PAYOUT, waiting, self._name)
        self._check_decided(entries.take(decided), possible.take(decided))

    def _check_decided(self, entries: Entries, possible: Column[tuple[Win | None, ...]]) -> None:
        wins, right = self._nearest(entries, possible)
        entries = entries._replace(due=right)
        won = np.flatnonzero(wins.where())
        self._ledger.entries.append(entries.take(~wins.where()))
        for (win,), own in cases(wins.take(won)):
            self._ledger.entries.append(entries.take(won[own])._replace(title=self._pays(win)))

        wrong = entries.paid != right
        as_laid = self._paid_as_laid(entries, wrong)
        self._ledger.list_as_laid(listed_bets(self._replay, entries.take(as_laid)))
        wrong &= ~as_laid
        entries, signs = entries.take(wrong), Signs.of(entries.paid[wrong], right[wrong])
        messages = judge(self._sentence, wins.take(wrong), Column.of(entries.stakes != 0), signs)
        others = judge(
            self._other_odds, *map(Column.of, (entries.stakes, entries.paid, right[wrong]))
        )
        codes = Column.repeating(Code.SIDE_BET_PAYOUT, len(entries.rows))
        self._ledger.report_sums(codes, messages, entries, self._name, others)

    def _nearest(
        self, entries: Entries, possible: Column[tuple[Win | None, ...]]
    ) -> tuple[Wins, Ints]:
        """Return the possible win that comes nearest to each payout, and what it is due."""
        wins = next(each_of(possible))
        right = self._right_sums(entries, wins)
        several = np.flatnonzero(possible.numbers(len) > 1)
        some = entries.take(several)
        for other in each_of(possible.take(several)):
            sums = self._right_sums(some, other)
            off, other_off = abs(right[several] - some.paid), abs(sums - some.paid)
            nearer = (other_off < off) | ((other_off == off) & (sums < right[several]))
            right[several[nearer]] = sums[nearer]
            wins = wins.replaced(several[nearer], other.take(nearer))
        return wins, right

    def _paid_as_laid(self, entries: Entries, wrong: Mask) -> Mask:
        """Return the wrong sums that would be right if the dealer's surplus cards counted."""
        overdrawn = wrong & self._replay.draws.take(entries.rows).where(lambda draw: draw.as_laid)
        if self._table is None or not overdrawn.any():
            return np.zeros_like(wrong)
        deals = self._deals.take(np.isin(self._deals.rows, entries.rows[overdrawn]))
        rows, found = verdicts(self._replay, self._table, deals, as_laid=True)
        positions = np.flatnonzero(overdrawn)
        by_row = dict(zip(entries.rows[positions].tolist(), positions.tolist(), strict=True))
        some = entries.take(np.array([by_row[at] for at in rows.tolist()], np.int64))
        _, right = self._nearest(some, found.map(lambda each: each.wins))
        fits = (right == some.paid) & ~found.where(lambda each: each.unchecked)
        return np.isin(entries.rows, rows[fits])

    def _right_sums(self, entries: Entries, wins: Wins) -> Ints:
        """Return the sum due for each side bet. The exact win is right, and so is a rounded one."""
        right = nearest_sums(self._exact_sums(entries, wins), entries.paid)
        off = np.flatnonzero((right != entries.paid) & wins.where())
        stakes, paid = entries.stakes[off], entries.paid[off]

        def rounded(win: Win, own: Ints, rules: Rules, coin: int) -> Due[Ints]:
            return in_chips(stakes[own], win.odds, rules, coin)

        sums = self._replay.sums_due(entries.rows[off], rounded, wins.take(off))
        fits = off[nearest_sums(sums, paid) == paid]
        right[fits] = entries.paid[fits]
        return right

    def _exact_sums(self, entries: Entries, wins: Wins) -> Due[Ints]:
        def exactly(win: Win | None, own: Ints, _: Rules, coin: int) -> Due[Ints]:
            stakes = entries.stakes[own]
            return at_odds(stakes, win.odds, coin) if win else Due(-stakes, -stakes)

        return self._replay.sums_due(entries.rows, exactly, wins)

    def _pays(self, win: Win) -> Phrase:
        facts = {"bet": self._title, "odds": str(win.odds)}
        if not win.lines:
            return say("{bet} pays {odds}", **facts)
        return say(
            "{bet}, {line}, pays {odds}", line=joined(map(line_named, win.lines), " + "), **facts
        )

    def _sentence(self, win: Win | None, is_placed: bool, signs: Signs) -> Phrase:
        if win and signs.due > 0:
            return missettled_at_odds(self._pays(win), signs)
        why = (
            say("{bet} has lost", bet=self._title)
            if is_placed
            else say("{bet} was not placed", bet=self._title)
        )
        return missettled(self._pays(win) if win else why, signs)

    def _other_odds(self, stake: int, paid: int, due: int) -> tuple[Setting, ...]:
        ratios = as_ratio(paid, stake) if stake and due > 0 else []
        keys = [line.key for line in self._table.lines if line.key] if self._table else []
        return tuple(
            setting(**{f"side_bets.{self._name}.{key}": ratio}) for key in keys for ratio in ratios
        )
