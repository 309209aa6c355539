"""Settle on a player's sum over a seat, where a house may book the money on either hand."""

from auditor.checks.payouts import compare, name_fault
from auditor.checks.round import Bet, Finding, Listed, Round, Seat, Status
from auditor.checks.sentences import missettled
from auditor.game.dealer import BLACKJACK, End
from auditor.game.play import State
from auditor.game.settlement import Outcome, Stake, outcome, taken_by_blackjack
from auditor.phrases import say
from auditor.vocabulary import Result


def settle_seat_sums(round: Round) -> set[Bet]:
    """Judge what a dealer's blackjack took from doubled and split seats; return the bets judged."""
    if round.rules.dealer_blackjack_takes == "all" or round.draw.ends != {BLACKJACK}:
        return set()
    judged: set[Bet] = set()
    for seat in _seats(round):
        for bettors in _by_player(seat):
            bets = [bet for bettor in bettors for bet in bettor]
            if not round.log.shows_losses and not _look_lost(bets):
                continue
            judged.update(bets)
            if not seat.whole:
                round.mark((bet.row for bet in bets), Status.UNVERIFIED)
            elif round.log.shows_losses:
                _settle_sum(round, bettors)
    return judged


def _seats(round: Round) -> list[Seat]:
    """The seats with more than an opening bet at stake, and on which every hand has lost."""
    seats: dict[object, Seat] = {}
    for seat in round.seats:
        bets, row = seat.bets, seat.rows[0]
        raised = seat.split or any(bet.play.doubled for bet in bets)
        if raised and all(bet.play.finish.state in (State.STANDS, State.BUST) for bet in bets):
            # With no seat column, a player's split hands are known by the card they begin with.
            key = (row.player, row.cards[0].value) if seat.split and not row.seat else row.place
            if key in seats:
                seats[key].hands += seat.hands
            else:
                seats[key] = Seat(list(seat.hands), seat.rows, 1, seat.split, seat.whole)
    return list(seats.values())


def _by_player(seat: Seat) -> list[list[list[Bet]]]:
    """For each name, the bets of each person who goes by it: guests with no name may be several."""
    people: dict[object, list[list[Bet]]] = {}
    shared = any(len(hand) > 1 for hand in seat.hands)
    for hand in seat.hands:
        seen: dict[object, int] = {}
        for bet in hand:
            name = bet.row.player or (bet.row.bet if shared else None)
            nth = 0 if bet.row.player else seen.get(name, 0)
            # Without hand numbers, equal rows may be one guest's two equal hands.
            seen[name] = nth + (bool(bet.row.hand) or not seat.split or len(seat.hands) > 1)
            bettors = people.setdefault(name, [])
            bettors += [[] for _ in range(nth + 1 - len(bettors))]
            bettors[nth].append(bet)
    return list(people.values())


def _look_lost(bets: list[Bet]) -> bool:
    words = {bet.row.result for bet in bets}
    won = words & {Result.WIN, Result.BLACKJACK} or any(bet.row.payout for bet in bets)
    return not won and words != {Result.STANDOFF}


def _settle_sum(round: Round, bettors: list[list[Bet]]) -> None:
    bets = sorted((bet for bettor in bettors for bet in bettor), key=lambda bet: bet.row.line)
    due = -sum(taken_by_blackjack(list(map(_stake, own)), round.rules) for own in bettors)
    for bet in bets:
        bet.outcome, bet.paid = Outcome.LOSE, compare(round, bet, bet.play, Outcome.LOSE).paid
    paid = sum(bet.paid or 0 for bet in bets)
    if paid == due:
        return
    rows = [bet.row for bet in bets]
    round.mark(rows, Status.FLAGGED)
    if round.draw.as_laid and paid == _due_against(round, bets, round.draw.as_laid):
        round.paid_as_laid.append(Listed(rows[0], paid, due))
        return
    why = say(
        'The dealer has a blackjack (dealer_blackjack_takes = "{takes}")',
        takes=round.rules.dealer_blackjack_takes,
    )
    message = missettled(why, sum(bet.stake(bet.play) for bet in bets), paid, due)
    code = name_fault(Outcome.LOSE, (paid > 0) - (paid < 0))
    round.report(Finding(code, rows[0], message, paid=paid, due=due, subject="seat"))


def _stake(bet: Bet) -> Stake:
    return Stake(bet.row.bet or 0, bet.stake(bet.play), bet.play.finish.state is State.BUST)


def _due_against(round: Round, bets: list[Bet], dealer: End) -> int:
    ends = [outcome(bet.play.finish, dealer, round.rules) for bet in bets]
    return sum(compare(round, b, b.play, end).due or 0 for b, end in zip(bets, ends, strict=True))
