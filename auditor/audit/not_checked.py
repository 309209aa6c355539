"""Say what could not be checked in a log, and refuse a log that seems to have been misread."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from auditor.audit.tally import Tally
from auditor.audit.unchecked_bets import how_to_define
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, count, joined, quoted, say
from auditor.checks.misread_payouts import SIZEABLE
from auditor.game.settlement import Unchecked
from auditor.logs.fields import (
    field_term,
    is_side_bet,
    partner_of,
    side_bet_term,
    side_fields,
)
from auditor.logs.table.log import Log

_OPEN_FACTS = {
    Unchecked.CARDS_UNCLEAR: say("A bonus needs suits or cards that the log does not show."),
    Unchecked.TOTAL_UNCLEAR: say(
        "A total does not show whether a 21 is a blackjack, or whether a bust is a 22."
    ),
    Unchecked.FREE_STAKE: say(
        "The log does not show whether a stake was free, for lack of cards, seats, hand numbers or "
        "players' names."
    ),
    Unchecked.SPLIT_UNCLEAR: say(
        "The log does not show which hands come from one split, for lack of seats, hand numbers or "
        "players' names."
    ),
    Unchecked.DOUBLE_UNCLEAR: say("The events do not show who declined a double on a free hand."),
    Unchecked.RULES_UNCLEAR: say(
        "The rules change, and some rounds do not show whether they were dealt before or after "
        "that."
    ),
    Unchecked.JACKPOT: say("A bonus won a jackpot, whose sum is not in the rules."),
}
_ANY_SIDE_BET = side_fields("NAME")
_LACK_OF_COLUMNS = (Unchecked.CARDS_UNCLEAR, Unchecked.FREE_STAKE, Unchecked.RULES_UNCLEAR)
"""The reasons that fail `--require`. The others arise even with all the usual columns."""


class Omission(NamedTuple):
    """A check that could not run on a log, or not on all of it, and the reason."""

    check: str
    missing: tuple[str, ...]
    """The columns that the check needs, and the log lacks."""
    reason: Phrase
    partly: bool = False
    """Whether the check ran, but not on every hand."""
    leaves_unverified: bool = False
    """Whether it is why some hands count as unverified."""


def omissions_in(
    log: Log, tally: Tally, one_of_several: bool, titles: Mapping[str, str]
) -> Iterator[Omission]:
    """Yield each check that could not run, or not in full. Side bets have these titles."""
    needs = {
        "money": (("bet", "payout"), say("Sums were not checked, only results")),
        "decisions": (("decisions",), say("Decisions were not held against the cards")),
        "splits": (("seat",), say("Split hands were not paired, nor repeated rows looked for")),
    }
    for check, (columns, consequence) in needs.items():
        if missing := tuple(column for column in columns if not log.has(column)):
            yield Omission(check, missing, lacking(consequence, missing))
    yield from _insurance_omissions(log)
    if log.has("decisions") and tally.drew_without_decisions:
        reason = count(
            tally.drew_without_decisions,
            "{n} hand drew cards with no decision recorded; only its cards and money were checked.",
            "{n} hands drew cards with no decision recorded; only their cards and money were "
            "checked.",
        )
        yield Omission("decisions", (), reason, partly=tally.with_decisions > 0)
    if log.has_money and not log.shows_losses:
        reason = say("The size of losses was not checked: the payouts hold winnings alone.")
        yield Omission("money", (), reason, partly=True)
    if not log.layout.of_events:
        reason = say("The order of cards and bets was not checked: that takes an event log.")
        yield Omission("order", ("event",), reason)
    yield from (each._replace(leaves_unverified=True) for each in _unverified_hands(tally))
    yield from _total_omissions(log, tally)
    yield from _shoe_omissions(log, tally)
    yield from _side_bet_omissions(log)
    for (name, why), bets in sorted(
        (tally.unchecked + tally.unchecked_bets.stakes).items(), key=str
    ):
        if name:
            check = "insurance" if name == "insurance" else "side-bets"
            reason = _unchecked_side_bets(side_bet_term(name, titles), name, why, bets)
            yield Omission(check, (), reason, partly=why is Unchecked.JACKPOT)
    if tally.unnumbered_rounds:
        reason = say("Rounds with no number, not checked for gaps: {n}.", n=tally.unnumbered_rounds)
        yield Omission("gaps", (), reason)
    if one_of_several and not (log.has("time") or log.has("date")):
        yield Omission(
            "overlaps",
            ("time",),
            lacking(say("Overlaps between logs were not looked for"), ("time",)),
        )
    elif one_of_several and tally.undated_rounds:
        reason = say(
            "Rounds with no date, not looked for in the other logs: {n}.",
            n=tally.undated_rounds,
        )
        yield Omission("overlaps", (), reason)


def _unverified_hands(tally: Tally) -> Iterator[Omission]:
    """Yield why some hands are unverified although no finding stands on them."""
    if tally.cashed_out:
        reason = count(
            tally.cashed_out,
            "{n} hand ended in a cash-out, and is unverified: the house sets that price.",
            "{n} hands ended in a cash-out, and are unverified: the house sets that price.",
        )
        yield Omission("cash-out", (), reason)
    for why, reason in _OPEN_FACTS.items():
        if hands := tally.unchecked["", why]:
            said = say("{reason} Hands not checked: {n}.", reason=reason, n=hands)
            yield Omission("money", (), said, partly=why not in _LACK_OF_COLUMNS)


def _insurance_omissions(log: Log) -> Iterator[Omission]:
    needed = ["insurance"]
    if not log.mapping.payout_includes_insurance:
        needed.append("insurance_payout")
    if missing := tuple(column for column in needed if not log.has(column)):
        # If the log has one of the two columns, money was staked and went unchecked.
        check = "money" if len(missing) < len(needed) else "insurance"
        yield Omission(check, missing, lacking(say("Insurance was not checked"), missing))


def _total_omissions(log: Log, tally: Tally) -> Iterator[Omission]:
    """Yield the checks that could not run because the log gives totals in place of cards."""
    partly = tally.by_total < tally.hands
    if tally.by_total:
        reason = say(
            "Hands with a total in place of cards, whose draws, doubles and splits were not held "
            "against cards: {n}.",
            n=tally.by_total,
        )
        missing = () if log.has("player_cards") else ("player_cards",)
        yield Omission("decisions" if log.has("decisions") else "cards", missing, reason, partly)
    if tally.rounds_by_total:
        reason = say(
            "Rounds with the dealer's total in place of his cards, in which a draw on a standing "
            "total or a stand on soft 17 cannot be seen: {n}.",
            n=tally.rounds_by_total,
        )
        yield Omission("cards", () if log.has("dealer_cards") else ("dealer_cards",), reason)
    if log.has("shoe") and (tally.by_total or tally.rounds_by_total):
        yield Omission(
            "shoe", (), say("The cards behind a total were not counted in the shoe."), partly
        )


def _shoe_omissions(log: Log, tally: Tally) -> Iterator[Omission]:
    uncounted = tally.without_shoe + tally.shuffled_continuously + tally.shared
    partly = uncounted < tally.hands
    if not tally.tells_shoes_apart:
        reason = say(
            "The column {column} tells no shoes apart, since most of them would hold over twice "
            "the decks' cards. No cards were counted.",
            column=quoted(log.layout.title("shoe")),
        )
        yield Omission("shoe", (), reason)
    if tally.shuffled_continuously:
        yield Omission(
            "shoe", (), say("Cards from a continuous shuffler cannot be counted."), partly
        )
    if tally.shared:
        yield Omission(
            "shoe", (), say("Cards that several players share cannot be counted."), partly
        )
    if tally.without_shoe and not log.has("shoe"):
        yield Omission(
            "shoe", ("shoe",), lacking(say("The cards of a shoe were not counted"), ("shoe",))
        )
    elif tally.without_shoe:
        reason = say(
            "Hands that name no shoe, and whose cards were not counted: {n}.", n=tally.without_shoe
        )
        yield Omission("shoe", (), reason, partly)


def _side_bet_omissions(log: Log) -> Iterator[Omission]:
    missing = tuple(map(partner_of, filter(is_side_bet, log.layout.halves)))
    if missing or not log.layout.side_bets:
        reason = lacking(say("Side bets were not checked"), missing or _ANY_SIDE_BET)
        if not missing:
            reason = reason.on_pages("Side bets were not checked: the log shows none.")
        yield Omission("side-bets", missing or _ANY_SIDE_BET, reason)


def _unchecked_side_bets(title: Phrase, name: str, why: Unchecked, bets: int) -> Phrase:
    if why is Unchecked.JACKPOT:
        return say(
            "The side bet {name} won a jackpot, whose sum is not in the rules. Bets not "
            "checked: {n}.",
            name=title,
            n=bets,
        )
    if why is Unchecked.CARDS_UNCLEAR:
        return say(
            "The side bet {name} needs suits or cards that the log does not show. Bets not "
            "checked: {n}.",
            name=title,
            n=bets,
        )
    if why is Unchecked.NO_COLUMN:
        return say(
            "The bet {name} lacks the column for its stake or its payout. Bets not checked: {n}.",
            name=title,
            n=bets,
        )
    return say(
        "The side bet {name} is unknown. {remedy} Bets not checked: {n}.",
        name=title,
        n=bets,
        remedy=how_to_define(name),
    )


def lacking(consequence: Phrase, missing: tuple[str, ...]) -> Phrase:
    """Return a sentence that says what was not checked, and which columns were missing."""
    facts = {"consequence": consequence, "columns": joined(map(field_term, missing), ", ")}
    if len(missing) == 1:
        return say("{consequence}: no column {columns}.", **facts)
    return say("{consequence}: no columns {columns}.", **facts)


def refuse_misreading(log: Log, tally: Tally) -> None:
    """Refuse a log whose rounds, doubles or payouts seem to have been misread.

    Nearly everything in it would be a finding, and the report would blame staff unjustly.
    """
    if tally.hands >= SIZEABLE and tally.conflicting_rounds * 2 > tally.rounds:
        raise AuditError(
            say(
                "{conflicting} of {rounds} rounds contradict themselves, so different rounds seem "
                "to share a number. {remedy}",
                conflicting=tally.conflicting_rounds,
                rounds=tally.rounds,
                remedy=_how_to_tell_rounds_apart(log),
            )
        )
    mapped = "double" in log.mapping.columns
    if tally.doubles_like_marks and not tally.doubles_like_sums and not mapped:
        raise AuditError(
            say(
                "Column {column} seems to mark a double with 1, but it is read as the extra stake.",
                column=quoted(log.layout.title("double")),
            ).with_flag(
                "With --mapping FILE, leave it out:\n\nignore = [{column}]\n\nor confirm that it "
                "holds amounts:\n\n[columns]\ndouble = {column}",
                asks=["mapping"],
            )
        )
    tally.basis.refuse_wrong_basis(log.basis if log.basis_given else None)


def _how_to_tell_rounds_apart(log: Log) -> Phrase:
    missing = joined((field_term(f) for f in ("table", "shoe", "time") if not log.has(f)), ", ")
    if not missing.facts:
        return say("Check that the columns table, shoe, round and time are filled in.")
    if log.layout.ignored:
        return say(
            "Add a column that tells them apart ({missing}), or rename one of these: {ignored}.",
            missing=missing,
            ignored=", ".join(map(quoted, log.layout.ignored[:20])),
        )
    return say("Add a column that tells them apart: {missing}.", missing=missing)
