"""Retell a replayed round, card by card, with each settlement beside what was due."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from auditor.base.cards import BUST_TOTAL, Cards, ends_with_total, values_of
from auditor.base.money import sums_as_text, to_text
from auditor.base.phrases import Language, Phrase, say, shortened
from auditor.base.vocabulary import DECISIONS, PEOPLE, RESULTS, Decision, Event, Result
from auditor.checks.reasons import count_of, showdown
from auditor.checks.round import Bet, Round, seat_of
from auditor.config.privacy import WITHHELD, Aliases
from auditor.config.settings import Settings
from auditor.game.dealer import BLACKJACK
from auditor.game.play import State
from auditor.game.totals import BEST, Total, total
from auditor.logs.cells.text import TYPED, trim
from auditor.logs.cells.times import iso
from auditor.logs.events.timeline import Happening
from auditor.logs.layout import Layout
from auditor.logs.table.rows import Row
from auditor.results.views import HandView, RoundView, Settlement, Step

_MOST_ROWS = 60
_MOST_LINES = 200
_LONGEST_LINE = 1_000
_BY_TOTAL = say("total in the log")


def view(round: Round, settings: Settings) -> RoundView:
    language, aliases = settings.language, settings.aliases
    first, rows = round.first, sorted(round.rows, key=_in_dealing_order)[:_MOST_ROWS]
    if aliases:
        first, *rows = (
            without_free_text(row)._replace(
                dealer=aliases.of(row.dealer), player=aliases.of(row.player)
            )
            for row in (first, *rows)
        )
    lines = sorted(
        {
            (each.line, _cells(each, round.log.layout, aliases))
            for each in round.events or round.rows
        }
    )[:_MOST_LINES]
    dealer_steps = list(_dealer_steps(round, language))
    if round.draw.ends == {BLACKJACK}:
        for step in dealer_steps[min(len(round.dealer_cards), 2) - 1 :]:
            step["total"] = language.word(RESULTS[Result.BLACKJACK])
    hands = groupby(rows, lambda row: (seat_of(row), row.hand, row.cards))
    return RoundView(
        file=round.log.file,
        sheet=round.log.sheet,
        line=lines[0][0],
        time=iso(round.time),
        table=first.table,
        shoe=first.shoe,
        round=first.round,
        dealer=next((row.dealer for row in rows if row.dealer), ""),
        dealer_steps=dealer_steps,
        dealer_total=_last_total(dealer_steps),
        hands=[_hand(round, list(on_hand), language) for _, on_hand in hands],
        rows_left_out=len(round.rows) - len(rows),
        header=_as_line(round.log.layout.header, round.log.delimiter),
        lines=[(line, _as_line(cells, round.log.delimiter)) for line, cells in lines],
    )


def without_free_text(row: Row) -> Row:
    """Any word of a note may be a name, and so may any cell of a row that cannot be read."""
    slipped = ("table", "shoe", "round", "seat", "hand", "shift", "currency")
    blanks: dict[str, Any] = dict.fromkeys(slipped if row.damage else (), "")
    return row._replace(note="", **blanks)


def _cells(row: Row | Happening, layout: Layout, aliases: Aliases) -> tuple[str, ...]:
    if not aliases:
        return row.cells
    shown = [WITHHELD * bool(cell) for cell in row.cells]
    is_reason = isinstance(row, Happening) and row.event in (Event.VOID, Event.BURN)
    for field, places in () if row.damage else layout.fields.items():
        if field != "note" and not (field == "value" and is_reason):
            for at in places:
                shown[at] = aliases.of(trim(row.cells[at])) if field in PEOPLE else row.cells[at]
    return tuple(shown)


def _in_dealing_order(row: Row) -> tuple[object, ...]:
    return len(row.seat), row.seat, 0 if row.seat else row.line, row.hand, row.cards


def _as_line(cells: Sequence[str], delimiter: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(cell.replace(TYPED, "") for cell in cells)
    return shortened(line.getvalue().removesuffix("\r\n"), _LONGEST_LINE)


def _step(action: Phrase, held: Cards, new: int, language: Language, surplus: bool = False) -> Step:
    count = RESULTS[Result.BUST] if BUST_TOTAL in held else count_of(total(values_of(held)))
    return Step(
        action=language.word(action),
        cards=[str(card) for card in held[len(held) - new :]],
        total=language.word(count),
        surplus=surplus,
    )


def _last_total(steps: Sequence[Step]) -> str:
    lawful = [step["total"] for step in steps if step["cards"] and not step["surplus"]]
    return lawful[-1] if lawful else ""


def _dealer_steps(round: Round, language: Language) -> Iterator[Step]:
    cards, draw = round.dealer_cards, round.draw
    for drawn in range(1, len(cards) + 1):
        surplus = 0 < draw.counted < drawn
        action = say("surplus") if surplus else say("draws") if drawn > 1 else say("shows")
        if cards[drawn - 1].is_total:
            action = _BY_TOTAL
        yield _step(action, cards[:drawn], 1, language, surplus)
    if draw.finished:
        action = say("busts") if draw.total.points > BEST else say("stands")
        yield _step(action, cards[: draw.counted], 0, language)
    elif cards and round.waiting:
        yield _step(say("stops short"), cards, 0, language)


def _hand(round: Round, rows: list[Row], language: Language) -> HandView:
    row, bet = rows[0], round.bets.get(rows[0].place)
    steps = list(_hand_steps(row.cards, bet.decisions if bet else row.decisions, language))
    if bet and bet.play.finish.state is State.BLACKJACK:
        steps[0]["total"] = language.word(RESULTS[Result.BLACKJACK])
    if bet and bet.play.doubled and round.rules.doubled_ace_counts_1:
        points = bet.play.finish.points
        if points < total(bet.values).points <= BEST:
            last = next(step for step in reversed(steps) if step["cards"])
            for step in steps[steps.index(last) :]:
                step["total"] = step["total"] and language.word(count_of(Total(points, False)))
    return HandView(
        seat=round.log.seat_name(row.seat),
        hand=row.hand if (bet.split if bet else row.hand != "1") else "",
        steps=steps,
        total=_last_total(steps),
        settlements=[
            each
            for row in rows
            for each in _settlements(round, row, round.bets.get(row.place), language)
        ],
    )


def _hand_steps(cards: Cards, decisions: Sequence[Decision], language: Language) -> Iterator[Step]:
    if not cards:
        return
    if ends_with_total(cards):
        yield _step(_BY_TOTAL, cards, 1, language)
        for made in decisions:
            yield Step(action=language.word(DECISIONS[made]), cards=[], total="", surplus=False)
        return
    dealt = say("after the split") if Decision.SPLIT in decisions else say("dealt")
    held = min(2, len(cards))
    yield _step(dealt, cards[:held], held, language)
    moves = [DECISIONS[made] for made in decisions if made is not Decision.SPLIT]
    draws = (DECISIONS[Decision.HIT], DECISIONS[Decision.DOUBLE])
    while moves or held < len(cards):
        takes_card = held < len(cards) and (not moves or moves[0] in draws)
        surplus = takes_card and total(values_of(cards[:held])).points > BEST
        action = moves.pop(0) if moves else say("draws")
        held += takes_card
        yield _step(
            say("surplus") if surplus else action, cards[:held], takes_card, language, surplus
        )


def _settlements(
    round: Round, row: Row, bet: Bet | None, language: Language
) -> Iterator[Settlement]:
    def settled(about: Phrase, stake: int | None, paid: int | None, due: int | None) -> Settlement:
        sums = sums_as_text(paid, due)
        return Settlement(
            line=row.line,
            player=row.player,
            about=language.word(about),
            stake=None if stake is None else to_text(stake),
            paid=sums["paid"],
            due=sums["due"],
            difference=sums["difference"],
        )

    if bet is None:
        void = row.result is Result.VOID and not row.damage
        yield settled(say("The hand is void") if void else say("Not replayed"), row.bet, None, None)
    else:
        about = say("Cannot be verified")
        if bet.outcome:
            about = showdown(bet.outcome, bet.play.finish, min(round.draw.ends))
        stake = None if row.bet is None else bet.stake(bet.play)
        yield settled(about, stake, bet.paid, bet.due)
    yield from (settled(*extra) for extra in round.extras.get(row.place, ()))
