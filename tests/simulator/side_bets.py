"""Place and settle side bets, both the shipped ones and those that a house writes as lines."""

from typing import NamedTuple

from . import shipped_bets
from .cards import is_natural
from .lines import fits
from .money import cents, odds

STAKES = (200, 500, 1000)


class Deal(NamedTuple):
    """A deal holds all that a side bet can read. `third` is None if no such card was dealt."""

    first_two: tuple
    third: str | None
    dealer: list
    player_blackjack: bool = False


def deal_of(seat, dealer_cards):
    """Return what decides the side bets of this seat."""
    hand = seat.hands[0]
    # The cards that were split away came to this hand before those that stayed.
    dealt = [hand.cards[0], *(other.cards[0] for other in hand.split_off), *hand.cards[1:]]
    third = dealt[2] if len(dealt) > 2 else None
    return Deal(tuple(dealt[:2]), third, dealer_cards, hand.blackjack)


def place(wanted, rules, rng):
    """Return one seat's stakes: on each bet named in `wanted`, or on a few if it is just true."""
    if wanted is True:
        return {
            name: rng.choice(_lawful_stakes(name, rules))
            for name in shipped_bets.STANDARD
            if rng.random() < 0.08
        }
    return {name: rng.choice(_lawful_stakes(name, rules)) for name in wanted}


def limits(name, rules):
    """Return the least and the most that may be staked on a bet. None means no limit."""
    keys = rules.side_bets.get(name, {})
    stated = (keys.get("min_bet", "none"), keys.get("max_bet", "none"))
    return [None if limit == "none" else cents(limit) for limit in stated]


def payout(name, stake, deal, rules):
    """Return the net result of a side bet."""
    keys = rules.side_bets.get(name, {})
    if "lines" in keys:
        selections = keys.get("each", [keys.get("cards", "p1 p2")])
        lines = [_first_line_that_holds(keys["lines"], each, deal) for each in selections]
        wins = [line["pays"] for line in lines if line]
    else:
        pays = shipped_bets.ODDS[name] | keys
        wins = [pays[line] for line in shipped_bets.WINNING_LINES[name](deal)]
    if not wins:
        return -stake
    return int(stake * sum(map(odds, wins)))


def odds_on_offer(name, rules):
    """Return the odds of every line of a bet."""
    keys = rules.side_bets.get(name, {})
    if "lines" in keys:
        return [odds(line["pays"]) for line in keys["lines"]]
    return [odds(keys.get(line, usual)) for line, usual in shipped_bets.ODDS[name].items()]


def reads_dealers_hand(name, rules):
    """Say whether a bet obliges the dealer to finish his hand."""
    keys = rules.side_bets.get(name, {})
    if "lines" not in keys:
        return name in shipped_bets.ON_THE_DEALERS_HAND
    selections = [keys.get("cards", ""), *keys.get("each", [])]
    selections += [line.get("cards", "") for line in keys["lines"]]
    return any(word in ("dealer", "last") for each in selections for word in each.split())


def asks_for_player_blackjack(name, rules):
    lines = rules.side_bets.get(name, {}).get("lines", [])
    return any(line.get("if") == "player-blackjack" for line in lines)


def turns_on_dealer_blackjack(name, deal, rules):
    """Say whether a blackjack would change the result, while the dealer shows an ace or a ten."""
    up_card = deal.dealer[0]
    with_blackjack = deal._replace(dealer=[up_card, "KS" if up_card[0] == "A" else "AS"])
    return payout(name, 100, with_blackjack, rules) != payout(name, 100, deal, rules)


def _lawful_stakes(name, rules):
    least, most = limits(name, rules)
    usual = [stake for stake in STAKES if (least or 0) <= stake <= (most or stake)]
    return usual + [limit for limit in (least, most) if limit]


def _first_line_that_holds(lines, selection, deal):
    conditions = {
        None: True,
        "dealer-blackjack": is_natural(deal.dealer),
        "player-blackjack": deal.player_blackjack,
    }
    for line in lines:
        cards = _select(line.get("cards", selection), deal)
        if None not in cards and conditions[line.get("if")] and fits(line, cards):
            return line
    return None


def _select(selection, deal):
    named = {
        "p1": [deal.first_two[0]],
        "p2": [deal.first_two[1]],
        "p3": [deal.third],
        "up": [deal.dealer[0]],
        "dealer": deal.dealer,
        "last": [deal.dealer[-1]],
    }
    return [card for word in selection.split() for card in named[word]]
