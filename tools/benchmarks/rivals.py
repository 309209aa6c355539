"""What a user would otherwise write: the dealer's draw, 3:2 and stand-offs, and nothing else.

python -m tools.benchmarks.rivals read_csv|row_loop|duckdb FILE [SEPARATOR ENCODING]
"""

import sys


def read_csv(path, separator=",", encoding="utf-8"):
    import pandas as pd

    pd.set_option("mode.max_threads", 1)
    return pd.read_csv(path, sep=separator, encoding=encoding)


def _total(cards):
    values = [
        1 if card[0] == "A" else 10 if card[0] in "TJQK" else int(card[:-1]) for card in cards
    ]
    return sum(values) + 10 * (1 in values and sum(values) <= 11)


def row_loop(path):
    wrong = 0
    for row in read_csv(path).fillna({"decisions": ""}).itertuples():
        hand, dealer = row.player_cards.split(), row.dealer_cards.split()
        points, against = _total(hand), _total(dealer)
        blackjack = (
            points == 21 and len(hand) == 2 and not row.decisions.startswith(("split", "even"))
        )
        beaten = against == 21 and len(dealer) == 2
        live = points <= 21 and not blackjack and "even" not in row.decisions
        wrong += (
            _total(dealer[:-1]) >= 17
            or (live and against < 17)
            or (blackjack and not beaten and abs(row.payout - row.bet * 1.5) >= 0.01)
            or (live and not beaten and points == against and row.payout != 0)
        )
    return wrong


_QUERY = """
CREATE MACRO worth(cards) AS list_transform(string_split(cards, ' '), lambda c:
    CASE WHEN c[1] = 'A' THEN 1 WHEN c[1] IN ('T', 'J', 'Q', 'K') THEN 10 ELSE c[1]::INT END);
CREATE MACRO total(v) AS list_sum(v) + IF(list_contains(v, 1) AND list_sum(v) <= 11, 10, 0);
WITH worths AS (
    SELECT bet, payout, coalesce(decisions, '') AS made, worth(player_cards) AS held,
        worth(dealer_cards) AS bank
    FROM read_csv(?)),
totals AS (SELECT *, total(held) AS points, total(bank) AS against FROM worths),
hands AS (
    SELECT *,
        points = 21 AND len(held) = 2 AND NOT regexp_matches(made, '^(split|even)') AS natural21,
        against = 21 AND len(bank) = 2 AS beaten,
        points <= 21 AND NOT natural21 AND made NOT LIKE '%even%' AS live
    FROM totals)
SELECT count(*) FROM hands
WHERE total(bank[:-2]) >= 17 OR (live AND against < 17)
    OR (natural21 AND NOT beaten AND abs(payout - bet * 1.5) >= 0.01)
    OR (live AND NOT beaten AND points = against AND payout <> 0)
"""


def duckdb(path):
    import duckdb

    return duckdb.execute(_QUERY, [path]).fetchone()[0]


if __name__ == "__main__":
    found = {"read_csv": read_csv, "row_loop": row_loop, "duckdb": duckdb}[sys.argv[1]](
        *sys.argv[2:]
    )
    print(found if isinstance(found, int) else len(found))
