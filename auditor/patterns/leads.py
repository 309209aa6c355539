"""Find patterns that no single hand shows. They are leads for a video review, never findings.

Each test is an exact binomial one, conditional on the number of errors, and Bonferroni's rule
corrects it for all the comparisons that could have raised it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import lgamma, log
from typing import Any, Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Ints, encode, give_back_memory, group
from auditor.base.phrases import Person, say
from auditor.results.codes import Code
from auditor.results.report import Evidence, Pattern
from auditor.results.sums import ZERO, errors_by_hand, money_in_all

# Each kind of test raises a false lead in an honest pit with at most this probability.
FALSE_FAVOURITES, FALSE_OUTLIERS = 0.03, 0.01
_FEWEST_ERRORS = 3
_FAR_ABOVE = 2
# One mistake may touch several hands, so rounds are counted and not findings.
_ROUND = ["file", "sheet", "gaming_day", "table", "shoe", "round"]
# Only some players place these bets, so slips on them would make those players look favoured.
_EXTRAS = [Code.INSURANCE_PAYOUT.value, Code.SIDE_BET_PAYOUT.value]
_FAVOURS_PLAYER = say(
    "Dealer {dealer} erred in favour of player {player} in {errors} rounds of {exposure} hands, "
    "and of all other players in {other_errors} rounds of {other_exposure} hands."
)
_ABOVE_PEERS = say(
    "Dealer {dealer} has errors in {errors} of {exposure} rounds; the other dealers in "
    "{other_errors} of {other_exposure}."
)


class _Rate(NamedTuple):
    errors: int
    exposure: int


def find_patterns(
    errors: pa.Table,
    hands_by_pair: Mapping[tuple[str, str], int],
    rounds_by_dealer: Mapping[str, int],
) -> list[Pattern]:
    """Return leads on dealers who favour a player or err more than their peers, strongest first.

    `hands_by_pair` counts hands by dealer and player. Guests without a name are the player "".
    """
    rounds = group(*(encode(errors[key].combine_chunks().fill_null(""))[0] for key in _ROUND))
    leads = [
        *_favoured_players(errors, rounds, hands_by_pair),
        *_above_peers(errors, rounds, rounds_by_dealer),
    ]
    return sorted(leads, key=in_order_of_evidence)


def in_order_of_evidence(lead: Pattern) -> tuple[float, str, str]:
    """Return a key that puts the leads first which chance explains least."""
    return lead.evidence.adjusted_p_value, lead.dealer, lead.player or ""


def _favoured_players(
    errors: pa.Table, rounds: Ints, hands: Mapping[tuple[str, str], int]
) -> Iterator[Pattern]:
    sums = errors_by_hand(errors, "dealer")
    of_hand = pc.invert(pc.is_in(errors["code"], pa.array(_EXTRAS))).take(sums["finding"])
    overpaid = pc.and_(pc.greater(sums["overpaid"], ZERO), of_hand)
    in_favour = sums.select(["finding", "dealer", "player"]).filter(overpaid)
    favours = _rounds_by(
        in_favour, ["dealer", "player"], rounds.take(in_favour["finding"].to_numpy())
    )
    dealt: Counter[str] = Counter()
    favoured: Counter[str] = Counter()
    for pair, played in hands.items():
        dealt[pair[0]] += played
        favoured[pair[0]] += favours.get(pair, 0)
    comparisons = sum(bool(player) for _, player in hands)
    for (dealer, player), own in favours.items():
        pair_rate = _Rate(own, hands.get((dealer, player), 0) if player else 0)
        his = _Rate(favoured[dealer], dealt[dealer])
        if evidence := _beyond_chance(pair_rate, his, "hands", comparisons, FALSE_FAVOURITES):
            of_pair = sums.filter((pc.field("dealer") == dealer) & (pc.field("player") == player))
            yield _lead(dealer, player, of_pair, errors["id"].take(of_pair["finding"]), evidence)


def _above_peers(errors: pa.Table, rounds: Ints, dealt_by: Mapping[str, int]) -> Iterator[Pattern]:
    faulty = _rounds_by(errors, ["dealer"], rounds)
    pit = _Rate(sum(faulty.get((dealer,), 0) for dealer in dealt_by), sum(dealt_by.values()))
    for dealer, dealt in dealt_by.items():
        own = _Rate(faulty.get((dealer,), 0), dealt)
        if evidence := _beyond_chance(own, pit, "rounds", len(dealt_by), FALSE_OUTLIERS):
            his = errors.filter(pc.field("dealer") == dealer)
            yield _lead(dealer, None, errors_by_hand(his), his["id"], evidence)


def _rounds_by(rows: pa.Table, keys: list[str], rounds: Ints) -> dict[tuple[Any, ...], int]:
    give_back_memory(len(rows))
    by_key = rows.select(keys).append_column("round", [rounds]).group_by(keys, use_threads=False)
    counted = by_key.aggregate([("round", "count_distinct")])
    return {
        tuple(row[key] or "" for key in keys): row["round_count_distinct"]
        for row in counted.to_pylist()
    }


def _beyond_chance(
    own: _Rate, whole: _Rate, unit: Literal["hands", "rounds"], comparisons: int, level: float
) -> Evidence | None:
    others = _Rate(whole.errors - own.errors, whole.exposure - own.exposure)
    if own.errors < _FEWEST_ERRORS or min(own.exposure, others.exposure) <= 0:
        return None
    if own.errors * others.exposure < _FAR_ABOVE * others.errors * own.exposure:
        return None
    share = own.exposure / whole.exposure
    # The tail is no smaller than its first term, so most runs never need to load SciPy.
    ways = lgamma(whole.errors + 1) - lgamma(own.errors + 1) - lgamma(others.errors + 1)
    if ways + own.errors * log(share) + others.errors * log(1 - share) > log(level / comparisons):
        return None
    from scipy.special import bdtrc

    p_value = float(bdtrc(own.errors - 1, whole.errors, share)) * comparisons
    if p_value > level:
        return None
    return Evidence(
        rounds_with_errors=own.errors,
        exposure=own.exposure,
        unit=unit,
        other_rounds_with_errors=others.errors,
        other_exposure=others.exposure,
        comparisons=comparisons,
        adjusted_p_value=float(f"{p_value:.2g}"),
    )


def _lead(
    dealer: str, player: str | None, sums: pa.Table, ids: pa.ChunkedArray, evidence: Evidence
) -> Pattern:
    """Return the lead on a dealer and a player, or with no player the one on him alone."""
    facts = dict(
        evidence,
        dealer=Person(dealer),
        player=Person(player or ""),
        errors=evidence.rounds_with_errors,
        other_errors=evidence.other_rounds_with_errors,
    )
    message = say(
        "{observed} Chance is unlikely to explain this. It is a lead for a video review, and no "
        "proof of intent.",
        observed=(_FAVOURS_PLAYER if player else _ABOVE_PEERS).filled(facts),
    )
    return Pattern(
        kind="dealer-favours-player" if player else "dealer-above-peers",
        dealer=dealer,
        player=player,
        money=money_in_all(sums, ()),
        evidence=evidence,
        message=message,
        finding_ids=sorted(set(ids.to_pylist())),
    )
