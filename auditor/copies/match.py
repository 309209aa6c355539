"""Decide which rounds of different logs are the same round.

They are if their names and times agree and the logs bear that out by their cards, if they lie in a
run of equal cards that is too long for chance, or if their files have the same bytes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from auditor.base.columns import Hashes, Ints, Mask, encode, firsts, group, group_sizes, mix, runs
from auditor.base.threads import lazy
from auditor.copies.index import INDEX
from auditor.logs.cells.times import DAY, FIRST_DAY, HOUR, MINUTE, STAMPED, Has

_MINUTES_APART = 5  # One system stamps a round when it begins, and another when it is paid.
_LARGEST_SHIFT = 14 * HOUR  # No two clocks on earth are further apart.
_TOO_FEW_FOR_A_VOTE = 3
# Three rounds of one hand each agree by chance too often in a year of play, unless suits show.
_SHORTEST_RUN, _CARDS_IN_A_SHORTEST_RUN = 3, 18
_MOST_PARTNERS = 200  # Without a limit, a log that repeats itself would take quadratic time.


class Rounds:
    """The rounds of several logs, with a column of NumPy's for each of their index."""

    def __init__(self, indexes: Sequence[pa.Table]) -> None:
        self.index = pa.concat_tables([INDEX.empty_table(), *indexes])
        self.log: Ints = np.repeat(np.arange(len(indexes)), list(map(len, indexes)))
        self._columns: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return len(self.log)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            self._columns[name] = self.index[name].to_numpy()
        return self._columns[name]

    def with_all(self, parts: int) -> Mask:
        """Return the rounds whose time has all of some parts."""
        return np.asarray(self["has"] & parts == parts)

    @lazy
    def is_placed(self) -> Mask:
        """The rounds that name their table and have a time of day."""
        return np.asarray((self["table_key"] != 0) & self.with_all(Has.CLOCK))

    @lazy
    def turn(self) -> Ints:
        """The place of each round in the order of play: by log, table and time."""
        keys = self["first_line"], self["number"], self["seconds"] - self["offset"]
        return np.argsort(np.lexsort((*keys, self["table_key"], self.log)))

    @lazy
    def next(self) -> Ints:
        """The round that follows each one at its table in its log, or -1."""
        following = np.append(np.argsort(self.turn), -1)[self.turn + 1]
        tables = self["table_key"]
        return np.where(
            (self.log[following] == self.log) & (tables[following] == tables), following, -1
        )

    @lazy
    def is_first(self) -> Mask:
        """The rounds with which a log begins at each of its tables."""
        return ~np.isin(np.arange(len(self)), self.next)


class _Pairs(NamedTuple):
    """Pairs of rounds, of which the first is of an earlier log."""

    one: Ints
    other: Ints

    def take(self, some: Mask | Ints) -> "_Pairs":
        return _Pairs(self.one[some], self.other[some])

    def agree(self, column: NDArray[Any]) -> Mask:
        return np.asarray(column[self.one] == column[self.other])

    def fit(self, column: NDArray[Any]) -> Mask:
        """Where both agree, or one of them is unknown."""
        return self.agree(column) | ~self.both(column != 0)

    def both(self, rounds: Mask) -> Mask:
        return rounds[self.one] & rounds[self.other]


def match_rounds(rounds: Rounds, contents: Sequence[object]) -> Ints:
    """Return for each round the first that is the same round. Logs may have equal `contents`."""
    by_cards = _surest(rounds, _in_long_runs(rounds))
    dated = _joined(rounds, by_cards, _by_name_and_time(rounds, by_cards))
    pairs = _joined(rounds, dated, _undated(rounds, dated), _in_equal_files(rounds, contents))
    pairs = _joined(rounds, pairs, _moved(rounds, pairs), _without_a_round(rounds, pairs))
    first = np.arange(len(rounds))
    while not pairs.agree(first).all():
        least = np.minimum(first[pairs.one], first[pairs.other])
        for ends in pairs:
            np.minimum.at(first, ends, least)
    return first


