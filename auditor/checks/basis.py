"""What the payout columns hold: converting it to net, and noticing when it is something else."""

from collections import Counter
from dataclasses import dataclass, field

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.base.vocabulary import Basis
from auditor.game.settlement import Units

SIZEABLE = 20
"""The hands from which a log can show that it was misread rather than misdealt."""
_NEARLY_ALL = 0.9


def as_written(net: Units, stake: Units, basis: Basis) -> Units:
    if basis is Basis.GROSS:
        return net + stake
    return net * (net > 0) if basis is Basis.WINNINGS else net


def as_net(payout: int, stake: int, basis: Basis, loss: int) -> int:
    """Winnings alone do not show a loss, so the caller says what a 0 stands for."""
    if basis is Basis.GROSS:
        return payout - stake
    return loss if basis is Basis.WINNINGS and payout == 0 else payout


@dataclass
class BasisEvidence:
    judged: int = 0
    fits: Counter[Basis] = field(default_factory=Counter)
    negative_payouts: int = 0
    losses_shown_as_zero: int = 0
    fit_reversed: int = 0
    """As net results of the house, not of the player."""

    def update(self, other: "BasisEvidence") -> None:
        self.judged += other.judged
        self.fits.update(other.fits)
        self.negative_payouts += other.negative_payouts
        self.losses_shown_as_zero += other.losses_shown_as_zero
        self.fit_reversed += other.fit_reversed

    def refuse_wrong_basis(self, given: Basis | None) -> None:
        in_force = given or Basis.NET
        best = max(Basis, key=lambda basis: self.fits[basis])
        if self._outdoes(self.fits[best], in_force):
            raise AuditError(
                say(
                    "The payouts are read as {in_force}, but {fitting} of {judged} hands fit "
                    "{best}. Use --payout {best}.",
                    in_force=in_force,
                    fitting=self.fits[best],
                    judged=self.judged,
                    best=best,
                )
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
        # A basis under which half of the hands would still be wrong explains nothing.
        another_may_hold = 2 * max(self.fits[Basis.GROSS], self.fits[Basis.WINNINGS]) > self.judged
        no_loss_shows = self.losses_shown_as_zero and not self.negative_payouts
        if given is None and no_loss_shows and another_may_hold:
            raise AuditError(
                say(
                    "No payout is negative and a losing hand shows 0, so it is unclear what the "
                    "payouts are. Use --payout gross if they include the stake, --payout winnings "
                    "if they are winnings alone, or --payout net if they are the net result."
                )
            )

    def _outdoes(self, fitting: int, in_force: Basis) -> bool:
        sizeable = self.judged >= SIZEABLE
        return sizeable and fitting >= _NEARLY_ALL * self.judged > self.fits[in_force] + 2
