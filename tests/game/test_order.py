"""Cards are dealt in the order that `bj-audit explain deal-order` gives."""

from auditor.game.dealer import stage_of_card
from auditor.game.rules import Rules


def test_the_seats_and_the_dealer_take_turns_and_the_dealer_draws_last():
    rules = Rules(hole_card="no-peek")
    stages = [stage_of_card(held, dealer, rules) for held in range(3) for dealer in (False, True)]
    assert stages == sorted(set(stages))