def _by_name_and_time(rounds: Rounds, by_cards: _Pairs) -> _Pairs:
    """Return the rounds with one table, shoe, number and time, if their logs bear that out."""
    pairs = _with_same_round_number(rounds)
    pairs = pairs.take(pairs.fit(rounds["shoe_key"]) & _have_one_time(rounds, pairs))
    pairs = _still_free(rounds, pairs, by_cards)
    if not len(pairs.one):
        return pairs
    has_no_rival = np.all([group_sizes(encode(own)[0]) == 1 for own in _places(rounds, pairs)], 0)
    surest = _best(rounds, pairs)
    surest[surest] = ~_is_out_of_turn(rounds, pairs.take(surest), by_cards)
    pairs, has_no_rival = pairs.take(surest), has_no_rival[surest]

    logs = encode(np.append(_logs(rounds, pairs), _logs(rounds, by_cards)))[0]
    of_pairs = logs[: len(pairs.one)]
    votes = np.bincount(logs)[of_pairs]
    are_few = votes <= _TOO_FEW_FOR_A_VOTE
    # Two tables with no name, or two shifts with no time of day, may well have the same numbers.
    is_placed = pairs.both(rounds.is_placed)
    share_cards = np.where(
        is_placed | ~are_few, _share_some_cards(rounds, pairs, is_placed), _share_all(rounds, pairs)
    )
    in_favour = np.bincount(logs, np.append(share_cards, np.ones(len(by_cards.one))))[of_pairs]
    most_do = (2 * in_favour > votes) & (share_cards | has_no_rival)
    return pairs.take(most_do | (are_few & is_placed & _have_one_minute(rounds, pairs)))


def _is_out_of_turn(rounds: Rounds, pairs: _Pairs, by_cards: _Pairs) -> Mask:
    """Return the pairs that lie before a sure copy in one log, and after it in the other.

    At a quick table the numbers may start again within minutes, and those are other rounds.
    """
    is_sure = pairs.agree(_hash_of_cards(rounds)) & pairs.fit(rounds["suits"])
    every = _Pairs(*map(np.append, pairs, by_cards))
    tables = group(
        encode(_logs(rounds, every))[0], *(encode(rounds["table_key"][at])[0] for at in every)
    )
    sure = np.append(is_sure, np.ones(len(by_cards.one), np.bool_))
    turns = (tables * len(rounds) + rounds.turn[at] for at in every)
    one, other = (np.searchsorted(np.sort(own[sure]), own[: len(is_sure)]) for own in turns)
    is_placed = pairs.both(rounds.is_placed)
    return np.asarray((one != other) & ~is_sure & is_placed & (_minutes_apart(rounds, pairs) > 0))


def _with_same_round_number(rounds: Rounds) -> _Pairs:
    """Return the rounds with one number and table that are about as old. A table may be unnamed."""
    numbered = rounds.with_all(Has.DATE) & (rounds["round_key"] != 0)
    clocked, named = numbered & rounds.with_all(Has.CLOCK), rounds["table_key"] != 0
    zoned, seconds = numbered & rounds.with_all(STAMPED), rounds["seconds"]
    within = (_MINUTES_APART + 1) * MINUTE + rounds["lasts"].astype(np.int64)
    at_table = mix(rounds["round_key"], rounds["table_key"].astype(np.uint64))
    every = np.ones(len(rounds), np.bool_)
    found = []
    for key, ones, others in ((at_table, every, every), (rounds["round_key"], ~named, named)):
        for left, right, times, window in (
            (clocked, clocked, seconds, within),
            (zoned, zoned, seconds - rounds["offset"], within),
            (numbered & ~clocked, numbered, seconds, 2 * DAY),
            (numbered, numbered & ~clocked, seconds, 2 * DAY),
        ):
            found.append(_near(rounds, left & ones, right & others, key, times, window))
    return _joined(rounds, *found)


def _have_one_time(rounds: Rounds, pairs: _Pairs) -> Mask:
    """A bare date fits any time of that date, or of that gaming day."""
    dates = rounds["seconds"] // DAY + FIRST_DAY
    by_day = pairs.agree(dates) | pairs.agree(rounds["day"])
    by_clock = _minutes_apart(rounds, pairs) <= _MINUTES_APART
    return np.where(pairs.both(rounds.with_all(Has.CLOCK)), by_clock, by_day)


def _minutes_apart(rounds: Rounds, pairs: _Pairs) -> Ints:
    """Return the time from the end of one round to the beginning of the other, or else 0."""
    began, ended = _in_minutes(rounds, pairs)
    return np.asarray((began.max(axis=0) - ended.min(axis=0)).clip(min=0))


def _have_one_minute(rounds: Rounds, pairs: _Pairs) -> Mask:
    """Return where both rounds begin in the same minute, or end in it."""
    began, ended = _in_minutes(rounds, pairs)
    return np.asarray((began[0] == began[1]) | (ended[0] == ended[1]))


