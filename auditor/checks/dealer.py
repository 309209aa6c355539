"""Did the dealer draw by the rules? One finding for the round, with the hands that it touches."""

from auditor.base.cards import spell
from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, count, joined, say
from auditor.checks.reasons import count_of
from auditor.checks.round import About, Finding, Listed, Round, Status
from auditor.game.dealer import BLACKJACK, follow_draw, peeks_under
from auditor.game.play import State
from auditor.results.codes import Code


def follow_dealer(round: Round) -> None:
    if len(round.dealer_cards) == 1 and peeks_under(round.up_card or 0, round.rules):
        went_on = _play_went_on(round)
        round.dealer_in_doubt |= not went_on and bool(round.damaged)
    else:
        went_on = False
    round.draw = follow_draw(round.dealer_values, round.rules, went_on)


def _play_went_on(round: Round) -> bool:
    late = round.rules.surrender == "late"
    return any(
        bet.was_played or (late and bet.play.finish.state is State.SURRENDERED)
        for bet in round.bets.values()
    )


def check_draw(round: Round) -> None:
    if round.draw.as_laid:
        _report_overdraw(round)
    elif round.dealer_in_doubt:
        return
    elif not round.dealer_cards:
        message = say("The log holds no card for the dealer.")
        _report(round, Code.INCOMPLETE_ROUND, message, list(round.waiting.values()))
    elif round.waiting:
        depended = count(
            len(round.waiting),
            "{n} bet depended on his cards and cannot be verified.",
            "{n} bets depended on his cards and cannot be verified.",
        )
        message = joined([_stopped(round), depended])
        _report(round, Code.DEALER_UNDERDRAW, message, list(round.waiting.values()))


def _stopped(round: Round) -> Phrase:
    if len(round.dealer_cards) == 1 and round.up_card:
        return say("The dealer took no second card.")
    return say("The dealer stopped on {total}, where he must draw.", total=_total(round))


def _total(round: Round) -> Phrase:
    return say("a blackjack") if round.draw.ends == {BLACKJACK} else count_of(round.draw.total)


def _report_overdraw(round: Round) -> None:
    listed = round.paid_as_laid
    surplus = spell(round.dealer_cards[round.draw.counted :])
    drew = say("The dealer had {total} and drew {surplus}.", total=_total(round), surplus=surplus)
    if listed:
        effect = count(
            len(listed),
            "{n} bet was settled as the cards lay.",
            "{n} bets were settled as the cards lay.",
        )
    else:
        effect = say("No bet was settled on the surplus.")
    sentences, paid, due = [drew, effect], None, None
    # Sums in two currencies have no total; each hand still carries its own.
    if round.log.has_money and len({each.row.currency for each in listed}) <= 1:
        paid, due = sum(each.paid or 0 for each in listed), sum(each.due or 0 for each in listed)
        differences = [(each.paid or 0) - (each.due or 0) for each in listed]
        if overpaid := sum(each for each in differences if each > 0):
            sentences.append(say("Overpaid: {amount}.", amount=to_decimal(overpaid)))
        if underpaid := sum(-each for each in differences if each < 0):
            sentences.append(say("Underpaid: {amount}.", amount=to_decimal(underpaid)))
    round.mark((each.row for each in listed), Status.FLAGGED)
    _report(round, Code.DEALER_OVERDRAW, joined(sentences), listed, paid, due)


def _report(
    round: Round,
    code: Code,
    message: Phrase,
    listed: list[Listed],
    paid: int | None = None,
    due: int | None = None,
) -> None:
    in_order = tuple(sorted(listed, key=lambda each: each.row.line))
    round.report(Finding(code, round.first, message, About.ROUND, paid, due, in_order))
