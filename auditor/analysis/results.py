"""Part the house's win into its edge, the players' mistakes, wrong settlements and luck."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from math import sqrt
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import stdtr

from auditor.analysis.leads import Trial
from auditor.analysis.mistakes import Mistakes
from auditor.analysis.play import PlayedRounds, time_of
from auditor.analysis.totals import Totals
from auditor.analysis.variance import spread_of
from auditor.base.columns import Ints, Mask, cases, encode, group, rows_by_group
from auditor.base.money import UNIT, in_coins, tidy
from auditor.base.phrases import count, say
from auditor.game.expected_win import INSURANCE, rate_of, side_edge, sums_with_a_rate
from auditor.game.strategy import Floats
from auditor.logs.cells.times import MINUTE
from auditor.reports.wording import LABELS, amount
from auditor.results.analysis import Curve, HouseResult, Point, Untested
from auditor.results.sums import ZERO

_FIELDS = {
    "all": (),
    "table": ("table",),
    "day": ("gaming_day",),
    "dealer": ("dealer",),
    "player": ("player",),
}
_STEP, _LINES_IN_A_STEP, _MOST_POINTS = 10 * MINUTE, 50, 120
_FEWEST_ROUNDS = 30
"""Of equal weight. Uneven bets need more."""
_SHOE_EFFECTS = 0.002
"""The cut card moves the edge by less than this share of the stakes."""
_FEW_UNPRICED = 0.01


class Results:
    """Adds up the results of all rounds, and of each player's."""

    def __init__(self) -> None:
        self._of_rounds = Totals("currency", "table", "gaming_day", "step", "dealer")
        self._of_players = Totals("currency", "player")
        self._without_edge = Counter[str]()

    def add(self, play: PlayedRounds, mistakes: Mistakes) -> None:
        """Add some rounds."""
        counts, is_hand = play.has_result, play.is_hand
        is_opening = counts & is_hand & play.opens
        stakes = np.where(is_hand, play.sums("bet") * is_opening, play.sums("stake") * counts)
        edge = self._edge(play, stakes)
        luck = (play.sums("difference") - play.sums("paid")) * counts - edge - mistakes.money
        sums = {
            "hands": is_hand.astype(np.int64),
            "staked": pc.if_else(is_opening, play.array("bet"), ZERO),
            "turnover": pc.if_else(
                counts, pc.if_else(is_hand, play.array("money"), play.array("stake")), ZERO
            ),
            "win": pc.negate(play.array("paid").fill_null(ZERO)),
            "errors": pc.negate(play.array("difference").fill_null(ZERO)),
            "edge": edge,
            "mistakes": mistakes.money,
            "luck_on_hands": luck * is_hand,
            "without_result": (~counts & ~play.is_void).astype(np.int64),
            "unpriced": (counts & ~mistakes.known).astype(np.int64),
        }
        every, first = np.arange(len(stakes)), play.first_rows[play.rounds]
        timed = play.array("seconds").is_valid().to_numpy(zero_copy_only=False)
        # A step with no time is negative, and rises with the line.
        by_line = play.numbers("line") // _LINES_IN_A_STEP - (1 << 40)
        step = np.where(timed, play.numbers("seconds") // _STEP, by_line)[first]
        of_rounds, of_players = _variances(play, stakes, luck)
        places = play.names(every, "currency", "table", "gaming_day", "dealer")
        self._of_rounds.add(places | {"step": step} | sums | of_rounds)
        self._of_players.add(play.names(every, "currency", "player") | sums | of_players)

    def _edge(self, play: PlayedRounds, stakes: Floats) -> Floats:
        edge = np.zeros(len(stakes))
        for (kind, rules), rows in cases(play.column("kind"), play.rules):
            units: Any = np.round(stakes[rows] * UNIT)
            for name, sums in sums_with_a_rate(kind, units, rules):
                edge[rows] += rate_of(name, rules) * sums / UNIT
            if not (play.is_hand[rows[0]] or kind == INSURANCE or side_edge(kind, rules)):
                self._without_edge[kind] += len(rows)
        return edge

    def _rows(self, by: str) -> Iterator[tuple[str | None, dict[str, Any]]]:
        totals = self._of_players if by == "player" else self._of_rounds
        for row in totals.rows("currency", *_FIELDS[by]):
            name = row[_FIELDS[by][0]] if _FIELDS[by] else None
            if name != "":
                yield name, row

    def results(self) -> Iterator[HouseResult]:
        """Yield the result of all, and of each table, day, dealer and player."""
        for by in _FIELDS:
            for name, row in self._rows(by):
                exact = {key: tidy(row[key]) for key in ("staked", "turnover", "win", "errors")}
                edge, mistakes = (
                    in_coins(row[key], row["currency"]) for key in ("edge", "mistakes")
                )
                yield HouseResult(
                    by=by,
                    name=name,
                    currency=row["currency"] or None,
                    hands=row["hands"],
                    **exact,
                    edge=edge,
                    mistakes=mistakes,
                    luck=tidy(exact["win"] - edge - mistakes - exact["errors"]),
                    deviation=in_coins(sqrt(max(row["variance"], 0)), row["currency"]),
                )

    def trials(self) -> Iterator[Trial]:
        """Test the luck on hands. That on side bets hangs on rare wins, and has no such tail."""
        for by in ("table", "dealer", "player"):
            for name, row in self._rows(by):
                yield _trial({by: name or ""}, row)
        if not any(self._rows("table")):
            yield from (_trial({}, row) for _, row in self._rows("all"))

    def curves(self) -> Iterator[Curve]:
        """Yield each table's sums over time."""
        steps = self._of_rounds.table("currency", "table", "gaming_day", "step")
        names = (encode(steps[key].combine_chunks())[0] for key in ("currency", "table"))
        for rows in rows_by_group(group(*names)):
            own = steps.take(rows)
            sums = {
                key: np.cumsum(own[key].cast(pa.float64()).to_numpy())
                for key in ("hands", "win", "edge", "mistakes", "errors", "variance")
            }
            luck = sums["win"] - sums["edge"] - sums["mistakes"] - sums["errors"]
            shown = np.unique(np.linspace(0, len(rows) - 1, _MOST_POINTS).round().astype(int))
            ends = own.take(shown).select(["currency", "table", "gaming_day", "step"]).to_pylist()
            points = [
                Point(
                    time=time_of(
                        end["gaming_day"], None if end["step"] < 0 else (end["step"] + 1) * _STEP
                    ),
                    hands=int(sums["hands"][at]),
                    win=round(sums["win"][at], 8),
                    luck=round(luck[at], 8),
                    deviation=round(sqrt(max(sums["variance"][at], 0)), 8),
                )
                for at, end in zip(shown, ends, strict=True)
            ]
            yield Curve(
                table=ends[0]["table"] or None, currency=ends[0]["currency"] or None, points=points
            )

    def untested(self) -> Iterator[Untested]:
        """Say what the sums leave out."""
        if lacking := sum(row["without_result"] for _, row in self._rows("all")):
            reason = count(
                lacking,
                "{n} bet lacks its stake or its payout. What it was paid counts as luck.",
                "{n} bets lack their stake or their payout. What they were paid counts as luck.",
            )
            yield Untested(check="win", reason=reason)
        if self._without_edge:
            reason = say(
                "The edge of these bets is unknown, so their whole result counts as luck: {bets}.",
                bets=self._without_edge,
            )
            yield Untested(check="edge", reason=reason)
        if unpriced := sum(row["unpriced"] for _, row in self._rows("all")):
            reason = count(
                unpriced,
                "The log does not show how {n} hand was played, so its mistakes count as luck.",
                "The log does not show how {n} hands were played, so their mistakes count as luck.",
            )
            yield Untested(check="mistakes", reason=reason)


def _variances(play: PlayedRounds, stakes: Floats, luck: Floats) -> list[dict[str, Floats]]:
    """Return each stake's share of the variances of its round, and of its player's bets in it."""
    keys = ("variance", "variance_on_hands", "squares")
    shares = [dict(zip(keys, np.zeros((3, len(stakes))), strict=True)) for _ in range(2)]
    in_play = play.sums("stake") * play.has_result
    for (rules, _), rows in cases(play.rules, play.column("currency")):
        kinds = play.column("kind").take(rows)
        seats, rounds, own = group(play.seats[rows]), group(play.rounds[rows]), stakes[rows]
        spread = spread_of(luck[rows], own, kinds, seats, rounds, rules)
        players = play.column("player").codes[rows]
        own = _by_doubles(own, in_play[rows], play.is_hand[rows], group(seats, players))
        for of, groups in zip(shares, (rounds, group(rounds, players)), strict=True):
            on_hands = spread.variances(own * play.is_hand[rows], kinds.codes, seats, groups)
            of["variance"][rows] = spread.variances(own, kinds.codes, seats, groups)
            of["variance_on_hands"][rows] = on_hands
            of["squares"][rows] = on_hands * np.bincount(groups, on_hands)[groups]
    return shares


def _by_doubles(opening: Floats, in_play: Floats, is_hand: Mask, accounts: Ints) -> Floats:
    """Share out the spread of the hands by what came into play, as some players never double."""
    before, after = (
        np.square(np.bincount(accounts, n * is_hand)).sum() for n in (opening, in_play)
    )
    return np.where(is_hand, in_play * sqrt(before / (after or 1)), opening)


def _trial(subject: dict[str, str], row: dict[str, Any]) -> Trial:
    luck, variance, currency = row["luck_on_hands"], row["variance_on_hands"], row["currency"]
    # A few large bets can outweigh all the others (Welch and Satterthwaite).
    rounds = variance**2 / row["squares"] if row["squares"] > 0 else 0
    if rounds < _FEWEST_ROUNDS:
        return Trial(subject)
    if luck > 0 and row["unpriced"] > _FEW_UNPRICED * row["hands"]:
        return Trial(subject, 1)  # Poor play that the log does not show would look like this.
    # The payouts that the log lacks may all be losses, or all wins.
    hands = row["hands"] - row["without_result"]
    unknown = float(row["turnover"]) * row["without_result"] / max(hands, 1)
    beyond = (abs(luck) - _SHOE_EFFECTS * float(row["staked"]) - unknown) / sqrt(variance)
    message = say(
        "On {hands} hands ({who}), {side} {luck} more than the rules and the play explain. Chance "
        "nearly always stays below {usual}.",
        hands=hands,
        who=next((LABELS[by].filled({"name": name}) for by, name in subject.items()), say("all")),
        side=say("the house won") if luck > 0 else say("the house lost"),
        luck=amount(Decimal(f"{abs(luck):.3g}") + 0, currency),
        usual=Decimal(f"{3 * sqrt(variance):.2g}") + 0,
    )
    return Trial(subject, 2 * float(stdtr(rounds, -beyond)), message)
