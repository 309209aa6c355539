"""The pit: who deals and who sits where, and when each round begins."""

from datetime import timedelta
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


def open_rounds(tables, dealers, players, start, rng):
    """Yield rounds with their bets down, in time order and without end."""
    dealer_names = [f"D{number:02}" for number in range(1, dealers + 1)]
    guests = [f"P{number:03}" for number in range(1, players + 1)]
    stakes = {table.name: _stakes_within(table.rules) for table in tables}
    for tick in count():
        stint, rounds_into_stint = divmod(tick, ROUNDS_PER_STINT)
        # Guests move more often than dealers, so that everyone soon meets everyone.
        if rounds_into_stint % (ROUNDS_PER_STINT // 2) == 0:
            queue = cycle(rng.sample(guests, len(guests)))
            seating = [_seat_guests(queue, stakes[table.name], rng) for table in tables]
        starts = sorted((rng.randrange(START_SECONDS), place) for place in range(len(tables)))
        for delay, place in starts:
            table = tables[place]
            table.rounds_dealt += 1
            time = start + timedelta(seconds=tick * ROUND_SECONDS + delay)
            watch = time.hour // 8
            supervisor = place // TABLES_PER_SUPERVISOR * len(SHIFTS) + watch + 1
            yield Round(
                table,
                table.rounds_dealt,
                time,
                dealer=dealer_names[(stint + place) % dealers],
                supervisor=f"S{supervisor:02}",
                shift=SHIFTS[watch],
                seats=_take_bets(seating[place], stakes[table.name], rng),
            )


def _stakes_within(rules):
    """The usual stakes, and the limits themselves, since a bet on the limit is lawful."""
    limits = [limit for limit in (rules.min_bet, rules.max_bet) if limit]
    return [stake for stake in STAKES if rules.within_limits(stake)] + limits


def _seat_guests(queue, stakes, rng):
    """Return (seat number, [(guest, usual stake), ...]), the seated guest first."""
    seating = []
    for number in sorted(rng.sample(range(1, 8), rng.choice(SEATS_TAKEN))):
        guests = {next(queue): rng.choice(stakes)}
        while len(guests) < 3 and rng.random() < 0.12:
            guests[next(queue)] = rng.choice(stakes)
        seating.append((number, list(guests.items())))
    return seating


def _take_bets(seating, stakes, rng):
    seats = []
    for number, guests in seating:
        bets = [
            Bet(guest, usual if rng.random() < 0.8 else rng.choice(stakes))
            for guest, usual in guests
        ]
        seats.append(Seat(number, [Hand(1, [], bets)]))
    return seats