def _in_minutes(rounds: Rounds, pairs: _Pairs) -> tuple[Ints, Ints]:
    """Return when the rounds began and ended: as instants if both have a zone, else as written."""
    both, zoned = np.stack(pairs), pairs.both(rounds.with_all(STAMPED))
    began = rounds["seconds"][both] - rounds["offset"][both] * zoned
    return began // MINUTE, (began + rounds["lasts"][both]) // MINUTE


def _share_some_cards(rounds: Rounds, pairs: _Pairs, is_placed: Mask) -> Mask:
    dealer_is_known = pairs.both(rounds["dealer"] != 0)
    same_cards = pairs.agree(rounds["dealer"]) & pairs.fit(rounds["dealer_suits"])
    same_dealer = np.where(dealer_is_known, same_cards, is_placed)
    same_totals = ~pairs.both(rounds["cards"] > 0) & pairs.agree(rounds["totals"])
    return np.asarray(same_dealer | pairs.agree(rounds["hands"]) | same_totals)


def _share_all(rounds: Rounds, pairs: _Pairs) -> Mask:
    """Return where the dealer's cards agree, and one round seems to have the other's hands."""
    one, other = (rounds["hand_bits"][at] for at in pairs)
    return np.asarray(pairs.agree(rounds["dealer"]) & ((one & ~other == 0) | (other & ~one == 0)))


