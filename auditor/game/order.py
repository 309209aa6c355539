"""Define the order in which cards are dealt. Within a stage, the seats go by their numbers."""

from enum import IntEnum

from auditor.game.rules import Rules


class Stage(IntEnum):
    """The cards of a round are dealt in these stages, one after the other."""

    FIRST_CARDS = 0
    UP_CARD = 1
    SECOND_CARDS = 2
    HOLE_CARD = 3
    PLAY = 4
    DEALER_DRAWS = 5


def stage_of_card(held: int, to_dealer: bool, rules: Rules) -> Stage:
    """Return the stage at which a seat, or the dealer, that holds so many cards gets the next."""
    if not to_dealer:
        return (Stage.FIRST_CARDS, Stage.SECOND_CARDS, Stage.PLAY)[min(held, 2)]
    if held == 0:
        return Stage.UP_CARD
    return Stage.HOLE_CARD if held == 1 and rules.hole_card != "none" else Stage.DEALER_DRAWS
