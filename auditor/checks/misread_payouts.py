"""Notice when the payout columns hold something other than what the audit takes them for."""

from collections import Counter
from dataclasses import dataclass, field

from auditor.base.columns import Ints, Mask
from auditor.base.errors import AuditError
from auditor.base.money import as_written
from auditor.base.phrases import say
from auditor.base.vocabulary import BASES, Basis, Result
from auditor.checks.replay import Replay
from auditor.game.settlement import LOSSES

SIZEABLE = 20
"""From so many hands on, a log can show that it was misread rather than misdealt."""
_NEARLY_ALL = 0.9
_FEW = 3


@dataclass
class BasisEvidence:
    """Counts how many of the hands that could be judged fit each basis."""

    judged: int = 0
    fits: Counter[Basis] = field(default_factory=Counter)
    negative_payouts: int = 0
    losses_shown_as_zero: int = 0
    fit_reversed: int = 0
    """The hands that fit as net results of the house, and not of the player."""
    losses: int = 0
    losses_without_sign: int = 0
    called_lost_without_sign: int = 0

    @staticmethod
    def of(replay: Replay, judged: Mask) -> "BasisEvidence":
        """Return the evidence of the hands whose outcome the cards decide."""
        bets, settlement = replay.bets, replay.settlement
        payouts, stakes = bets.units("payout"), settlement.stakes.money

        def fitting(written: Ints, basis: Basis) -> int:
            least, most = (as_written(bound, stakes, basis) for bound in settlement.due)
            return int((judged & (least <= written) & (written <= most)).sum())

        lost = judged & settlement.rulings.where(lambda each: each.outcome in LOSSES)
        is_size_of_loss = (settlement.due.least <= -payouts) & (-payouts <= settlement.due.most)
        lacks_sign = lost & (payouts > 0) & is_size_of_loss
        called_lost = bets.results.among(Result.LOSE, Result.BUST, Result.SURRENDER)
        fields = (field for field in bets.amounts if field.endswith("payout"))
        return BasisEvidence(
            judged=int(judged.sum()),
            fits=Counter({basis: fitting(payouts, basis) for basis in Basis}),
            negative_payouts=sum(int((bets.units(field) < 0).sum()) for field in fields),
            losses_shown_as_zero=int((lost & (payouts == 0) & (stakes > 0)).sum()),
            fit_reversed=fitting(-payouts, Basis.NET),
            losses=int(lost.sum()),
            losses_without_sign=int(lacks_sign.sum()),
            called_lost_without_sign=int((lacks_sign & called_lost).sum()),
        )

    def update(self, other: "BasisEvidence") -> None:
        """Add the counts of another part."""
        self.judged += other.judged
        self.fits.update(other.fits)
        self.negative_payouts += other.negative_payouts
        self.losses_shown_as_zero += other.losses_shown_as_zero
        self.fit_reversed += other.fit_reversed
        self.losses += other.losses
        self.losses_without_sign += other.losses_without_sign
        self.called_lost_without_sign += other.called_lost_without_sign

    def refuse_wrong_basis(self, given: Basis | None) -> None:
        """Stop the audit if the payouts are plainly of another basis, or if that is unclear."""
        in_force = given or Basis.NET
        best = max(Basis, key=lambda basis: self.fits[basis])
        if self._outdoes(self.fits[best], in_force):
            raise AuditError(
                say(
                    "The payouts are read as {in_force}, but {fitting} of {judged} hands fit "
                    "{best}.",
                    in_force=BASES[in_force],
                    fitting=self.fits[best],
                    judged=self.judged,
                    best=BASES[best],
                ).with_flag("Use --payout {flag}.", flag=best, asks=["payout"])
            )
        if self._outdoes(self.fit_reversed, in_force):
            raise AuditError(
                say(
                    "{fitting} of {judged} payouts fit with their sign reversed, as the house's "
                    "results. Export them as the player's: a win positive, a loss negative.",
                    fitting=self.fit_reversed,
                    judged=self.judged,
                )
            )
        if given is None and self._seem_unsigned():
            raise AuditError(
                say(
                    "The payouts seem to have no sign: none is negative, and {n} lost hands show "
                    "their loss as a positive sum. Export a loss with a minus sign.",
                    n=self.losses_without_sign,
                ).with_flag(
                    "If these hands were really paid, say so with --payout net.", asks=["payout"]
                )
            )
        # A basis under which half of the hands would still be wrong explains nothing.
        another_may_hold = 2 * max(self.fits[Basis.GROSS], self.fits[Basis.WINNINGS]) > self.judged
        no_loss_shows = self.losses_shown_as_zero and not self.negative_payouts
        if given is None and no_loss_shows and another_may_hold:
            raise AuditError(
                say(
                    "No payout is negative and a losing hand shows 0, so it is unclear what the "
                    "payouts are."
                ).with_flag(
                    "Use --payout gross if they include the stake, --payout winnings if they are "
                    "winnings alone, or --payout net if they are the net result.",
                    asks=["payout"],
                )
            )

    def _seem_unsigned(self) -> bool:
        """A few losers who were paid are findings, unless their own results call them lost."""
        is_habit = self.losses_without_sign > _FEW or self.called_lost_without_sign > 1
        return (
            is_habit and 2 * self.losses_without_sign >= self.losses and not self.negative_payouts
        )

    def _outdoes(self, fitting: int, in_force: Basis) -> bool:
        sizeable = self.judged >= SIZEABLE
        return sizeable and fitting >= _NEARLY_ALL * self.judged > self.fits[in_force] + 2
