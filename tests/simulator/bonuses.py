"""Decide which bonus a hand's own cards stand to earn."""

from .lines import fits

CHARLIE = {"pays": 1, "wins": "unless-blackjack"}


def bonus_line(hand, rules):
    """Return the first line whose tests the hand passes, or None. A Charlie's comes last."""
    if not (rules.bonuses or rules.charlie or rules.three_sevens != "none"):
        return None
    if not _is_in_play(hand):
        return None
    if has_three_sevens_bonus(hand, rules):
        wins = "always" if rules.three_sevens == "instead" else "on-top"
        return {"pays": rules.three_sevens_pays, "wins": wins}
    for line in rules.bonuses:
        if _applies(line, hand) and fits(line, hand.cards):
            return {"wins": "if-won"} | line
    return CHARLIE if is_charlie(hand, rules) else None


def is_charlie(hand, rules):
    return bool(rules.charlie) and len(hand.cards) >= rules.charlie and _is_in_play(hand)


def has_three_sevens_bonus(hand, rules):
    return rules.three_sevens != "none" and hand.three_sevens


def wins_whatever_the_total(hand, rules):
    """Say whether the hand is paid the same against every dealer's hand but a blackjack."""
    line = bonus_line(hand, rules)
    if line is None:
        return False
    return is_charlie(hand, rules) or line["wins"] in ("always", "unless-blackjack")


def wins_always(hand, rules):
    """Say whether the hand is paid the same even against a dealer's blackjack."""
    line = bonus_line(hand, rules)
    return line is not None and line["wins"] == "always"


def _is_in_play(hand):
    gave_up = "surrender" in hand.decisions or "even-money" in hand.decisions
    return not (hand.void or hand.bust or gave_up)


def _applies(line, hand):
    if line.get("blackjack", False) != hand.blackjack:
        return False
    if hand.split and not line.get("after_split", True):
        return False
    return "double" not in hand.decisions or line.get("after_double", True)
