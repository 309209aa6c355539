"""What no single hand shows. These are leads for a video review, and never findings.

Each test is an exact binomial one, conditional on the number of errors, and Bonferroni's rule
corrects it for all the comparisons that could have raised it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from auditor.phrases import Language, Phrase, say
from auditor.results import Evidence, Pattern
from auditor.sums import ZERO, errors_by_hand, money_in_all

FALSE_LEADS = 0.015
"""The most that each kind of test may be wrong about an honest pit."""
_FEWEST_ERRORS = 3
_FAR_ABOVE = 2
# One mistake may touch several hands, so rounds are counted and not findings.
_ROUND = ["file", "sheet", "gaming_day", "table", "shoe", "round"]


def find_patterns(
    errors: pa.Table,
    hands_by_pair: Mapping[tuple[str, str], int],
    rounds_by_dealer: Mapping[str, int],
    language: Language,
) -> list[Pattern]:
    errors = errors.filter(pc.field("dealer").is_valid())
    leads = [
        *_favoured_players(errors, hands_by_pair, language),
        *_above_peers(errors, rounds_by_dealer, language),
    ]
    return sorted(leads, key=lambda lead: (lead.evidence.p_value, lead.dealer, lead.player or ""))


def _favoured_players(
    errors: pa.Table, hands: Mapping[tuple[str, str], int], language: Language
) -> Iterator[Pattern]:
    sums = errors_by_hand(errors, "id", "dealer", *_ROUND).filter(pc.field("player").is_valid())
    favours = _rounds_by(sums.filter(pc.field("overpaid") > ZERO), ["dealer", "player"])
    dealt: Counter[str] = Counter()
    favoured: Counter[str] = Counter()
    for pair, played in hands.items():
        dealt[pair[0]] += played
        favoured[pair[0]] += favours.get(pair, 0)
    for (dealer, player), own in favours.items():
        played = hands.get((dealer, player), 0)
        evidence = _beyond_chance(
            own, played, favoured[dealer] - own, dealt[dealer] - played, len(hands)
        )
        if evidence:
            of_pair = sums.filter((pc.field("dealer") == dealer) & (pc.field("player") == player))
            wording = say(
                "Dealer {dealer} erred in favour of player {player} in {errors} rounds of "
                "{exposure} hands, and of all other players in {other_errors} rounds of "
                "{other_exposure} hands."
            )
            yield _pattern(
                "dealer-favours-player",
                dealer,
                player,
                of_pair,
                of_pair["id"],
                evidence,
                wording,
                language,
            )


def _above_peers(
    errors: pa.Table, rounds: Mapping[str, int], language: Language
) -> Iterator[Pattern]:
    faulty = _rounds_by(errors, ["dealer"])
    all_faulty, all_rounds = sum(faulty.values()), sum(rounds.values())
    for (dealer,), own in faulty.items():
        dealt = rounds.get(dealer, 0)
        if evidence := _beyond_chance(
            own, dealt, all_faulty - own, all_rounds - dealt, len(rounds)
        ):
            his = errors.filter(pc.field("dealer") == dealer)
            wording = say(
                "Dealer {dealer} has errors in {errors} of {exposure} rounds; the other dealers "
                "in {other_errors} of {other_exposure}."
            )
            yield _pattern(
                "dealer-above-peers",
                dealer,
                None,
                errors_by_hand(his),
                his["id"],
                evidence,
                wording,
                language,
            )


def _rounds_by(rows: pa.Table, keys: list[str]) -> dict[tuple[Any, ...], int]:
    rounds = rows.group_by([*keys, *_ROUND], use_threads=False).aggregate([])
    counted = rounds.group_by(keys, use_threads=False).aggregate([([], "count_all")])
    return {tuple(row[key] for key in keys): row["count_all"] for row in counted.to_pylist()}


def _beyond_chance(
    errors: int, exposure: int, other_errors: int, other_exposure: int, comparisons: int
) -> Evidence | None:
    if errors < _FEWEST_ERRORS or min(exposure, other_exposure) <= 0:
        return None
    if errors * other_exposure < _FAR_ABOVE * other_errors * exposure:
        return None
    from scipy.special import bdtrc

    share = exposure / (exposure + other_exposure)
    p_value = float(bdtrc(errors - 1, errors + other_errors, share)) * comparisons
    if p_value > FALSE_LEADS:
        return None
    return Evidence(
        errors=errors,
        exposure=exposure,
        other_errors=other_errors,
        other_exposure=other_exposure,
        comparisons=comparisons,
        p_value=float(f"{p_value:.2g}"),
    )


def _pattern(
    kind: str,
    dealer: str,
    player: str | None,
    sums: pa.Table,
    ids: pa.ChunkedArray,
    evidence: Evidence,
    wording: Phrase,
    language: Language,
) -> Pattern:
    observed = wording.filled({"dealer": dealer, "player": player, **dict(evidence)})
    message = say(
        "{observed} Chance is unlikely to explain this. It is a lead for a video review, and no "
        "proof of intent.",
        observed=observed,
    )
    return Pattern(
        kind=kind,
        dealer=dealer,
        player=player,
        money=money_in_all(sums, ()),
        evidence=evidence,
        message=language.word(message),
        findings=sorted(set(ids.to_pylist())),
    )
