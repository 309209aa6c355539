"""Was each side bet settled at the odds of its pay table?"""

import numpy as np

from auditor.base.columns import Column, Ints, Mask, cases, judge
from auditor.base.money import as_net
from auditor.base.phrases import Phrase, joined, say
from auditor.checks.deals import Deals, deals_of
from auditor.checks.ledger import Entries, Ledger, Setting
from auditor.checks.other_rules import as_ratio
from auditor.checks.pay_lines import verdicts
from auditor.checks.possible_sums import (
    Allowed,
    PossibleSums,
    conclude,
    each_of,
    findings_from_nearest,
    listed_bets,
    nearest_sums,
)
from auditor.checks.reasons import Signs, line_named, missettled, missettled_at_odds
from auditor.checks.replay import Replay
from auditor.checks.settings import setting
from auditor.game.rules import Rules
from auditor.game.settlement import Due, at_odds, in_chips
from auditor.game.side_bets import PayTable, Verdict, Win
from auditor.logs.fields import side_field, side_fields
from auditor.results.codes import Code

Wins = Column[Win | None]


def check_side_bets(replay: Replay, ledger: Ledger) -> None:
    """Settle every side bet, and report those that were paid wrongly."""
    bets = replay.bets
    readable = {name: replay.played & ~bets.spoilt(*side_fields(name)) for name in bets.side_bets}
    staked = {name: rows & (bets.units(side_field(name)) != 0) for name, rows in readable.items()}
    if not staked:
        return
    deals = deals_of(replay, np.any(list(staked.values()), axis=0))
    for name in staked:
        stakes, payouts = map(bets.units, side_fields(name))
        not_placed = readable[name] & (stakes == 0) & (payouts != 0)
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
            self._ledger.entries.append(self._entries(rows))
            return
        rows, found = verdicts(self._replay, self._table, self._deals)
        # Most bets have one possible sum, and need not go through the readings of the others.
        is_open = found.where(lambda each: len(each.wins) > 1)
        for some in (~is_open, is_open):
            self._settle(rows[some], found.take(some))

    def _entries(self, rows: Ints) -> Entries:
        stakes, payouts = (self._replay.bets.units(each)[rows] for each in side_fields(self._name))
        paid = as_net(payouts, stakes, self._replay.log.basis, loss=-stakes)
        title = say("Side bet {name}", name=self._title)
        return Entries(title, rows, stakes, paid, None, side_fields(self._name)[1])

    def _settle(self, rows: Ints, found: Column[Verdict]) -> None:
        if not len(rows):
            return
        replay, ledger = self._replay, self._ledger
        sums = self._possible_sums(rows, found)
        wins = sums.chosen(found.map(lambda each: each.wins))
        entries = self._entries(rows)._replace(paid=sums.paid, due=sums.due)
        # A sure win is shown under the line that it is on, in place of the bet's bare name.
        is_won = wins.where() & ~sums.is_open
        for (win,), own in cases(wins.take(is_won)):
            ledger.entries.append(entries.take(is_won).take(own)._replace(title=self._pays(win)))
        others = entries.take(~is_won)
        conclude(replay, ledger, others, sums.take(~is_won), name=self._name)

        wrong = ~sums.any_fits
        as_laid = self._paid_as_laid(rows, wrong)
        ledger.list_as_laid(listed_bets(replay, entries.take(as_laid)))
        unclear = wrong & ~as_laid & sums.is_open
        codes = Column.repeating(Code.SIDE_BET_PAYOUT, int(unclear.sum()))
        for finding in findings_from_nearest(codes, entries.take(unclear), sums.waiting[unclear]):
            ledger.report(finding._replace(subject=self._name))
        wrong &= ~as_laid & ~sums.is_open
        self._report(entries.take(wrong), wins.take(wrong), sums.due[wrong])

    def _report(self, wrong: Entries, wins: Wins, due: Ints) -> None:
        signs = Signs.of(wrong.paid, due)
        messages = judge(self._sentence, wins, Column.of(wrong.stakes != 0), signs)
        others = judge(self._other_odds, *map(Column.of, (wrong.stakes, wrong.paid, due)))
        codes = Column.repeating(Code.SIDE_BET_PAYOUT, len(wrong.rows))
        self._ledger.report_sums(codes, messages, wrong, self._name, others)

    def _paid_as_laid(self, rows: Ints, wrong: Mask) -> Mask:
        """Return the wrong sums that would be right if the dealer's surplus cards counted."""
        overdrawn = wrong & self._replay.draws.take(rows).where(lambda draw: draw.as_laid)
        if self._table is None or not overdrawn.any():
            return np.zeros_like(wrong)
        deals = self._deals.take(np.isin(self._deals.rows, rows[overdrawn]))
        own, found = verdicts(self._replay, self._table, deals, as_laid=True)
        return np.isin(rows, own[self._possible_sums(own, found).any_fits])

    def _possible_sums(self, rows: Ints, found: Column[Verdict]) -> PossibleSums:
        possible, waits = found.map(lambda each: each.wins), found.where(lambda each: each.waits)
        return PossibleSums.of(self._allowed(rows, wins, waits) for wins in each_of(possible))

    def _allowed(self, rows: Ints, wins: Wins, waits: Mask) -> Allowed:
        """Return the sums under one reading. The exact win is right, and so is a rounded one."""
        replay = self._replay
        stakes, payouts = (replay.bets.units(field)[rows] for field in side_fields(self._name))
        # Where payouts hold winnings alone, a stake that stays shows as 0, just as a lost one does.
        stays = wins.where(lambda win: win and not win.odds.wins)
        paid = as_net(payouts, stakes, replay.log.basis, loss=-stakes * ~stays)

        def exactly(win: Win | None, own: Ints, _: Rules, coin: int) -> Due[Ints]:
            return at_odds(stakes[own], win.odds, coin) if win else Due(-stakes[own], -stakes[own])

        def rounded(win: Win, own: Ints, rules: Rules, coin: int) -> Due[Ints]:
            return in_chips(stakes[off][own], win.odds, rules, coin)

        due = replay.sums_due(rows, exactly, wins)
        off = np.flatnonzero((nearest_sums(due, paid) != paid) & wins.where())
        in_whole_chips = replay.sums_due(rows[off], rounded, wins.take(off))
        fits = off[nearest_sums(in_whole_chips, paid[off]) == paid[off]]
        due.least[fits] = due.most[fits] = paid[fits]
        return Allowed(paid, due, waits, wins.where(lambda win: win and win.is_jackpot))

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
