"""Plant mistakes in lawful, settled rounds.

A fault is a function of a round and a random source. It either makes its mistake and calls
`round_.plant`, or finds no clear-cut opening and leaves the round as it was. Faults change a round
after the event; since every added card still comes from the shoe, no log can tell.
"""

from collections import Counter

from . import dealing, illegal, limits, paperwork, slips, variants

MONEY = {
    "blackjack-payout": slips.blackjack_payout,
    "standoff-paid": slips.standoff_paid,
    "standoff-taken": slips.standoff_taken,
    "false-standoff": slips.false_standoff,
    "false-blackjack": slips.false_blackjack,
    "winner-taken": slips.winner_taken,
    "loser-paid": slips.loser_paid,
    "wrong-amount": slips.wrong_amount,
}
PLAY = MONEY | {
    "insurance-payout": slips.insurance_payout,
    "dealer-overdraw": dealing.overdraw,
    "dealer-underdraw": dealing.underdraw,
    "card-after-bust": dealing.card_after_bust,
    "decision-mismatch": dealing.decision_mismatch,
    "bet-limit": limits.bet_limit,
    "void-hand": dealing.void_hand,
    "illegal-decision": illegal.illegal_decision,
}
HAND_LOG = PLAY | {
    "result-mismatch": slips.result_mismatch,
    "side-bet-payout": slips.side_bet_payout,
    "unreadable-row": paperwork.unreadable_row,
    "duplicate-row": paperwork.duplicate_row,
    "round-conflict": paperwork.round_conflict,
    "incomplete-round": paperwork.incomplete_round,
}
EVENT_LOG_ONLY = {"deal-order": dealing.deal_order, "late-bet": dealing.late_bet}
# These are planted only when asked for by name, because kept logs depend on the lists above.
ON_REQUEST = {"missed-peek": illegal.missed_peek}
# Each of these needs a special rule or a side bet. Its name is not always its finding's code.
VARIANT = {
    "bonus-payout": variants.bonus_payout,
    "free-stake-taken": variants.free_stake_taken,
    "free-stake-unpaid": variants.free_stake_unpaid,
    "dealer-22-paid": variants.dealer_22_paid,
    "rescue-taken": variants.rescue_taken,
    "side-bet-line": variants.side_bet_line,
    "side-bet-underdraw": dealing.side_bet_underdraw,
    "removed-rank": dealing.removed_rank,
    "bet-step": limits.bet_step,
    "box-limit": limits.box_limit,
    "side-bet-limit": limits.side_bet_limit,
}
FAULTS = HAND_LOG | EVENT_LOG_ONLY | ON_REQUEST | VARIANT

MONEY_FAULTS = tuple(MONEY)
PLAY_FAULTS = tuple(PLAY)
LOG_FAULTS = tuple(HAND_LOG)
EVENT_FAULTS = tuple(EVENT_LOG_ONLY)
VARIANT_FAULTS = tuple(VARIANT)


class Planter:
    """Decides which rounds go wrong, and how."""

    def __init__(self, codes, rate, favour, rng):
        if unknown := set(codes) - FAULTS.keys():
            raise ValueError(f"unknown faults: {', '.join(sorted(unknown))}")
        self._codes, self._rate, self._favour, self._rng = codes, rate, favour, rng
        self._planted = Counter()
        # A round with no opening passes its fault on to a later one, so that the rate holds.
        self._owed = 0

    def visit(self, round_, spare):
        self._owed += self._rng.random() < self._rate
        if spare:
            return
        if self._favour:
            slips.favour(round_, self._rng, *self._favour)
        if self._owed and not round_.planted:
            self._plant_one(round_)

    def _plant_one(self, round_):
        # The rarest so far goes first, or the kinds that fit any round would crowd out the rest.
        shuffled = self._rng.sample(self._codes, len(self._codes))
        for code in sorted(shuffled, key=self._planted.__getitem__):
            FAULTS[code](round_, self._rng)
            if round_.planted:
                self._planted[code] += 1
                self._owed -= 1
                return
