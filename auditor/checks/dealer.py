"""Did the dealer draw by the rules? A round gets one finding, which lists the bets it touches."""

from collections.abc import Iterable

from auditor.base.cards import Cards, spell
from auditor.base.columns import anywhere
from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, count, joined, say
from auditor.checks.bets import Bets
from auditor.checks.findings import About, Collector, Finding, Listed
from auditor.checks.reasons import count_of
from auditor.checks.replay import Replay
from auditor.checks.rule_settings import each_value
from auditor.game.dealer import BLACKJACK, STANDS_ON, Draw
from auditor.logs.table.log import Log
from auditor.results.codes import Code


def check_dealer(replay: Replay, collector: Collector) -> None:
    """Report each round in which the dealer drew too many cards, too few, or none."""
    bets = replay.bets
    waiting = _by_round(bets, collector.waiting.values())
    with_surplus = _by_round(bets, collector.paid_with_surplus)
    short = bets.up_cards.where(lambda card: not card.rank)
    short[list(collector.waiting)] = True
    overdrawn = replay.draws.where(lambda draw: draw.with_surplus)
    overdrawn &= bets.in_play | replay.lacks_only_its_cards
    rows = bets.openings(overdrawn | (bets.in_play & short & ~replay.draw_in_doubt))
    face_down = anywhere(bets.face_down, bets.rounds)
    columns = (rows.tolist(), replay.draws.at(rows), bets.dealer_cards.at(rows))
    for at, draw, cards in zip(*columns, strict=True):
        if draw.with_surplus:
            finding = _overdraw(at, draw, cards, with_surplus.get(bets.rounds[at], []), replay.log)
        elif face_down[at] and len(cards) == 1:
            message = say("The log never shows the dealer's face-down card.")
            listed = waiting.get(bets.rounds[at], [])
            finding = Finding(Code.INCOMPLETE_ROUND, at, message, About.ROUND, listed=listed)
        else:
            finding = _underdraw(at, draw, cards, waiting.get(bets.rounds[at], []))
        if draw.total == (STANDS_ON, True):
            finding = finding._replace(other_rules=each_value("dealer_hits_soft_17"))
        elif len(cards) == 1:
            finding = finding._replace(other_rules=each_value("hole_card"))
        collector.report(finding)


def _by_round(bets: Bets, listed: Iterable[Listed]) -> dict[int, list[Listed]]:
    rounds: dict[int, list[Listed]] = {}
    for bet in sorted(listed, key=lambda bet: bet.row.line):
        rounds.setdefault(bets.rounds[bet.at], []).append(bet)
    return rounds


def _underdraw(at: int, draw: Draw, cards: Cards, listed: list[Listed]) -> Finding:
    if not cards:
        message = say("The log holds no card for the dealer.")
        return Finding(Code.INCOMPLETE_ROUND, at, message, About.ROUND, listed=listed)
    stopped = say("The dealer stopped on {total}, where he must draw.", total=_total(draw))
    if len(cards) == 1 and cards[0].value:
        stopped = say("The dealer took no second card.")
    depended = count(
        len(listed),
        "{n} bet depended on his cards and cannot be verified.",
        "{n} bets depended on his cards and cannot be verified.",
    )
    message = joined([stopped, depended])
    return Finding(Code.DEALER_UNDERDRAW, at, message, About.ROUND, listed=listed)


def _total(draw: Draw) -> Phrase:
    return say("a blackjack") if draw.ends == {BLACKJACK} else count_of(draw.total)


def _overdraw(at: int, draw: Draw, cards: Cards, listed: list[Listed], log: Log) -> Finding:
    surplus = spell(cards[draw.counted :])
    drew = say("The dealer had {total} and drew {surplus}.", total=_total(draw), surplus=surplus)
    effect = say("No bet was settled on the surplus.")
    if listed:
        effect = count(
            len(listed),
            "{n} bet was settled as the cards lay.",
            "{n} bets were settled as the cards lay.",
        )
    sentences, paid, due = [drew, effect], None, None
    # Sums in two currencies have no total; each hand still carries its own.
    if log.has_money and len({bet.row.currency for bet in listed}) <= 1:
        paid, due = sum(bet.paid or 0 for bet in listed), sum(bet.due or 0 for bet in listed)
        differences = [(bet.paid or 0) - (bet.due or 0) for bet in listed]
        if overpaid := sum(each for each in differences if each > 0):
            sentences.append(say("Overpaid: {amount}.", amount=to_decimal(overpaid)))
        if underpaid := sum(-each for each in differences if each < 0):
            sentences.append(say("Underpaid: {amount}.", amount=to_decimal(underpaid)))
    message = joined(sentences)
    return Finding(Code.DEALER_OVERDRAW, at, message, About.ROUND, None, paid, due, listed=listed)
