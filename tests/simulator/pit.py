"""The pit: who deals and who sits where, and when each round begins."""

from datetime import timedelta
from functools import cache
from itertools import count, cycle

from .table import Bet, Hand, Round, Seat

ROUND_SECONDS = 45
# Every table starts within this many seconds of the others.
START_SECONDS = 15
ROUNDS_PER_STINT = 40
STAKES = (500, 500, 750, 750, 1000, 1000, 1000, 1250, 1500, 2000, 2000, 2500, 5000, 10000)
SEATS_TAKEN = (1, 2, 3, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7)
SHIFTS = ("night", "day", "swing")
TABLES_PER_SUPERVISOR = 4
BOXES_AT_A_SHARED_TABLE = 3


def open_rounds(tables, dealers, players, start, rng):
    """Yield rounds with their bets down, in time order and without end."""
    dealer_names = [f"D{number:02}" for number in range(1, dealers + 1)]
    guests = [f"P{number:03}" for number in range(1, players + 1)]
    for table in tables:
        table.follow_rules(start)
    for tick in count():
        stint, rounds_into_stint = divmod(tick, ROUNDS_PER_STINT)
        # Guests move more often than dealers, so that everyone soon meets everyone.
        if rounds_into_stint % (ROUNDS_PER_STINT // 2) == 0:
            queue = cycle(rng.sample(guests, len(guests)))
            seating = [_seat_guests(queue, table.rules, rng) for table in tables]
        starts = sorted((rng.randrange(START_SECONDS), place) for place in range(len(tables)))
        for delay, place in starts:
            table = tables[place]
            table.rounds_dealt += 1
            time = start + timedelta(seconds=tick * ROUND_SECONDS + delay)
            table.follow_rules(time)
            watch = time.hour // 8
            supervisor = place // TABLES_PER_SUPERVISOR * len(SHIFTS) + watch + 1
            yield Round(
                table,
                table.rounds_dealt,
                time,
                dealer=dealer_names[(stint + place) % dealers],
                supervisor=f"S{supervisor:02}",
                shift=SHIFTS[watch],
                seats=_take_bets(seating[place], table, time),
            )


@cache
def _lawful_stakes(rules):
    """Return the usual stakes, and the limits themselves, since a bet on the limit is lawful."""
    limits = [limit for limit in (rules.min_bet, rules.max_bet, rules.max_box) if limit]
    return [
        stake
        for stake in (*STAKES, *limits)
        if rules.within_limits(stake) and rules.fits_step(stake) and rules.fits_box(stake)
    ]


def _seat_guests(queue, rules, rng):
    """Return (seat number, [(guest, usual stake), ...]), the seated guest first."""
    stakes = _lawful_stakes(rules)
    numbers = rng.sample(range(1, 8), rng.choice(SEATS_TAKEN))
    chance_of_company = 0.12
    if rules.shared_hands:
        numbers, chance_of_company = numbers[:BOXES_AT_A_SHARED_TABLE], 0.75
    seating = []
    for number in sorted(numbers):
        guests = {next(queue): rng.choice(stakes)}
        while len(guests) < 3 and rng.random() < chance_of_company:
            guests[next(queue)] = rng.choice(stakes)
        seating.append((number, list(guests.items())))
    return seating


def _take_bets(seating, table, time):
    seats, kept = [], {guest.seat: name for name, guest in table.regulars.items()}
    seating = dict(seating) | {number: [(name, 1000)] for number, name in kept.items()}
    for number, guests in sorted(seating.items()):
        currency = table.currencies[number % len(table.currencies)] if table.currencies else None
        rules = table.rulebook.at(time, currency)
        bets = _bets_on_a_box(guests, rules, table.rng)
        if (regular := table.regulars.get(bets[0].player if bets else None)) and regular.bets:
            bets[0].stake = regular.bets(regular.memory, table)
            regular.memory["bet"] = bets[0]
        if rules.shared_hands:
            hands = [Hand(1, [], [bet], shared=len(bets) > 1) for bet in bets]
        else:
            hands = [Hand(1, [], bets)]
        seats += [Seat(number, [hand], rules, currency) for hand in hands]
    return seats


def _bets_on_a_box(guests, rules, rng):
    stakes = _lawful_stakes(rules)
    bets = []
    for guest, usual in guests:
        keeps_his_stake = rng.random() < 0.8 and usual in stakes
        bets.append(Bet(guest, usual if keeps_his_stake else rng.choice(stakes)))
    # The last to come is turned away from a full box.
    while not rules.fits_box(sum(bet.stake for bet in bets)):
        bets.pop()
    return bets
