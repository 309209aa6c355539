"""Declare each finding code once, with its severity, meaning and example.

`explain`, the reports and the manual all draw on this, and the tests audit every example.
"""

from enum import Enum, StrEnum, auto
from typing import NamedTuple, Self

from auditor.base.errors import AuditError, nearest, with_guess
from auditor.base.phrases import Phrase, joined, quoted, say, term


# These two have no docstring, since it would be published in the report's schema.
class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class FailOn(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"


class Example(NamedTuple):
    """A whole log that shows one finding and no other."""

    log: str
    rules: str = ""
    """The rules file that the example needs, if the default rules will not do."""
    arguments: str = ""
    """Further arguments on the command line, after its own file."""
    earlier: str = ""
    """A log that must have been checked before, with the same arguments."""
    ledger: str = ""
    """The file ledger.csv, which the arguments name."""


def _log(*rows: str, more: str = "", rules: str = "", arguments: str = "") -> Example:
    header = f"round,seat,bet,player_cards,decisions,dealer_cards,payout,{more}".rstrip(",")
    return Example("\n".join([header, *rows, ""]), rules, arguments)


def _beside(flag: str, *lines: str) -> Example:
    log = _log("1,1,10,10 9,,10 8,10,P1,BJ1,2026-03-14", more="player,table,date")
    return log._replace(arguments=f"--{flag} ledger.csv", ledger="\n".join([*lines, ""]))


def _events(*rows: str) -> Example:
    return Example("round,event,seat,value\n" + "".join(f"1,{row}\n" for row in rows))


class _Trait(Enum):
    """A code without any of these traits is an error that counts against the dealer."""

    WARNING = auto()
    NOT_THE_DEALERS = auto()
    AT_FIRST_LINE = auto()


class Code(StrEnum):
    """Each member is a kind of finding, and equals the name that reports give it."""

    headline: Phrase
    """The finding's title. The name `title` is taken by a method of every string."""
    meaning: Phrase
    example: Example
    severity: Severity
    counts_against_dealer: bool
    """A dealer can have made this error, so scorecards count it."""
    at_first_line: bool
    """In an event log the finding points at its round's first line, since no event is at fault."""

    def __new__(
        cls, name: str, headline: Phrase, meaning: Phrase, example: Example, *traits: _Trait
    ) -> Self:
        code = str.__new__(cls, name)
        code._value_ = name
        code.headline, code.meaning, code.example = headline, meaning, example
        is_error = _Trait.WARNING not in traits
        code.severity = Severity.ERROR if is_error else Severity.WARNING
        code.counts_against_dealer = is_error and _Trait.NOT_THE_DEALERS not in traits
        code.at_first_line = _Trait.AT_FIRST_LINE in traits
        return code

    @property
    def as_term(self) -> Phrase:
        """The code as a fact of a message, which pages show by its headline."""
        return term(self.value, joined(['"', self.headline, '"'], ""))

    DEALER_OVERDRAW = (
        "dealer-overdraw",
        say("The dealer drew on a standing total"),
        say(
            "The dealer stands on 17 or more. Cards drawn after that are burnt, and the earlier "
            "total decides what is due. Hands that were paid as the cards lay are listed under "
            "this one finding, whose difference is their sum: 0 if the pit put it right."
        ),
        _log("1,1,10,10 4,stand,10 8 5,10"),
    )
    DEALER_UNDERDRAW = (
        "dealer-underdraw",
        say("The dealer stopped short"),
        say(
            "The dealer draws on 16 or less as long as a bet depends on his cards. Nobody knows "
            "the card that was never drawn, so those hands are unverified, and are listed with "
            "the least and the most that could be due."
        ),
        _log("1,1,10,10 2,stand,10 3,-10"),
        _Trait.AT_FIRST_LINE,
    )
    UNRECORDED_DECISION = (
        "unrecorded-decision",
        say("The sum fits a decision that the log cannot show"),
        say(
            "The log has no decisions column. The sum is wrong for the hand as logged, but exactly "
            "right for a double, a surrender or even money that the rules offered. The hand is "
            "unverified: export the decisions, or look at the video."
        ),
        Example("round,bet,player_cards,dealer_cards,payout\n1,10,6 5 9,10 8,20\n"),
        _Trait.WARNING,
    )
    BLACKJACK_PAYOUT = (
        "blackjack-payout",
        say("A blackjack was paid wrongly"),
        say(
            "An ace and a ten-value as the first two cards of an unsplit hand win the table's "
            "ratio, unless the dealer has a blackjack too."
        ),
        _log("1,1,20,A K,,9 8,20"),
    )
    STANDOFF_PAID = (
        "standoff-paid",
        say("A stand-off was paid"),
        say("On equal totals the stake neither wins nor loses. This one won."),
        _log("1,1,10,10 8,stand,10 8,10"),
    )
    STANDOFF_TAKEN = (
        "standoff-taken",
        say("A stand-off was taken"),
        say("On equal totals the stake neither wins nor loses. This one lost."),
        _log("1,1,10,10 8,stand,10 8,-10"),
    )
    FALSE_STANDOFF = (
        "false-standoff",
        say("A decided hand was settled as a stand-off"),
        say(
            "The hand won or lost, but no money moved. A hand over 21 loses even if the dealer "
            "busts later, and a drawn 21 loses to a blackjack."
        ),
        _log("1,1,10,7 4 10,hit,A K,0"),
    )
    BONUS_PAYOUT = (
        "bonus-payout",
        say("A bonus was settled wrongly"),
        say(
            "The hand earned a bonus by a line of the house rules, or as a Charlie, and was not "
            "paid what that gives. On a blackjack, it counts as a blackjack that was paid "
            "wrongly."
        ),
        _log("1,1,10,2 3 2 4 5,hit hit hit,10 9,-10", rules="charlie = 5"),
    )
    FALSE_BLACKJACK = (
        "false-blackjack",
        say("An ordinary 21 was paid as a blackjack"),
        say("A 21 of three cards or more, or on a split hand, wins 1:1."),
        _log("1,1,10,7 7 7,hit,10 8,15"),
    )
    WINNER_TAKEN = (
        "winner-taken",
        say("A winning hand was taken"),
        say("The hand beat the dealer, or the dealer busted, but the player lost money."),
        _log("1,1,10,A A A 6,hit hit stand,10 7,-10"),
    )
    LOSER_PAID = (
        "loser-paid",
        say("A losing hand was paid"),
        say("The hand busted or was beaten, but the player won money."),
        _log("1,1,10,10 7,stand,10 9,10"),
    )
    WRONG_AMOUNT = (
        "wrong-amount",
        say("The sum is wrong"),
        say(
            "The sum is wrong in a way that no other finding names: a double that was not paid, "
            "a stake taken twice, money moved on a void hand, a cash-out for more than the hand "
            "could have won."
        ),
        _log("1,1,10,6 5 9,double,10 8,10"),
    )
    RESULT_MISMATCH = (
        "result-mismatch",
        say("The result word is wrong"),
        say("The money is right, but the result column says something else."),
        _log("1,1,10,10 9,stand,10 8,10,lose", more="result"),
        _Trait.WARNING,
    )
    TOTAL_MISMATCH = (
        "total-mismatch",
        say("A total disagrees with its cards"),
        say(
            "The log lists a hand's cards and gives its total too, and they differ. The money is "
            "judged on the cards. A card may be missing from the log, or the hand was miscounted."
        ),
        _log("1,1,10,10 9,stand,10 8,10,20", more="player_total"),
        _Trait.WARNING,
    )
    INSURANCE_PAYOUT = (
        "insurance-payout",
        say("Insurance was settled wrongly"),
        say("Insurance wins 2:1 if the dealer has a blackjack, and is lost if he has none."),
        _log("1,1,10,10 9,stand,A K,-10,5,5", more="insurance,insurance_payout"),
    )
    SIDE_BET_PAYOUT = (
        "side-bet-payout",
        say("A side bet was settled wrongly"),
        say("A side bet wins at the odds of its pay table in the rules, or else is lost."),
        _log("1,1,10,KS KH,,10C 8D,10,5,5", more="side_perfect_pairs,side_perfect_pairs_payout"),
    )
    CARD_AFTER_BUST = (
        "card-after-bust",
        say("A busted hand got another card"),
        say("A hand over 21 has lost and takes no card. The card belonged to the next hand."),
        _log("1,1,10,10 6 9 2,hit hit,10 7,-10"),
    )
    DECISION_MISMATCH = (
        "decision-mismatch",
        say("The decisions do not explain the cards"),
        say(
            "Each hit and each double brings one card, and nothing follows a stand, a double, a "
            "surrender or even money. The money is judged as the hand was played."
        ),
        _log("1,1,10,5 4 6 4,hit stand,10 7,10"),
    )
    ILLEGAL_DECISION = (
        "illegal-decision",
        say("The house rules forbid the play"),
        say(
            "A double, split, surrender, even money, insurance or card was allowed that the rules "
            "in force do not offer. The money is judged as the hand was played. If the table "
            "does offer it, correct the rules file."
        ),
        _log("1,1,10,10 6,surrender,10 9,-5"),
    )
    BET_LIMIT = (
        "bet-limit",
        say("A bet is outside the table's limits"),
        say(
            "An opening bet or a side bet is below its min_bet or above its max_bet, an opening "
            "bet is no multiple of bet_step, or the opening bets on a seat add up to more than "
            "max_box."
        ).on_pages(
            "An opening bet or a side bet is below its minimum or above its maximum, an opening "
            "bet is no multiple of the bet step, or the opening bets on a seat add up to more than "
            "the maximum for a seat."
        ),
        _log("1,1,600,10 9,stand,10 8,600", rules="max_bet = 500"),
        _Trait.WARNING,
    )
    VOID_HAND = (
        "void-hand",
        say("A decided hand was voided"),
        say(
            "The hand was declared void although its cards show that it had won or lost. Ask for "
            "the reason, and who approved it."
        ),
        _log("1,1,10,10 6 9,hit,10 8,0,void", more="result"),
        _Trait.WARNING,
    )
    SHOE_OVERFLOW = (
        "shoe-overflow",
        say("A shoe holds too many of a card"),
        say(
            "A shoe shows a card more often than its decks hold it; without suits, a rank, with "
            "the ten-values counted together. The finding stands at the shoe's first round. Have "
            "the decks counted, and check their number in the rules. A card of a rank that the "
            "decks lack is reported in its own round."
        ),
        _log("1,1,10,KS 9H,,KS 8D,10,1", more="shoe", rules="decks = 1"),
        _Trait.NOT_THE_DEALERS,
        _Trait.AT_FIRST_LINE,
    )
    DEAL_ORDER = (
        "deal-order",
        say("A card was dealt out of turn"),
        say(
            "One card goes to each seat, one to the dealer, then a second to each seat and the "
            "hole card if there is one. The seats play in turn, and the dealer draws last. The "
            "round's first card that came too early is reported. Event logs only."
        ),
        _events(
            "bet,1,10", "card,1,10", "card,1,9", "card,dealer,10", "card,dealer,8", "payout,1,10"
        ),
    )
    LATE_BET = (
        "late-bet",
        say("A bet was taken after the first card"),
        say("Bets close before the first card of the round is dealt. Event logs only."),
        _events(
            "card,1,10", "bet,1,10", "card,dealer,10", "card,1,9", "card,dealer,8", "payout,1,10"
        ),
    )
    UNREADABLE_ROW = (
        "unreadable-row",
        say("A row cannot be read"),
        say(
            "A cell cannot be read, a needed one is empty, or the row is cut or too long. The "
            "hand is unverified, and the rest of the log is audited. Export the log again, or "
            "correct a copy of it."
        ),
        _log("1,1,10,18,stand,10 7,10"),
        _Trait.NOT_THE_DEALERS,
    )
    UNCHECKED_BET = (
        "unchecked-bet",
        say("Money was staked on a bet that cannot be checked"),
        say(
            "A side bet has no pay table in the rules, a stake has no column for its payout, or a "
            "row names a bet under unchecked_bet. There is one such finding for each log and bet. "
            "Supply what is missing, or accept the bet with the rule key unchecked_bets."
        ).on_pages(
            "A side bet has no pay table in the rules, a stake has no column for its payout, or "
            "the log marks a bet as unknown. Supply what is missing, or list the bet in the house "
            "rules as one that goes unchecked."
        ),
        _log("1,1,10,10 9,stand,10 8,10,5,-5", more="side_royal_match,side_royal_match_payout"),
        _Trait.NOT_THE_DEALERS,
    )
    DUPLICATE_ROW = (
        "duplicate-row",
        say("A row stands twice"),
        say(
            "The row equals an earlier one in every cell, and no split explains it. It is left "
            "out of all sums. Rows that name no player may be two equal bets, and are reported "
            "only where a whole round of several seats is repeated."
        ),
        _log(*["1,1,10,10 9,stand,10 8,10,P1"] * 2, more="player"),
        _Trait.NOT_THE_DEALERS,
    )
    ROUND_CONFLICT = (
        "round-conflict",
        say("A round's rows contradict each other"),
        say(
            "The rows disagree on the dealer's cards, which leaves the round unverified; or on a "
            "hand's cards, or they settle one player's hand twice, which leaves that seat "
            "unverified. The same holds for two copies of a round in different logs. Two rounds "
            "may share a number: a table, shoe or time column tells them apart."
        ),
        _log("1,1,10,10 9,stand,10 8,10", "1,2,10,10 7,stand,10 9,-10"),
        _Trait.NOT_THE_DEALERS,
        _Trait.AT_FIRST_LINE,
    )
    INCOMPLETE_ROUND = (
        "incomplete-round",
        say("Part of a round is missing"),
        say(
            "A hand has one card or was never settled, a split lacks its other hand, or the "
            "dealer has no card. Whatever depends on the gap is unverified."
        ),
        _log("1,1,10,8 10,split stand,10 7,10"),
        _Trait.NOT_THE_DEALERS,
        _Trait.AT_FIRST_LINE,
    )
    DUPLICATE_ROUND = (
        "duplicate-round",
        say("A round stands in two logs"),
        say(
            "Two logs of one run hold the same round, or some of the same bets in it. What the "
            "copies say is audited together, and each bet counts once. If they contradict each "
            "other, that is a finding of its own."
        ),
        _log("1,1,10,10 9,,10 8,10,2026-03-14 21:04", more="time", arguments="copy.csv"),
        _Trait.WARNING,
        _Trait.AT_FIRST_LINE,
    )
    ROUND_GAP = (
        "round-gap",
        say("Round numbers are missing"),
        say(
            "A table's round numbers jump, within a log or between two that are less than a day "
            "apart, so rounds may have been left out. A lower number is a fresh start."
        ).with_flag("Checked only with --check-gaps."),
        _log("1,1,10,10 9,,10 8,10", "3,1,10,10 9,,10 8,10", arguments="--check-gaps"),
        _Trait.NOT_THE_DEALERS,
    )
    LOG_CHANGED = (
        "log-changed",
        say("A log differs from the casebook's copy"),
        say(
            "The casebook holds a round for which this log states another card, stake or sum, or "
            "which this log lacks although it covers that table and time. The earlier copy counts, "
            "and its findings stay. There is one such finding for a file."
        ),
        _log("1,1,20,A K,,10 8,30", arguments="--book book --day 2026-03-14")._replace(
            earlier=_log("1,1,10,A K,,10 8,15").log
        ),
        _Trait.NOT_THE_DEALERS,
    )
    WALLET_MISMATCH = (
        "wallet-mismatch",
        say("The wallet differs from the log"),
        say(
            "Over all his bets in a round, a player's transactions must add up to what the log "
            "says he won or lost. The wallet's sum is what was paid, and the log's what was due."
        ),
        _beside("wallet", "round,player,type,amount", "1,P1,debit,10"),
        _Trait.NOT_THE_DEALERS,
    )
    WALLET_ORPHAN = (
        "wallet-orphan",
        say("The wallet moved money without a bet"),
        say("The wallet has transactions for a round and a player, and the log has no such bet."),
        _beside("wallet", "round,player,amount", "1,P1,10", "2,P1,5000"),
        _Trait.NOT_THE_DEALERS,
    )
    COUNT_MISMATCH = (
        "count-mismatch",
        say("The counted chips differ"),
        say(
            "A table's closing, credits and drop, less its opening and fills, must be the win that "
            "the log gives it, and it must open as it last closed. The difference is positive "
            "where chips are missing, and is owed to nobody."
        ),
        _beside("counts", "date,table,opening,closing,drop", "2026-03-14,BJ1,1000,800,100"),
        _Trait.NOT_THE_DEALERS,
    )


def code_named(name: str) -> Code:
    """Return the code with this name, or raise an error that offers the nearest one."""
    try:
        return Code(name.strip().lower())  # type: ignore[call-arg]  # This call only looks it up.
    except ValueError:
        raise AuditError(
            with_guess(
                say("{name} is not a finding code.", name=quoted(name)),
                nearest(name, map(str, Code)),
                say("`bj-audit explain` lists them all."),
            )
        ) from None