def _in_long_runs(rounds: Rounds) -> _Pairs:
    """Return the rounds of runs that have the same cards in two logs, under whatever names."""
    hashes, cards = _hash_of_cards(rounds), rounds["cards"]
    # Within 14 hours of its noon lies all of a date.
    times = rounds["seconds"] + ~rounds.with_all(Has.CLOCK) * (DAY // 2)
    begins_run = rounds.with_all(Has.DATE) & (cards > 0)
    run, found = [np.arange(len(rounds))], []
    while len(run) <= _SHORTEST_RUN:
        run.append(last := rounds.next[run[-1]])
        # A log that repeats one round all night proves nothing by it.
        begins_run &= (last >= 0) & (cards[last] > 0) & (hashes[last] != hashes[run[-2]])
        if len(run) < _SHORTEST_RUN:
            continue
        key = mix(*(hashes[nth] for nth in run))
        starts = _near(rounds, begins_run, begins_run, key, times, _LARGEST_SHIFT)
        pairs = [_Pairs(nth[starts.one], nth[starts.other]) for nth in run]
        is_run = np.all([each.fit(rounds["suits"]) for each in pairs], axis=0)
        if len(run) == _SHORTEST_RUN:
            dealt = np.sum([cards[each.one] for each in pairs], axis=0)
            is_run &= (dealt >= _CARDS_IN_A_SHORTEST_RUN) | starts.both(rounds["suits"] != 0)
        found += [each.take(is_run) for each in pairs]
    return _joined(rounds, *found)


def _undated(rounds: Rounds, dated: _Pairs) -> _Pairs:
    """Match by their cards the rounds with no date or number, in logs that share others."""
    rows = np.isin(rounds.log, rounds.log[np.append(*dated)])
    rows &= ~rounds.with_all(Has.DATE) | (rounds["round_key"] == 0)
    key = mix(rounds["round_key"], _hash_of_cards(rounds), rounds["table_key"].astype(np.uint64))
    pairs = _near(rounds, rows, rows, key, np.zeros(len(rounds), np.int64), 0)
    return _surest(rounds, pairs.take(np.isin(_logs(rounds, pairs), _logs(rounds, dated))))


def _moved(rounds: Rounds, found: _Pairs) -> _Pairs:
    """Return the single rounds amid copies that have kept their cards, and their number or time."""
    copied = np.append(*found)
    listed = (rounds["cards"] > 0) & rounds.with_all(Has.DATE)
    every = np.arange(len(rounds))
    amid = listed & np.isin(every, rounds.next[copied]) & np.isin(rounds.next, copied)
    amid[copied] = False
    pairs = _near(rounds, amid, listed, _hash_of_cards(rounds), rounds["seconds"], _LARGEST_SHIFT)
    is_kept = pairs.agree(rounds["round_key"]) | _have_one_minute(rounds, pairs)
    is_kept &= pairs.fit(rounds["suits"]) & np.isin(_logs(rounds, pairs), _logs(rounds, found))
    return _surest(rounds, _still_free(rounds, pairs.take(is_kept), found))


def _without_a_round(rounds: Rounds, found: _Pairs) -> _Pairs:
    """Pair each row that has lost its round's number with that round in another log."""
    placed = rounds.with_all(Has.DATE | Has.CLOCK) & (rounds["dealer"] != 0)
    numbered = rounds["round_key"] != 0
    key = mix(*(rounds[name].astype(np.uint64) for name in ("table_key", "dealer")))
    within = _MINUTES_APART * MINUTE
    pairs = _near(rounds, placed & ~numbered, placed & numbered, key, rounds["seconds"], within)
    fits = _share_all(rounds, pairs) & pairs.fit(rounds["dealer_suits"])
    fits &= _minutes_apart(rounds, pairs) == 0
    pairs = pairs.take(fits & np.isin(_logs(rounds, pairs), _logs(rounds, found)))
    # Several rows may be of one round, but a row that fits two rounds of a log is of neither.
    places = np.where(numbered[pairs.other], *_places(rounds, pairs))
    return pairs.take(group_sizes(encode(places)[0]) == 1)


def _still_free(rounds: Rounds, pairs: _Pairs, found: _Pairs) -> _Pairs:
    """Return the pairs whose rounds have no copy in each other's log yet."""
    is_taken = np.isin(_places(rounds, pairs), _places(rounds, found))
    return pairs.take(~is_taken[0] & ~is_taken[1])


def _in_equal_files(rounds: Rounds, contents: Sequence[object]) -> _Pairs:
    first = np.array(
        [at if each is None else contents.index(each) for at, each in enumerate(contents)]
    )
    rows = np.flatnonzero((np.bincount(first)[first] > 1)[rounds.log])
    alike = group(first[rounds.log[rows]], encode(rounds["address"][rows])[0])
    pairs = _Pairs(rows[firsts(alike)[alike]], rows)
    return pairs.take(~pairs.agree(rounds.log))


def _hash_of_cards(rounds: Rounds) -> Hashes:
    return mix(*(rounds[name].astype(np.uint64) for name in ("dealer", "hands")))


def _near(
    rounds: Rounds, left: Mask, right: Mask, key: Hashes, times: Ints, window: Ints | int
) -> _Pairs:
    """Return the pairs of a left and a right round of two logs, with one key and near times."""
    rows = np.flatnonzero((left | right) & (left.any() and right.any()))
    keys = encode(key[rows])[0]
    has_a_partner = group_sizes(keys) > 1
    rows, keys = rows[has_a_partner], keys[has_a_partner]
    since = times[rows] - times[rows].min(initial=np.iinfo(np.int64).max)
    window = np.broadcast_to(window, len(rounds))[rows[left[rows]]]
    places = group(keys) * (since.max(initial=0) + 2 * window.max(initial=0) + 1) + since
    order = np.flatnonzero(right[rows])
    order = order[np.argsort(places[order], kind="stable")]
    own = places[left[rows]]
    starts = np.searchsorted(places[order], own - window)
    counts = (np.searchsorted(places[order], own + window, "right") - starts).clip(
        max=_MOST_PARTNERS
    )
    one, other = np.repeat(rows[left[rows]], counts), rows[order[runs(starts, counts)]]
    pairs = _Pairs(np.minimum(one, other), np.maximum(one, other))
    return _joined(rounds, pairs.take(~pairs.agree(rounds.log)))


def _joined(rounds: Rounds, *pairs: _Pairs) -> _Pairs:
    """Return some pairs, each once."""
    packed = np.unique(np.concatenate([each.one * len(rounds) + each.other for each in pairs]))
    return _Pairs(*np.divmod(packed, max(len(rounds), 1)))


def _logs(rounds: Rounds, pairs: _Pairs) -> Ints:
    """Return a number for the two logs of each pair."""
    return rounds.log[pairs.one] * len(rounds) + rounds.log[pairs.other]


def _places(rounds: Rounds, pairs: _Pairs) -> tuple[Ints, Ints]:
    """A round has one place for a copy in each other log. Return the two that each pair takes."""
    one, other = pairs
    return one * len(rounds) + rounds.log[other], other * len(rounds) + rounds.log[one]


def _surest(rounds: Rounds, pairs: _Pairs) -> _Pairs:
    return pairs.take(_best(rounds, pairs))


def _best(rounds: Rounds, pairs: _Pairs) -> Mask:
    """Return the pairs whose rounds each have no better partner in the other's log."""
    names = ("table_key", "round_key", "dealer", "hands")
    differences = [~pairs.agree(rounds[name]) for name in names]
    order = np.lexsort((_minutes_apart(rounds, pairs), *differences))
    is_best = np.ones(len(order), np.bool_)
    for places in _places(rounds, pairs):
        rivals = encode(places[order])[0]
        is_best[order] &= firsts(rivals)[rivals] == np.arange(len(order))
    return is_best
